#include "stress/findings.h"

#include "report/shell.h"
#include "stress/comparison.h"

#include <math.h>
#include <string.h>

enum {
    MAX_SUSPECTS = 20,
    GROUPS_IN_FULL = 5,
    LONGEST_TITLE = 70,
};

/* Text that lasts until the report is done. */
typedef struct writer {
    const campaign *done;
    GPtrArray *texts;
} writer;

static const char *kept(writer *self, char *text) {
    g_ptr_array_add(self->texts, text);
    return text;
}

#define TEXT(self, ...) kept(self, g_strdup_printf(__VA_ARGS__))

static const char *number(writer *self, uint64_t count) {
    return kept(self, report_format(report_count(count)));
}

static const char *failed_of(writer *self, failure_rate rate) {
    return TEXT(self, "%s of %s failed (%s)", number(self, rate.failures), number(self, rate.runs),
                kept(self, rate_describe(rate)));
}

static void add_rate(report *out, const char *const keys[4], failure_rate rate) {
    rate_interval bounds = rate_confidence(rate);
    report_add_fact(out, keys[0], NULL, report_count(rate.runs));
    report_add_fact(out, keys[1], NULL, report_count(rate.failures));
    report_add_fact(out, keys[2], NULL, report_real(bounds.low));
    report_add_fact(out, keys[3], NULL, report_real(bounds.high));
}

#define ADD_RATE(out, prefix, rate)                                                                \
    add_rate(out,                                                                                  \
             (const char *const[]){prefix "runs", prefix "failures", prefix "rate_low",            \
                                   prefix "rate_high"},                                            \
             rate)

static void add_counts(writer *self, report *out, const subject *of) {
    failure_rate all = subject_total(of), stalled = subject_stalled(of);
    failure_rate undisturbed = subject_undisturbed(of);
    GString *summary = g_string_new(NULL);
    g_string_printf(summary, "%s: %s passed", number(self, all.runs),
                    number(self, all.runs - all.failures));
    report_add_fact(out, "command", NULL, report_text(of->text));
    ADD_RATE(out, "", all);
    report_add_fact(out, "passed", NULL, report_count(all.runs - all.failures));
    for (run_outcome outcome = RUN_FAILED; outcome <= RUN_HUNG; outcome++) {
        uint64_t count = failures_count(of->failures, outcome);
        report_add_fact(out, run_outcome_name(outcome), NULL, report_count(count));
        if (count)
            g_string_append_printf(summary, ", %s %s", number(self, count),
                                   run_outcome_name(outcome));
    }
    report_add_fact(out, "unmatched", NULL, report_count(failures_count(of->failures, RUN_PASSED)));
    report_add_fact(out, NULL, "Runs", report_text(kept(self, g_string_free(summary, FALSE))));
    ADD_RATE(out, "undisturbed.", undisturbed);
    ADD_RATE(out, "stalled.", stalled);
    if (undisturbed.runs)
        report_add_fact(out, NULL, "Undisturbed", report_text(failed_of(self, undisturbed)));
    if (stalled.runs)
        report_add_fact(out, NULL, of->held_runs ? "Stalled" : "Traced",
                        report_text(failed_of(self, stalled)));
    ADD_RATE(out, "random.", of->search->explored);
    report_add_fact(out, "held_runs", NULL, report_count(of->held_runs));
    report_add_fact(out, "sites", NULL, report_count(spots_site_count(of->search->spots)));
    report_add_fact(out, "traced", NULL, report_flag(of->mode != MODE_NO_PTRACE));
    report_add_fact(out, "first_failure_nanos", NULL,
                    all.failures ? report_nanos(of->first_failure_seconds * 1e9) : report_none());
}

/* "queue.c:42", or else what --stall takes. */
static const char *place_of(writer *self, const spot *at) {
    if (!at->place || !at->place->file)
        return kept(self, stall_format_place(&at->name));
    return TEXT(self, "%s:%u", kept(self, g_path_get_basename(at->place->file)), at->place->line);
}

static const char *source_of(writer *self, const spot *at) {
    g_autofree char *text = NULL;
    if (!at->place || !at->place->file || !g_file_test(at->place->file, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(at->place->file, &text, NULL, NULL))
        return NULL;
    char *rest = text, *line = NULL;
    for (unsigned i = 0; i < at->place->line; i++)
        line = strsep(&rest, "\n");
    g_autoptr(GRegex) spaces = g_regex_new("\\s+", G_REGEX_RAW, 0, NULL);
    return line ? kept(self, g_regex_replace_literal(spaces, g_strstrip(line), -1, 0, " ", 0, NULL))
                : NULL;
}

static const char *command_for(writer *self, const subject *of, const recipe *best) {
    stall_plan plan = recipe_plan(best);
    const stress_options *options = self->done->options;
    bool needs_timeout = of->has_timed_out && !options->timeout_seconds;
    const char *input = options->input.is_copy ? NULL : options->input.path;
    return TEXT(self, "%s --runs 10 %s%s%s -- %s%s%s", options->repeat,
                needs_timeout ? TEXT(self, "--timeout %.0f ", ceil(subject_timeout(of))) : "",
                best->probe.cpus ? TEXT(self, "--cpus %u ", best->probe.cpus) : "",
                kept(self, stall_plan_options(&plan)), of->text, input ? " < " : "",
                input ? kept(self, shell_word(input)) : "");
}

static void add_reproducer(writer *self, report *out, const subject *of, const recipe *best) {
    stall_plan plan = recipe_plan(best);
    const char *stalls[MAX_STALLS + 1] = {0};
    for (unsigned i = 0; i < plan.count; i++)
        stalls[i] = kept(self, stall_format(&plan.stalls[i]));
    report_add_fact(out, "reproduce.command", NULL, report_text(command_for(self, of, best)));
    report_add_fact(out, "reproduce.stalls", NULL, report_list(stalls));
    ADD_RATE(out, "reproduce.", recipe_rate(best));
}

static void add_race(writer *self, report *out, const subject *of, const GArray *suspects) {
    const recipe *best = search_best(of->search, NULL);
    if (!best || !suspects->len)
        return;
    const suspect *top = &g_array_index(suspects, suspect, 0);
    const site *place = top->at->place;
    failure_rate rate = recipe_rate(top->best);
    report_finding *finding = report_add_finding(
        out, REPORT_ERROR, "race", "A stall at %s%s brings the failure: %s of %s runs",
        place_of(self, top->at),
        place && place->function ? TEXT(self, " in %s", place->function) : "",
        number(self, rate.failures), number(self, rate.runs));
    const char *source = source_of(self, top->at);
    if (source)
        report_add_evidence(finding, "The thread is held just before it runs `%s`", source);
    GString *others = g_string_new(NULL);
    for (guint i = 1; i < MIN(suspects->len, 5) && g_array_index(suspects, suspect, i).is_strong;
         i++)
        g_string_append_printf(others, "%s%s", i > 1 ? ", " : "",
                               place_of(self, g_array_index(suspects, suspect, i).at));
    if (top->best->probe.plan.count > 1)
        report_add_evidence(finding,
                            "That is with %u stalls together. None has done as well alone.",
                            top->best->probe.plan.count);
    else if (others->len)
        report_add_evidence(finding, "So does one at %s.", others->str);
    g_string_free(others, TRUE);
    if (place && place->file)
        report_add_advice(finding, "Look at what this line relies on, and which other thread can "
                                   "change that in the meantime.");
    report_add_advice(finding, "To bring it again (%s):", failed_of(self, recipe_rate(best)));
    report_add_command(finding, "%s", command_for(self, of, best));
    add_reproducer(self, out, of, best);
}

static void add_suspects(writer *self, report *out, const GArray *suspects) {
    static const report_column columns[] = {{"place", "Stall at", REPORT_NAME},
                                            {"file", NULL, REPORT_NAME},
                                            {"line", NULL, REPORT_ID},
                                            {"module", NULL, REPORT_NAME},
                                            {"function", "Function", REPORT_TEXT},
                                            {"failures", "Failed", REPORT_COUNT},
                                            {"runs", "Of", REPORT_COUNT},
                                            {"confirmed", NULL, REPORT_FLAG},
                                            {"source", "Source", REPORT_TEXT},
                                            {0}};
    bool is_guess = suspects->len && !g_array_index(suspects, suspect, 0).best;
    report_table *table = report_add_table(
        out, "suspects", is_guess ? "Stalled in the runs that failed; not confirmed" : "Suspects",
        columns);
    for (guint i = 0; i < MIN(suspects->len, MAX_SUSPECTS); i++) {
        const suspect *each = &g_array_index(suspects, suspect, i);
        const site *place = each->at->place;
        failure_rate rate = each->best ? recipe_rate(each->best) : each->at->explored;
        REPORT_ROW(table, report_name(place_of(self, each->at)),
                   report_name(place ? place->file : NULL),
                   place && place->file ? report_id(place->line) : report_none(),
                   report_name(place ? place->owner->name : NULL),
                   report_text(place ? place->function : NULL), report_count(rate.failures),
                   report_count(rate.runs), report_flag(each->best),
                   report_text(source_of(self, each->at)));
    }
}

static void add_timeout(writer *self, report_finding *finding, double seconds) {
    report_add_evidence(finding, "The first was stopped after %s, by the timeout.",
                        kept(self, report_format(report_nanos(seconds * 1e9))));
    if (!self->done->options->timeout_seconds)
        report_add_advice(finding, "If a run may rightly take longer, give --timeout.");
}

static void add_group(writer *self, report *out, const subject *of, const failure_group *group) {
    const char *outcome = run_outcome_name(group->outcome);
    report_finding *finding =
        report_add_finding(out, REPORT_ERROR, outcome, "%s %s %s: %s", number(self, group->count),
                           group->count == 1 ? "run" : "runs", outcome, group->signature);
    report_add_detail(finding, "signature", report_text(group->signature));
    if (group->scene)
        watchdog_report(group->scene, finding);
    else if (group->outcome == RUN_CRASHED && !group->is_traced && of->mode == MODE_SEARCH)
        report_add_advice(finding, "These runs were not traced, so there is no stack. With "
                                   "--no-stalls every run is.");
    if (group->timeout_seconds)
        add_timeout(self, finding, group->timeout_seconds);
    report_add_evidence(finding, "The output of the first is in %s", group->log);
    const recipe *own = of->obstacle ? NULL : search_best(of->search, group->signature);
    const recipe *best = search_best(of->search, NULL);
    if (own && !g_str_equal(best->signature, group->signature)) {
        report_add_advice(finding, "To bring this one (%s):", failed_of(self, recipe_rate(own)));
        report_add_command(finding, "%s", command_for(self, of, own));
    }
    if (group->excerpt)
        report_add_listing(report_under_finding(finding), "output", "Output", group->excerpt);
}

static void add_groups(writer *self, report *out, const subject *of) {
    static const report_column columns[] = {{"count", "Runs", REPORT_COUNT},
                                            {"undisturbed", NULL, REPORT_COUNT},
                                            {"outcome", "Outcome", REPORT_TEXT},
                                            {"status", NULL, REPORT_ID},
                                            {"signature", "Signature", REPORT_TEXT},
                                            {"log", "Log", REPORT_NAME},
                                            {0}};
    unsigned shown = 0;
    for (guint i = 0; i < of->failures->len && shown < GROUPS_IN_FULL; i++) {
        const failure_group *each = of->failures->pdata[i];
        if (each->outcome != RUN_PASSED) {
            add_group(self, out, of, each);
            shown++;
        }
    }
    report_table *table = report_add_table(
        out, "signatures", shown < of->failures->len ? "Signatures" : NULL, columns);
    for (guint i = 0; i < of->failures->len; i++) {
        const failure_group *each = of->failures->pdata[i];
        REPORT_ROW(table, report_count(each->count),
                   report_count(of->mode == MODE_NO_STALLS ? each->count : each->untraced),
                   report_text(each->outcome ? run_outcome_name(each->outcome) : "unmatched"),
                   each->outcome == RUN_HUNG ? report_none() : report_id(each->status),
                   report_text(each->signature), report_name(each->log));
    }
}

static void add_unfinished(writer *self, report *out, const subject *of) {
    const trial *latest = subject_unfinished(of);
    if (!latest)
        return;
    report_finding *finding = report_add_finding(
        out, REPORT_WARNING, "unfinished", "A run had not ended after %s, and is not counted",
        kept(self, report_format(report_nanos(latest->own_seconds * 1e9))));
    report_add_evidence(finding, "No run has passed, so it may have hung, or only be long.");
    report_add_advice(finding, "Say with --timeout how long a run may rightly take.");
    if (latest->scene && latest->is_collected)
        watchdog_report(latest->scene, finding);
}

static void add_cpus(writer *self, report *out, const subject *of) {
    static const report_column columns[] = {{"cpus", "CPUs", REPORT_COUNT},
                                            {"runs", "Runs", REPORT_COUNT},
                                            {"failures", "Failures", REPORT_COUNT},
                                            {NULL, "Rate", REPORT_TEXT},
                                            {0}};
    const unsigned *counts = self->done->options->cpu_counts;
    report_table *table = report_add_table(out, "cpus", "By CPUs, before any tuning", columns);
    for (size_t i = 0; counts[i]; i++)
        REPORT_ROW(table, report_count(counts[i]), report_count(of->by_cpus[i].runs),
                   report_count(of->by_cpus[i].failures),
                   report_text(kept(self, rate_describe(of->by_cpus[i]))));
}

static void add_tracing_notes(report *out, const subject *of, const stress_options *options) {
    static const char *const obstacles[] = {
        [OBSTACLE_FORBIDDEN] = "ptrace is forbidden here (see kernel.yama.ptrace_scope, a "
                               "container's seccomp profile, or a debugger that follows children)",
        [OBSTACLE_OWN_PTRACE] = "The command uses ptrace itself",
        [OBSTACLE_PRIVILEGES] =
            "The command runs a privileged program, or one that hides its memory",
        [OBSTACLE_UNKNOWN] = "The command fails whenever it is traced, and never otherwise",
    };
    const spots *found = of->search->spots;
    if (of->obstacle)
        report_add_finding(out, REPORT_WARNING, "no_ptrace",
                           "%s, so it was repeated plainly, without stalls",
                           obstacles[of->obstacle]);
    if (subject_may_mind_tracing(of) && of->rates[SORT_UNDISTURBED].runs)
        report_add_note(out, "Every traced run failed, and no other did. The command may not bear "
                             "ptrace: more runs would tell.");
    if (of->has_leak_check)
        report_add_note(out, "LeakSanitizer fails under ptrace, so it was turned off. "
                             "--no-ptrace leaves it on.");
    if (of->mode == MODE_GIVEN_STALLS && subject_total(of).runs && !of->held_runs)
        report_add_finding(out, REPORT_WARNING, "never_stalled", "No stall took effect: %s",
                           modules_problem() ? modules_problem()
                                             : "the place has no site in this build, or was not "
                                               "reached that often. Lines need -g");
    if (of->mode != MODE_SEARCH || !of->is_surveyed)
        return;
    if (options->only && !spots_site_count(found))
        report_add_finding(out, REPORT_WARNING, "never_stalled",
                           "No code ran from a program, library or source file that --in names");
    const char *cause = found->avoids_traps ? "Breakpoints would upset the command's own SIGTRAP."
                        : modules_problem() ? modules_problem()
                        : found->has_jit    ? "Breakpoints cannot go in a JIT's code."
                        : !spots_site_count(found) ? "No code was found that breakpoints can go in."
                                                   : NULL;
    bool has_lines = false;
    for (guint i = 0; i < found->all->len; i++) {
        const site *place = ((spot *)found->all->pdata[i])->place;
        has_lines |= place && place->file;
    }
    if (!search_has_spots(of->search))
        report_add_note(out, "The command started no thread or process and ran no code of its own, "
                             "so there was nothing to stall.");
    else if (cause)
        report_add_note(out,
                        "%s Threads were held at system calls and futexes%s, which gives no "
                        "source line.",
                        cause, spots_site_count(found) ? " too" : " instead");
    else if (!has_lines && subject_total(of).failures)
        report_add_note(out, "The code has no debug information, so there is no source line. "
                             "Build it with -g.");
}

static void add_subject(writer *self, report *out, const subject *of) {
    g_autoptr(GArray) suspects = of->mode == MODE_SEARCH
                                     ? search_suspects(of->search)
                                     : g_array_new(FALSE, FALSE, sizeof(suspect));
    failure_rate all = subject_total(of), control = of->search->control;
    add_counts(self, out, of);
    add_race(self, out, of, suspects);
    add_groups(self, out, of);
    add_unfinished(self, out, of);
    if (all.runs && !all.failures && self->done->subject_count == 1) {
        report_finding *clean = report_add_finding(
            out, REPORT_INFO, "clean", "No failure in %s %s: the rate is %s, with 95%% confidence",
            number(self, all.runs), all.runs == 1 ? "run" : "runs", kept(self, rate_describe(all)));
        if (of->mode == MODE_SEARCH && spots_site_count(of->search->spots))
            report_add_evidence(clean, "Threads were held in %s runs, at %s sites.",
                                number(self, of->held_runs),
                                number(self, spots_held_count(of->search->spots)));
    }
    if (of->search->explored.runs && control.failures && !suspects->len)
        report_add_note(out,
                        "Runs fail without stalls too, and no stall was shown to add to that.");
    add_suspects(self, out, suspects);
    add_cpus(self, out, of);
    add_tracing_notes(out, of, self->done->options);
}

static const char *short_name(writer *self, const subject *of) {
    return strlen(of->text) > LONGEST_TITLE ? TEXT(self, "%.*s…", LONGEST_TITLE, of->text)
                                            : of->text;
}

static void add_comparison(writer *self, report *out) {
    static const char *const names[] = {"undecided", "fixed", "hidden", "not_fixed"};
    const subject *one = self->done->subjects[0], *other = self->done->subjects[1];
    comparison result = comparison_of(one, other);
    const char *better = short_name(self, result.better);
    const char *titles[] = {
        "Not enough runs to tell",
        TEXT(self, "Fixed, as far as these runs can tell: `%s` never failed", better),
        "Not fixed, at best hidden: both commands fail under stalls",
        "Not fixed: both commands fail, even undisturbed"};
    report_add_fact(out, NULL, "Verdict", report_text(titles[result.verdict]));
    report_add_fact(out, "comparison.verdict", NULL, report_text(names[result.verdict]));
    report_add_fact(out, "comparison.p", NULL, report_real(result.chance));
    report_add_fact(out, "comparison.better", NULL,
                    report_text(result.better == one ? "command" : "against"));
    report_severity severity = result.gap                         ? REPORT_WARNING
                               : result.verdict == COMPARED_FIXED ? REPORT_INFO
                                                                  : REPORT_ERROR;
    report_finding *finding =
        report_add_finding(out, severity, names[result.verdict],
                           "If both failed equally often, so great a difference would have a "
                           "chance of %s (Fisher's exact test, one-sided)",
                           result.chance < 1e-9 ? "under 1e-9" : TEXT(self, "%.2g", result.chance));
    for (unsigned i = 0; i < 2; i++)
        report_add_evidence(finding, "%s: %s", short_name(self, self->done->subjects[i]),
                            failed_of(self, subject_total(self->done->subjects[i])));
    if (result.gap)
        report_add_advice(finding, "%s Allow more with --runs or --time.", result.gap);
}

static void add_input_note(report *out, const run_input *input) {
    if (input->is_copy)
        report_add_note(out,
                        "Each run read a copy of standard input. To repeat one, give it the same.");
    if (input->is_missed)
        report_add_note(out, "Standard input is a pipe that was still being written, so the runs "
                             "read nothing. If they need it, give it as a file.");
}

report *stress_report(const campaign *done) {
    static const report_column columns[] = {{NULL, "Command", REPORT_TEXT}, {0}};
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    writer self = {done, texts};
    report *out = report_new("Stress of %s", short_name(&self, done->subjects[0]));
    if (done->subject_count > 1)
        add_comparison(&self, out);
    add_subject(&self, out, done->subjects[0]);
    if (done->subject_count > 1) {
        report_table *against = report_add_table(out, "against", "Against", columns);
        REPORT_ROW(against, report_text(done->subjects[1]->text));
        add_subject(&self, report_under_row(against), done->subjects[1]);
    }
    if (subject_total(done->subjects[0]).failures)
        add_input_note(out, &done->options->input);
    report_add_fact(out, "duration_nanos", "Time", report_nanos(done->seconds * 1e9));
    report_add_fact(
        out, "failures_per_minute", NULL,
        report_real((double)subject_total(done->subjects[0]).failures * 60 / done->seconds));
    report_add_fact(out, "interrupted", NULL, report_flag(*done->options->cancel));
    if (*done->options->cancel)
        report_add_note(out, "Interrupted: this is what had been found by then.");
    return out;
}
