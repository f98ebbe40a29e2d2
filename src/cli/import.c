#include "cli/options.h"
#include "cli/progress.h"
#include "exchange/text/text_import.h"
#include "input/rotation.h"

#include <sys/stat.h>
#include <unistd.h>

static char *classes, *output;
static char **app_packages;
static gboolean alone;

static const GOptionEntry options[] = {
    CLI_VALUE_OPTION("output", 'o', &output, "FILE", "The trace to write (default app.inq)"),
    CLI_VALUE_OPTION("classes", 0, &classes, "CLASS.TXT", "The classes' fields, if you have them"),
    CLI_FLAG_OPTION("alone", 0, &alone, "Leave out the rotated parts beside TRACE.TXT"),
    {"app", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &app_packages,
     "Your own code; repeatable (default: all but the JDK)", "PACKAGE"},
    G_OPTION_ENTRY_NULL,
};

typedef struct work {
    const text_import *import;
    uint64_t size;
} work;

static double fraction_read(const void *data) {
    const work *doing = data;
    return doing->size ? (double)text_import_offset(doing->import) / (double)doing->size : 0;
}

static uint64_t size_of(const char *path) {
    struct stat file = {0};
    (void)(g_str_equal(path, "-") ? fstat(STDIN_FILENO, &file) : stat(path, &file));
    return (uint64_t)file.st_size;
}

/* The output is opened only once the input has proved good, but nobody should wait to be refused.
 */
static bool may_write(cli_call *call, const char *path, const rotation *log) {
    if (g_str_equal(path, "-")) {
        cli_fail(call, "a trace cannot go to standard output: name a file with -o");
        return false;
    }
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    g_ptr_array_extend(inputs, log->paths, NULL, NULL);
    g_ptr_array_add(inputs, classes);
    return cli_check_output(call, path, call->force, (const char *const *)inputs->pdata);
}

static bool read_and_write(cli_call *call, text_import *import, const rotation *log,
                           const char *path) {
    if ((classes && !text_import_read_classes(import, classes, &call->error)) ||
        !text_import_read_log(import, log, &call->error))
        return false;
    FILE *out = cli_open_output(call, path, call->force, call->operands[0]);
    return out && cli_close_output(call, out, path, text_import_write(import, dup(fileno(out))));
}

static void report_parts(report *into, const rotation *log) {
    for (guint i = 0; i < log->missing->len; i++)
        report_add_finding(into, REPORT_WARNING, "missing_part",
                           "%s is missing, so the trace lacks its events.",
                           (const char *)log->missing->pdata[i]);
    if (log->may_wrap)
        report_add_advice(
            report_add_finding(into, REPORT_WARNING, "doubtful_order",
                               "The parts were read by number, but their files' dates disagree."),
            "If the numbers wrapped around, join the parts in order with cat, and import that.");
    for (guint i = 0; i < log->other_runs->len; i++)
        report_add_note(into, "%s is of another run of the JVM, and is left out.",
                        (const char *)log->other_runs->pdata[i]);
}

static int run(cli_call *call) {
    const char *path = output ? output : "app.inq";
    if (g_strcmp0(classes, "-") == 0 && g_str_equal(call->operands[0], "-"))
        return cli_fail(call, "only one of the two files can be standard input");
    g_autofree char *name = rotation_name(call->operands);
    g_auto(rotation) log = rotation_find(name, alone);
    if (call->operands[1] && !rotation_is_exactly(&log, call->operands))
        return cli_fail(call,
                        "these are not all the parts of one log: name only %s, or join the "
                        "files with cat and import -",
                        name);
    g_autoptr(text_import) import =
        may_write(call, path, &log) ? text_import_new(app_packages, &call->error) : NULL;
    if (!import)
        return CLI_FAILED;

    work doing = {import, 0};
    for (guint i = 0; i < log.paths->len; i++)
        doing.size += size_of(log.paths->pdata[i]);
    progress_start("Importing", fraction_read, &doing);
    bool is_written = read_and_write(call, import, &log, path);
    progress_stop();
    if (!is_written)
        return CLI_FAILED;

    call->report = report_new("Imported to %s", path);
    text_import_report(import, call->report);
    report_parts(call->report, &log);
    return text_import_loss(import) ? cli_fail(call, "%s", text_import_loss(import)) : CLI_DONE;
}

const cli_command cli_import = {
    .name = "import",
    .operands = "TRACE.TXT",
    .summary = "Make a trace of the recorder JDK's text log",
    .details = "The log may be gzip or zstd, or - for standard input. Its rotated parts\n"
               "(trace.txt.00, trace.txt.01...) are read with it. A line that cannot be read is\n"
               "reported and left out: the trace is still written, and the exit status is 2.",
    .examples = "  inquest import trace.txt --classes class.txt -o app.inq\n"
                "  ssh host cat trace.txt | inquest import - -o app.inq\n",
    .options = options,
    .operand_count = 1,
    .takes_more = true,
    .reports = true,
    .run = run,
};
