#include "heap/summary_rows.h"

#include "heap/places.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

int summary_compare_places(report_value a, report_value b) {
    int order = g_strcmp0(a.text, b.text);
    return order ? order : COMPARE(a.number, b.number);
}

int summary_compare_amounts(summary_amount a, summary_amount b) {
    return a.bytes != b.bytes ? COMPARE(b.bytes, a.bytes) : COMPARE(b.count, a.count);
}

int summary_largest_first(const void *one, const void *other) {
    return summary_compare_amounts(((const summary_row *)one)->amount,
                                   ((const summary_row *)other)->amount);
}

static int by_name(const void *one, const void *other) {
    const summary_row *a = one;
    const summary_row *b = other;
    int order = summary_compare_places(a->context, b->context);
    order = order ? order : summary_compare_places(a->site, b->site);
    return order ? order : g_strcmp0(a->name, b->name);
}

static summary_row row_of(const inq_trace *trace, const summary_tally *tally, unsigned grouping) {
    return (summary_row){
        .context = place_of_site(trace, grouping & BY_CONTEXT ? tally->key.context : 0),
        .site = place_of_site(trace, grouping & BY_SITE ? tally->key.site : 0),
        .name = grouping & BY_CLASS && tally->key.class_id
                    ? inq_trace_class(trace, tally->key.class_id)->name
                    : NULL,
        .amount = tally->amount,
        .lives = tally->lives,
    };
}

static void merge(summary_row *into, const summary_row *row) {
    into->amount.count += row->amount.count;
    into->amount.bytes += row->amount.bytes;
    into->lives.nanos += row->lives.nanos;
    into->lives.age_bytes += row->lives.age_bytes;
    into->lives.byte_nanos += row->lives.byte_nanos;
    into->lives.survivors += row->lives.survivors;
}

GArray *summary_rows(const inq_trace *trace, const tallies *all, unsigned grouping) {
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(summary_row));
    for (guint i = 0; i < all->records->len; i++) {
        summary_row named = row_of(trace, all->records->pdata[i], grouping);
        g_array_append_val(rows, named);
    }
    g_array_sort(rows, by_name);
    summary_row *merged = (summary_row *)rows->data;
    guint count = 0;
    for (guint i = 0; i < rows->len; i++) {
        if (count > 0 && by_name(&merged[count - 1], &merged[i]) == 0)
            merge(&merged[count - 1], &merged[i]);
        else
            merged[count++] = merged[i];
    }
    return g_array_set_size(rows, count);
}
