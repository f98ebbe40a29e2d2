#include "cli/cli.h"

static int run(cli_call *call) {
    return cli_fail(call, "not built yet");
}

const cli_command cli_lint = {
    .name = "lint", .operands = "", .summary = "", .examples = "", .is_internal = true, .run = run};
