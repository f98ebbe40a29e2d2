#include "heap/summary.h"
#include "cli/traces.h"

static int run(cli_call *call) {
    inq_trace *trace = cli_open_trace(call, call->operands[0]);
    if (!trace)
        return CLI_FAILED;
    g_autoptr(future) known = cli_scan_trace(call, trace);
    if (!known)
        return cli_close_trace(call, trace, CLI_FAILED);
    call->report = report_new("Summary of %s", call->operands[0]);
    heap_summarize(trace, known, call->report);
    return cli_close_trace(call, trace, CLI_DONE);
}

const cli_command cli_summary = {
    .name = "summary",
    .operands = "TRACE",
    .summary = "Show what a recorded program allocated and stored, where, and how long it lived",
    .examples = "  inquest summary app.inq\n"
                "  inquest summary --top 40 app.inq\n"
                "  inquest summary --json app.inq | jq '.contexts[0]'\n",
    .operand_count = 1,
    .reports = true,
    .run = run,
};
