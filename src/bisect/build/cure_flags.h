/* The changes to the bad side's flags that are worth a try, and what it means if one cures. */
#ifndef INQUEST_BISECT_BUILD_CURE_FLAGS_H
#define INQUEST_BISECT_BUILD_CURE_FLAGS_H

#include "bisect/builder/toolchain.h"

typedef enum cure_origin {
    CURE_MACRO,     /* the sides differ in this option of the preprocessor */
    CURE_GIVEN,     /* or in this other one */
    CURE_OPTIMISER, /* it turns off one optimisation */
    CURE_LEVEL,     /* -O1 */
} cure_origin;

typedef enum flag_lesson {
    LESSON_SANITIZED,   /* it defines behaviour that UBSan would have reported */
    LESSON_UNSANITIZED, /* or behaviour that no sanitizer here sees */
    LESSON_FLOATING,    /* it takes back a licence to compute otherwise */
} flag_lesson;

typedef struct telling_flag {
    const char *flag;
    flag_lesson lesson;
    const char *what; /* "the code relies on ..." */
} telling_flag;

typedef struct cure_candidate {
    char *name;   /* "-fno-tree-ter", "without -march=native" */
    char **flags; /* all, in the place of the side's */
    cure_origin origin;
    const telling_flag *telling; /* or NULL */
} cure_candidate;

/* `flags` with the words of `more`, which also name it. */
cure_candidate *cure_candidate_new(const char *const *flags, const char *const *more,
                                   cure_origin origin);
void cure_candidate_free(cure_candidate *self);

/* `flags` stand for the bad side's. `job` may be NULL, as for a link. The caller frees each. */
GPtrArray *cure_candidates(const toolchain sides[2], const char *const *flags,
                           const compile_job *job);

#endif
