#include "asmdiff/asmdiff.h"
#include "cli/options.h"
#include "cli/progress.h"

static gboolean opcodes_only;
static char *function, *debug_directory;

static const GOptionEntry options[] = {
    CLI_FLAG_OPTION("opcodes", 0, &opcodes_only,
                    "Ignore operands: registers, constants and callees"),
    CLI_VALUE_OPTION("function", 0, &function, "TEXT",
                     "Only functions with TEXT in their names, and all their differences"),
    CLI_VALUE_OPTION("debug-dir", 0, &debug_directory, "DIR", "Also look for debug files in DIR"),
    G_OPTION_ENTRY_NULL,
};

static double fraction_done(const void *progress) {
    return *(const _Atomic double *)progress;
}

static int run(cli_call *call) {
    if (debug_directory && !g_file_test(debug_directory, G_FILE_TEST_IS_DIR))
        return cli_fail(call, "--debug-dir: %s is not a directory", debug_directory);
    _Atomic double progress = 0;
    progress_start("Comparing", fraction_done, (const void *)&progress);
    g_autoptr(asmdiff) result = asmdiff_compare(
        call->operands[0], call->operands[1],
        &(asmdiff_options){opcodes_only, function, debug_directory, &progress}, &call->error);
    bool is_unknown =
        result && function && !result->same && !result->same_tables && !result->distance;
    if (result && !is_unknown)
        call->report = asmdiff_report(result, call->rows_shown);
    progress_stop();
    if (is_unknown)
        return cli_fail(call, "neither file has a function with `%s` in its name", function);
    return !result ? CLI_FAILED : result->distance ? CLI_FOUND : CLI_DONE;
}

const cli_command cli_asmdiff = {
    .name = "asmdiff",
    .operands = "BEFORE AFTER",
    .summary = "Show which functions differ between two builds, and how",
    .details =
        "Reads ELF programs, libraries, objects and archives for x86-64, aarch64 and riscv64.\n"
        "Code that has only moved is no change. Exits with 1 if a function or a vtable differs.",
    .examples = "  inquest asmdiff good.o bad.o\n"
                "  inquest asmdiff --opcodes old/libjvm.so new/libjvm.so\n"
                "  inquest asmdiff --function G1ParScanThreadState old/libjvm.so new/libjvm.so\n",
    .options = options,
    .operand_count = 2,
    .reports = true,
    .run = run,
};
