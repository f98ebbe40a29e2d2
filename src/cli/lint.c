#include "lint/lint.h"
#include "cli/options.h"

static char *debug_directory;

/* A file that cannot be checked does not hide what the others show. */
static bool check(cli_call *call, linter *checker, const char *path) {
    g_autoptr(GError) error = NULL;
    g_autoptr(code_file) file = code_file_open(path, debug_directory, &error);
    const code_member *first = file && file->members->len ? file->members->pdata[0] : NULL;
    if (file && (!first || first->set == ISA_RISCV64)) {
        linter_check(checker, file);
        return true;
    }
    if (call->error)
        cli_say("%s", call->error->message);
    g_clear_error(&call->error);
    if (first)
        cli_fail(call,
                 "%s is for %s, and lint checks only riscv64's lr.w loops: to compare two builds, "
                 "try `inquest asmdiff`",
                 path, code_cpu_name(first));
    else
        cli_fail(call, "%s", error->message);
    return false;
}

static int run(cli_call *call) {
    char **paths = call->operands;
    g_autoptr(report) out = paths[1] ? report_new("lr.w loops in %u files", g_strv_length(paths))
                                     : report_new("lr.w loops in %s", paths[0]);
    linter *checker = linter_new(out, paths[1] != NULL);
    bool has_any = false;
    for (; *paths; paths++)
        has_any |= check(call, checker, *paths);
    size_t suspects = linter_finish(checker);
    call->report = has_any ? g_steal_pointer(&out) : NULL;
    return call->error ? CLI_FAILED : suspects ? CLI_FOUND : CLI_DONE;
}

static const GOptionEntry options[] = {
    CLI_VALUE_OPTION("debug-dir", 0, &debug_directory, "DIR",
                     "Look here first for separate debug files"),
    G_OPTION_ENTRY_NULL,
};

const cli_command cli_lint = {
    .name = "lint",
    .operands = "FILE...",
    .summary = "Find miscompiled compare-and-swap loops in RISC-V code",
    .details = "A file is an ELF program, library, object or archive for riscv64.\n"
               "Exits with 1 if a loop is suspect.",
    .examples = "  inquest lint libjvm.so\n"
                "  inquest lint build/*.o --fail-on unknown\n",
    .options = options,
    .finding_kinds = lint_finding_kinds,
    .operand_count = 1,
    .reports = true,
    .takes_more = true,
    .run = run,
};
