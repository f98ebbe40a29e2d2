#include "leaks/leaks.h"
#include "cli/dumps.h"
#include "cli/traces.h"

static const GOptionEntry options[] = {CLI_VALUES_OPTION, G_OPTION_ENTRY_NULL};

static int run(cli_call *call) {
    const char *path = call->operands[0];
    if (call->operands[1] || cli_is_dump(path))
        return cli_leaks_of_dumps(call);
    inq_trace *trace = cli_open_trace(call, path);
    if (!trace)
        return CLI_FAILED;
    g_autoptr(future) known = cli_scan_trace(call, trace);
    if (!known)
        return cli_close_trace(call, trace, CLI_FAILED);
    call->report = report_new("Leaks in %s", path);
    leaks_find(trace, known, path, call->report);
    return cli_close_trace(call, trace, CLI_DONE);
}

const cli_command cli_leaks = {
    .name = "leaks",
    .operands = "TRACE | DUMP [DUMP]",
    .summary = "Find what keeps growing, and the line that keeps it",
    .details = "A trace names the line. One heap dump shows the large holders, and two what grew.",
    .examples = "  inquest leaks app.inq\n"
                "  inquest leaks --fail-on leak --html leaks.html app.inq\n"
                "  inquest leaks monday.hprof tuesday.hprof.gz\n",
    .options = options,
    .finding_kinds =
        (const char *const[]){"leak", "outside_heap", "too_short", "large_holder", NULL},
    .operand_count = 1,
    .takes_more = true,
    .reports = true,
    .run = run,
};
