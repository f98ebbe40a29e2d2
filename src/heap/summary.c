/* Turns a trace's counts into a report. */
#include "heap/summary.h"
#include "heap/summary_flames.h"
#include "heap/summary_lifetimes.h"

#include <inttypes.h>
#include <string.h>

enum {
    GAPS_AS_EVIDENCE = 5
};

typedef struct summary {
    const inq_trace *trace;
    report *into;
    summary_counts counts;
    summary_amount allocated, stored;
} summary;

static summary_amount total_of(const tallies *all) {
    summary_amount total = {0};
    for (guint i = 0; i < all->records->len; i++) {
        summary_amount each = ((const summary_tally *)all->records->pdata[i])->amount;
        total = (summary_amount){total.count + each.count, total.bytes + each.bytes};
    }
    return total;
}

static GArray *rows_of(const inq_trace *trace, const tallies *all, summary_grouping by) {
    GArray *rows = summary_rows(trace, all, by | BY_CLASS);
    g_array_sort(rows, summary_largest_first);
    return rows;
}

/* clang-format off */
#define ALLOCATION_COLUMNS                                                                         \
    {"bytes", "Bytes", REPORT_BYTES}, {"share", "Share", REPORT_SHARE},                            \
    {"allocated", "Objects", REPORT_COUNT}
/* clang-format on */
#define ALLOCATION_CELLS(self, amount)                                                             \
    report_bytes((amount).bytes), report_share((amount).bytes, (self)->allocated.bytes),           \
        report_count((amount).count)

static void add_classes(const summary *self) {
    static const report_column columns[] = {
        ALLOCATION_COLUMNS, {"name", "Class", REPORT_NAME}, {0}};
    report_table *table = report_add_table(self->into, "classes", "Allocation by class", columns);
    g_autoptr(GArray) rows = rows_of(self->trace, self->counts.allocations, BY_CLASS);
    for (guint i = 0; i < rows->len; i++) {
        const summary_row *each = &g_array_index(rows, summary_row, i);
        REPORT_ROW(table, ALLOCATION_CELLS(self, each->amount), report_name(each->name));
    }
}

static void add_allocators(const summary *self, summary_grouping by, const char *key,
                           const char *title) {
    static const report_column columns[] = {
        ALLOCATION_COLUMNS, {"class", "Class", REPORT_NAME}, {"", "At", REPORT_PLACE}, {0}};
    report_table *table = report_add_table(self->into, key, title, columns);
    g_autoptr(GArray) rows = rows_of(self->trace, self->counts.allocations, by);
    for (guint i = 0; i < rows->len; i++) {
        const summary_row *each = &g_array_index(rows, summary_row, i);
        REPORT_ROW(table, ALLOCATION_CELLS(self, each->amount), report_name(each->name),
                   by == BY_SITE ? each->site : each->context);
    }
}

static void add_storers(const summary *self, summary_grouping by, const char *key,
                        const char *title) {
    static const report_column columns[] = {{"stores", "Stores", REPORT_COUNT},
                                            {"share", "Share", REPORT_SHARE},
                                            {"", "At", REPORT_PLACE},
                                            {0}};
    report_table *table = report_add_table(self->into, key, title, columns);
    report_add_hints(table, by == BY_SITE ? REPORT_ON_REQUEST : 0);
    g_autoptr(GArray) rows = rows_of(self->trace, self->counts.stores, by);
    for (guint i = 0; i < rows->len; i++) {
        const summary_row *each = &g_array_index(rows, summary_row, i);
        REPORT_ROW(table, report_count(each->amount.count),
                   report_share(each->amount.count, self->stored.count),
                   by == BY_SITE ? each->site : each->context);
    }
}

static int busiest_thread_first(const void *one, const void *other) {
    const summary_thread *a = one;
    const summary_thread *b = other;
    int order = summary_compare_amounts(a->allocated, b->allocated);
    return order ? order : (a->id > b->id) - (a->id < b->id);
}

static void add_threads(const summary *self) {
    static const report_column columns[] = {ALLOCATION_COLUMNS,
                                            {"id", "Id", REPORT_ID},
                                            {"virtual", "Virtual", REPORT_FLAG},
                                            {"name", "Thread", REPORT_TEXT},
                                            {0}};
    report_table *table = report_add_table(self->into, "threads", "Allocation by thread", columns);
    g_autoptr(GList) threads =
        g_list_sort(g_hash_table_get_keys(self->counts.threads), busiest_thread_first);
    for (const GList *each = threads; each; each = each->next) {
        const summary_thread *counted = each->data;
        const inq_thread *thread = inq_trace_thread(self->trace, counted->id);
        REPORT_ROW(table, ALLOCATION_CELLS(self, counted->allocated), report_id(counted->id),
                   report_flag(thread->flags & INQ_VIRTUAL),
                   report_text(counted->id ? thread->name : "(the VM)"));
    }
}

static uint64_t event_count(const summary_counts *counts) {
    uint64_t events = 0;
    for (int kind = INQ_FIRST_HAPPENING; kind < INQ_KIND_LIMIT; kind++)
        events += counts->by_kind[kind];
    return events;
}

static void add_kinds(const summary *self) {
    static const report_column columns[] = {{"count", "Events", REPORT_COUNT},
                                            {"share", "Share", REPORT_SHARE},
                                            {"kind", "Kind", REPORT_TEXT},
                                            {0}};
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(summary_row));
    for (int kind = INQ_FIRST_HAPPENING; kind < INQ_KIND_LIMIT; kind++) {
        summary_row counted = {.amount.count = self->counts.by_kind[kind]};
        if (counted.amount.count > 0) {
            counted.name = inq_kind_name(kind);
            g_array_append_val(rows, counted);
        }
    }
    g_array_sort(rows, summary_largest_first);
    report_table *table = report_add_table(self->into, "kinds", "Events by kind", columns);
    report_add_hints(table, REPORT_ON_REQUEST);
    for (guint i = 0; i < rows->len; i++) {
        const summary_row *each = &g_array_index(rows, summary_row, i);
        REPORT_ROW(table, report_count(each->amount.count),
                   report_share(each->amount.count, event_count(&self->counts)),
                   report_text(each->name));
    }
}

static report_value limit_value(uint64_t limit) {
    return limit ? report_bytes(limit) : report_none();
}

/* MEMORY_FIGURES(F) gives F(member, label, type, constructor) for each figure of a sample. */
#define MEMORY_FIGURES(F)                                                                          \
    F(resident, "Resident", REPORT_BYTES, report_bytes)                                            \
    F(limit, "Limit", REPORT_BYTES, limit_value)                                                   \
    F(heap, "Committed heap", REPORT_BYTES, report_bytes)                                          \
    F(metaspace, "Metaspace", REPORT_BYTES, report_bytes)                                          \
    F(direct, "Direct buffers", REPORT_BYTES, report_bytes)                                        \
    F(threads, "Threads", REPORT_COUNT, report_count)
#define MEMORY_COLUMN(member, label, type, value) {#member, label, type},
#define MEMORY_CELL(member, label, type, value) value(last.member),
#define MEMORY_PEAK(member, label, type, value) peak.member = MAX(peak.member, last.member);
#define MEMORY_FACTS(member, label, type, value)                                                   \
    report_add_fact(self->into, "memory.peak." #member, NULL, value(peak.member));                 \
    report_add_fact(self->into, "memory.last." #member, NULL, value(last.member));

static void add_memory(const summary *self) {
    static const report_column columns[] = {{"nanos", "Time", REPORT_NANOS},
                                            MEMORY_FIGURES(MEMORY_COLUMN){0}};
    report_table *series =
        report_add_series(self->into, "memory_samples", "Process memory", columns);
    if (self->counts.memory->len == 0) {
        report_add_fact(self->into, "memory", NULL, report_none());
        return;
    }
    summary_memory peak = {0};
    summary_memory last = {0};
    for (guint i = 0; i < self->counts.memory->len; i++) {
        last = g_array_index(self->counts.memory, summary_memory, i);
        REPORT_ROW(series, report_nanos(last.nanos), MEMORY_FIGURES(MEMORY_CELL));
        MEMORY_FIGURES(MEMORY_PEAK)
    }
    MEMORY_FIGURES(MEMORY_FACTS)
}

static void add_gaps(const summary *self) {
    static const report_column columns[] = {{"count", "Times", REPORT_COUNT},
                                            {"kind", "Kind", REPORT_TEXT},
                                            {"text", "What", REPORT_TEXT},
                                            {0}};
    const GPtrArray *gaps = self->counts.gaps;
    bool fits_in_finding = gaps->len <= GAPS_AS_EVIDENCE;
    report_table *table = report_add_table(self->into, "not_recorded",
                                           fits_in_finding ? NULL : "Not recorded", columns);
    if (gaps->len == 0)
        return;
    report_finding *finding =
        report_add_finding(self->into, REPORT_WARNING, "not_recorded", "%u %s not recorded.",
                           gaps->len, gaps->len == 1 ? "thing was" : "things were");
    for (guint i = 0; i < gaps->len; i++) {
        const summary_gap *gap = gaps->pdata[i];
        const char *kind = inq_gap_name(gap->kind);
        REPORT_ROW(table, report_count(gap->count), report_text(kind), report_text(gap->text));
        if (i < GAPS_AS_EVIDENCE && gap->count == 1)
            report_add_evidence(finding, "%s: %s", kind, gap->text);
        else if (i < GAPS_AS_EVIDENCE)
            report_add_evidence(finding, "%s: %s (%" PRIu64 " times)", kind, gap->text, gap->count);
    }
}

static void add_properties(const summary *self) {
    static const struct {
        const char *property, *key, *label;
    } shown[] = {
        {"main", "main", "Program"},
        {"app", "app", "Application code"},
        {"java.version", "java_version", "Java"},
        {"vm.name", "vm_name", NULL},
        {"collector", "collector", "Collector"},
        {"level", "level", NULL},
        {"pid", "pid", NULL},
        {"window", "window", NULL},
        {"started", "started", "Started"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(shown); i++) {
        const char *text = inq_trace_property(self->trace, shown[i].property);
        report_add_fact(self->into, shown[i].key, shown[i].label,
                        report_text(text && *text ? text : NULL));
    }
}

static void add_totals(const summary *self) {
    const summary_counts *counts = &self->counts;
    report *into = self->into;
    guint threads = g_hash_table_size(counts->threads) -
                    (g_hash_table_contains(counts->threads, &(inq_thread_id){0}) ? 1 : 0);
    report_add_fact(into, "duration_nanos", "Duration", report_nanos(counts->nanos));
    report_add_fact(into, "allocated", "Objects allocated", report_count(self->allocated.count));
    report_add_fact(into, "allocated_bytes", "Bytes allocated",
                    report_bytes(self->allocated.bytes));
    summary_add_live_totals(into, counts);
    report_add_fact(into, "stores", "References stored", report_count(self->stored.count));
    report_add_fact(into, "only_found", "Objects only found", report_count(counts->only_found));
    report_add_fact(into, "collections", "Collections",
                    report_count(counts->by_kind[INQ_GC_START]));
    report_add_fact(into, "thread_count", "Threads", report_count(threads));
    report_add_fact(into, "longest_pause_nanos", "Longest recorder pause",
                    report_nanos(counts->longest_pause_nanos));
    report_add_fact(into, "longest_checkpoint_nanos", "Longest checkpoint",
                    counts->by_kind[INQ_CHECKPOINT_END]
                        ? report_nanos(counts->longest_checkpoint_nanos)
                        : report_none());
    report_add_fact(into, "events", "Events", report_count(event_count(counts)));
    report_add_fact(into, "trace_bytes", "Trace size", report_bytes(inq_trace_size(self->trace)));
}

void heap_summarize(inq_trace *trace, const future *known, report *into) {
    summary self = {.trace = trace, .into = into, .counts = summary_count(trace, known)};
    self.allocated = total_of(self.counts.allocations);
    self.stored = total_of(self.counts.stores);

    add_properties(&self);
    add_totals(&self);
    summary_add_flames(into, trace, self.counts.allocations);
    add_allocators(&self, BY_CONTEXT, "contexts", "Allocation by nearest application frame");
    add_classes(&self);
    add_allocators(&self, BY_SITE, "sites", "Allocation by site");
    add_threads(&self);
    summary_add_lifetimes(into, trace, &self.counts);
    add_storers(&self, BY_CONTEXT, "store_contexts", "Stores by nearest application frame");
    add_storers(&self, BY_SITE, "store_sites", "Stores by site");
    add_memory(&self);
    add_kinds(&self);
    add_gaps(&self);

    report_add_note(into, "The counts include allocations which the JIT would have removed in an "
                          "unrecorded run, by escape analysis or box elimination.");
    if (self.counts.only_found > 0)
        report_add_note(into, "An object that was only found is older than the recording, or was "
                              "made by the VM out of sight. It is not counted as allocated.");
    summary_counts_clear(&self.counts);
}
