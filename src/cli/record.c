#include "cli/options.h"
#include "cli/trace_files.h"
#include "process/agent.h"
#include "process/foreground.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char *output, *level, *delay, *duration, *every, *max_size, *max_pause;
static char **packages, **frame_packages;
static gboolean force, verify;

static const GOptionEntry options[] = {
    CLI_VALUE_OPTION("output", 'o', &output, "FILE", "The trace to write (default app.inq)"),
    CLI_FLAG_OPTION("force", 'f', &force, "Replace an earlier recording to FILE"),
    CLI_FLAG_OPTION("verify", 0, &verify, "Also store the real heap, for `inquest verify`"),
    {"app", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &packages,
     "Your own code; repeatable (default: the main class's package)", "PACKAGE"},
    CLI_VALUE_OPTION("level", 0, &level, "LEVEL",
                     "heap, or frames for calls and locals too (default heap)"),
    {"frames", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &frame_packages,
     "The frames level, for this package only; repeatable", "PACKAGE"},
    CLI_VALUE_OPTION("delay", 0, &delay, "TIME",
                     "Start after this long; `never` waits for `inquest window open`"),
    CLI_VALUE_OPTION("duration", 0, &duration, "TIME", "Stop after this long; the program runs on"),
    CLI_VALUE_OPTION("every", 0, &every, "TIME", "Open a window of --duration this often"),
    CLI_VALUE_OPTION("max-size", 0, &max_size, "SIZE",
                     "Keep only each JVM's newest windows, within this size"),
    CLI_VALUE_OPTION("max-pause", 0, &max_pause, "TIME",
                     "Skip a snapshot that would stop the program for longer"),
    G_OPTION_ENTRY_NULL,
};

typedef bool quantity_parser(cli_call *call, const char *option, const char *text, uint64_t *value);

/* The agent's options have the same names as ours, and plain numbers for values. */
static bool add_quantity(cli_call *call, GString *to, const char *option, const char *text,
                         quantity_parser *parse) {
    uint64_t value = 0;
    if (!text)
        return true;
    if (!parse(call, option, text, &value))
        return false;
    g_autofree char *number = g_strdup_printf("%" PRIu64, value);
    agent_add_option(to, option + strlen("--"), number);
    return true;
}

static bool add_recording_options(cli_call *call, GString *to) {
    if (level && !g_str_equal(level, "heap") && !g_str_equal(level, "frames"))
        cli_fail(call, "there is no level `%s`: use heap or frames", level);
    else if (frame_packages && g_strcmp0(level, "heap") == 0)
        cli_fail(call, "--frames needs the frames level");
    else if (every && !duration)
        cli_fail(call, "--every needs --duration, the length of each window");
    if (call->error)
        return false;

    agent_add_option(to, "strict", NULL);
    if (verify)
        agent_add_option(to, "verify", NULL);
    for (char **package = packages; package && *package; package++)
        agent_add_option(to, "app", *package);
    if (g_strcmp0(level, "frames") == 0)
        agent_add_option(to, "level", level);
    for (char **package = frame_packages; package && *package; package++)
        agent_add_option(to, "frames", *package);
    bool on_request = g_strcmp0(delay, "never") == 0;
    if (on_request)
        agent_add_option(to, "delay", delay);
    return add_quantity(call, to, "--delay", on_request ? NULL : delay, cli_parse_millis) &&
           add_quantity(call, to, "--duration", duration, cli_parse_millis) &&
           add_quantity(call, to, "--every", every, cli_parse_millis) &&
           add_quantity(call, to, "--max-pause", max_pause, cli_parse_millis) &&
           add_quantity(call, to, "--max-size", max_size, cli_parse_bytes);
}

/* JVMs may start in any directory. ".." is left to the kernel, which follows links. */
static char *absolute(const char *path) {
    g_autofree char *here = g_get_current_dir();
    return g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(here, path, NULL);
}

static bool remove_earlier(cli_call *call, const GPtrArray *earlier) {
    g_autofree char *program = g_find_program_in_path(call->operands[0]);
    if (!program)
        return true; /* a mistyped command must not cost the last recording */
    for (guint i = 0; i < earlier->len && !call->error; i++) {
        const char *path = earlier->pdata[i];
        if (unlink(path) != 0)
            cli_fail(call, "cannot replace %s: %s", path, g_strerror(errno));
    }
    return !call->error;
}

static void announce(const GPtrArray *written) {
    if (written->len == 0)
        cli_say(delay ? "no JVM was recorded: the command started none, or no window opened"
                      : "no JVM was recorded while the command ran");
    if (written->len == 0 || !isatty(STDERR_FILENO))
        return;
    const char *largest = written->pdata[0];
    off_t largest_size = 0;
    for (guint i = 0; i < written->len; i++) {
        const char *path = written->pdata[i];
        struct stat file = {0};
        if (stat(path, &file) == 0 && file.st_size > largest_size) {
            largest = path;
            largest_size = file.st_size;
        }
        g_autofree char *size = report_format(report_bytes((uint64_t)file.st_size));
        cli_say("wrote %s (%s)", path, size);
    }
    g_autofree char *quoted = g_shell_quote(largest);
    cli_say("next: inquest %s %s", verify ? "verify" : "summary", quoted);
}

/* Returns our own exit status if the command did not run, and otherwise CLI_DONE. */
static int run_recorded(cli_call *call, const char *agent_options, const GPtrArray *earlier,
                        int *wait_status) {
    g_auto(GStrv) environment = agent_environment(agent_options, &call->error);
    if (!environment || !remove_earlier(call, earlier))
        return CLI_FAILED;
    if (!foreground_run(call->operands, environment, wait_status, &call->error))
        return foreground_failure_status(call->error);
    return CLI_DONE;
}

static int run(cli_call *call) {
    g_autoptr(GString) agent_options = g_string_new(NULL);
    if (!add_recording_options(call, agent_options))
        return CLI_FAILED;
    const char *name = output ? output : "app.inq";
    if (!*name || g_str_equal(name, "-") || g_str_has_suffix(name, "/") || strchr(name, '\n'))
        return cli_fail(call, "-o needs the name of a file, not `%s`", name);
    g_autofree char *path = absolute(name);
    g_autoptr(GPtrArray) earlier = trace_files_claim(call, path, force);
    if (!earlier)
        return CLI_FAILED;

    g_autofree char *temporary = NULL;
    int fd = g_file_open_tmp("inquest-XXXXXX", &temporary, &call->error);
    if (fd < 0)
        return CLI_FAILED;
    close(fd);
    g_autofree char *notify = absolute(temporary);
    agent_add_option(agent_options, "output", path);
    agent_add_option(agent_options, "notify", notify);

    int wait_status = 0;
    int failure = run_recorded(call, agent_options->str, earlier, &wait_status);
    g_autoptr(GPtrArray) written = trace_files_written(notify);
    unlink(notify);
    if (failure)
        return failure;
    announce(written);
    return foreground_end_alike(wait_status);
}

static char *choices(const char *option) {
    return g_str_equal(option, "level") ? g_strdup("heap, frames") : NULL;
}

const cli_command cli_record = {
    .name = "record",
    .operands = "-- COMMAND…",
    .summary = "Run a command, and record the heap of every JVM that it starts",
    .details =
        "COMMAND is java, or anything that starts it. Its streams, signals and exit status pass\n"
        "through. Later JVMs and windows write app.2.inq, app.3.inq and so on.\n"
        "A TIME is like 200ms, 30s, 5m or 2h, and a SIZE like 500M or 2G.",
    .examples =
        "  inquest record -o app.inq -- java -jar app.jar\n"
        "  inquest record --verify --app com.example -- mvn test\n"
        "  inquest record --delay 5m --duration 30s --every 1h --max-size 2G -- bin/server\n",
    .options = options,
    .choices = choices,
    .operand_count = 1,
    .takes_more = true,
    .runs_command = true,
    .run = run,
};
