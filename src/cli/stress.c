#include "cli/options.h"
#include "process/patterns.h"
#include "process/words.h"
#include "report/shell.h"
#include "stress/findings.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    MAX_JOBS = 256,
    SIGNALLED = 128,
};

static struct {
    char *runs, *time, *timeout, *cpus, *jobs, *match, *against, *logs;
    char **shown, **stalls, **only;
    gboolean no_stalls, no_ptrace;
} given;

/* clang-format off */
static const GOptionEntry entries[] = {
    CLI_VALUE_OPTION("runs", 0, &given.runs, "N", "Stop after this many runs"),
    CLI_VALUE_OPTION("time", 0, &given.time, "TIME", "Start no run after this long: 90, 5m"),
    CLI_VALUE_OPTION("timeout", 0, &given.timeout, "TIME", "A run has hung after this long, stalls aside"),
    CLI_VALUE_OPTION("cpus", 0, &given.cpus, "1,2", "Give the runs so many CPUs, in turn"),
    CLI_VALUE_OPTION("jobs", 'j', &given.jobs, "N", "Runs at a time (default 1)"),
    CLI_VALUE_OPTION("match", 0, &given.match, "REGEX", "A run fails only if its output or signature matches"),
    CLI_VALUE_OPTION("against", 0, &given.against, "COMMAND", "Compare with this one: fixed, or only hidden?"),
    {"show", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.shown, "Have gdb print this at a hang or crash; repeatable", "EXPR"},
    {"stall", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.stalls, "Stall just here, as a report says; repeatable", "PLACE"},
    {"in", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.only, "Search only this library or source file; repeatable", "NAME"},
    CLI_FLAG_OPTION("no-stalls", 0, &given.no_stalls, "Only watch, for the stack of a crash"),
    CLI_FLAG_OPTION("no-ptrace", 0, &given.no_ptrace, "Only repeat"),
    CLI_VALUE_OPTION("logs", 0, &given.logs, "DIR", "Keep the logs here (default: a new one in $TMPDIR)"),
    G_OPTION_ENTRY_NULL,
};
/* clang-format on */

static volatile sig_atomic_t interruption;

static void on_interruption(int number) {
    interruption = number;
}

/* A second one ends us at once, and the keepers clear up. */
static void catch_interruptions(void) {
    struct sigaction action = {.sa_handler = on_interruption,
                               .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

static bool parse_cpus(cli_call *call, unsigned *counts) {
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    g_auto(GStrv) parts = g_strsplit(given.cpus ? given.cpus : "", ",", MAX_CPU_COUNTS);
    for (char **part = parts; *part; part++) {
        uint64_t count = 0;
        if (!cli_parse_count(call, "--cpus says how many CPUs a run gets, so here it",
                             g_strstrip(*part), CPU_COUNT(&allowed), &count))
            return false;
        *counts++ = count;
    }
    return true;
}

static bool parse_mode(cli_call *call, stress_options *options) {
    if (!!given.stalls + !!given.only + (given.no_stalls || given.no_ptrace) > 1) {
        cli_fail(call, "give only one of --stall, --in, --no-stalls and --no-ptrace");
        return false;
    }
    options->mode = given.no_ptrace   ? MODE_NO_PTRACE
                    : given.no_stalls ? MODE_NO_STALLS
                    : given.stalls    ? MODE_GIVEN_STALLS
                                      : MODE_SEARCH;
    for (char **text = given.stalls; text && *text; text++) {
        if (!stall_plan_add(&options->stalls, *text, &call->error))
            return false;
    }
    return true;
}

static bool parse_limits(cli_call *call, stress_options *options) {
    uint64_t jobs = 1;
    bool is_valid =
        cli_parse_count(call, "--runs", given.runs, G_MAXUINT32, &options->runs) &&
        cli_parse_count(call, "--jobs", given.jobs, MAX_JOBS, &jobs) &&
        cli_parse_seconds(call, "--time", given.time, &options->seconds) &&
        cli_parse_seconds(call, "--timeout", given.timeout, &options->timeout_seconds) &&
        parse_cpus(call, options->cpu_counts);
    options->jobs = jobs;
    return is_valid;
}

/* A shell runs it only if it has to, so that both commands start alike. */
static GStrv parse_against(GError **error) {
    GStrv words = NULL;
    if (g_regex_match_simple("[|&;<>()$`*?~\\n]|^\\s*\\w+=", given.against, G_REGEX_RAW, 0))
        return g_strdupv((char *[]){"sh", "-c", given.against, NULL});
    if (!g_shell_parse_argv(given.against, NULL, &words, error))
        g_prefix_error(error, "--against: ");
    return words;
}

static void append_option(GString *command, const char *name, const char *value) {
    g_autofree char *word = value ? shell_word(value) : NULL;
    if (word)
        g_string_append_printf(command, " %s %s", name, word);
}

static char *start_of_reproducer(void) {
    g_autofree char *program = shell_word(program_invocation_name);
    GString *command = g_string_new(program);
    g_string_append(command, " stress");
    append_option(command, "--timeout", given.timeout);
    append_option(command, "--match", given.match);
    for (char **shown = given.shown; shown && *shown; shown++)
        append_option(command, "--show", *shown);
    return g_string_free(command, FALSE);
}

static void show_counts(const campaign *now) {
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%.0f s", now->seconds);
    for (unsigned i = 0; i < now->subject_count; i++) {
        failure_rate all = subject_total(now->subjects[i]);
        g_string_append_printf(line, "%s %" PRIu64 " passed", i ? "; against:" : ":",
                               all.runs - all.failures);
        for (run_outcome outcome = RUN_FAILED; outcome <= RUN_HUNG; outcome++)
            g_string_append_printf(line, ", %" PRIu64 " %s",
                                   failures_count(now->subjects[i]->failures, outcome),
                                   run_outcome_name(outcome));
        if (subject_unfinished(now->subjects[i]))
            g_string_append(line, "; a long run: see --timeout");
    }
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    fprintf(stderr, "\r%.*s\033[K", window.ws_col ? window.ws_col - 1 : (int)line->len, line->str);
}

static int run_campaign(cli_call *call, const stress_options *options) {
    g_autoptr(campaign) all = campaign_new(options);
    if (watchdog_problem(all->watchdog))
        return cli_fail(call, "%s", watchdog_problem(all->watchdog));
    catch_interruptions();
    bool is_live = isatty(STDERR_FILENO);
    bool is_whole = campaign_run(all, is_live ? show_counts : NULL, &call->error);
    if (is_live)
        fputs("\r\033[K", stderr);
    failure_rate total = subject_total(all->subjects[0]);
    if (is_whole || total.failures || subject_unfinished(all->subjects[0]))
        call->report = stress_report(all);
    return !is_whole        ? CLI_FAILED
           : interruption   ? SIGNALLED + interruption
           : total.failures ? CLI_FOUND
                            : CLI_DONE;
}

static int run(cli_call *call) {
    g_autofree char *repeat = start_of_reproducer();
    stress_options options = {.argv = AS_WORDS(call->command),
                              .shown = AS_WORDS(given.shown),
                              .only = AS_WORDS(given.only),
                              .logs = given.logs,
                              .repeat = repeat,
                              .cancel = &interruption};
    if (!parse_limits(call, &options) || !parse_mode(call, &options))
        return CLI_FAILED;
    g_autoptr(GRegex) match = given.match ? pattern_new(given.match, &call->error) : NULL;
    g_prefix_error(&call->error, "--match: ");
    g_auto(GStrv) against = given.against && !call->error ? parse_against(&call->error) : NULL;
    if (call->error)
        return CLI_FAILED;
    if (given.logs &&
        (g_mkdir_with_parents(given.logs, 0777) != 0 || access(given.logs, W_OK) != 0))
        return cli_fail(call, "cannot write to %s: %s", given.logs, g_strerror(errno));
    g_auto(run_input) input = run_input_take();
    options.input = input;
    options.match = match;
    options.against = AS_WORDS(against);
    return run_campaign(call, &options);
}

const cli_command cli_stress = {
    .name = "stress",
    .operands = "-- COMMAND...",
    .summary = "Make a rare race happen on demand, and name its line",
    .details =
        "Runs the command again and again, and holds its threads at breakpoints. Without --runs\n"
        "or --time it stops when it can repeat a failure, or after a minute.",
    .examples = "  inquest stress -- ./queue_test\n"
                "  inquest stress --time 5m --jobs 4 --show pool -- ./run-tests.sh\n"
                "  inquest stress --runs 10 --stall queue.c:42,hold=10ms -- ./queue_test\n"
                "  inquest stress --against old/queue_test -- new/queue_test\n",
    .options = entries,
    .reports = true,
    .needs_command = true,
    .run = run,
};
