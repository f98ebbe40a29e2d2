/*
 * Runs a command and tells how it ended:
 *
 *     g_auto(run_result) result = {0};
 *     if (run_once(&(run_setup){.argv = argv, .timeout_seconds = 60}, &result, error))
 *         ... result.outcome, result.signature
 *
 * A run has no terminal, writes no core file, and is over when the command's own process ends. All
 * that it started is then killed, and so it is if we die. Threads may each run one at a time.
 */
#ifndef INQUEST_STRESS_RUN_RUNNER_H
#define INQUEST_STRESS_RUN_RUNNER_H

#include "stress/sites/stalls.h"

#include <sched.h>

typedef enum run_outcome {
    RUN_PASSED,
    RUN_FAILED,  /* by its exit status, or by `match` */
    RUN_CRASHED, /* by a signal */
    RUN_HUNG,
} run_outcome;

/* "passed", "failed", "crashed" or "hung". */
const char *run_outcome_name(run_outcome outcome);

/* All but `argv` may be left out. What it points to must outlive the runner. */
typedef struct run_setup {
    const char *const *argv;
    const char *directory;
    const char *input;              /* a file that each run reads from its start */
    const char *const *environment; /* all of it */
    double timeout_seconds;         /* time spent in stalls does not count */
    /* With this a run fails if, and only if, its output or signature matches. */
    const GRegex *match;
    const char *log_path;     /* each run replaces this file with its output */
    const stall_plan *stalls; /* with any, the run is traced, and LeakSanitizer is off */
    const cpu_set_t *cpus;
} run_setup;

typedef struct run_result {
    run_outcome outcome;
    run_outcome ending; /* what the outcome would be without `match` */
    int status;         /* as a shell gives it: 128 plus the signal's number after a signal */
    /* One line that is the same for the same failure. NULL if both of the above are RUN_PASSED. */
    char *signature;
    GBytes *output; /* both streams; a 0 follows the bytes */
    double seconds;
    unsigned holds; /* how often a thread was stalled. 0 means that no stall took effect */
} run_result;

bool run_write_log(const run_result *result, const char *path, GError **error);
void run_result_clear(run_result *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(run_result, run_result_clear)

/* False, with a G_FILE_ERROR, if the command could not be started or the log not written. */
bool run_once(const run_setup *setup, run_result *result, GError **error);

/* The same, at less cost for each of many runs. The program may be rebuilt between them. */
typedef struct runner runner;
runner *runner_new(const run_setup *setup, GError **error);
bool runner_run(runner *self, run_result *result, GError **error);
void runner_free(runner *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(runner, runner_free)

#endif
