/* Building a report's tables and graphs. */
#include "report/building.h"

#include <string.h>

static report_table *add_table(report *self, report_form form, const char *key, const char *title,
                               const report_column *columns) {
    report_table *table = g_new(report_table, 1);
    *table = (report_table){
        .exhibit = {.owner = self, .form = form, .key = key, .title = report_keep(self, title)},
        .columns = columns,
        .rows = g_array_new(FALSE, FALSE, sizeof(report_row)),
        .cells = g_array_new(FALSE, FALSE, sizeof(report_value)),
    };
    while (columns[table->column_count].type != REPORT_NONE)
        table->column_count++;
    g_ptr_array_add(self->exhibits, table);
    return table;
}

report_table *report_add_table(report *self, const char *key, const char *title,
                               const report_column *columns) {
    return add_table(self, REPORT_TABLE, key, title, columns);
}

report_table *report_add_tree(report *self, const char *key, const char *title,
                              const report_column *columns) {
    return add_table(self, REPORT_TREE, key, title, columns);
}

report_table *report_add_series(report *self, const char *key, const char *title,
                                const report_column *columns) {
    return add_table(self, REPORT_SERIES, key, title, columns);
}

report_table *report_add_flames(report *self, const char *key, const char *title,
                                const report_column *columns) {
    return add_table(self, REPORT_FLAMES, key, title, columns);
}

report_table *report_add_timeline(report *self, const char *key, const char *title,
                                  const report_column *columns) {
    return add_table(self, REPORT_TIMELINE, key, title, columns);
}

void report_add_hints(report_table *table, unsigned hints) {
    table->exhibit.hints |= hints;
}

void report_add_branch(report_table *tree, size_t depth, const report_value *cells, size_t count) {
    g_assert(count == tree->column_count);
    g_assert(depth <= (tree->row_count ? report_row_at(tree, tree->row_count - 1)->depth + 1 : 0));
    for (size_t i = 0; i < count; i++) {
        g_assert(cells[i].type == REPORT_NONE || cells[i].type == tree->columns[i].type);
        report_value cell = report_keep_value(tree->exhibit.owner, cells[i]);
        g_array_append_val(tree->cells, cell);
    }
    report_row row = {.depth = depth};
    g_array_append_val(tree->rows, row);
    tree->row_count++;
}

void report_add_row(report_table *table, const report_value *cells, size_t count) {
    report_add_branch(table, 0, cells, count);
}

report *report_under_row(report_table *table) {
    g_assert(table->row_count > 0);
    report_row *row = &g_array_index(table->rows, report_row, table->row_count - 1);
    if (!row->under)
        row->under = report_new_under(table->exhibit.owner);
    return row->under;
}

void report_add_listing(report *self, const char *key, const char *title, const char *lines) {
    static const report_column columns[] = {{.type = REPORT_TEXT}, {0}};
    report_table *listing = add_table(self, REPORT_LISTING, key, title, columns);
    while (*lines) {
        const char *end = strchrnul(lines, '\n');
        g_autofree char *line = g_strndup(lines, (size_t)(end - lines));
        REPORT_ROW(listing, report_text(g_strchomp(line)));
        lines = *end ? end + 1 : end;
    }
}

void report_add_minor_listing(report *self, const char *title, const char *lines) {
    report_add_listing(self, NULL, title, lines);
    report_add_hints(self->exhibits->pdata[self->exhibits->len - 1], REPORT_ON_REQUEST);
}

bool report_shows_column(const report_table *table, size_t column) {
    for (size_t row = 0; table->columns[column].label && row < table->row_count; row++) {
        if (report_cell(table, row, column)->type != REPORT_NONE)
            return true;
    }
    return false;
}

report_graph *report_add_graph(report *self, const char *key, const char *title) {
    report_graph *graph = g_new(report_graph, 1);
    *graph = (report_graph){
        .exhibit = {.owner = self,
                    .form = REPORT_GRAPH,
                    .key = key,
                    .title = report_keep(self, title)},
        .nodes = g_array_new(FALSE, FALSE, sizeof(report_shape)),
        .edges = g_array_new(FALSE, FALSE, sizeof(report_shape)),
        .steps = g_array_new(FALSE, FALSE, sizeof(report_step)),
        .changes = g_array_new(FALSE, FALSE, sizeof(report_change)),
    };
    g_ptr_array_add(self->exhibits, graph);
    return graph;
}

size_t report_add_node(report_graph *graph, const char *label, report_colour colour) {
    report_shape node = {.label = report_keep(graph->exhibit.owner, label), .colour = colour};
    return g_array_append_val(graph->nodes, node)->len - 1;
}

size_t report_add_edge(report_graph *graph, size_t from, size_t to, const char *label,
                       report_colour colour) {
    g_assert(from < graph->nodes->len && to < graph->nodes->len);
    report_shape edge = {report_keep(graph->exhibit.owner, label), colour, from, to};
    return g_array_append_val(graph->edges, edge)->len - 1;
}

void report_add_step(report_graph *graph, const char *caption_format, ...) {
    report_step step = {.caption = KEEP_ARGUMENTS(graph->exhibit.owner, caption_format),
                        .first_change = graph->changes->len};
    g_array_append_val(graph->steps, step);
}

static void add_change(report_graph *graph, report_change change) {
    g_assert(graph->steps->len > 0);
    g_assert(change.shape < (change.of_edge ? graph->edges : graph->nodes)->len);
    g_array_append_val(graph->changes, change);
    g_array_index(graph->steps, report_step, graph->steps->len - 1).change_count++;
}

void report_paint_node(report_graph *graph, size_t node, report_colour colour) {
    add_change(graph, (report_change){false, node, colour});
}

void report_paint_edge(report_graph *graph, size_t edge, report_colour colour) {
    add_change(graph, (report_change){true, edge, colour});
}

const char *report_colour_name(report_colour colour) {
    static const char *const names[] = {
        [REPORT_PLAIN] = "plain", [REPORT_WHITE] = "white", [REPORT_GREY] = "grey",
        [REPORT_BLACK] = "black", [REPORT_ALARM] = "alarm", [REPORT_ABSENT] = "absent"};
    return names[colour];
}

bool report_is_for_people(const report_exhibit *exhibit) {
    return exhibit->title &&
           (exhibit->form == REPORT_GRAPH ? ((const report_graph *)exhibit)->nodes->len
                                          : ((const report_table *)exhibit)->row_count) > 0;
}

static void clear_table(report_table *table) {
    for (size_t row = 0; row < table->row_count; row++) {
        if (report_row_at(table, row)->under)
            report_free(report_row_at(table, row)->under);
    }
    g_array_unref(table->rows);
    g_array_unref(table->cells);
}

static void clear_graph(report_graph *graph) {
    g_array_unref(graph->nodes);
    g_array_unref(graph->edges);
    g_array_unref(graph->steps);
    g_array_unref(graph->changes);
}

void report_free_exhibit(void *exhibit) {
    if (((report_exhibit *)exhibit)->form == REPORT_GRAPH)
        clear_graph(exhibit);
    else
        clear_table(exhibit);
    g_free(exhibit);
}
