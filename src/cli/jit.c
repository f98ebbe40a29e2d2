#include "cli/cli.h"

static int run(cli_call *call) {
    return cli_fail(call, "jit is not built yet");
}

const cli_command cli_jit = {
    .name = "jit", .operands = "", .summary = "", .examples = "", .run = run};
