#include "bisect/flags/report.h"
#include "cli/options.h"
#include "input/kind.h"

static char *build, *test;

/* NULL if it has no commands. The call's error may be set either way. */
static build_log *read_build(cli_call *call, const char *operand) {
    g_autofree char *path = g_file_test(operand, G_FILE_TEST_IS_DIR)
                                ? g_build_filename(operand, "compile_commands.json", NULL)
                                : g_strdup(operand);
    g_autoptr(input) in = input_open(path);
    input_kind kind = input_kind_of(in);
    g_autoptr(build_log) log = kind >= INPUT_BINARY ? build_log_read(in) : NULL;
    if (log && log->problem)
        cli_fail(call, "%s", log->problem);
    if (log && log->compiles->len + log->links->len)
        return g_steal_pointer(&log);
    if (kind != INPUT_UNKNOWN)
        cli_fail(call, "%s is no build log: it is %s", input_name(in),
                 input_kind_description(kind));
    cli_fail(call,
             "%s has no compiler commands in it: save the output of `make -nB V=1 VERBOSE=1` or "
             "`ninja -t commands`",
             input_name(in));
    return NULL;
}

static int run(cli_call *call) {
    if (g_str_equal(call->operands[0], "-") && g_str_equal(call->operands[1], "-"))
        return cli_fail(call, "only one log can come from standard input");
    g_autoptr(build_log) good = read_build(call, call->operands[0]);
    g_autoptr(build_log) bad = good ? read_build(call, call->operands[1]) : NULL;
    if (good && bad)
        call->report =
            build_logs_report(good, bad, build ? build : "COMMAND", test ? test : "COMMAND");
    return call->error ? CLI_FAILED : CLI_DONE;
}

static const GOptionEntry options[] = {
    CLI_VALUE_OPTION("build", 0, &build, "COMMAND",
                     "For the suggested `bisect build`; it is not run"),
    CLI_VALUE_OPTION("test", 0, &test, "COMMAND", "Likewise"),
    G_OPTION_ENTRY_NULL,
};

const cli_command cli_bisect_flags = {
    .name = "bisect flags",
    .operands = "GOOD.log BAD.log",
    .summary = "Compare the compile commands of a good and a bad build",
    .details = "Each is the output of `make -n`, of a verbose make or Ninja, or a\n"
               "compile_commands.json or the directory that has it.",
    .examples = "  make -nB > good.log; git switch topic; make -nB > bad.log\n"
                "  inquest bisect flags good.log bad.log\n"
                "  inquest bisect flags build-debug build-release --build make --test ./check\n",
    .options = options,
    .finding_kinds = build_log_finding_kinds,
    .operand_count = 2,
    .reports = true,
    .run = run,
};
