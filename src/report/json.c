/* A report as one JSON object. */
#include "report/model.h"
#include "report/render.h"

#include <jansson.h>
#include <string.h>

static json_t *number_json(uint64_t number) {
    return number <= INT64_MAX ? json_integer((json_int_t)number) : json_real((double)number);
}

static json_t *place_json(const report_value *place) {
    return json_pack("{s:s?, s:o}", "method", place->text, "line",
                     place->number ? number_json(place->number) : json_null());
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
        return json_real(value->share);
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

static json_t *finding_json(const report_finding *finding) {
    json_t *object =
        json_pack("{s:s, s:s, s:s, s:o, s:o}", "kind", finding->kind, "severity",
                  report_severity_name(finding->severity), "title", finding->title, "evidence",
                  strings_json(finding->evidence), "advice", strings_json(finding->advice));
    put_facts(object, finding->details);
    return object;
}

static json_t *table_json(const report_table *table) {
    json_t *rows = json_array();
    for (size_t row = 0; row < table->row_count; row++) {
        json_t *object = json_object();
        for (size_t column = 0; column < table->column_count; column++)
            put_value(object, table->columns[column].key, report_cell(table, row, column));
        json_array_append_new(rows, object);
    }
    return rows;
}

void report_render_json(const report *self, FILE *out) {
    json_auto_t *top = json_pack("{s:s}", "title", self->title);
    put_facts(top, self->facts);

    json_t *findings = json_array();
    for (guint i = 0; i < self->findings->len; i++)
        json_array_append_new(findings, finding_json(self->findings->pdata[i]));
    put(top, "findings", findings);

    for (guint i = 0; i < self->tables->len; i++) {
        const report_table *table = self->tables->pdata[i];
        if (table->key)
            put(top, table->key, table_json(table));
    }
    put(top, "notes", strings_json(self->notes));

    json_dumpf(top, out, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    fputc('\n', out);
}
