#include "report/selection.h"

#include <math.h>
#include <stdlib.h>

typedef struct candidate {
    double cost; /* never less than its parent's */
    size_t row;
} candidate;

static int by_row(const void *left, const void *right) {
    const candidate *a = left, *b = right;
    return (a->row > b->row) - (a->row < b->row);
}

static int by_cost(const void *left, const void *right) {
    const candidate *a = left, *b = right;
    return a->cost != b->cost ? (a->cost > b->cost ? 1 : -1) : by_row(a, b);
}

/* Where nothing is known but the order, the nth child is taken to matter 1/n as much as the first,
 * and the first a little less than its parent. */
static candidate *price_rows(const report_table *tree) {
    const double descent = log(1.5);
    candidate *all = g_new(candidate, tree->row_count);
    g_autofree struct level {
        double parent_cost;
        size_t children;
    } *levels = g_malloc0_n(tree->row_count + 1, sizeof *levels);
    bool weighed = tree->exhibit.form == REPORT_FLAMES;
    levels[0].parent_cost = weighed ? -INFINITY : 0;
    for (size_t row = 0; row < tree->row_count; row++) {
        struct level *level = &levels[report_row_at(tree, row)->depth];
        double cost = weighed
                          ? fmax(level->parent_cost, -report_magnitude(report_cell(tree, row, 1)))
                          : level->parent_cost + descent + log((double)++level->children);
        all[row] = (candidate){cost, row};
        level[1] = (struct level){.parent_cost = cost};
    }
    return all;
}

GArray *report_select_rows(const report_table *table, size_t limit) {
    size_t count = MIN(limit, table->row_count);
    g_autofree candidate *chosen = NULL;
    report_form form = table->exhibit.form;
    if (count < table->row_count && (form == REPORT_TREE || form == REPORT_FLAMES)) {
        chosen = price_rows(table);
        qsort(chosen, table->row_count, sizeof *chosen, by_cost);
        qsort(chosen, count, sizeof *chosen, by_row);
    }
    GArray *rows = g_array_sized_new(FALSE, FALSE, sizeof(size_t), (guint)count);
    for (size_t i = 0; i < count; i++)
        g_array_append_vals(rows, chosen ? &chosen[i].row : &i, 1);
    return rows;
}
