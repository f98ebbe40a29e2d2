/* A report as one JSON object. */
#include "report/model.h"
#include "report/render.h"

#include <jansson.h>
#include <string.h>

enum {
    DEEPEST_ROW = 80 /* what jq can still read. From here on rows are not nested, but numbered */
};

static json_t *number_json(uint64_t number) {
    return number <= INT64_MAX ? json_integer((json_int_t)number) : json_real((double)number);
}

static json_t *place_json(const report_value *place) {
    return json_pack("{s:s?, s:o}", "method", place->text, "line",
                     place->number ? number_json(place->number) : json_null());
}

static json_t *list_json(const char *const *items) {
    json_t *array = json_array();
    for (; *items; items++)
        json_array_append_new(array, json_string(*items));
    return array;
}

static json_t *value_json(const report_value *value) {
    switch (value->type) {
    case REPORT_NONE:
        return json_null();
    case REPORT_TEXT:
    case REPORT_NAME:
        return json_string(value->text);
    case REPORT_PLACE:
        return place_json(value);
    case REPORT_FLAG:
        return json_boolean(value->number);
    case REPORT_SHARE:
    case REPORT_REAL:
        return json_real(value->real);
    case REPORT_COUNT_CHANGE:
    case REPORT_BYTES_CHANGE:
        return json_integer(value->change);
    case REPORT_LIST:
        return list_json(value->items);
    case REPORT_ID:
    case REPORT_COUNT:
    case REPORT_BYTES:
    case REPORT_NANOS:
        return number_json(value->number);
    }
    g_assert_not_reached();
}

/* Takes over `member`, and makes the objects that a dotted key passes through. */
static void put(json_t *object, const char *key, json_t *member) {
    for (const char *dot = strchr(key, '.'); dot; key = dot + 1, dot = strchr(key, '.')) {
        size_t length = (size_t)(dot - key);
        if (!json_object_getn(object, key, length))
            json_object_setn_new(object, key, length, json_object());
        object = json_object_getn(object, key, length);
    }
    json_object_set_new(object, key, member);
}

static void put_value(json_t *object, const char *key, const report_value *value) {
    if (!key)
        return;
    if (*key)
        put(object, key, value_json(value));
    else
        json_object_update_new(object, place_json(value));
}

static void put_facts(json_t *object, const GArray *facts) {
    for (guint i = 0; i < facts->len; i++) {
        const report_fact *fact = &g_array_index(facts, report_fact, i);
        put_value(object, fact->key, &fact->value);
    }
}

static json_t *strings_json(const GPtrArray *strings) {
    json_t *array = json_array();
    for (guint i = 0; i < strings->len; i++)
        json_array_append_new(array, json_string(strings->pdata[i]));
    return array;
}

static void put_parts(json_t *object, const report *self);

static json_t *finding_json(const report_finding *finding) {
    json_t *advice = json_array();
    for (guint i = 0; i < finding->advice->len; i++)
        json_array_append_new(advice,
                              json_string(g_array_index(finding->advice, report_advice, i).text));
    json_t *object = json_pack("{s:s, s:s, s:s, s:o, s:o}", "kind", finding->kind, "severity",
                               report_severity_name(finding->severity), "title", finding->title,
                               "evidence", strings_json(finding->evidence), "advice", advice);
    put_parts(object, finding->under);
    return object;
}

static json_t *row_json(const report_table *table, size_t row) {
    if (table->exhibit.form == REPORT_LISTING)
        return value_json(report_cell(table, row, 0));
    json_t *object = json_object();
    for (size_t column = 0; column < table->column_count; column++)
        put_value(object, table->columns[column].key, report_cell(table, row, column));
    if (report_row_at(table, row)->under)
        put_parts(object, report_row_at(table, row)->under);
    return object;
}

/* The rows of one depth from `*next` on, with their descendants. */
static json_t *rows_json(const report_table *table, size_t depth, size_t *next) {
    json_t *rows = json_array();
    while (*next < table->row_count &&
           MIN(report_row_at(table, *next)->depth, DEEPEST_ROW) == depth) {
        json_t *row = row_json(table, *next);
        if (depth == DEEPEST_ROW)
            put(row, "depth", number_json(report_row_at(table, *next)->depth));
        ++*next;
        if (table->exhibit.form == REPORT_TREE || table->exhibit.form == REPORT_FLAMES)
            put(row, "children", rows_json(table, depth + 1, next));
        json_array_append_new(rows, row);
    }
    return rows;
}

static json_t *shapes_json(const GArray *shapes, bool are_edges) {
    json_t *array = json_array();
    for (guint i = 0; i < shapes->len; i++) {
        const report_shape *shape = &g_array_index(shapes, report_shape, i);
        json_array_append_new(array,
                              json_pack("{s:o*, s:o*, s:s?, s:s}", "from",
                                        are_edges ? number_json(shape->from) : NULL, "to",
                                        are_edges ? number_json(shape->to) : NULL, "label",
                                        shape->label, "colour", report_colour_name(shape->colour)));
    }
    return array;
}

static json_t *step_json(const report_graph *graph, const report_step *step) {
    json_t *changes = json_array();
    for (size_t i = 0; i < step->change_count; i++) {
        const report_change *change =
            &g_array_index(graph->changes, report_change, step->first_change + i);
        json_array_append_new(changes, json_pack("{s:o, s:s}", change->of_edge ? "edge" : "node",
                                                 number_json(change->shape), "colour",
                                                 report_colour_name(change->colour)));
    }
    return json_pack("{s:s, s:o}", "caption", step->caption, "changes", changes);
}

static json_t *graph_json(const report_graph *graph) {
    json_t *steps = json_array();
    for (guint i = 0; i < graph->steps->len; i++)
        json_array_append_new(steps,
                              step_json(graph, &g_array_index(graph->steps, report_step, i)));
    return json_pack("{s:o, s:o, s:o}", "nodes", shapes_json(graph->nodes, false), "edges",
                     shapes_json(graph->edges, true), "steps", steps);
}

static void put_parts(json_t *object, const report *self) {
    put_facts(object, self->facts);
    if (self == self->top || self->findings->len > 0) {
        json_t *findings = json_array();
        for (guint i = 0; i < self->findings->len; i++)
            json_array_append_new(findings, finding_json(self->findings->pdata[i]));
        put(object, "findings", findings);
    }
    for (guint i = 0; i < self->exhibits->len; i++) {
        const report_exhibit *exhibit = self->exhibits->pdata[i];
        if (exhibit->key && exhibit->form == REPORT_GRAPH)
            put(object, exhibit->key, graph_json((const report_graph *)exhibit));
        else if (exhibit->key)
            put(object, exhibit->key, rows_json((const report_table *)exhibit, 0, &(size_t){0}));
    }
    if (self == self->top || self->notes->len > 0)
        put(object, "notes", strings_json(self->notes));
}

void report_render_json(const report *self, FILE *out) {
    json_auto_t *top = json_pack("{s:s}", "title", self->title);
    put_parts(top, self);
    json_dumpf(top, out, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    fputc('\n', out);
}
