#include "cli/cli.h"

static int run(cli_call *call) {
    return cli_fail(call, "threads is not built yet");
}

const cli_command cli_threads = {
    .name = "threads", .operands = "", .summary = "", .examples = "", .run = run};
