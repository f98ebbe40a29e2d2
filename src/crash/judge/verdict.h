/* What is said of one crash. A verdict keeps its own copy of every text, and outlives the log. */
#ifndef INQUEST_CRASH_JUDGE_VERDICT_H
#define INQUEST_CRASH_JUDGE_VERDICT_H

#include "crash/log.h"

/* clang-format off */
#define VERDICT_KINDS(X)                                                                           \
    X(native_memory) X(java_out_of_memory) X(requested_abort) X(sent_signal) X(stack_overflow)     \
    X(mapped_file) X(hardware) X(illegal_instruction) X(emulation) X(bad_jump) X(unsafe_access)    \
    X(jni_misuse) X(allocator_crash) X(native_crash) X(compiler_crash) X(compiled_code)            \
    X(heap_corruption) X(collector_crash) X(host_refusal) X(broken_installation) X(vm_crash)       \
    X(unknown)
/* clang-format on */

#define VERDICT_ENUMERATOR(name) VERDICT_##name,
typedef enum verdict_kind {
    VERDICT_KINDS(VERDICT_ENUMERATOR)
} verdict_kind;

typedef enum verdict_blame {
    BLAME_UNKNOWN,
    BLAME_APPLICATION, /* its Java code, or its options */
    BLAME_APPLICATION_NATIVE,
    BLAME_LIBRARY,
    BLAME_DRIVER,
    BLAME_JIT,
    BLAME_COLLECTOR,
    BLAME_VM,
    BLAME_MEMORY_LIMITS,
    BLAME_HOST,
} verdict_blame;

typedef enum verdict_confidence {
    CONFIDENCE_LOW, /* the file cannot decide, and the verdict's `doubt` says why */
    CONFIDENCE_MEDIUM,
    CONFIDENCE_HIGH,
} verdict_confidence;

typedef struct verdict {
    verdict_kind kind;
    verdict_blame blame;
    verdict_confidence confidence;
    const char *title;   /* what happened */
    const char *cause;   /* for scripts, where a kind has several: "page_file". Or NULL */
    const char *suspect; /* the library, method or file to blame, or NULL */
    const char *doubt;   /* what the file cannot decide, or NULL */
    GPtrArray *evidence, *advice, *commands, *remarks; /* of texts, and ending with NULL */
    GArray *quotes;                                    /* of crash_line, in the file's order */
    GStringChunk *texts;
} verdict;

verdict *verdict_new(void);
void verdict_free(verdict *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(verdict, verdict_free)

/* Texts that last as long as the verdict. NULL is kept as NULL. */
const char *verdict_keep(verdict *self, const char *text);
const char *verdict_take(verdict *self, char *text);
const char *verdict_format(verdict *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *verdict_bytes(verdict *self, uint64_t bytes);
const char *verdict_count(verdict *self, uint64_t count);

/* Returns true, for the rule that has decided to return in turn. */
bool verdict_decide(verdict *self, verdict_kind kind, verdict_blame blame,
                    verdict_confidence confidence, const char *title_format, ...)
    G_GNUC_PRINTF(5, 6);

/* Evidence from a line that may hold a secret, or from none. */
void verdict_cite(verdict *self, crash_line line, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Evidence from a line that is safe to show, and will be. */
void verdict_quote(verdict *self, crash_line line, const char *format, ...) G_GNUC_PRINTF(3, 4);
void verdict_advise(verdict *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
void verdict_command(verdict *self, const char *command);
/* Something in the log that is worth knowing, though it may not be the cause. */
void verdict_remark(verdict *self, crash_line line, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* A bad jump to code that is there, and could not be executed. */
static inline bool verdict_is_forbidden_code(const verdict *self) {
    return crash_has_any(self->cause, "^execute_protection|^write_or_execute");
}

/* For scripts. */
const char *verdict_kind_name(verdict_kind kind);
const char *verdict_blame_name(verdict_blame blame);
const char *verdict_confidence_name(verdict_confidence confidence);
/* For a sentence. */
const char *verdict_blame_words(verdict_blame blame);

#endif
