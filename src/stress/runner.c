#include "stress/runner.h"

#include "stress/keeper.h"
#include "stress/signature.h"

#include <string.h>
#include <sys/wait.h>

struct runner {
    run_setup setup;
    keeper *keeper;
};

const char *run_outcome_name(run_outcome outcome) {
    return (const char *[]){"passed", "failed", "crashed", "hung"}[outcome];
}

GRegex *run_match_new(const char *pattern, GError **error) {
    return g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, error);
}

void run_result_clear(run_result *self) {
    g_free(self->signature);
    g_bytes_unref(self->output);
    *self = (run_result){0};
}

runner *runner_new(const run_setup *setup, GError **error) {
    keeper *started = keeper_new(setup, error);
    if (!started)
        return NULL;
    runner *self = g_new(runner, 1);
    *self = (runner){*setup, started};
    return self;
}

void runner_free(runner *self) {
    keeper_free(self->keeper);
    g_free(self);
}

static char *signature_of(const run_result *result) {
    if (result->ending == RUN_PASSED)
        return NULL;
    if (result->ending == RUN_HUNG)
        return g_strdup("timeout");
    g_autofree char *line = signature_of_complaint(result->output);
    if (!line && result->ending == RUN_FAILED)
        line = signature_of_last_line(result->output);
    g_autofree char *how = result->ending == RUN_FAILED
                               ? g_strdup_printf("exit %d", result->status)
                               : g_strconcat("SIG", sigabbrev_np(result->status - 128), NULL);
    return g_strjoin(": ", how, line, NULL);
}

static void apply_match(run_result *result, const GRegex *match) {
    char *line = signature_of_match(result->output, match);
    if (!line && !(result->signature && g_regex_match(match, result->signature, 0, NULL)))
        result->outcome = RUN_PASSED;
    else if (result->ending == RUN_PASSED) {
        result->outcome = RUN_FAILED;
        result->signature = g_strconcat("output: ", line, NULL);
    }
    g_free(line);
}

bool runner_run(runner *self, run_result *result, GError **error) {
    *result = (run_result){0};
    int64_t start = g_get_monotonic_time(), limit = (int64_t)(self->setup.timeout_seconds * 1e6);
    keeper_start(self->keeper, false);
    bool hung = false;
    while (!hung && !keeper_await(self->keeper, 20000))
        hung = limit && g_get_monotonic_time() - start > limit;
    if (hung)
        keeper_stop(self->keeper);
    int status;
    if (!keeper_finish(self->keeper, &status, error))
        return false;
    result->seconds = (double)(g_get_monotonic_time() - start) / 1e6;
    result->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    result->outcome = result->ending = hung                  ? RUN_HUNG
                                       : WIFSIGNALED(status) ? RUN_CRASHED
                                       : status              ? RUN_FAILED
                                                             : RUN_PASSED;
    result->output = keeper_output(self->keeper);
    result->signature = signature_of(result);
    if (self->setup.match)
        apply_match(result, self->setup.match);
    return !self->setup.log_path ||
           g_file_set_contents_full(self->setup.log_path, g_bytes_get_data(result->output, NULL),
                                    (gssize)g_bytes_get_size(result->output),
                                    G_FILE_SET_CONTENTS_NONE, 0666, error);
}

bool run_once(const run_setup *setup, run_result *result, GError **error) {
    g_autoptr(runner) once = runner_new(setup, error);
    return once && runner_run(once, result, error);
}
