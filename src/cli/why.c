#include "cli/cli.h"

static int run(cli_call *call) {
    return cli_fail(call, "why is not built yet");
}

const cli_command cli_why = {
    .name = "why", .operands = "", .summary = "", .examples = "", .run = run};
