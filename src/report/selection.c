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
static void price_branches(const report_table *tree, candidate *all) {
    const double descent = log(1.5);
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
}

/* Marks have no length, so they are thinned evenly, as if as long as bars are on average. */
static void price_bars(const report_table *timeline, candidate *all) {
    const double golden_ratio = 0.6180339887498949;
    double total = 1, bars = 1;
    for (size_t row = 0; row < timeline->row_count; row++) {
        all[row] = (candidate){-report_magnitude(report_cell(timeline, row, 2)), row};
        total -= all[row].cost;
        bars += all[row].cost < 0;
    }
    for (size_t row = 0; row < timeline->row_count; row++) {
        if (all[row].cost == 0)
            all[row].cost = -total / bars * fmod((double)row * golden_ratio, 1);
    }
}

size_t report_peak_row(const report_table *series, size_t column, size_t from, size_t end) {
    size_t peak = from;
    for (size_t row = from + 1; row < end; row++) {
        if (report_magnitude(report_cell(series, row, column)) >
            report_magnitude(report_cell(series, peak, column)))
            peak = row;
    }
    return peak;
}

/* Each stretch of rows is stood for by every line's peak in it, and the ends stay. */
static void price_points(const report_table *series, size_t limit, candidate *all) {
    size_t rows = series->row_count;
    size_t stretches = limit / series->column_count;
    for (size_t row = 0; row < rows; row++)
        all[row] = (candidate){INFINITY, row};
    for (size_t i = 0; i < stretches; i++) {
        size_t from = i * rows / stretches, end = (i + 1) * rows / stretches;
        for (size_t column = 1; column < series->column_count; column++)
            all[report_peak_row(series, column, from, end)].cost = 1;
    }
    all[0].cost = all[rows - 1].cost = 0;
}

GArray *report_select_rows(const report_table *table, size_t limit) {
    size_t count = MIN(limit, table->row_count);
    GArray *rows = g_array_sized_new(FALSE, FALSE, sizeof(size_t), (guint)count);
    report_form form = table->exhibit.form;
    if (count == 0 || count == table->row_count || form == REPORT_TABLE || form == REPORT_LISTING) {
        for (size_t row = 0; row < count; row++)
            g_array_append_val(rows, row);
        return rows;
    }
    g_autofree candidate *all = g_new(candidate, table->row_count);
    if (form == REPORT_SERIES)
        price_points(table, limit, all);
    else if (form == REPORT_TIMELINE)
        price_bars(table, all);
    else
        price_branches(table, all);
    qsort(all, table->row_count, sizeof *all, by_cost);
    qsort(all, count, sizeof *all, by_row);
    for (size_t i = 0; i < count; i++) {
        if (all[i].cost < INFINITY)
            g_array_append_val(rows, all[i].row);
    }
    return rows;
}
