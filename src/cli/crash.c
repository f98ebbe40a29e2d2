#include "cli/cli.h"

static int run(cli_call *call) {
    return cli_fail(call, "crash is not built yet");
}

const cli_command cli_crash = {
    .name = "crash", .operands = "", .summary = "", .examples = "", .run = run};
