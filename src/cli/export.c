#include "cli/options.h"
#include "cli/progress.h"
#include "exchange/ndjson.h"

#include <unistd.h>

static char *format, *output;
static gboolean force;

static const GOptionEntry options[] = {
    CLI_VALUE_OPTION("to", 0, &format, "FORMAT", "What to write: ndjson"),
    CLI_VALUE_OPTION("output", 'o', &output, "FILE",
                     "Where to write it (default -, standard output)"),
    CLI_FLAG_OPTION("force", 'f', &force, "Replace FILE if it exists"),
    G_OPTION_ENTRY_NULL,
};

static int run(cli_call *call) {
    if (g_strcmp0(format, "ndjson") != 0)
        return cli_fail(call, "--to needs one of these formats: ndjson");
    inq_trace *trace = cli_open_trace(call, call->operands[0]);
    if (!trace)
        return CLI_FAILED;

    const char *path = output ? output : "-";
    FILE *out = cli_open_output(call, path, force, call->operands[0]);
    if (!out)
        return cli_close_trace(call, trace, CLI_FAILED);
    if (isatty(fileno(out)))
        progress_stop();
    bool written = cli_close_output(call, out, path, ndjson_export(trace, out));
    return cli_close_trace(call, trace, written ? CLI_DONE : CLI_FAILED);
}

const cli_command cli_export = {
    .name = "export",
    .operands = "TRACE",
    .summary = "Write a trace in a format that other tools read",
    .details =
        "ndjson is one JSON object for each event, on a line of its own, with names resolved.",
    .examples =
        "  inquest export app.inq --to ndjson -o app.ndjson\n"
        "  inquest export app.inq --to ndjson | jq 'select(.kind == \"alloc\") | .class_name'\n",
    .options = options,
    .operand_count = 1,
    .run = run,
};
