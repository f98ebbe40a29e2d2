#include "stress/campaign.h"

#include "process/words.h"
#include "stress/comparison.h"

#include <unistd.h>

enum {
    DEFAULT_SECONDS = 60,
    FEWEST_DEFAULT_RUNS = 10,
    RUNS_THAT_ALL_FAIL = 20, /* after which it is no rare failure, and stalls can add nothing */
    RUNS_THAT_ALL_TIME_OUT = 3,
    SHOW_MICROS = 200000,
};

typedef struct job {
    campaign *whole;
    unsigned number;
    runner *runners[2]; /* one for each subject */
    unsigned turn;
    GThread *thread;
} job;

campaign *campaign_new(const stress_options *options) {
    campaign *self = g_new(campaign, 1);
    *self = (campaign){options, .known = modules_new(), .watchdog = watchdog_new(options->shown),
                       .logs.path = g_strdup(options->logs)};
    self->subjects[self->subject_count++] = subject_new(options->argv, options->mode);
    if (options->against)
        self->subjects[self->subject_count++] = subject_new(options->against, options->mode);
    g_mutex_init(&self->lock);
    g_cond_init(&self->job_ended);
    return self;
}

void campaign_free(campaign *self) {
    for (unsigned i = 0; i < self->subject_count; i++)
        subject_free(self->subjects[i]);
    modules_free(self->known);
    watchdog_free(self->watchdog);
    if (self->logs.path && !self->options->logs)
        rmdir(self->logs.path); /* unless it has a log */
    g_free(self->logs.path);
    g_mutex_clear(&self->lock);
    g_cond_clear(&self->job_ended);
    g_clear_error(&self->error);
    g_free(self);
}

static void note_time(campaign *self) {
    self->seconds = (double)(g_get_monotonic_time() - self->start) / G_USEC_PER_SEC;
}

static bool has_answer(const campaign *self) {
    if (self->subject_count > 1)
        return comparison_is_settled(self->subjects[0], self->subjects[1]);
    failure_rate undisturbed = subject_undisturbed(self->subjects[0]);
    return self->subjects[0]->search->is_settled ||
           (undisturbed.runs >= RUNS_THAT_ALL_FAIL && undisturbed.failures == undisturbed.runs);
}

/* Then more runs would only take as long again. */
static bool only_times_out(const subject *of) {
    uint64_t runs = subject_total(of).runs;
    return of->has_timed_out && !subject_may_mind_tracing(of) && runs >= RUNS_THAT_ALL_TIME_OUT &&
           failures_count(of->failures, RUN_HUNG) == runs;
}

/* At the pace so far. */
static double runs_left(const campaign *self, const subject *of) {
    const stress_options *options = self->options;
    double started = (double)of->started, left = G_MAXDOUBLE;
    if (*options->cancel || self->error)
        return 0;
    if (options->runs)
        left = (double)options->runs - started;
    if (options->seconds || !options->runs) {
        double limit = options->seconds ? options->seconds : DEFAULT_SECONDS;
        double spent = self->seconds - self->excused_seconds;
        left = MIN(left, (limit - spent) * (started + 1) / MAX(spent, 1e-6));
    }
    if (!options->runs && !options->seconds)
        left =
            has_answer(self) || only_times_out(of) ? 0 : MAX(left, FEWEST_DEFAULT_RUNS - started);
    return left;
}

/* So many of those that we may use. Which they are changes, to spread the load. */
static void choose_cpus(unsigned count, unsigned first, cpu_set_t *chosen) {
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    unsigned total = CPU_COUNT(&allowed);
    CPU_ZERO(chosen);
    for (unsigned cpu = 0, rank = 0; cpu < CPU_SETSIZE; cpu++) {
        if (CPU_ISSET(cpu, &allowed) && (rank++ + first) % total < count)
            CPU_SET(cpu, chosen);
    }
}

typedef struct evidence_query {
    campaign *whole;
    const subject *of;
} evidence_query;

static bool is_new(void *context, const char *signature) {
    evidence_query *query = context;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&query->whole->lock);
    return failures_want_evidence(query->of->failures, signature);
}

static void count_by_cpus(const campaign *self, subject *of, unsigned cpus, bool has_failed) {
    for (size_t i = 0; self->options->cpu_counts[i]; i++) {
        if (self->options->cpu_counts[i] == cpus)
            rate_count(&of->by_cpus[i], has_failed);
    }
}

/* The lock is released during the run. The search learns only from plans that are its own. */
static void run(job *self, unsigned index, run_sort sort, const probe *planned, bool is_own) {
    static const char *const nowhere[] = {NULL};
    campaign *whole = self->whole;
    const stress_options *options = whole->options;
    subject *of = whole->subjects[index];
    g_autoptr(GArray) visits = g_array_new(FALSE, FALSE, sizeof(visit));
    g_autoptr(GHashTable) known =
        sort == SORT_SURVEY && of->is_surveyed ? spots_known_sites(of->search->spots) : NULL;
    survey findings = {of->mode == MODE_SEARCH ? options->only : nowhere, known, .visits = visits};
    cpu_set_t cpus;
    if (planned->cpus)
        choose_cpus(planned->cpus, self->number * planned->cpus + self->turn / 16, &cpus);
    g_auto(trial) attempt = {
        .is_traced = sort != SORT_UNDISTURBED,
        .stalls = planned->plan,
        .survey = sort == SORT_SURVEY ? &findings : NULL,
        .known = whole->known,
        .cpus = planned->cpus ? &cpus : NULL,
        .timeout_seconds =
            options->timeout_seconds ? options->timeout_seconds : subject_timeout(of),
        .is_length_unknown = !options->timeout_seconds && !subject_knows_length(of),
        .cancel = options->cancel,
        .watchdog = whole->watchdog,
        .is_new = is_new,
        .context = &(evidence_query){whole, of},
    };
    of->started++;
    of->begun[sort]++;
    g_autoptr(GError) error = NULL;
    g_mutex_unlock(&whole->lock);
    bool has_run = runner_try(self->runners[index], &attempt, &error);
    g_mutex_lock(&whole->lock);
    note_time(whole);

    double seconds = attempt.own_seconds;
    bool is_accepted = has_run && subject_accepts(of, sort, &attempt);
    if (is_accepted && subject_postpones(of, sort, &attempt)) {
        of->started--;
        whole->excused_seconds = MIN(whole->excused_seconds + seconds, whole->seconds);
        if (subject_never_ends(of))
            g_set_error(
                &error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
                "no run has passed, so nothing tells a hang from a long run: give --timeout");
    } else if (is_accepted) {
        bool has_failed = attempt.result.outcome != RUN_PASSED;
        if (has_failed && !subject_total(of).failures)
            of->first_failure_seconds = whole->seconds;
        /* The long wait that makes sure of the first hang is not to use up the search's time. */
        if (attempt.has_timed_out && !options->timeout_seconds && !attempt.is_length_unknown &&
            !whole->excused_seconds)
            whole->excused_seconds = seconds;
        if (is_own && planned->plan.count && of->mode == MODE_SEARCH)
            search_learn(of->search, planned, &attempt);
        if (!planned->recipe)
            count_by_cpus(whole, of, planned->cpus, has_failed);
        subject_count(of, sort, &attempt, &whole->logs, &error);
    } else {
        of->started--;
    }
    if (error && !whole->error)
        whole->error = g_steal_pointer(&error);
}

static unsigned next_cpu_count(const stress_options *options, uint64_t turn) {
    unsigned count = 0;
    while (options->cpu_counts[count])
        count++;
    return count ? options->cpu_counts[turn % count] : 0;
}

static void name_by_lines(probe *planned) {
    for (unsigned i = 0; i < planned->plan.count; i++) {
        if (planned->plan.stalls[i].kind == STALL_ADDRESS && planned->spots[i])
            site_name_by_line(planned->spots[i]->place, &planned->plan.stalls[i]);
    }
}

/* When two commands are compared, each one's stalls are run on the other too. */
static void take_turn(job *self, unsigned index) {
    campaign *whole = self->whole;
    subject *of = whole->subjects[index];
    subject *other = whole->subjects[!index];
    run_sort sort = subject_next_sort(of);
    probe planned = {.cpus = next_cpu_count(whole->options, of->begun[sort])};
    if (sort == SORT_STALLED && of->mode == MODE_GIVEN_STALLS) {
        planned.plan = whole->options->stalls;
    } else if (sort == SORT_STALLED) {
        if (other)
            comparison_share(of, other);
        bool is_nearly_over = runs_left(whole, of) < MIN(CONFIRMING_RUNS, (double)of->started / 4);
        search_next(of->search, next_cpu_count(whole->options, of->search->explored.runs),
                    is_nearly_over, &planned);
    } else if (sort == SORT_SURVEY && of->begun[sort] % 2 == 0 && search_has_spots(of->search)) {
        search_plan_randomly(of->search, planned.cpus,
                             &planned); /* some code runs only under contention */
    }
    if (other)
        name_by_lines(&planned);
    run(self, index, sort, &planned, true);
    if (other && sort == SORT_STALLED && other->mode == MODE_SEARCH && runs_left(whole, other) > 0)
        run(self, !index, sort, &planned, false);
}

static void *work(void *data) {
    job *self = data;
    campaign *whole = self->whole;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&whole->lock);
    for (unsigned idle = 0; idle < whole->subject_count; self->turn++) {
        unsigned index = self->turn % whole->subject_count;
        note_time(whole);
        idle = runs_left(whole, whole->subjects[index]) > 0 ? 0 : idle + 1;
        if (!idle)
            take_turn(self, index);
    }
    whole->jobs_at_work--;
    g_cond_signal(&whole->job_ended);
    return NULL;
}

static void run_jobs(campaign *self, job *jobs, void (*show)(const campaign *)) {
    self->start = g_get_monotonic_time();
    g_mutex_lock(&self->lock);
    for (; self->jobs_at_work < self->options->jobs; self->jobs_at_work++)
        jobs[self->jobs_at_work].thread = g_thread_new("job", work, &jobs[self->jobs_at_work]);
    while (self->jobs_at_work) {
        g_cond_wait_until(&self->job_ended, &self->lock, g_get_monotonic_time() + SHOW_MICROS);
        note_time(self);
        if (show && self->jobs_at_work)
            show(self);
    }
    g_mutex_unlock(&self->lock);
    for (unsigned i = 0; i < self->options->jobs; i++)
        g_thread_join(jobs[i].thread);
}

bool campaign_run(campaign *self, void (*show)(const campaign *), GError **error) {
    const stress_options *options = self->options;
    g_auto(GStrv) environment = options->mode == MODE_NO_PTRACE ? NULL : trial_environment(NULL);
    g_autofree job *jobs = g_new0(job, options->jobs);
    for (unsigned i = 0; i < options->jobs; i++) {
        jobs[i] = (job){self, .number = i};
        for (unsigned j = 0; j < self->subject_count && !self->error; j++) {
            run_setup setup = {self->subjects[j]->argv, .input = options->input.path,
                               .match = options->match, .environment = AS_WORDS(environment)};
            jobs[i].runners[j] = runner_new(&setup, &self->error);
        }
    }
    if (options->mode <= MODE_GIVEN_STALLS)
        modules_problem(); /* loads the disassembler now, and not while a run waits */
    if (!self->error)
        run_jobs(self, jobs, show);
    for (unsigned j = 0; j < self->subject_count; j++) {
        for (unsigned i = 0; i < options->jobs; i++)
            g_clear_pointer(&jobs[i].runners[j], runner_free);
        failures_conclude(self->subjects[j]->failures);
    }
    if (!self->error)
        return true;
    g_propagate_error(error, g_steal_pointer(&self->error));
    return false;
}
