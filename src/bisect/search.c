#include "bisect/search.h"
#include "bisect/symptom.h"

#include <math.h>

/* The chance that a glance takes a bad trial for a good one. */
#define GLANCE_DOUBT 0.1

enum {
    /* At the bad end. They show how the failure looks and how often it comes, need no build, and
     * make every later pass worth more. */
    FIRST_FAILURES = 4,
    /* So many failures of another kind skip a trial, and as many again for each pass. */
    RELIABLE_OTHERS = 3,
    FLAKY_OTHERS = 5,
    CONFIRMING_PASSES = 3, /* at least, however reliable the test has been */
};

typedef struct mean {
    double sum;
    unsigned count;
} mean;

struct bisect_search {
    bisect_settings settings;
    GHashTable *by_key;
    GPtrArray *evidence; /* in order of appearance */
    GStringChunk *texts;
    GArray *sought; /* the bad end's failures */
    bool is_learning;
    bool has_flaky_others;
    GError *error;
    const char *stage;

    bisect_tally known_bad;
    unsigned runs, replayed, confirmations;
    mean run_micros, setup_micros;
    bool is_prepared;               /* the trial of the latest step */
    const bisect_evidence *current; /* and its evidence */
};

static void clear_run(void *run) {
    bisect_run_clear(run);
}

bisect_search *bisect_search_new(const bisect_settings *settings) {
    bisect_search *self = g_new0(bisect_search, 1);
    self->settings = *settings;
    self->by_key = g_hash_table_new(g_str_hash, g_str_equal);
    self->evidence = g_ptr_array_new_with_free_func(g_free);
    self->texts = g_string_chunk_new(4096);
    self->sought = g_array_new(FALSE, FALSE, sizeof(bisect_run));
    g_array_set_clear_func(self->sought, clear_run);
    self->stage = "Checking";
    return self;
}

void bisect_search_free(bisect_search *self) {
    g_hash_table_unref(self->by_key);
    g_ptr_array_unref(self->evidence);
    g_string_chunk_free(self->texts);
    g_array_unref(self->sought);
    g_clear_error(&self->error);
    g_free(self);
}

static const char *kept(bisect_search *self, const char *text) {
    return g_string_chunk_insert_const(self->texts, text ? text : "");
}

static bisect_evidence *evidence_of(bisect_search *self, const char *key) {
    static bisect_evidence unbuilt = {
        .label = "", .trouble = "it does not build", .is_skipped = true};
    if (!key)
        return &unbuilt;
    bisect_evidence *evidence = g_hash_table_lookup(self->by_key, key);
    if (!evidence) {
        evidence = g_new0(bisect_evidence, 1);
        g_hash_table_insert(self->by_key, (char *)kept(self, key), evidence);
        g_ptr_array_add(self->evidence, evidence);
    }
    return evidence;
}

const bisect_evidence *bisect_evidence_of(bisect_search *self, const char *key) {
    return evidence_of(self, key);
}

char *bisect_evidence_text(const bisect_evidence *evidence) {
    unsigned runs = evidence->failures + evidence->passes;
    const char *plural = runs == 1 ? "" : "s";
    if (evidence->is_skipped)
        return g_strconcat("skipped: ", evidence->trouble, NULL);
    return evidence->failures
               ? g_strdup_printf("fails %u of %u run%s", evidence->failures, runs, plural)
               : g_strdup_printf("passes %u run%s", runs, plural);
}

void bisect_stop(bisect_search *self, GError *error) {
    if (self->error)
        g_clear_error(&error);
    else
        self->error = error;
}

bool bisect_is_stopped(const bisect_search *self) {
    return self->error;
}

const GError *bisect_error(const bisect_search *self) {
    return self->error;
}

bool bisect_seeks_hang(const bisect_search *self) {
    return self->sought->len &&
           g_str_equal(g_array_index(self->sought, bisect_run, 0).manner, "timeout");
}

void bisect_stage(bisect_search *self, const char *name) {
    self->stage = kept(self, name);
}

void bisect_activity(bisect_search *self, const char *format, ...) {
    if (!self->settings.show)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *activity = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line =
        g_strdup_printf("%s [run %u]: %s", self->stage, self->runs + 1, activity);
    self->settings.show(line, self->settings.context);
}

static void add_to_mean(mean *all, gint64 micros) {
    all->sum += (double)micros;
    all->count++;
}

static void count_failure(bisect_search *self, bisect_evidence *evidence) {
    if (evidence->failures++ == 0)
        self->known_bad.passes += evidence->passes;
    self->known_bad.failures++;
}

/* Takes the run's strings. */
static void count_run(bisect_search *self, bisect_evidence *evidence, bisect_run *run) {
    if (run->verdict == BISECT_PASSES) {
        evidence->passes++;
        self->known_bad.passes += evidence->failures > 0;
    } else if (run->verdict == BISECT_FAILS && self->is_learning) {
        count_failure(self, evidence);
        g_array_append_vals(self->sought, run, 1);
        return;
    } else if (run->verdict == BISECT_FAILS &&
               (self->settings.any_failure || symptom_is_sought(self->sought, run))) {
        count_failure(self, evidence);
    } else {
        g_autofree char *trouble = symptom_text(run);
        evidence->trouble = kept(self, trouble);
        evidence->others += run->is_other || run->verdict == BISECT_FAILS;
        bool is_final = run->verdict == BISECT_SKIPPED && !run->is_other;
        unsigned enough =
            self->has_flaky_others || evidence->passes ? FLAKY_OTHERS : RELIABLE_OTHERS;
        evidence->is_skipped = !evidence->failures &&
                               (is_final || evidence->others >= enough * (evidence->passes + 1));
    }
    self->has_flaky_others |= evidence->others && (evidence->passes || evidence->failures);
    bisect_run_clear(run);
}

/* Adds the time for preparing it to `setup_micros`. */
static bisect_run run_anew(bisect_search *self, bisect_trial *trial, gint64 *setup_micros) {
    if (!self->is_prepared && trial->prepare) {
        gint64 start = g_get_monotonic_time();
        bool is_built = trial->prepare(trial);
        *setup_micros = MAX(*setup_micros, 0) + g_get_monotonic_time() - start;
        if (!is_built)
            return (bisect_run){BISECT_SKIPPED,
                                .manner =
                                    g_strdup(trial->trouble ? trial->trouble : "it does not build"),
                                .detail = g_strdup("")};
    }
    self->is_prepared = true;
    g_autofree char *so_far = bisect_evidence_text(self->current);
    bool has_run = self->current->passes || self->current->failures;
    bisect_activity(self, "%s%s%s", self->current->label, has_run ? ", " : "",
                    has_run ? so_far : "");
    return self->settings.run(trial, self->settings.context);
}

static bisect_verdict verdict_of(const bisect_evidence *evidence) {
    return evidence->failures     ? BISECT_FAILS
           : evidence->is_skipped ? BISECT_SKIPPED
                                  : BISECT_PASSES;
}

bisect_verdict bisect_step(bisect_search *self, bisect_trial *trial, gint64 setup_micros) {
    if (bisect_is_stopped(self))
        return BISECT_STOPPED;
    bisect_evidence *evidence = evidence_of(self, trial->key);
    if (!trial->key)
        return BISECT_SKIPPED;
    if (!evidence->label)
        evidence->label = kept(self, trial->label);
    self->current = evidence;
    self->is_prepared &= setup_micros < 0;

    bisect_run run = {0};
    bisect_journal *journal = self->settings.journal;
    bool is_replayed = journal && journal_replay(journal, trial->key, &run, &setup_micros);
    if (!is_replayed) {
        run = run_anew(self, trial, &setup_micros);
        GError *error = NULL;
        if (!bisect_is_stopped(self) && journal &&
            !journal_append(journal, trial->key, &run, setup_micros, &error))
            bisect_stop(self, error);
    }
    if (bisect_is_stopped(self)) {
        bisect_run_clear(&run);
        return BISECT_STOPPED;
    }
    if (setup_micros >= 0)
        add_to_mean(&self->setup_micros, setup_micros);
    if (run.micros) {
        add_to_mean(&self->run_micros, run.micros);
        self->runs++;
        self->replayed += is_replayed;
    }
    count_run(self, evidence, &run);
    return verdict_of(evidence);
}

static bool is_settled(const bisect_search *self, const bisect_trial *trial,
                       const bisect_evidence *evidence, double doubt) {
    if (verdict_of(evidence) != BISECT_PASSES)
        return true;
    const bisect_journal *journal = self->settings.journal;
    return odds_of_passing(self->known_bad, evidence->passes) <= doubt &&
           !(journal && journal_holds_failure(journal, trial->key));
}

static bisect_verdict run_until_settled(bisect_search *self, bisect_trial *trial, double doubt) {
    const bisect_evidence *evidence = evidence_of(self, trial->key);
    for (gint64 setup = 0; !bisect_is_stopped(self); setup = -1) {
        if (is_settled(self, trial, evidence, doubt))
            return verdict_of(evidence);
        bisect_step(self, trial, setup);
    }
    return BISECT_STOPPED;
}

/* An answer rests on a few passes, which share the doubt. */
static double fair_doubt(const bisect_search *self) {
    return (1 - self->settings.confidence) / 4;
}

bisect_verdict bisect_judge(bisect_search *self, bisect_trial *trial) {
    return run_until_settled(self, trial, fair_doubt(self));
}

bisect_verdict bisect_insist(bisect_search *self, bisect_trial *trial) {
    return run_until_settled(self, trial, fair_doubt(self) / (self->known_bad.passes ? 20 : 1));
}

bisect_verdict bisect_glance(bisect_search *self, bisect_trial *trial) {
    return run_until_settled(self, trial, MAX(GLANCE_DOUBT, 1 - self->settings.confidence));
}

bisect_verdict bisect_confirm(bisect_search *self, bisect_trial *trial) {
    if (trial->key) {
        g_autofree char *key = trial->key;
        g_autofree char *label = trial->label;
        trial->key = g_strdup_printf("%s, confirmation %u", key, ++self->confirmations);
        trial->label = g_strconcat(label, ", again", NULL);
    }
    return run_until_settled(
        self, trial, MIN(fair_doubt(self), odds_of_passing(self->known_bad, CONFIRMING_PASSES)));
}

static void report_skipped_end(const bisect_trial *end, const bisect_evidence *evidence,
                               report *out) {
    report_finding *finding =
        report_add_finding(out, REPORT_ERROR, "untestable_end", "Cannot test %s", end->label);
    if (!evidence->others) {
        report_add_evidence(finding, "The cause: %s", evidence->trouble);
        return;
    }
    report_add_evidence(finding, "It fails, but not in the way that is sought: %s.",
                        evidence->trouble);
    report_add_advice(finding, "Mend the test, so that it passes on the good side and shows only "
                               "the one failure on the bad side.");
}

static void report_not_bad(const bisect_search *self, const bisect_trial *bad, unsigned passes,
                           report *out) {
    double confidence = self->settings.confidence;
    report_finding *finding = report_add_finding(out, REPORT_ERROR, "bad_passes",
                                                 "The test does not fail with %s", bad->label);
    report_add_evidence(finding,
                        "It passed %u runs, so it fails less than %.2g%% of the time (%g%% "
                        "confidence).",
                        passes, 100 * (1 - pow(1 - confidence, 1.0 / passes)), 100 * confidence);
    report_add_advice(finding, "A test fails by its exit status, by a crash, or by outlasting "
                               "--timeout. For one that only prints its failure, use --match.");
    report_add_advice(finding, "For a rarer failure raise --runs, or let `inquest stress` find a "
                               "stall that brings it, and give that to --stall.");
}

static bool knows_the_failure(const bisect_search *self, const bisect_evidence *bad) {
    unsigned patience = self->settings.patience * (bad->failures + 1);
    return bad->is_skipped || bad->passes + bad->others >= patience ||
           bad->failures >= FIRST_FAILURES;
}

bisect_verdict bisect_check_bad(bisect_search *self, bisect_trial *bad, report *out) {
    const bisect_evidence *evidence = evidence_of(self, bad->key);
    self->is_learning = true;
    for (gint64 setup = 0; !bisect_is_stopped(self) && !knows_the_failure(self, evidence);
         setup = -1) {
        unsigned before = evidence->failures + evidence->passes + evidence->others;
        bisect_step(self, bad, setup);
        if (evidence->failures + evidence->passes + evidence->others == before)
            break; /* it said that it cannot be tested */
    }
    self->is_learning = false;
    if (bisect_is_stopped(self))
        return BISECT_STOPPED;
    if (evidence->is_skipped)
        report_skipped_end(bad, evidence, out);
    else if (!evidence->failures)
        report_not_bad(self, bad, evidence->passes, out);
    return verdict_of(evidence);
}

void bisect_report_failing_good(bisect_search *self, const bisect_trial *good, report *out) {
    g_autofree char *runs = bisect_evidence_text(evidence_of(self, good->key));
    report_finding *finding = report_add_finding(out, REPORT_ERROR, "good_fails",
                                                 "The test fails with %s too", good->label);
    report_add_evidence(finding, "It %s there, in the same way.", runs);
    report_add_advice(finding, "The cause lies outside what was to be searched. If these are two "
                               "failures that look alike, tell them apart with --match.");
}

bisect_verdict bisect_check_good(bisect_search *self, bisect_trial *good, report *out) {
    bisect_verdict verdict = bisect_glance(self, good);
    if (verdict == BISECT_SKIPPED)
        report_skipped_end(good, evidence_of(self, good->key), out);
    else if (verdict == BISECT_FAILS)
        bisect_report_failing_good(self, good, out);
    return verdict;
}

bisect_tally bisect_known_bad(const bisect_search *self) {
    return self->known_bad;
}

double bisect_confidence(const bisect_search *self) {
    return self->settings.confidence;
}

double bisect_switching_cost(const bisect_search *self) {
    const mean *setup = &self->setup_micros;
    const mean *run = &self->run_micros;
    return setup->count && run->count ? setup->sum / setup->count / (run->sum / run->count) : 0;
}

static void report_trials(const bisect_search *self, report *out) {
    static const report_column columns[] = {
        {"trial", "Trial", REPORT_TEXT},        {"verdict", "Verdict", REPORT_TEXT},
        {"failures", "Failures", REPORT_COUNT}, {"passes", "Passes", REPORT_COUNT},
        {"trouble", "Trouble", REPORT_TEXT},    {0}};
    report_table *table = report_add_table(out, "trials", "Trials, in order", columns);
    report_add_hints(table, REPORT_NOT_IN_TEXT);
    const bisect_evidence *other = NULL;
    unsigned others = 0;
    for (guint i = 0; i < self->evidence->len; i++) {
        const bisect_evidence *each = self->evidence->pdata[i];
        if (!each->failures && !each->passes && !each->trouble)
            continue;
        REPORT_ROW(table, report_text(each->label),
                   report_text(bisect_verdict_name(verdict_of(each))), report_count(each->failures),
                   report_count(each->passes), report_text(each->trouble));
        others += each->others;
        other = each->others ? each : other;
    }
    if (other)
        report_add_note(out,
                        "%u run%s failed in another way and did not count, as with %s (%s). "
                        "--any-failure counts every failure, and --match those that you describe.",
                        others, others == 1 ? "" : "s", other->label, other->trouble);
}

void bisect_report(const bisect_search *self, report *out) {
    bisect_tally bad = self->known_bad;
    g_autofree char *failure =
        self->sought->len ? symptom_text(&g_array_index(self->sought, bisect_run, 0)) : NULL;
    report_add_fact(out, "failure", failure ? "Failure" : NULL, report_text(failure));
    report_add_fact(out, "failure_rate", bad.passes ? "Failure rate" : NULL,
                    failure ? report_share(bad.failures, bad.failures + bad.passes)
                            : report_none());
    report_add_fact(out, "runs", "Runs", report_count(self->runs));
    report_add_fact(out, "resumed_runs", self->replayed ? "Of them resumed" : NULL,
                    report_count(self->replayed));
    report_add_fact(out, "confidence", NULL, report_real(self->settings.confidence));
    report_trials(self, out);
    const bisect_run *odd = self->settings.any_failure ? NULL : symptom_odd_one(self->sought);
    g_autofree char *second = odd ? symptom_text(odd) : NULL;
    if (odd)
        report_add_note(out,
                        "The bad end also fails in another way (%s), and both count. To seek one "
                        "alone, use --match.",
                        second);
}
