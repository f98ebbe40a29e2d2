#include "bisect/tester.h"
#include "process/words.h"
#include "stress/run/signature.h"

enum {
    CANNOT_TEST = 125, /* as for `git bisect run` */
    NOT_EXECUTABLE = 126,
    NOT_FOUND = 127,

    LEAST_PATIENCE_SECONDS = 60,
    PATIENCE_FACTOR = 10,
};

static run_setup setup_for(const bisect_tester *self, const bisect_trial *trial) {
    run_setup setup = self->setup;
    setup.argv = trial->command ? AS_WORDS(trial->command) : setup.argv;
    setup.environment = trial->environment ? AS_WORDS(trial->environment) : setup.environment;
    setup.directory = trial->directory ? trial->directory : setup.directory;
    setup.stalls = trial->stalls ? trial->stalls : setup.stalls;
    if (setup.timeout_seconds == 0 && self->has_passed) /* a failure may come early */
        setup.timeout_seconds =
            MAX(LEAST_PATIENCE_SECONDS, PATIENCE_FACTOR * self->slowest_seconds);
    setup.timeout_seconds *= MAX(trial->slowness, 1);
    return setup;
}

static bisect_run run_from(const bisect_tester *self, const run_result *result) {
    bisect_run run = {BISECT_PASSES, .micros = (gint64)(result->seconds * G_USEC_PER_SEC) + 1};
    if (!result->signature)
        return run;
    g_auto(GStrv) parts = g_strsplit(result->signature, ": ", 2);
    run.manner = g_strdup(parts[0]);
    bool is_chatter = parts[1] && self->chatter && g_regex_match(self->chatter, parts[1], 0, NULL);
    run.detail = g_strdup(parts[1] && !is_chatter ? parts[1] : "");

    bool is_matched = self->setup.match && result->outcome != RUN_PASSED;
    bool never_began = result->status == NOT_EXECUTABLE || result->status == NOT_FOUND;
    if (result->status == CANNOT_TEST || (never_began && !is_matched)) {
        run.verdict = BISECT_SKIPPED;
    } else {
        run.is_other = result->outcome == RUN_PASSED;
        run.verdict = run.is_other ? BISECT_SKIPPED : BISECT_FAILS;
    }
    return run;
}

static void skip_if_refused(bisect_tester *self, const run_result *result, bisect_run *run) {
    g_autofree char *line = signature_of_match(result->output, self->refusal);
    if (line && self->has_failed) {
        g_free(run->detail);
        *run = (bisect_run){BISECT_SKIPPED, run->manner, g_steal_pointer(&line),
                            .micros = run->micros};
    } else if (line) {
        g_clear_pointer(&self->refusal, g_regex_unref);
    }
}

bisect_run tester_run(bisect_tester *self, const bisect_trial *trial) {
    run_setup setup = setup_for(self, trial);
    g_auto(run_result) result = {0};
    g_autoptr(GError) error = NULL;
    if (!run_once(&setup, &result, &error))
        return (bisect_run){BISECT_SKIPPED, .manner = g_strdup(error->message),
                            .detail = g_strdup("")};
    if (result.ending != RUN_HUNG)
        self->slowest_seconds = MAX(self->slowest_seconds, result.seconds);
    bisect_run run = run_from(self, &result);
    if (run.verdict == BISECT_PASSES) {
        self->has_passed = true;
        self->unstalled_passes += setup.stalls && !result.holds;
    } else if (self->refusal) {
        skip_if_refused(self, &result, &run);
    }
    self->has_failed |= run.verdict == BISECT_FAILS;
    return run;
}
