/* One command under stress: which sort of run it gets next, and what has come of its runs. */
#ifndef INQUEST_STRESS_SUBJECT_H
#define INQUEST_STRESS_SUBJECT_H

#include "stress/failures.h"
#include "stress/search/search.h"

typedef enum run_sort {
    SORT_UNDISTURBED, /* not even traced */
    SORT_WATCHED,     /* traced, without stalls */
    SORT_SURVEY,
    SORT_STALLED,
    RUN_SORTS,
} run_sort;

typedef enum stress_mode {
    MODE_SEARCH,
    MODE_GIVEN_STALLS,
    MODE_NO_STALLS,
    MODE_NO_PTRACE,
} stress_mode;

enum {
    MAX_CPU_COUNTS = 16
};

/* One that we stopped before any had passed, and so may have hung, or only have been long. */
typedef struct unfinished_run {
    run_sort sort;
    trial attempt;
} unfinished_run;

typedef struct subject {
    const char *const *argv;
    char *text; /* quoted for a shell */
    stress_mode mode;
    obstacle obstacle; /* which has made that MODE_NO_PTRACE */
    search *search;
    GPtrArray *failures;
    GArray *unfinished; /* of unfinished_run */
    uint64_t started, begun[RUN_SORTS];
    failure_rate rates[RUN_SORTS], by_cpus[MAX_CPU_COUNTS];
    uint64_t held_runs; /* in which some stall took effect */
    double slowest_pass, first_failure_seconds;
    bool has_passed, has_timed_out, has_leak_check, has_own_traps;
    bool is_surveyed, distrusts_surveys;
    bool must_watch; /* the next run, in place of one that we may have spoilt */
    unsigned lessons, turns_since_lesson; /* from the command that it is compared with */
} subject;

subject *subject_new(const char *const *argv, stress_mode mode);
void subject_free(subject *self);

failure_rate subject_total(const subject *self);
/* Of the runs that were left alone as far as the mode allows, and of all others. */
failure_rate subject_undisturbed(const subject *self);
failure_rate subject_stalled(const subject *self);

/* So far every traced run has failed, and no other. */
bool subject_may_mind_tracing(const subject *self);

run_sort subject_next_sort(const subject *self);
/* Whether enough runs have passed to tell how long one takes. */
bool subject_knows_length(const subject *self);
/* For when none was given. */
double subject_timeout(const subject *self);

/* Whether the run tells of the command, and not of what we did to it. */
bool subject_accepts(subject *self, run_sort sort, const trial *attempt);
/* Takes the trial, if only a guessed timeout says that it has hung. The first run to pass
 * decides whether it has. */
bool subject_postpones(subject *self, run_sort sort, trial *attempt);
/* The latest of those, or NULL. */
const trial *subject_unfinished(const subject *self);
/* Even the longest wait was in vain. */
bool subject_never_ends(const subject *self);

bool subject_count(subject *self, run_sort sort, trial *attempt, log_folder *logs, GError **error);

#endif
