#include "cli/bisecting.h"
#include "bisect/inputs.h"
#include "bisect/scratch.h"
#include "process/patterns.h"
#include "process/words.h"
#include "report/unicode.h"

#include <errno.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    DEFAULT_RUNS = 50,
    MOST_RUNS = 1000000,
    LOGGED_MICROS = 30 * G_USEC_PER_SEC, /* between lines of progress, where there is no terminal */
    SILENT_MICROS = 20 * G_USEC_PER_SEC, /* before we wonder aloud whether the first run hangs */
};

bisecting_options bisecting_given;

static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP};

static void on_interrupt(int number) {
    static const char advice[] = "\ninquest: interrupted. The same command resumes the search\n";
    G_GNUC_UNUSED ssize_t written = write(STDERR_FILENO, advice, sizeof advice - 1);
    signal(number, SIG_DFL);
    raise(number);
}

/* One that is ignored, as under nohup, stays so. */
static void handle_interrupts(void (*handler)(int)) {
    for (size_t i = 0; i < G_N_ELEMENTS(interrupts); i++) {
        if (signal(interrupts[i], handler) == SIG_IGN)
            signal(interrupts[i], SIG_IGN);
    }
}

static void show_progress(const char *line, void *context) {
    bisecting *self = context;
    struct winsize terminal;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal) == 0) {
        g_autofree char *valid = unicode_repair(line);
        g_autofree char *printable = unicode_printable(valid);
        long width = terminal.ws_col > 1 ? terminal.ws_col - 1 : 79;
        g_autofree char *fitting =
            g_utf8_substring(printable, 0, MIN(width, g_utf8_strlen(printable, -1)));
        fprintf(stderr, "\r%s\033[K", fitting);
    } else if (g_get_monotonic_time() - self->shown_at > LOGGED_MICROS) {
        cli_say("%s", line);
        self->shown_at = g_get_monotonic_time();
    }
}

static void *advise_timeout(void *ended) {
    if (!g_async_queue_timeout_pop(ended, SILENT_MICROS)) {
        if (isatty(STDERR_FILENO))
            fputs("\r\033[K", stderr);
        cli_say("this run has no time limit. If the failure is a hang, start again with --timeout");
    }
    return NULL;
}

/* Until a run has ended, nothing tells a hang from a long test. */
static bisect_run run_test(const bisect_trial *trial, void *context) {
    bisecting *self = context;
    if (self->tester.setup.timeout_seconds > 0 || self->tester.slowest_seconds > 0)
        return tester_run(&self->tester, trial);
    g_autoptr(GAsyncQueue) ended = g_async_queue_new();
    GThread *adviser = g_thread_new("adviser", advise_timeout, ended);
    bisect_run run = tester_run(&self->tester, trial);
    g_async_queue_push(ended, self);
    g_thread_join(adviser);
    return run;
}

static bool parse_confidence(cli_call *call, const char *text, double *confidence) {
    double number = g_ascii_strtod(text, NULL);
    *confidence = number < 1 && !strchr(text, '%') ? number : number / 100;
    if (g_regex_match_simple("^\\d+(\\.\\d+)?%?$", text, G_REGEX_RAW, 0) && *confidence >= 0.5 &&
        *confidence <= 0.999999)
        return true;
    cli_fail(call, "--confidence needs a percentage from 50 to 99.9999, not `%s`", text);
    return false;
}

static bool parse_options(bisecting *self, cli_call *call, bisect_settings *settings) {
    const bisecting_options *given = &bisecting_given;
    guint64 runs = DEFAULT_RUNS;
    if (!cli_parse_count(call, "--runs", given->runs, MOST_RUNS, &runs) ||
        !cli_parse_seconds(call, "--timeout", given->timeout, &self->tester.setup.timeout_seconds))
        return false;
    settings->patience = runs;
    if (given->confidence && !parse_confidence(call, given->confidence, &settings->confidence))
        return false;

    g_autoptr(GError) error = NULL;
    if (given->match && given->any_failure)
        return !cli_fail(call, "--match and --any-failure exclude each other");
    if (given->match && !(self->match = pattern_new(given->match, &error)))
        return !cli_fail(call, "--match: %s", error->message);
    self->tester.setup.match = self->match;
    settings->any_failure = given->any_failure || given->match;

    for (char **text = given->stalls; text && *text; text++) {
        if (!stall_plan_add(&self->stalls, *text, &call->error))
            return false;
        self->tester.setup.stalls = &self->stalls;
    }
    return true;
}

/* The chatter may name anything, so --match must step over it. */
static void set_patterns(bisecting *self, const bisecting_plan *plan) {
    self->tester.chatter = plan->chatter ? pattern_new(plan->chatter, NULL) : NULL;
    self->tester.refusal = plan->refusal ? pattern_new(plan->refusal, NULL) : NULL;
    if (!plan->chatter || !self->match)
        return;
    g_autofree char *pattern =
        g_strdup_printf("(?:%s)(*SKIP)(*FAIL)|%s", plan->chatter, bisecting_given.match);
    GRegex *stepping = pattern_new(pattern, NULL);
    if (stepping) {
        g_regex_unref(self->match);
        self->tester.setup.match = self->match = stepping;
    }
}

static void add_to_identity(GString *identity, const char *const *words) {
    for (; words && *words; words++)
        g_string_append_printf(identity, "%zu %s\n", strlen(*words), *words);
    g_string_append_c(identity, '\n');
}

/* The journal has each run as it ended, so what only weighs them may change: --confidence, --runs
 * and --any-failure. */
static char *identity_of(const bisecting_plan *plan) {
    const bisecting_options *given = &bisecting_given;
    g_autofree char *directory = g_get_current_dir();
    g_autofree char *environment = inputs_environment();
    GString *identity = g_string_new(NULL);
    add_to_identity(identity, WORD_LIST(INQUEST_VERSION, directory, environment));
    add_to_identity(identity, plan->test);
    add_to_identity(identity, plan->identity);
    add_to_identity(identity, WORD_LIST(given->match));
    add_to_identity(identity, WORD_LIST(given->timeout));
    add_to_identity(identity, AS_WORDS(given->stalls));
    return g_string_free(identity, FALSE);
}

static bool open_journal(bisecting *self, cli_call *call, const bisecting_plan *plan) {
    g_autofree char *identity = identity_of(plan);
    self->directory = scratch_of_search(identity);
    g_autofree char *path = g_strconcat(self->directory, ".journal", NULL);
    g_auto(GStrv) inputs = inputs_named_by(plan->inputs ? plan->inputs : plan->test);
    self->journal = journal_open(path, AS_WORDS(inputs), bisecting_given.restart, &call->error);
    if (!self->journal)
        return false;
    unsigned runs = journal_length(self->journal);
    if (journal_changed_input(self->journal))
        cli_say("starting afresh, since %s has changed", journal_changed_input(self->journal));
    if (runs)
        cli_say("resuming after %u run%s; --restart would start afresh", runs,
                runs == 1 ? "" : "s");
    else
        scratch_remove(self->directory);
    return g_mkdir_with_parents(self->directory, 0700) == 0 ||
           !cli_fail(call, "cannot make %s: %s", self->directory, g_strerror(errno));
}

static void release(bisecting *self, bool may_resume) {
    if (self->journal && !(may_resume && journal_length(self->journal)))
        scratch_remove(self->directory);
    if (self->journal)
        journal_close(self->journal, may_resume);
    g_clear_pointer(&self->search, bisect_search_free);
    g_clear_pointer(&self->match, g_regex_unref);
    g_clear_pointer(&self->tester.chatter, g_regex_unref);
    g_clear_pointer(&self->tester.refusal, g_regex_unref);
    g_free(self->directory);
    g_free(self);
}

bisecting *bisecting_begin(cli_call *call, const bisecting_plan *plan) {
    bisecting *self = g_new0(bisecting, 1);
    self->tester.setup.argv = plan->test;
    self->shown_at = g_get_monotonic_time();
    bisect_settings settings = {
        .confidence = 0.99, .run = run_test, .show = show_progress, .context = self};
    if (!parse_options(self, call, &settings) || !open_journal(self, call, plan)) {
        release(self, true);
        return NULL;
    }
    set_patterns(self, plan);
    settings.journal = self->journal;
    self->search = bisect_search_new(&settings);
    handle_interrupts(on_interrupt);
    return self;
}

int bisecting_end(bisecting *self, cli_call *call, bool is_found) {
    handle_interrupts(SIG_DFL);
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
    const GError *error = bisect_error(self->search);
    if (error) {
        g_clear_pointer(&call->report, report_free);
        cli_fail(call, "%s", error->message);
    } else if (call->report) {
        bisect_report(self->search, call->report);
        if (self->tester.unstalled_passes)
            report_add_note(call->report,
                            "No stall took effect in %u of the passing runs, so those say less "
                            "than the confidence assumes.",
                            self->tester.unstalled_passes);
    }
    release(self, call->error && !(error && error->domain == G_OPTION_ERROR));
    return call->error ? CLI_FAILED : is_found ? CLI_DONE : CLI_FOUND;
}
