/* `bisect build`: from two sides of a build to the files, flags, functions and cause. */
#ifndef INQUEST_BISECT_BUILD_HUNT_H
#define INQUEST_BISECT_BUILD_HUNT_H

#include "bisect/build/cure_flags.h"
#include "bisect/builder/builder.h"
#include "bisect/subset.h"
#include "bisect/tester.h"

typedef struct build_hunt {
    bisect_search *search;
    bisect_tester *tester;
    builder *builder;
    unsigned enough_cures;
    bool may_sanitize;
    const char *kit_directory;       /* for the bug report's files */
    const char *const *test_options; /* --match and the like, for its script */

    build_choice *choices; /* of the trial that was described last */
    GPtrArray *faults;
    bool is_rest_innocent; /* with the faults' parts from the good side, the test passes */
    bool do_cures_hold;    /* likewise with the best cures, and all else from the bad side */
    char *broken_build;    /* why the first mix of the sides that was skipped failed */
    unsigned broken_builds;
} build_hunt;

/* Searches, and fills the report. True if it found what the failure needs. */
bool hunt_build(build_hunt *self, report *out);

/* The rest is for its stages. */

enum {
    /* Of a fault. Beyond that the sides do not mix, and no one file is to blame. */
    MOST_SOURCES = 8,
};

typedef struct suspect_source {
    unsigned part;
    compile_job job; /* on a copy, if the build has removed the source */
    source_language language;
} suspect_source;

typedef struct cure {
    cure_candidate *candidate;
    char **objects; /* a digest for each source; NULL if the build must apply the flags itself */
    gint64 change;  /* in instructions; negative if unknown */
    bool breaks;    /* the compiler refuses it */
} cure;

typedef enum sanitizer_verdict {
    SANITIZER_NOT_RUN,
    SANITIZER_CLEAN,
    SANITIZER_REPORTS,
} sanitizer_verdict;

typedef struct sanitizer_result {
    sanitizer_verdict verdict;
    bool is_elsewhere; /* the report's stack has none of the blamed functions */
    char *summary;     /* the report in one line, or why it was not run */
    char *details;     /* its first lines */
    char *file;
    unsigned line;
} sanitizer_result;

/* A set of parts that fails when all else is from the good side. */
typedef struct build_fault {
    GArray *parts; /* as unsigned */
    bool is_minimal;
    GArray *sources;

    char **flags;     /* the bad side's, and -fno-lto if the failure does without */
    char **objects;   /* that those give; NULL if only the build can compile the sources */
    GPtrArray *cures; /* best first */
    unsigned flags_tried, flags_skipped, distinct_objects, objects_untested;
    bool is_without_lto, fails_without_debugging, fails_unoptimised;

    const cure *compared_with; /* NULL for the good side */
    GPtrArray *functions;      /* their names for people */
    bool is_confirmed;         /* by swapping them alone */
    unsigned changed_functions;
    char *instructions;
    bool has_suspect_loop; /* by `inquest lint`, in the bad code alone */

    sanitizer_result undefined, address;
    char **warnings;

    GPtrArray *kit_files; /* paths */
    char *preprocessed, *script, *kit_commands[2];
} build_fault;

#define SOURCE_OF(fault, i) (&g_array_index((fault)->sources, suspect_source, i))

/* Starts the next trial's choices: the fault's parts from the bad side, the rest from the good. */
void hunt_choose_fault(build_hunt *self, const build_fault *fault);
/* Changes the choices for the fault's parts. */
void hunt_apply_cure(build_hunt *self, const build_fault *fault, const cure *remedy);
void hunt_describe(build_hunt *self, bisect_trial *trial, const char *label_format, ...)
    G_GNUC_PRINTF(3, 4);
/* Of the choices as they stand. */
bisect_verdict hunt_judge(build_hunt *self, const char *label);

/* Sets of things that each fail by themselves, as bisect_subset. `is_rest_innocent` tells whether
 * all the other things together pass. */
GArray *hunt_failing_sets(build_hunt *self, const bisect_things *things, bool *is_rest_innocent);

void find_cures(build_hunt *hunt, build_fault *fault);
void cure_free(cure *self);
/* The cure that the bad code is best compared with, or NULL for the good side. */
const cure *nearest_cure(const build_fault *fault, bool may_be_macro);
void find_functions(build_hunt *hunt, build_fault *fault);
void run_sanitizers(build_hunt *hunt, build_fault *fault);
void write_kit(build_hunt *hunt, build_fault *fault);
void report_faults(const build_hunt *hunt, report *out);

#endif
