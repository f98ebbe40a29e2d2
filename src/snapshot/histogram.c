#include "snapshot/histogram.h"

#include <string.h>

static int compare_totals(const void *first, const void *second) {
    const class_total *a = first, *b = second;
    return a->bytes != b->bytes ? (a->bytes < b->bytes) - (a->bytes > b->bytes)
                                : strcmp(a->name, b->name);
}

/* The row of `rows` that starts with this name, which is added if need be. */
static guint row_named(GArray *rows, GHashTable *numbers, const char *name) {
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name));
    if (!number) {
        number = g_array_set_size(rows, rows->len + 1)->len;
        memcpy(rows->data + (number - 1) * g_array_get_element_size(rows), &name, sizeof name);
        g_hash_table_insert(numbers, (void *)name, GUINT_TO_POINTER(number));
    }
    return number - 1;
}

GArray *histogram_of(const dominator_tree *tree) {
    const snapshot *heap = tree->heap;
    GArray *totals = g_array_new(FALSE, TRUE, sizeof(class_total));
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    g_autofree guint *row_of_shape = g_new0(guint, heap->shapes->len); /* plus one */
    g_autofree uint32_t *counted_until = g_new0(uint32_t, heap->shapes->len);
    for (uint32_t place = 1; place < tree->ends[0]; place++) {
        snapshot_node node = tree->nodes[place];
        guint *known = &row_of_shape[tree->shape_of[place]];
        if (!*known)
            *known = row_named(totals, numbers, snapshot_shape_of(heap, node)->class_name) + 1;
        class_total *total = &g_array_index(totals, class_total, *known - 1);
        total->objects++;
        total->bytes += heap->sizes[node];
        if (place >= counted_until[*known - 1]) {
            total->retained += tree->retained[place];
            counted_until[*known - 1] = tree->ends[place];
        }
    }
    g_array_sort(totals, compare_totals);
    return totals;
}

static void report_unreachable(const dominator_tree *tree, report *to) {
    const snapshot *heap = tree->heap;
    uint64_t objects = heap->node_limit - tree->ends[0], bytes = 0;
    for (snapshot_node node = 1; node < heap->node_limit; node++)
        bytes += tree->place_of[node] ? 0 : heap->sizes[node];
    report_add_fact(to, "unreachable_objects", NULL, report_count(objects));
    report_add_fact(to, "unreachable_bytes", NULL, report_bytes(bytes));
    if (bytes < tree->retained[0] / 20)
        return;
    g_autofree char *count = report_format(report_count(objects));
    g_autofree char *size = report_format(report_bytes(bytes));
    report_add_note(
        to,
        "%s more objects (%s) are left out, as no root %sreaches them: garbage that was "
        "not yet collected, or what the VM holds in ways that a dump does not show.",
        count, size, heap->counts_weak ? "" : "strongly ");
}

void histogram_report_totals(const dominator_tree *tree, report *to) {
    report_add_fact(to, "live_objects", "Live objects", report_count(tree->ends[0] - 1));
    report_add_fact(to, "live_bytes", "Live bytes", report_bytes(tree->retained[0]));
    if (!tree->heap->trace)
        report_unreachable(tree, to);
}

void histogram_report(const dominator_tree *tree, report *to) {
    static const report_column columns[] = {
        {"name", "Class", REPORT_NAME},         {"objects", "Objects", REPORT_COUNT},
        {"bytes", "Bytes", REPORT_BYTES},       {"share", "Share", REPORT_SHARE},
        {"retained", "Retained", REPORT_BYTES}, {0}};
    report_table *table = report_add_table(to, "classes", "By class", columns);
    g_autoptr(GArray) totals = histogram_of(tree);
    for (guint i = 0; i < totals->len; i++) {
        const class_total *each = &g_array_index(totals, class_total, i);
        REPORT_ROW(table, report_name(each->name), report_count(each->objects),
                   report_bytes(each->bytes), report_share(each->bytes, tree->retained[0]),
                   report_bytes(each->retained));
    }
}

typedef struct class_change {
    const char *name;
    class_total at[2];
} class_change;

static int64_t bytes_gained(const class_change *change) {
    return (int64_t)(change->at[1].bytes - change->at[0].bytes);
}

static int compare_changes(const void *first, const void *second) {
    int64_t a = ABS(bytes_gained(first)), b = ABS(bytes_gained(second));
    return (a < b) - (a > b);
}

void histogram_report_changes(const dominator_tree *before, const dominator_tree *after,
                              report *to) {
    static const report_column columns[] = {
        {"name", "Class", REPORT_NAME},
        {"objects", "Objects", REPORT_COUNT},
        {"objects_change", "Change", REPORT_COUNT_CHANGE},
        {"bytes", "Bytes", REPORT_BYTES},
        {"bytes_change", "Change", REPORT_BYTES_CHANGE},
        {"retained_change", "Retained change", REPORT_BYTES_CHANGE},
        {0}};
    report_add_fact(to, "objects_change", "Change in objects",
                    report_count_change((int64_t)after->ends[0] - before->ends[0]));
    report_add_fact(to, "bytes_change", "Change in bytes",
                    report_bytes_change((int64_t)(after->retained[0] - before->retained[0])));
    g_autoptr(GArray) changes = g_array_new(FALSE, TRUE, sizeof(class_change));
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    for (int side = 1; side >= 0; side--) {
        g_autoptr(GArray) totals = histogram_of(side ? after : before);
        for (guint i = 0; i < totals->len; i++) {
            const class_total *each = &g_array_index(totals, class_total, i);
            guint row = row_named(changes, numbers, each->name);
            g_array_index(changes, class_change, row).at[side] = *each;
        }
    }
    g_array_sort(changes, compare_changes);
    report_table *table = report_add_table(to, "changes", "What changed, by class", columns);
    for (guint i = 0; i < changes->len; i++) {
        const class_change *each = &g_array_index(changes, class_change, i);
        const class_total *then = &each->at[0], *now = &each->at[1];
        if (now->objects != then->objects || now->bytes != then->bytes)
            REPORT_ROW(table, report_name(each->name), report_count(now->objects),
                       report_count_change((int64_t)(now->objects - then->objects)),
                       report_bytes(now->bytes), report_bytes_change(bytes_gained(each)),
                       report_bytes_change((int64_t)(now->retained - then->retained)));
    }
}
