/* One configuration to be tested: a commit, a set of JVM options, a mix of objects. */
#ifndef INQUEST_BISECT_TRIAL_H
#define INQUEST_BISECT_TRIAL_H

#include "stress/sites/stalls.h"

/* It owns its strings. */
typedef struct bisect_trial {
    char *label; /* for people: "12 of 100 files", "-Xint" */
    /* What it is made of, such as a hash of the objects. Trials with equal keys share their runs,
     * also across an interruption. NULL if it could not be built. */
    char *key;

    /* Optional: work that a known verdict makes needless, such as linking. It is called before the
     * first of a row of runs, and false skips the trial. It may set what follows. */
    bool (*prepare)(struct bisect_trial *self);
    void *context;
    char *trouble; /* why `prepare` failed, if there is more to say than that it does not build */

    /* Where these are NULL, the search's own hold. */
    char **command, **environment;
    char *directory;
    stall_plan *stalls;
    unsigned slowness; /* if set, it has so many times as long before it counts as hung */
} bisect_trial;

void bisect_trial_clear(bisect_trial *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(bisect_trial, bisect_trial_clear)

typedef enum bisect_verdict {
    BISECT_PASSES,
    BISECT_FAILS,   /* in the way that is sought */
    BISECT_SKIPPED, /* it cannot be built, the test exits with 125, or it fails in another way */
    BISECT_STOPPED, /* the search has an error: give up and return */
} bisect_verdict;

/* "passes", "fails", "skipped" or "stopped". */
const char *bisect_verdict_name(bisect_verdict verdict);

/* What one run came to. It owns its strings, which only a failure or a skip has. */
typedef struct bisect_run {
    bisect_verdict verdict; /* BISECT_FAILS for any failure */
    char *manner;           /* "exit 1", "SIGSEGV", "timeout" */
    char *detail;           /* the most telling line of its output, or "" */
    gint64 micros;          /* 0 if the test did not run */
    bool is_other;          /* a skip that is a failure, which --match did not match */
} bisect_run;

void bisect_run_clear(bisect_run *self);

#endif
