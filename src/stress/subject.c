#include "stress/subject.h"

#include "report/shell.h"

enum {
    FIRST_TIMEOUT = 60,
    SLOWNESS = 10,             /* of a hang, against the slowest pass */
    RUNS_TO_SURVEY = 3,        /* for each of which the wait for the next survey grows */
    RUNS_TO_BLAME_TRACING = 6, /* all fail traced and none does not: 1 chance in 924 */
};

static void clear_unfinished(void *run) {
    trial_clear(&((unfinished_run *)run)->attempt);
}

subject *subject_new(const char *const *argv, stress_mode mode) {
    subject *self = g_new(subject, 1);
    *self = (subject){argv,
                      shell_line(argv),
                      mode,
                      .search = search_new(),
                      .failures = failures_new(),
                      .unfinished = g_array_new(FALSE, FALSE, sizeof(unfinished_run))};
    g_array_set_clear_func(self->unfinished, clear_unfinished);
    return self;
}

void subject_free(subject *self) {
    g_free(self->text);
    search_free(self->search);
    g_ptr_array_unref(self->failures);
    g_array_unref(self->unfinished);
    g_free(self);
}

static failure_rate sum_of(const subject *self, run_sort first, run_sort end) {
    failure_rate sum = {0};
    for (run_sort sort = first; sort < end; sort++) {
        sum.failures += self->rates[sort].failures;
        sum.runs += self->rates[sort].runs;
    }
    return sum;
}

static run_sort first_stalled_sort(const subject *self) {
    return self->mode == MODE_NO_STALLS ? RUN_SORTS : SORT_WATCHED;
}

failure_rate subject_total(const subject *self) {
    return sum_of(self, 0, RUN_SORTS);
}

failure_rate subject_undisturbed(const subject *self) {
    return sum_of(self, 0, first_stalled_sort(self));
}

failure_rate subject_stalled(const subject *self) {
    return sum_of(self, first_stalled_sort(self), RUN_SORTS);
}

bool subject_may_mind_tracing(const subject *self) {
    failure_rate traced = sum_of(self, SORT_WATCHED, RUN_SORTS);
    return self->mode != MODE_GIVEN_STALLS && traced.runs && traced.failures == traced.runs &&
           !self->rates[SORT_UNDISTURBED].failures;
}

/* Runs take different paths, so surveys are repeated, ever more rarely: run 0, 3, 12, 27... */
static bool is_survey_due(const subject *self) {
    uint64_t done = self->begun[SORT_SURVEY];
    return !self->distrusts_surveys && self->started >= RUNS_TO_SURVEY * done * done;
}

run_sort subject_next_sort(const subject *self) {
    uint64_t undisturbed = self->begun[SORT_UNDISTURBED], watched = self->begun[SORT_WATCHED];
    if (self->mode == MODE_NO_PTRACE)
        return SORT_UNDISTURBED;
    if (self->mode == MODE_GIVEN_STALLS)
        return SORT_STALLED;
    if (self->must_watch)
        return SORT_WATCHED;
    /* Not by turns, lest a command that fails every other time be taken to mind tracing. */
    if (subject_may_mind_tracing(self))
        return undisturbed <= watched / 2 * 2 + 1 ? SORT_UNDISTURBED : SORT_WATCHED;
    if (self->mode == MODE_NO_STALLS)
        return self->begun[SORT_SURVEY] ? SORT_WATCHED : SORT_SURVEY;
    if (is_survey_due(self))
        return SORT_SURVEY;
    if (!search_has_spots(self->search))
        return self->started % 3 ? SORT_UNDISTURBED : SORT_WATCHED;
    /* Where runs fail anyway, it takes more of them to tell what a stall adds. */
    unsigned spacing = self->search->control.failures ? 6 : 12;
    return undisturbed * spacing < self->started + spacing ? SORT_UNDISTURBED
           : watched * 2 + 2 < undisturbed                 ? SORT_WATCHED
                                                           : SORT_STALLED;
}

bool subject_knows_length(const subject *self) {
    failure_rate all = subject_total(self);
    return all.runs - all.failures >= 3;
}

/* The first hang has to outlast a long wait. Later ones need not cost as much. */
double subject_timeout(const subject *self) {
    if (self->unfinished->len)
        return SLOWNESS * FIRST_TIMEOUT;
    double least = !subject_knows_length(self) ? FIRST_TIMEOUT : self->has_timed_out ? 0.3 : 10;
    return MAX(least, SLOWNESS * self->slowest_pass);
}

/* Another job's run may have passed meanwhile, and taken nearly as long. */
static bool has_outlasted_passes(const subject *self, const trial *attempt) {
    return self->has_passed && attempt->own_seconds >= SLOWNESS * self->slowest_pass;
}

bool subject_postpones(subject *self, run_sort sort, trial *attempt) {
    bool is_guess = attempt->has_timed_out && attempt->is_length_unknown &&
                    !attempt->fatal_signal &&
                    !(attempt->scene && watchdog_is_deadlock(attempt->scene));
    if (!is_guess || has_outlasted_passes(self, attempt))
        return false;
    if (self->has_passed)
        trial_clear(attempt);
    else
        g_array_append_vals(self->unfinished, &(unfinished_run){sort, *attempt}, 1);
    *attempt = (trial){0};
    return true;
}

const trial *subject_unfinished(const subject *self) {
    guint count = self->unfinished->len;
    return count ? &g_array_index(self->unfinished, unfinished_run, count - 1).attempt : NULL;
}

bool subject_never_ends(const subject *self) {
    return self->unfinished->len && subject_unfinished(self)->timeout_seconds > FIRST_TIMEOUT;
}

static void give_up_tracing(subject *self, obstacle cause) {
    self->obstacle = cause;
    self->mode = MODE_NO_PTRACE;
    for (run_sort sort = SORT_WATCHED; sort < RUN_SORTS; sort++) {
        self->started -= self->rates[sort].runs;
        self->rates[sort] = (failure_rate){0};
    }
    for (size_t i = 0; i < MAX_CPU_COUNTS; i++)
        self->by_cpus[i] = (failure_rate){0};
    failures_forget_traced(self->failures);
}

bool subject_accepts(subject *self, run_sort sort, const trial *attempt) {
    if (attempt->obstacle && self->mode != MODE_NO_PTRACE)
        give_up_tracing(self, attempt->obstacle);
    if (attempt->is_cancelled || (self->mode == MODE_NO_PTRACE && sort != SORT_UNDISTURBED))
        return false;
    if (attempt->survey) {
        spots_add_survey(self->search->spots, attempt->survey);
        self->is_surveyed = true;
    }
    self->has_leak_check |= attempt->has_leak_check;
    self->has_own_traps |= attempt->survived_trap;
    bool has_failed = attempt->result.ending != RUN_PASSED;

    /* If a thread blocks or ignores SIGTRAP, a trap makes the kernel drop the program's handler. */
    if (has_failed && attempt->fatal_signal == SIGTRAP && attempt->has_hit_trap &&
        self->mode == MODE_SEARCH && (self->has_own_traps || !self->rates[SORT_WATCHED].runs)) {
        self->search->spots->avoids_traps = self->distrusts_surveys = self->has_own_traps;
        spots_sort_out(self->search->spots);
        self->must_watch = true;
        return false;
    }
    /* A long survey, as of a large program, may have tripped a timeout of the program's own. */
    bool is_spoilt = has_failed && attempt->survey &&
                     (attempt->survey->is_unsure || attempt->lost_seconds > 0.8);
    self->must_watch |= is_spoilt;
    return !is_spoilt;
}

static bool count_run(subject *self, run_sort sort, trial *attempt, log_folder *logs,
                      GError **error) {
    const run_result *result = &attempt->result;
    rate_count(&self->rates[sort], result->outcome != RUN_PASSED);
    self->held_runs += result->holds > 0;
    self->has_timed_out |= attempt->has_timed_out;
    self->must_watch &= sort != SORT_WATCHED;
    self->has_passed |= result->ending == RUN_PASSED;
    if (result->ending == RUN_PASSED)
        self->slowest_pass = MAX(self->slowest_pass, attempt->own_seconds);
    if (result->ending == RUN_PASSED && (sort <= SORT_WATCHED || !self->search->spots->run_seconds))
        self->search->spots->run_seconds = attempt->own_seconds;

    /* Tracing alone shifts the timing, and no line must get the blame for that. */
    failure_rate watched = self->rates[SORT_WATCHED], both = sum_of(self, 0, SORT_SURVEY);
    self->search->control =
        rate_chance_of_lead(watched, self->rates[SORT_UNDISTURBED]) < 0.05 ? watched : both;

    if (result->signature && !failures_add(self->failures, attempt, logs, error))
        return false;
    if (subject_may_mind_tracing(self) && watched.runs >= RUNS_TO_BLAME_TRACING &&
        self->rates[SORT_UNDISTURBED].runs >= RUNS_TO_BLAME_TRACING) {
        give_up_tracing(self, OBSTACLE_UNKNOWN);
    }
    return true;
}

bool subject_count(subject *self, run_sort sort, trial *attempt, log_folder *logs, GError **error) {
    bool is_counted = count_run(self, sort, attempt, logs, error);
    while (is_counted && self->has_passed && self->unfinished->len) {
        unfinished_run *earlier = &g_array_index(self->unfinished, unfinished_run, 0);
        if (has_outlasted_passes(self, &earlier->attempt)) {
            self->started++;
            is_counted = count_run(self, earlier->sort, &earlier->attempt, logs, error);
        }
        g_array_remove_index(self->unfinished, 0);
    }
    return is_counted;
}
