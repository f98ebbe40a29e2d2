#include "cli/cli.h"

static int run(cli_call *call) {
    return cli_fail(call, "gc is not built yet");
}

const cli_command cli_gc = {
    .name = "gc", .operands = "", .summary = "", .examples = "", .run = run};
