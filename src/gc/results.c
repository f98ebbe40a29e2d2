#include "gc/results.h"

/* Counts that scripts get as they are, under their own names. */
/* clang-format off */
#define PLAIN_COUNTS(X)                                                                            \
    X(cycles) X(young_cycles) X(full_cycles) X(stalls) X(peak_bytes) X(lost_objects)               \
    X(lost_bytes) X(divergences) X(barriers) X(active_barriers) X(redundant_barriers)              \
    X(slow_paths) X(redundant_slow_paths) X(queued) X(buffers) X(cards_scanned)                    \
    X(precleanings) X(mark_work) X(remark_work) X(longest_remark) X(promoted_bytes)                \
    X(copied_bytes) X(copied_by_program) X(updated_references) X(stale_references)
/* clang-format on */

static report_value name_of(const gc_result *it) {
    return report_name(it->setup.collector->name);
}

static report_value barrier_of(const gc_result *it) {
    return report_text(it->setup.rules.barrier ? it->setup.rules.barrier->name : NULL);
}

static report_value bytes_if_any(uint64_t bytes) {
    return bytes ? report_bytes(bytes) : report_none();
}

static report_value floating_of(const gc_counts *counts) {
    uint64_t samples = MAX(counts->floating_samples, 1);
    return report_bytes((counts->floating_bytes + samples - 1) / samples);
}

static report_value share_of_active(const gc_counts *counts, uint64_t part) {
    return counts->active_barriers ? report_share(part, counts->active_barriers) : report_none();
}

void results_for_scripts(const GArray *results, bool is_approximate, report *into) {
#define COLUMN(name) {#name, NULL, REPORT_COUNT},
#define VALUE(name) report_count(it->counts.name),
    static const report_column columns[] = {{"collector", NULL, REPORT_NAME},
                                            {"barrier", NULL, REPORT_TEXT},
                                            {"heap_bytes", NULL, REPORT_BYTES},
                                            {"nursery_bytes", NULL, REPORT_BYTES},
                                            {"out_of_memory", NULL, REPORT_FLAG},
                                            {"approximate", NULL, REPORT_FLAG},
                                            {"lost_on_other_schedule", NULL, REPORT_FLAG},
                                            {"floating_bytes", NULL, REPORT_BYTES},
                                            PLAIN_COUNTS(COLUMN){"states", NULL, REPORT_COUNT},
                                            {0}};
    report_table *table = report_add_table(into, "results", NULL, columns);
    for (EACH_RESULT(it, results)) {
        REPORT_ROW(table, name_of(it), barrier_of(it), bytes_if_any(it->setup.heap_bytes),
                   bytes_if_any(it->setup.nursery_bytes), report_flag(it->is_out_of_memory),
                   report_flag(is_approximate), report_flag(it->loses_on_other_schedule),
                   floating_of(&it->counts),
                   PLAIN_COUNTS(VALUE)(it->explored.markings ? report_count(it->explored.states)
                                                             : report_none()));
    }
}

static report_table *add_whole_table(report *into, const char *title,
                                     const report_column *columns) {
    report_table *table = report_add_table(into, NULL, title, columns);
    report_add_hints(table, REPORT_WHOLE);
    return table;
}

static void add_outcomes(const GArray *results, bool is_approximate, report *into) {
    static const report_column columns[] = {{NULL, "Collector", REPORT_NAME},
                                            {NULL, "Heap", REPORT_BYTES},
                                            {NULL, "Nursery", REPORT_BYTES},
                                            {NULL, "Cycles", REPORT_COUNT},
                                            {NULL, "Full", REPORT_COUNT},
                                            {NULL, "Stalls", REPORT_COUNT},
                                            {NULL, "Peak", REPORT_BYTES},
                                            {NULL, "Floating", REPORT_BYTES},
                                            {NULL, "Promoted", REPORT_BYTES},
                                            {NULL, "Lost", REPORT_COUNT},
                                            {0}};
    report_table *table = add_whole_table(
        into, is_approximate ? "Results (floating, promoted and lost are approximate)" : "Results",
        columns);
    for (EACH_RESULT(it, results)) {
        const gc_counts *counts = &it->counts;
        if (it->is_out_of_memory)
            continue;
        REPORT_ROW(table, name_of(it), report_bytes(it->setup.heap_bytes),
                   bytes_if_any(it->setup.nursery_bytes), report_count(counts->cycles),
                   report_count(counts->full_cycles),
                   it->setup.collector->step ? report_count(counts->stalls) : report_none(),
                   report_bytes(counts->peak_bytes), floating_of(counts),
                   it->setup.nursery_bytes ? report_bytes(counts->promoted_bytes) : report_none(),
                   report_count(counts->lost_objects));
    }
}

static void add_barriers(const GArray *results, report *into) {
    static const report_column columns[] = {
        {NULL, "Collector", REPORT_NAME},       {NULL, "Barrier", REPORT_TEXT},
        {NULL, "Executions", REPORT_COUNT},     {NULL, "Active", REPORT_COUNT},
        {NULL, "Redundant", REPORT_SHARE},      {NULL, "Slow paths", REPORT_COUNT},
        {NULL, "Redundant slow", REPORT_COUNT}, {0}};
    report_table *table = add_whole_table(into, "Barriers", columns);
    for (EACH_RESULT(it, results)) {
        const gc_counts *counts = &it->counts;
        if (counts->barriers && !it->is_out_of_memory)
            REPORT_ROW(table, name_of(it), barrier_of(it), report_count(counts->barriers),
                       report_count(counts->active_barriers),
                       share_of_active(counts, counts->redundant_barriers),
                       report_count(counts->slow_paths),
                       report_count(counts->redundant_slow_paths));
    }
}

static void add_work(const GArray *results, bool is_approximate, report *into) {
    static const report_column columns[] = {
        {NULL, "Collector", REPORT_NAME}, {NULL, "Marking", REPORT_COUNT},
        {NULL, "Remarks", REPORT_COUNT},  {NULL, "Longest remark", REPORT_COUNT},
        {NULL, "Queued", REPORT_COUNT},   {NULL, "Cards", REPORT_COUNT},
        {NULL, "Copied", REPORT_BYTES},   {0}};
    report_table *table =
        add_whole_table(into,
                        is_approximate ? "Work, in references visited (remarks are approximate)"
                                       : "Work, in references visited",
                        columns);
    for (EACH_RESULT(it, results)) {
        const gc_counts *counts = &it->counts;
        if (!it->is_out_of_memory)
            REPORT_ROW(table, name_of(it), report_count(counts->mark_work),
                       report_count(counts->remark_work), report_count(counts->longest_remark),
                       report_count(counts->queued), report_count(counts->cards_scanned),
                       bytes_if_any(counts->copied_bytes));
    }
}

static bool has_one_size_each(const GArray *results) {
    for (guint i = 1; i < results->len; i++) {
        if (g_array_index(results, gc_result, i).setup.collector ==
            g_array_index(results, gc_result, i - 1).setup.collector)
            return false;
    }
    return true;
}

void results_for_people(const GArray *results, bool is_approximate, report *into) {
    add_outcomes(results, is_approximate, into);
    if (has_one_size_each(results)) {
        add_barriers(results, into);
        add_work(results, is_approximate, into);
    }
}

void results_of_exploring(const GArray *results, report *into) {
    static const report_column columns[] = {{NULL, "Collector", REPORT_NAME},
                                            {NULL, "Barrier", REPORT_TEXT},
                                            {NULL, "States", REPORT_COUNT},
                                            {NULL, "Verdict", REPORT_TEXT},
                                            {0}};
    report_table *table =
        add_whole_table(into, "Every start, scan order and interleaving of one marking", columns);
    for (EACH_RESULT(it, results)) {
        REPORT_ROW(table, name_of(it), barrier_of(it), report_count(it->explored.states),
                   report_text(it->counts.lost_objects ? "loses an object"
                                                       : "no schedule loses an object"));
    }
}

/* A pause is all that `stw` has, so only the others' full collections count against them. */
static bool runs_smoothly(const gc_result *it) {
    return !it->is_out_of_memory && !it->counts.stalls &&
           (!it->counts.full_cycles || !it->setup.rules.barrier);
}

static void add_needs(const GArray *results, report *into) {
    static const report_column columns[] = {
        {"collector", "Collector", REPORT_NAME},
        {"to_finish_bytes", "To finish", REPORT_BYTES},
        {"smooth_bytes", "With no stall or fallback to a full collection", REPORT_BYTES},
        {0}};
    report_table *table = report_add_table(into, "needs", "The least heap of those tried", columns);
    for (const collector *const *each = collectors; *each; each++) {
        uint64_t to_finish = 0, smooth = 0;
        bool was_tried = false;
        for (EACH_RESULT(it, results)) {
            if (it->setup.collector != *each)
                continue;
            was_tried = true;
            to_finish = to_finish || it->is_out_of_memory ? to_finish : it->setup.heap_bytes;
            smooth = smooth || !runs_smoothly(it) ? smooth : it->setup.heap_bytes;
        }
        if (was_tried)
            REPORT_ROW(table, report_name((*each)->name), bytes_if_any(to_finish),
                       bytes_if_any(smooth));
    }
}

static void add_charts(const GArray *results, report *into) {
    static const report_column columns[] = {
        {NULL, "Heap", REPORT_BYTES}, {NULL, "References visited", REPORT_COUNT}, {0}};
    const collector *charted = NULL;
    report_table *chart = NULL;
    for (EACH_RESULT(it, results)) {
        if (it->setup.collector != charted) {
            charted = it->setup.collector;
            g_autofree char *title = g_strconcat("Marking by heap size: ", charted->name, NULL);
            chart = report_add_series(into, NULL, title, columns);
            report_add_hints(chart, REPORT_NOT_IN_TEXT);
        }
        if (!it->is_out_of_memory)
            REPORT_ROW(chart, report_bytes(it->setup.heap_bytes),
                       report_count(it->counts.mark_work));
    }
}

void results_of_sweep(const GArray *results, report *into) {
    add_needs(results, into);
    add_charts(results, into);
}
