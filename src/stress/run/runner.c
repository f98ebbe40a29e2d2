#include "stress/run/runner.h"

#include "process/files.h"
#include "process/tasks.h"
#include "process/words.h"
#include "stress/run/signature.h"
#include "stress/tracer/tracer.h"

#include <string.h>
#include <sys/wait.h>

struct runner {
    run_setup setup;
    keeper *keeper;
    modules *known; /* for the stalls of the setup, if it has any */
};

const char *run_outcome_name(run_outcome outcome) {
    return (const char *[]){"passed", "failed", "crashed", "hung"}[outcome];
}

void run_result_clear(run_result *self) {
    g_free(self->signature);
    g_bytes_unref(self->output);
    *self = (run_result){0};
}

void trial_clear(trial *self) {
    run_result_clear(&self->result);
    g_clear_pointer(&self->scene, watchdog_scene_free);
}

GStrv trial_environment(const char *const *environment) {
    static const char *const names[] = {"ASAN_OPTIONS", "LSAN_OPTIONS"};
    GStrv copy = environment ? g_strdupv((char **)environment) : g_get_environ();
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *old = g_environ_getenv(copy, names[i]);
        g_autofree char *options = g_strconcat(old ? old : "", ":detect_leaks=0", NULL);
        copy = g_environ_setenv(copy, names[i], options + !old, TRUE);
    }
    return copy;
}

runner *runner_new(const run_setup *setup, GError **error) {
    bool has_stalls = setup->stalls && setup->stalls->count;
    g_auto(GStrv) environment = has_stalls ? trial_environment(setup->environment) : NULL;
    run_setup kept = *setup;
    if (has_stalls)
        kept.environment = AS_WORDS(environment);
    keeper *started = keeper_new(&kept, error);
    if (!started)
        return NULL;
    runner *self = g_new(runner, 1);
    *self = (runner){*setup, started, has_stalls ? modules_new() : NULL};
    return self;
}

void runner_free(runner *self) {
    keeper_free(self->keeper);
    g_clear_pointer(&self->known, modules_free);
    g_free(self);
}

static void await_untraced(vigil *watch) {
    for (bool has_ended = false; !has_ended;) {
        int64_t before = g_get_monotonic_time();
        has_ended = keeper_await(watch->keeper, vigil_patience(watch));
        vigil_count(watch, g_get_monotonic_time() - before);
        if (!has_ended && vigil_is_over(watch, true)) {
            keeper_stop(watch->keeper);
            break;
        }
    }
}

static char *signature_of(const trial *attempt) {
    const run_result *result = &attempt->result;
    if (attempt->scene)
        return g_strdup(watchdog_signature(attempt->scene));
    if (result->ending == RUN_HUNG)
        return g_strdup(attempt->has_timed_out ? "timeout" : "every thread waits");
    g_autofree char *line = signature_of_complaint(result->output);
    if (!line && result->ending == RUN_FAILED)
        line = signature_of_last_line(result->output);
    g_autofree char *how = result->ending == RUN_FAILED ? g_strdup_printf("exit %d", result->status)
                                                        : signal_name(attempt->fatal_signal);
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

static void judge(runner *self, trial *attempt, int status, bool is_hung) {
    run_result *result = &attempt->result;
    result->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    result->output = keeper_output(self->keeper);
    for (unsigned i = 0; i < attempt->stalls.count; i++)
        result->holds += attempt->effects[i].holds;
    if (!attempt->fatal_signal && !is_hung && WIFSIGNALED(status))
        attempt->fatal_signal = WTERMSIG(status);
    result->ending = is_hung                 ? RUN_HUNG
                     : !status               ? RUN_PASSED
                     : attempt->fatal_signal ? RUN_CRASHED
                                             : RUN_FAILED;
    if (result->ending == RUN_PASSED) {
        g_clear_pointer(&attempt->scene, watchdog_scene_free);
    } else if (attempt->watchdog && !is_hung) {
        g_autofree char *output = keeper_output_path(self->keeper);
        watchdog_scene *of_jvm = watchdog_after_exit(attempt->watchdog, output);
        vigil_keep_scene(attempt, of_jvm);
        result->ending = of_jvm ? RUN_CRASHED : result->ending;
    }
    result->outcome = result->ending;
    result->signature = result->ending == RUN_PASSED ? NULL : signature_of(attempt);
    if (self->setup.match)
        apply_match(result, self->setup.match);
}

bool runner_try(runner *self, trial *attempt, GError **error) {
    int64_t start = g_get_monotonic_time();
    if (attempt->cpus)
        keeper_use_cpus(self->keeper, attempt->cpus);
    pid_t command = keeper_start(self->keeper, attempt->is_traced);
    vigil watch = {attempt, self->keeper, .tree = {.pids = &command, .count = 1}};
    if (command && attempt->is_traced)
        tracer_follow(&watch, command);
    else if (command)
        await_untraced(&watch);
    if (attempt->obstacle == OBSTACLE_FORBIDDEN)
        keeper_stop(self->keeper);
    int status;
    if (!keeper_finish(self->keeper, &status, error))
        return false;
    attempt->result.seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    /* A run that was too late may yet have ended by itself, while its scene was taken. */
    bool is_hung = watch.is_hung && (attempt->scene || status == SIGKILL);
    if (!attempt->is_cancelled && !attempt->obstacle)
        judge(self, attempt, status, is_hung);
    return true;
}

bool runner_run(runner *self, run_result *result, GError **error) {
    trial attempt = {.is_traced = self->known,
                     .known = self->known,
                     .timeout_seconds = self->setup.timeout_seconds};
    if (self->known)
        attempt.stalls = *self->setup.stalls;
    bool has_run = runner_try(self, &attempt, error);
    if (has_run && attempt.obstacle) {
        attempt = (trial){.timeout_seconds = self->setup.timeout_seconds};
        has_run = runner_try(self, &attempt, error);
    }
    *result = attempt.result;
    return has_run && (!self->setup.log_path || run_write_log(result, self->setup.log_path, error));
}

/* Output may hold secrets. */
bool run_write_log(const run_result *result, const char *path, GError **error) {
    size_t size;
    const char *bytes = g_bytes_get_data(result->output, &size);
    return write_file(path, bytes, (gssize)size, 0600, error);
}

bool run_once(const run_setup *setup, run_result *result, GError **error) {
    g_autoptr(runner) once = runner_new(setup, error);
    return once && runner_run(once, result, error);
}
