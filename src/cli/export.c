#include "cli/heaps.h"
#include "cli/progress.h"
#include "cli/traces.h"
#include "cli/wrong_files.h"
#include "exchange/elephant_export.h"
#include "exchange/hprof/hprof_export.h"
#include "exchange/ndjson.h"
#include "exchange/pprof_export.h"
#include "exchange/text/classes_export.h"
#include "exchange/text/text_export.h"
#include "exchange/tracefilesim_export.h"

#include <errno.h>
#include <unistd.h>

#define FORMAT_NAMES "hprof, pprof, elephant-tracks, tracefilesim, ndjson, text, classes"

static int dump_heap(inq_trace *trace, const future *known, moment when, FILE *out) {
    g_autoptr(live_heap) heap = heap_at(trace, known, when);
    return hprof_export(heap, out);
}

/* Each has one of the three functions. */
static const struct format {
    const char *name;
    int (*write_events)(inq_trace *trace, FILE *out);
    int (*write_moment)(inq_trace *trace, const future *known, moment when, FILE *out);
    int (*write_lives)(inq_trace *trace, const future *known, FILE *out, FILE *names);
} formats[] = {
    {"hprof", .write_moment = dump_heap},
    {"pprof", .write_moment = pprof_export},
    {"elephant-tracks", .write_lives = elephant_export},
    {"tracefilesim", .write_lives = tracefilesim_export},
    {"ndjson", .write_events = ndjson_export},
    {"text", .write_events = text_export},
    {"classes", .write_events = classes_export},
};

static char *format_name, *output, *at, *names_path;
static gboolean force;

static const GOptionEntry options[] = {
    CLI_VALUE_OPTION("to", 0, &format_name, "FORMAT", "What to write: one of the above"),
    CLI_VALUE_OPTION("output", 'o', &output, "FILE",
                     "Where to write it (default -, standard output)"),
    CLI_VALUE_OPTION("at", 0, &at, "WHEN", "For hprof and pprof: " MOMENT_FORMS),
    CLI_VALUE_OPTION("names", 0, &names_path, "FILE",
                     "For elephant-tracks and tracefilesim: where to write the names"),
    CLI_FLAG_OPTION("force", 'f', &force, "Replace FILE if it exists"),
    G_OPTION_ENTRY_NULL,
};

static bool is_same_path(const char *one, const char *other) {
    g_autofree char *first = g_canonicalize_filename(one, NULL);
    g_autofree char *second = g_canonicalize_filename(other, NULL);
    return g_str_equal(first, second);
}

static int check_options(cli_call *call, const struct format *format, const char *path) {
    const char *const *inputs = (const char *const *)call->operands;
    if (at && !format->write_moment)
        return cli_fail(call, "--at goes only with hprof and pprof");
    if (names_path && !format->write_lives)
        return cli_fail(call, "--names goes only with elephant-tracks and tracefilesim");
    if (names_path && is_same_path(names_path, path))
        return cli_fail(call, "--names and --output need different files");
    if (format->write_moment && g_str_equal(path, "-") && isatty(STDOUT_FILENO))
        return cli_fail(call, "%s is not text: name a file with -o", format->name);
    bool is_free = cli_check_output(call, path, force, inputs) &&
                   (!names_path || cli_check_output(call, names_path, force, inputs));
    return is_free ? CLI_DONE : CLI_FAILED;
}

static bool write_files(cli_call *call, const struct format *format, inq_trace *trace, moment when,
                        const char *path) {
    g_autoptr(future) known = format->write_events ? NULL : cli_scan_trace(call, trace);
    if (call->error || !cli_check_moment(call, known, when))
        return false;
    FILE *out = cli_open_output(call, path, force, NULL);
    if (!out)
        return false;
    FILE *names = names_path ? cli_open_output(call, names_path, force, NULL) : NULL;
    if (names_path && !names) {
        fclose(out);
        return false;
    }
    if (isatty(fileno(out)))
        progress_stop();
    int error = format->write_events   ? format->write_events(trace, out)
                : format->write_moment ? format->write_moment(trace, known, when, out)
                                       : format->write_lives(trace, known, out, names);
    bool has_names = !names || cli_close_output(call, names, names_path, ferror(names) ? errno : 0);
    return cli_close_output(call, out, path, error) && has_names;
}

static int run(cli_call *call) {
    const struct format *format = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_strcmp0(format_name, formats[i].name) == 0)
            format = &formats[i];
    }
    if (!format)
        return cli_fail(call, "--to needs one of these formats: " FORMAT_NAMES);
    const char *path = output ? output : "-";
    moment when;
    if (!cli_parse_moment(call, "--at", at, &when) ||
        check_options(call, format, path) != CLI_DONE ||
        !cli_check_kinds(call, &cli_export, call->operands))
        return CLI_FAILED;
    inq_trace *trace = cli_open_trace(call, call->operands[0]);
    if (!trace)
        return CLI_FAILED;
    return cli_close_trace(call, trace,
                           write_files(call, format, trace, when, path) ? CLI_DONE : CLI_FAILED);
}

static char *choices(const char *option) {
    return g_str_equal(option, "to") ? g_strdup(FORMAT_NAMES) : NULL;
}

const cli_command cli_export = {
    .name = "export",
    .operands = "TRACE",
    .summary = "Write a trace in a format that other tools read",
    .details =
        "  hprof            The live heap at one moment, for VisualVM and other heap analysers\n"
        "  pprof            Allocated and live objects by line, up to one moment\n"
        "  elephant-tracks  Allocations, stores, calls and deaths\n"
        "  tracefilesim     Allocations, stores and roots, for the GarCoSim simulator\n"
        "  ndjson           One JSON object for each event, with names resolved\n"
        "  text, classes    The trace.txt and class.txt of the recorder JDK",
    .examples =
        "  inquest export app.inq --to hprof --at peak -o peak.hprof\n"
        "  inquest export app.inq --to pprof -o app.pb.gz\n"
        "  inquest export app.inq --to tracefilesim -o app.trace --names app.cls\n"
        "  inquest export app.inq --to text -o trace.txt\n"
        "  inquest export app.inq --to classes -o class.txt\n"
        "  inquest export app.inq --to ndjson | jq 'select(.kind == \"alloc\") | .class_name'\n",
    .options = options,
    .choices = choices,
    .operand_count = 1,
    .run = run,
};
