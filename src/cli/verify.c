#include "heap/verify.h"
#include "cli/cli.h"

static int run(cli_call *call) {
    const char *path = call->operands[0];
    inq_trace *trace = cli_open_trace(call, path);
    if (!trace)
        return CLI_FAILED;
    call->report = report_new("Verification of %s", path);
    verdict found = heap_verify(trace, path, call->report);
    int status = cli_close_trace(call, trace, found == VERIFY_DIFFERS ? CLI_FOUND : CLI_DONE);
    if (found != VERIFY_NOTHING_TO_CHECK || status != CLI_DONE)
        return status;
    g_clear_pointer(&call->report, report_free);
    return cli_fail(call, "%s has no usable checkpoint: record with `inquest record --verify`",
                    path);
}

const cli_command cli_verify = {
    .name = "verify",
    .operands = "TRACE",
    .summary = "Compare the replayed heap with the JVM's own, edge by edge",
    .details =
        "The trace must have been recorded with --verify. Exits with 1 if an edge differs.\n",
    .examples = "  inquest record --verify -o app.inq -- java -jar app.jar\n"
                "  inquest verify app.inq\n",
    .operand_count = 1,
    .reports = true,
    .run = run,
};
