#include "cli/options.h"
#include "cli/progress.h"
#include "jit/diagnosis.h"
#include "jit/launch.h"
#include "jit/load.h"
#include "jit/reports.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/wait.h>

static char *pattern, *class_path_text, *old_path, *trace_events, *kept_log;

static const GOptionEntry options[] = {
    CLI_VALUE_OPTION("method", 'm', &pattern, "PATTERN",
                     "Tell the life of the methods like Cart.total, or 'shop.*'"),
    CLI_VALUE_OPTION("classpath", 0, &class_path_text, "PATH",
                     "Give source lines, from these directories and jars"),
    CLI_VALUE_OPTION("compare", 0, &old_path, "OLD", "Show what changed since this log"),
    CLI_VALUE_OPTION("trace-events", 0, &trace_events, "FILE",
                     "Also write the timeline, for Perfetto"),
    CLI_VALUE_OPTION("output", 'o', &kept_log, "FILE", "Keep COMMAND's log in this file"),
    G_OPTION_ENTRY_NULL,
};

static double fraction_read(const void *in) {
    return input_fraction_read(in);
}

static jit_log *load(const char *path, const char *watched, GError **error) {
    g_autoptr(input) in = input_open(path);
    progress_start("Reading the log", fraction_read, in);
    jit_log *log = jit_load(in, watched, error);
    progress_stop();
    return log;
}

static bool check_options(cli_call *call) {
    if ((pattern != NULL) + (old_path != NULL) + (call->top_word != NULL) > 1) {
        cli_fail(call, "give only one of --method, --compare and --top KIND");
    } else if (call->top_word && !jit_has_list(call->top_word)) {
        g_autofree char *names = jit_list_names();
        cli_fail(call, "--top needs a number, or one of: %s", names);
    } else if (kept_log && !call->command) {
        cli_fail(call, "-o keeps the log of `inquest jit -- COMMAND`, and there is no command");
    } else if (g_strcmp0(trace_events, "-") == 0 || g_strcmp0(kept_log, "-") == 0) {
        cli_fail(call, "-o and --trace-events need a file, as the report goes to standard output");
    } else if (kept_log && g_file_test(kept_log, G_FILE_TEST_EXISTS) &&
               !g_file_test(kept_log, G_FILE_TEST_IS_REGULAR)) {
        cli_fail(call, "-o needs a plain file, and %s is not one", kept_log);
    }
    const char *first = call->operands[0];
    const char *const inputs[] = {first ? first : old_path, first ? old_path : NULL, NULL};
    return !call->error &&
           (!trace_events || cli_check_output(call, trace_events, call->force, inputs)) &&
           (!kept_log || cli_check_output(call, kept_log, call->force, inputs));
}

static bool fill_report(cli_call *call, jit_view *view, const jit_log *old) {
    if (old) {
        jit_report_changes(view, old);
    } else if (call->top_word) {
        jit_report_list(view, call->top_word);
    } else if (!pattern) {
        jit_report_overview(view);
    } else if (!jit_report_methods(view)) {
        g_clear_pointer(&call->report, report_free);
        cli_fail(call, "no method in the log matches `%s`: it may never have got hot", pattern);
        return false;
    }
    const char *unmatched = view->classes ? class_path_unmatched(view->classes) : NULL;
    if (unmatched)
        report_add_note(view->out,
                        "--classpath gave no line for %s: it lacks the class, has another build of "
                        "it, or one without line numbers.",
                        unmatched);
    if (!trace_events)
        return true;
    FILE *out = cli_open_output(call, trace_events, call->force, NULL);
    return out && cli_close_output(call, out, trace_events, jit_write_trace_events(view, out));
}

typedef struct background {
    class_path *classes;
    const jit_log *old;
} background;

/* `name` is the log's for people, and `is_lasting` whether they can come back to it by that. */
static int analyse(cli_call *call, background given, const char *path, const char *name,
                   bool is_lasting) {
    g_autoptr(GError) damage = NULL;
    g_autoptr(jit_log) log = load(path, pattern, &damage);
    if (log) {
        call->report = given.old ? report_new("The JIT in %s, against %s", name, given.old->name)
                                 : report_new("The JIT in %s", name);
        g_auto(jit_view) view =
            jit_view_new(log, call->report, given.classes, is_lasting ? path : NULL);
        if (!fill_report(call, &view, given.old))
            return CLI_FAILED;
        for (guint i = 0; call->command && !is_lasting && i < log->side_files->len; i++)
            g_remove(log->side_files->pdata[i]);
    }
    return damage ? cli_fail(call, "%s", damage->message) : CLI_DONE;
}

/* An interrupt is how a server's run usually ends. The JVM exits as a shell would report it. */
static int check_ending(cli_call *call, int wait_status) {
    int status = WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
    if (status == 0 || status == 128 + SIGINT || status == 128 + SIGTERM)
        return CLI_DONE;
    return cli_fail(call, "%s ended with status %d", call->command[0], status);
}

static int launch_and_analyse(cli_call *call, background given) {
    g_auto(jit_launch) launch = {0};
    g_autofree char *parent = kept_log ? g_path_get_dirname(kept_log) : g_strdup(g_get_tmp_dir());
    if (!jit_launch_run(&launch, call->command, parent, &call->error))
        return CLI_FAILED;
    const char *path = launch.logs->pdata[0];
    if (kept_log && g_rename(path, kept_log) != 0)
        return cli_fail(call, "cannot write %s: %s", kept_log, g_strerror(errno));
    /* Not the arguments, which may be secret. */
    g_autofree char *name = g_strconcat("a run of ", call->command[0], NULL);
    int status = kept_log ? analyse(call, given, kept_log, kept_log, true)
                          : analyse(call, given, path, name, false);
    if (call->report && launch.logs->len > 1)
        report_add_note(call->report,
                        "%u JVMs ran, and this is the one with the largest log. %s%s.",
                        launch.logs->len, kept_log ? "The others' are in " : "-o keeps them all",
                        kept_log ? launch.directory : "");
    if (kept_log)
        g_ptr_array_set_size(launch.logs, 0);
    return status == CLI_DONE ? check_ending(call, launch.wait_status) : status;
}

static int run(cli_call *call) {
    if (!check_options(call))
        return CLI_FAILED;
    g_autoptr(class_path) classes =
        class_path_text ? class_path_open(class_path_text, &call->error) : NULL;
    g_autoptr(jit_log) old = old_path && !call->error ? load(old_path, NULL, &call->error) : NULL;
    if (call->error)
        return CLI_FAILED;
    background given = {classes, old};
    if (call->command)
        return launch_and_analyse(call, given);
    const char *path = call->operands[0];
    bool is_piped = g_str_equal(path, "-");
    return analyse(call, given, path, is_piped ? "standard input" : path, !is_piped);
}

static char *choices(const char *option) {
    return g_str_equal(option, "top") ? jit_list_names() : NULL;
}

const cli_command cli_jit = {
    .name = "jit",
    .operands = "LOG | -- COMMAND…",
    .summary = "Say why the JIT is not making a program fast",
    .details =
        "LOG is what a JVM writes with " JIT_FLAGS ", whole or\n"
        "cut short, or the output of `jfr print --json`. With a COMMAND, inquest sets the flags.\n"
        "\n"
        "A KIND is traps, recompiles, not-compilable, not-inlined, megamorphic, inline-failures,\n"
        "intrinsics, throws, allocations, locks, branches, code-size, bytecode-size, "
        "inlined-size,\n"
        "compile-time, queue-time, order, osr, stale, histogram or events.",
    .examples = "  inquest jit -o jit.log -- java -jar app.jar\n"
                "  inquest jit jit.log --method Cart.total --classpath app.jar\n"
                "  inquest jit jit.log --top not-inlined --top 30\n"
                "  inquest jit jit.log --compare old.log --fail-on warning\n"
                "  jfr print --json --events jdk.Deoptimization app.jfr | inquest jit -\n",
    .options = options,
    .choices = choices,
    .finding_kinds = jit_finding_kinds,
    .top_help = "Show the list of a KIND, or N rows of each table (default 10; 0 for all)",
    .operand_count = 1,
    .reports = true,
    .may_run_command = true,
    .run = run,
};
