#include "cli/heaps.h"
#include "snapshot/growth.h"
#include "snapshot/histogram.h"
#include "snapshot/retainers.h"

static char *at, *since;

static const GOptionEntry options[] = {
    CLI_VALUE_OPTION("at", 0, &at, "WHEN", "The moment of a trace (default end)"),
    CLI_VALUE_OPTION("since", 0, &since, "WHEN", "Also show what changed since this moment"),
    CLI_WEAK_OPTION,
    CLI_VALUES_OPTION,
    G_OPTION_ENTRY_NULL,
};

/* `before` may be NULL. */
static void describe(const snapshot *before, const snapshot *heap, report *to) {
    g_autoptr(dominator_tree) tree = dominators_find(heap);
    g_autoptr(root_paths) paths = paths_find(heap);
    histogram_report_totals(tree, to);
    if (before) {
        g_autoptr(dominator_tree) tree_before = dominators_find(before);
        g_autoptr(root_paths) paths_before = paths_find(before);
        histogram_report_changes(tree_before, tree, to);
        growth_report(paths_before, paths, to);
    }
    retainers_report(tree, paths, to);
    histogram_report(tree, to);
}

static int compare_dumps(cli_call *call) {
    char *const *paths = call->operands;
    if (paths[2] || !cli_is_dump(paths[0]) || !cli_is_dump(paths[1]))
        return cli_fail(call, "expected one file, or two heap dumps; for two moments of a trace, "
                              "use --since");
    const char *option = at ? "--at" : since ? "--since" : NULL;
    heap_source first, second;
    if (!cli_open_heaps(call, paths[0], option, &first))
        return CLI_FAILED;
    if (!cli_open_heaps(call, paths[1], option, &second))
        return cli_close_heaps(call, &first, CLI_FAILED);
    call->report = report_new("Heap of %s, compared with %s", paths[1], paths[0]);
    cli_report_moment(&first, first.dump->heap, true, call->report);
    cli_report_moment(&second, second.dump->heap, false, call->report);
    describe(first.dump->heap, second.dump->heap, call->report);
    return cli_close_dumps(call, first.dump, second.dump, CLI_DONE);
}

static int run(cli_call *call) {
    if (call->operands[1])
        return compare_dumps(call);
    moment when, earlier;
    heap_source source;
    if (!cli_parse_moment(call, "--at", at, &when) ||
        !cli_parse_moment(call, "--since", since, &earlier) ||
        !cli_open_heaps(call, call->operands[0],
                        at      ? "--at"
                        : since ? "--since"
                                : NULL,
                        &source))
        return CLI_FAILED;
    call->report = report_new("Heap of %s", source.path);
    const snapshot *before = since ? cli_heap_at(&source, earlier) : NULL;
    const snapshot *heap = cli_heap_at(&source, when);
    if (before)
        cli_report_moment(&source, before, true, call->report);
    cli_report_moment(&source, heap, false, call->report);
    describe(before, heap, call->report);
    return cli_close_heaps(call, &source, CLI_DONE);
}

const cli_command cli_heap = {
    .name = "heap",
    .operands = "TRACE|DUMP [LATER-DUMP]",
    .summary = "Show what is alive at a moment or in a heap dump, and what changed",
    .details =
        "WHEN is " MOMENT_FORMS ".\nA dump is HPROF: plain, gzip or zstd, or - for standard input.",
    .examples = "  inquest heap app.inq --at peak\n"
                "  inquest heap app.inq --since 30s --at 5m\n"
                "  inquest heap java_pid4242.hprof\n"
                "  inquest heap monday.hprof.gz tuesday.hprof.gz\n",
    .options = options,
    .operand_count = 1,
    .takes_more = true,
    .reports = true,
    .run = run,
};
