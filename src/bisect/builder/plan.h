/* What passes between `bisect build` and its compiler wrappers, through two files in the work
 * directory: the plan of one build goes down, and a list of its steps comes back. */
#ifndef INQUEST_BISECT_BUILDER_PLAN_H
#define INQUEST_BISECT_BUILDER_PLAN_H

#include "bisect/builder/object_cache.h"

/* How to make one part of a build. It owns nothing. */
typedef struct build_choice {
    build_side side;
    const char *const *flags; /* in the place of the side's, or NULL */
    const char *object;       /* the digest of an object to put in the place of the real one */
    const char *source_copy;  /* where to leave a copy of the source, which may not last */
} build_choice;

/* The names of the two parts that are no source file. A source goes by its absolute path, or, if
 * it is compiled in several ways, by compile_job_variant. */
#define PART_LINKS "links"
#define PART_OTHERS "others" /* probes, -E, -S, precompiled headers; and what has no choice */

char *compile_job_path(const compile_job *job);
char *compile_job_variant(const compile_job *job);

typedef struct build_plan {
    toolchain sides[2];
    object_cache cache; /* its directory is the work directory */
    gboolean is_over;   /* the search has ended, but CMake remembers the wrapper */
    gboolean is_mixed;  /* so a link that fails may try the other side's flags */
    GVariant *choices;  /* made by build_plan_choose */
} build_plan;

void build_plan_clear(build_plan *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(build_plan, build_plan_clear)

void build_plan_choose(build_plan *self, size_t count, const char *const *parts,
                       const build_choice *choices);
/* False if the plan does not name the part. Otherwise the caller frees `choice->flags`, but not its
 * strings. */
bool build_plan_find(const build_plan *self, const char *part, build_choice *choice);

bool build_plan_write(const build_plan *self, const char *path, GError **error);
bool build_plan_read(build_plan *self, const char *path, GError **error);

typedef enum step_kind {
    STEP_COMPILE,
    STEP_LINK,
    STEP_OTHER,
} step_kind;

typedef struct build_step {
    step_kind kind;
    gboolean succeeded, is_under_make;
    compile_job job; /* of a link, `options` has the paths of its inputs, and `source` is "" */
    char *output;    /* absolute; "" if it is no file of the build's */
    char *digest;    /* of a compiled object, or "" */
} build_step;

void steps_append(const char *path, const build_step *step);
/* The steps, in the order in which they ended. */
GPtrArray *steps_read(const char *path);

#endif
