#include "cli/cli.h"

static int run(cli_call *call) {
    return cli_fail(call, "not built yet");
}

const cli_command cli_bisect_build = {.name = "bisect build",
                                      .operands = "",
                                      .summary = "",
                                      .examples = "",
                                      .is_internal = true,
                                      .run = run};
