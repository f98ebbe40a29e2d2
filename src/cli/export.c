#include "cli/options.h"
#include "cli/progress.h"
#include "exchange/classes_export.h"
#include "exchange/ndjson.h"
#include "exchange/text_export.h"

#include <unistd.h>

#define FORMAT_NAMES "ndjson, text, classes"

static const struct format {
    const char *name;
    int (*write)(inq_trace *trace, FILE *out);
} formats[] = {
    {"ndjson", ndjson_export},
    {"text", text_export},
    {"classes", classes_export},
};

static char *format_name, *output;
static gboolean force;

static const GOptionEntry options[] = {
    CLI_VALUE_OPTION("to", 0, &format_name, "FORMAT", "What to write: " FORMAT_NAMES),
    CLI_VALUE_OPTION("output", 'o', &output, "FILE",
                     "Where to write it (default -, standard output)"),
    CLI_FLAG_OPTION("force", 'f', &force, "Replace FILE if it exists"),
    G_OPTION_ENTRY_NULL,
};

static int run(cli_call *call) {
    const struct format *format = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_strcmp0(format_name, formats[i].name) == 0)
            format = &formats[i];
    }
    if (!format)
        return cli_fail(call, "--to needs one of these formats: " FORMAT_NAMES);
    inq_trace *trace = cli_open_trace(call, call->operands[0]);
    if (!trace)
        return CLI_FAILED;

    const char *path = output ? output : "-";
    FILE *out = cli_open_output(call, path, force, call->operands[0]);
    if (!out)
        return cli_close_trace(call, trace, CLI_FAILED);
    if (isatty(fileno(out)))
        progress_stop();
    bool written = cli_close_output(call, out, path, format->write(trace, out));
    return cli_close_trace(call, trace, written ? CLI_DONE : CLI_FAILED);
}

const cli_command cli_export = {
    .name = "export",
    .operands = "TRACE",
    .summary = "Write a trace in a format that other tools read",
    .details =
        "ndjson is one JSON object for each event, on a line of its own, with names resolved.\n"
        "text and classes are the trace.txt and class.txt of the recorder JDK.",
    .examples =
        "  inquest export app.inq --to text -o trace.txt\n"
        "  inquest export app.inq --to classes -o class.txt\n"
        "  inquest export app.inq --to ndjson | jq 'select(.kind == \"alloc\") | .class_name'\n",
    .options = options,
    .operand_count = 1,
    .run = run,
};
