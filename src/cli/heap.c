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

static void *find_paths(void *heap) {
    return paths_find(heap);
}

/* `before` may be NULL. */
static void describe(const snapshot *before, const snapshot *heap, report *to) {
    GThread *beside = g_thread_new("paths", find_paths, (void *)heap);
    g_autoptr(dominator_tree) tree = dominators_find(heap);
    g_autoptr(root_paths) paths = g_thread_join(beside);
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

static int run(cli_call *call) {
    heap_source source;
    if (!cli_open_heaps(call, call->operands, at, since, &source))
        return CLI_FAILED;
    call->report = source.earlier_dump
                       ? report_new("Heap of %s, compared with %s", source.path, call->operands[0])
                       : report_new("Heap of %s", source.path);
    cli_report_moments(&source, call->report);
    describe(source.before, source.heap, call->report);
    if (source.dump) {
        g_autofree char *command = cli_record_command(source.dump);
        report_add_listing(call->report, "record_command",
                           "To see which lines stored these, record your java command", command);
    }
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
