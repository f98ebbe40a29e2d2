/*
 * One tag of a LogCompilation log. The log looks like XML but often is not: it stops anywhere, has
 * bytes in any encoding, and after a crash has tags inside tags. What makes it simple is that
 * HotSpot escapes < > and ' everywhere else, so each of them means one thing.
 */
#ifndef INQUEST_JIT_TAG_H
#define INQUEST_JIT_TAG_H

#include "input/slice.h"

#include <stdint.h>

/* The elements that we read. The first are needed only to build an inline tree. */
/* clang-format off */
#define JIT_ELEMENTS(X)                                                                            \
    X(bc) X(call) X(method) X(klass) X(type) X(parse) X(inline_success) X(branch) X(virtual_call)  \
    X(intrinsic) X(late_inline) X(observe) X(hot_throw) X(eliminate_allocation) X(eliminate_lock)  \
    X(eliminate_boxing) X(replace_string_concat)                                                   \
    X(task) X(task_done) X(inline_fail) X(failure) X(code_cache) X(start_compile_thread) X(jvms)   \
    X(uncommon_trap) X(task_queued) X(nmethod) X(make_not_entrant) X(deoptimized)                  \
    X(dependency_failed) X(make_not_compilable) X(code_cache_full) X(sweeper) X(print_nmethod)     \
    X(opto_assembly) X(writer) X(thread_logfile) X(hotspot_log) X(hotspot_log_done) X(release)     \
    X(info) X(args) X(flags) X(tty_done) X(compilation_log) X(destroy_vm)
/* clang-format on */

#define JIT_ELEMENT_CONSTANT(name) TAG_##name,
typedef enum jit_element {
    TAG_OTHER,
    JIT_ELEMENTS(JIT_ELEMENT_CONSTANT) TAG_LIMIT
} jit_element;

enum {
    TAG_ATTRIBUTE_LIMIT = 64 /* an nmethod has some 25, and one for each reason that trapped */
};

typedef struct jit_tag {
    jit_element element;
    bool is_end; /* </name> */
    slice rest;  /* what follows the name */
    const char *limit;
    unsigned count;
    struct {
        slice name, value;
    } attributes[TAG_ATTRIBUTE_LIMIT];
} jit_tag;

/* A set of elements. */
#define TAG_BIT(element) (UINT64_C(1) << (element))
#define TAGS_OF_TREES (TAG_BIT(TAG_task) - TAG_BIT(TAG_bc))

extern uint64_t tag_candidate_table[1 << 12];

static inline unsigned tag_candidate_slot(char first, char second) {
    return (first & 127U) << 5 | (second & 31U); /* five bits would take a / for an o */
}

/* The elements that a tag may be, going by the two bytes after its <. That rules out most tags. */
static inline uint64_t tag_candidates(const char *text) {
    return tag_candidate_table[tag_candidate_slot(text[0], text[1])] | TAG_BIT(TAG_OTHER);
}

/* `text` is what stands between < and >, in memory that can be read up to `limit`. This takes only
 * the name, since most tags are skipped. */
void tag_open(jit_tag *tag, slice text, const char *limit);
/* Call this before asking for attributes. */
void tag_split(jit_tag *tag);

/* As the log has it, still escaped. Its start is NULL if the tag has no such attribute. */
static inline __attribute__((always_inline)) slice tag_text(const jit_tag *tag, const char *name) {
    for (unsigned i = 0; i < tag->count; i++) {
        if (tag->attributes[i].name.length == strlen(name) &&
            memcmp(tag->attributes[i].name.start, name, strlen(name)) == 0)
            return tag->attributes[i].value;
    }
    return (slice){0};
}

/* The number that the text starts with, or `otherwise`. */
int64_t text_integer(slice text, int64_t otherwise);
/* With a decimal point or comma, and perhaps an exponent. 0 if there is none. */
double text_real(slice text);
/* Appends the text with its entities and \uXXXX escapes undone. */
void text_unescape(GString *out, slice text);

#define tag_integer(tag, name, otherwise) text_integer(tag_text(tag, name), otherwise)
/* An absent counter is 0. One that has overflowed is as large as can be. */
#define tag_counter(tag, name) as_counter(tag_integer(tag, name, 0))

static inline uint32_t as_counter(int64_t number) {
    return number < 0 || number > INT32_MAX ? INT32_MAX : (uint32_t)number;
}

#endif
