/* Which functions differ between two builds, once what has merely moved is set aside. */
#ifndef INQUEST_ASMDIFF_ASMDIFF_H
#define INQUEST_ASMDIFF_ASMDIFF_H

#include "binary/code_file.h"
#include "report/report.h"

typedef struct asmdiff_options {
    bool opcodes_only;
    const char *function;        /* only those with this in a name, mangled or not; or NULL */
    const char *debug_directory; /* see code_file_open() */
    _Atomic double *progress;    /* rises from 0 to 1; or NULL */
} asmdiff_options;

typedef struct asmdiff_change {
    const code_function *before, *after;
    char *name;            /* demangled; `after->name` is the linker's */
    size_t removed, added; /* instructions; one that was altered is in both */
    size_t distance;       /* instructions added, removed or altered */
    size_t instructions;   /* in all of `after` */
    uint64_t address;      /* of the first difference, in `after` */
    bool opcodes_differ;   /* else only operands do */
    bool is_in_constants;  /* the instructions are the same, but a named constant they use is not */
    bool is_near_atomic;   /* a difference is at or near an atomic instruction or a fence */
    /* For the listing. */
    struct routine *compared[2];
    GArray *gaps;
} asmdiff_change;

typedef struct asmdiff {
    code_file *before, *after;
    GPtrArray *changed;         /* of asmdiff_change: those near atomics first, then the smallest */
    GPtrArray *changed_tables;  /* likewise: vtables and such, whose "instructions" are words */
    GPtrArray *added, *removed; /* of code_function */
    size_t same, same_tables;
    /* How much code changed: the distance of each change, and the instructions of each function
     * that was added or removed. 0 if and only if the code is the same. */
    size_t distance;
    struct comparer *comparer;
} asmdiff;

/* `options` may be NULL. Returns NULL, with an error that names the file, if one cannot be read. */
asmdiff *asmdiff_compare(const char *before, const char *after, const asmdiff_options *options,
                         GError **error);
void asmdiff_free(asmdiff *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(asmdiff, asmdiff_free)

/* The change to the function with this name, mangled or not; or NULL. */
const asmdiff_change *asmdiff_change_named(const asmdiff *self, const char *name);

/* The differing instructions with a few around them, and their source lines: "-" marks what only
 * `before` has, and "+" what only `after` has. `max_lines` may be 0 for all. The caller frees it.
 */
char *asmdiff_listing(asmdiff *self, const asmdiff_change *change, size_t max_lines);

/* All that `inquest asmdiff` says. Only the first `listed` changes get listings and source lines.
 */
report *asmdiff_report(asmdiff *self, size_t listed);

#endif
