#include "heap/summary_lifetimes.h"

#include "heap/summary_rows.h"
#include "trace/reading.h"

void summary_add_live_totals(report *into, const summary_counts *counts) {
    const occupancy *live = &counts->live;
    occupancy_level peak = live->levels[live->peak], last = live->levels[live->line->count - 1];
    report_add_fact(into, "peak.live_bytes", "Live at the peak", report_bytes(peak.bytes));
    report_add_fact(into, "peak.live_objects", NULL, report_count(peak.objects));
    report_add_fact(into, "peak.nanos", "Time of the peak",
                    report_nanos(live->line->ticks[live->peak].nanos));
    report_add_fact(into, "peak.event", NULL, report_id(occupancy_event_at(live, live->peak)));
    report_add_fact(into, "live_bytes", "Live at the end", report_bytes(last.bytes));
    report_add_fact(into, "live_objects", NULL, report_count(last.objects));
}

static int most_occupying_first(const void *one, const void *other) {
    double a = ((const summary_row *)one)->lives.byte_nanos;
    double b = ((const summary_row *)other)->lives.byte_nanos;
    return a != b ? (a < b) - (a > b) : summary_largest_first(one, other);
}

static void add_table(report *into, const inq_trace *trace, const summary_counts *counts,
                      summary_grouping by, const char *key, const char *title) {
    static const report_column columns[] = {{"mean_live_bytes", "Mean live", REPORT_BYTES},
                                            {"allocated", NULL, REPORT_COUNT},
                                            {"survivors", "At end", REPORT_COUNT},
                                            {"mean_lifetime_nanos", "Lifetime", REPORT_NANOS},
                                            {"mean_lifetime_bytes", NULL, REPORT_BYTES},
                                            {"class", "Class", REPORT_NAME},
                                            {"", "At", REPORT_PLACE},
                                            {0}};
    report_table *table = report_add_table(into, key, title, columns);
    report_add_hints(table, by == BY_SITE ? REPORT_ON_REQUEST : 0);
    g_autoptr(GArray) rows = summary_rows(trace, counts->allocations, by | BY_CLASS);
    g_array_sort(rows, most_occupying_first);
    for (guint i = 0; i < rows->len; i++) {
        const summary_row *row = &g_array_index(rows, summary_row, i);
        double objects = (double)row->amount.count;
        REPORT_ROW(table,
                   report_bytes((uint64_t)(row->lives.byte_nanos / (double)MAX(counts->nanos, 1))),
                   report_count(row->amount.count), report_count(row->lives.survivors),
                   report_nanos((uint64_t)(row->lives.nanos / objects)),
                   report_bytes((uint64_t)(row->lives.age_bytes / objects)), report_name(row->name),
                   by == BY_SITE ? row->site : row->context);
    }
}

void summary_add_lifetimes(report *into, const inq_trace *trace, const summary_counts *counts) {
    occupancy_report(&counts->live, into);
    survival_report(&counts->survival, into);
    add_table(into, trace, counts, BY_CONTEXT, "context_lifetimes",
              "Lifetimes by nearest application frame");
    add_table(into, trace, counts, BY_SITE, "site_lifetimes", "Lifetimes by site");

    bool is_exact = has_every_local(trace);
    report_add_fact(into, "lifetimes", NULL, report_text(is_exact ? "exact" : "bounded"));
    if (!is_exact)
        report_add_note(into, "This trace lacks some local variables, so a death that one decides "
                              "is known only to lie between two snapshots of the roots. Record "
                              "with `--level frames`, for all packages, for exact lifetimes.");
}
