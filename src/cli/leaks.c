#include "cli/cli.h"

static int run(cli_call *call) {
    return cli_fail(call, "leaks is not built yet");
}

const cli_command cli_leaks = {
    .name = "leaks", .operands = "", .summary = "", .examples = "", .run = run};
