/* Failed runs, grouped by signature, with the log and the evidence of the first of each. */
#ifndef INQUEST_STRESS_FAILURES_H
#define INQUEST_STRESS_FAILURES_H

#include "stress/run/trial.h"

typedef struct failure_group {
    char *signature;
    run_outcome outcome; /* RUN_PASSED if --match leaves these out */
    int status;
    uint64_t count, untraced;
    bool is_traced;         /* the first was */
    char *symptom;          /* of a crash: what can be told of it without a stack */
    char *log, *excerpt;    /* or NULL */
    watchdog_scene *scene;  /* or NULL */
    double timeout_seconds; /* for which the first ran, if that is why it counts as hung */
} failure_group;

/* Where logs go: a directory that is made when the first is written. */
typedef struct log_folder {
    char *path; /* NULL for a new one among the temporary files */
    unsigned count;
} log_folder;

/* Of failure_group. */
GPtrArray *failures_new(void);

bool failures_want_evidence(const GPtrArray *groups, const char *signature);

/* Takes the scene of a trial that did not end well, if it keeps it. */
bool failures_add(GPtrArray *groups, trial *attempt, log_folder *logs, GError **error);

/* Leaves only what happened in untraced runs. */
void failures_forget_traced(GPtrArray *groups);

/* Joins crashes that were not traced to those that were, and puts the most frequent first. */
void failures_conclude(GPtrArray *groups);

uint64_t failures_count(const GPtrArray *groups, run_outcome outcome);

#endif
