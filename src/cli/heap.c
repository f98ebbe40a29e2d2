#include "cli/cli.h"

static int run(cli_call *call) {
    return cli_fail(call, "heap is not built yet");
}

const cli_command cli_heap = {
    .name = "heap", .operands = "", .summary = "", .examples = "", .run = run};
