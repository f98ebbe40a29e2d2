#include "report/page_data.h"
#include "report/listing.h"
#include "report/selection.h"

#include <jansson.h>
#include <string.h>

enum {
    BUDGET = 4200000, /* bytes, which leaves room for the scripts in a page of 5 MB */
    MOST_ROWS = 50000,
    MOST_POINTS = 2000,
    MOST_NODES = 200,
    MOST_EDGES = 600,
    LONGEST_TEXT = 4000,      /* characters */
    LONGEST_COMMAND = 100000, /* a class path is long, and of no use when cut */
    LEAST_CELL_BYTES = 2,
};

typedef struct packer {
    size_t limit; /* on the length of any list */
    size_t spent; /* at least this many bytes so far */
    json_t *strings;
    GHashTable *indexes; /* of strings, plus one */
    bool has_series;
} packer;

/* Once the budget is spent this attempt is lost, and the rest of it should cost nothing. */
static size_t room(const packer *self, size_t wanted) {
    return self->spent > BUDGET ? 0 : MIN(wanted, self->limit);
}

static json_t *pack_up_to(packer *self, const char *text, glong longest) {
    if (!text)
        return json_null();
    size_t index = GPOINTER_TO_SIZE(g_hash_table_lookup(self->indexes, text));
    if (!index) {
        bool is_long = g_utf8_strlen(text, -1) > longest;
        size_t length =
            is_long ? (size_t)(g_utf8_offset_to_pointer(text, longest) - text) : strlen(text);
        json_array_append_new(self->strings, json_pack("s%+", text, length, is_long ? "…" : ""));
        index = json_array_size(self->strings);
        g_hash_table_insert(self->indexes, g_strdup(text), GSIZE_TO_POINTER(index));
        self->spent += length;
    }
    return json_integer((json_int_t)index - 1);
}

static json_t *pack_text(packer *self, const char *text) {
    return pack_up_to(self, text, LONGEST_TEXT);
}

static const char *type_name(report_type type) {
    static const char *const names[] = {[REPORT_TEXT] = "text",
                                        [REPORT_NAME] = "name",
                                        [REPORT_PLACE] = "name",
                                        [REPORT_LIST] = "text",
                                        [REPORT_FLAG] = "text",
                                        [REPORT_ID] = "id",
                                        [REPORT_COUNT] = "count",
                                        [REPORT_BYTES] = "bytes",
                                        [REPORT_NANOS] = "nanos",
                                        [REPORT_SHARE] = "share",
                                        [REPORT_REAL] = "real",
                                        [REPORT_COUNT_CHANGE] = "countChange",
                                        [REPORT_BYTES_CHANGE] = "bytesChange"};
    return names[type];
}

/* Ids go as text: a script's numbers would round them. */
static json_t *pack_value(packer *self, const report_value *value) {
    self->spent += LEAST_CELL_BYTES;
    if (value->type == REPORT_NONE)
        return json_null();
    if (value->type > REPORT_ID) {
        double number = report_magnitude(value);
        bool is_whole = value->type != REPORT_SHARE && value->type != REPORT_REAL;
        return is_whole && number < 0x1p63 ? json_integer((json_int_t)number) : json_real(number);
    }
    g_autofree char *text = report_format(*value);
    return pack_text(self, text);
}

/* {items, total}, so that the page can say what is missing. */
static json_t *listed(json_t *items, size_t total) {
    return json_pack("{s:o, s:I}", "items", items, "total", (json_int_t)total);
}

static json_t *pack_texts(packer *self, const GPtrArray *texts) {
    json_t *items = json_array();
    for (size_t i = 0; i < room(self, texts->len); i++)
        json_array_append_new(items, pack_text(self, texts->pdata[i]));
    return listed(items, texts->len);
}

static json_t *pack_parts(packer *self, const report *parts);

/* A drawing's columns have their meaning by position, so it needs the unlabelled ones too. */
static bool is_shown(const report_table *table, size_t column) {
    switch (table->exhibit.form) {
    case REPORT_SERIES:
        return column == 0 || report_shows_column(table, column);
    case REPORT_TABLE:
    case REPORT_TREE:
        return report_shows_column(table, column);
    default:
        return true;
    }
}

static json_t *pack_table(packer *self, const report_table *table) {
    bool is_series = table->exhibit.form == REPORT_SERIES;
    self->has_series |= is_series;
    g_autoptr(GArray) rows =
        report_select_rows(table, room(self, is_series ? MOST_POINTS : MOST_ROWS));
    json_t *columns = json_array(), *depths = json_array(), *under = json_object();
    for (size_t column = 0; column < table->column_count; column++) {
        if (!is_shown(table, column))
            continue;
        const report_column *head = &table->columns[column];
        json_t *cells = json_array();
        for (guint i = 0; i < rows->len; i++)
            json_array_append_new(
                cells,
                pack_value(self, report_cell(table, g_array_index(rows, size_t, i), column)));
        json_array_append_new(columns,
                              json_pack("{s:s, s:s, s:o}", "label", head->label ? head->label : "",
                                        "type", type_name(head->type), "cells", cells));
    }
    for (guint i = 0; i < rows->len; i++) {
        const report_row *row = report_row_at(table, g_array_index(rows, size_t, i));
        json_array_append_new(depths, json_integer((json_int_t)row->depth));
        json_t *parts = row->under ? pack_parts(self, row->under) : NULL;
        if (parts) {
            g_autofree char *key = g_strdup_printf("%u", i);
            json_object_set_new(under, key, parts);
        }
    }
    unsigned hints = table->exhibit.hints;
    return json_pack("{s:o, s:o, s:o, s:I, s:b, s:b, s:b}", "columns", columns, "depths", depths,
                     "under", under, "total", (json_int_t)table->row_count, "logX",
                     hints & REPORT_LOG_X, "logY", hints & REPORT_LOG_Y, "whole",
                     hints & REPORT_WHOLE);
}

static json_t *pack_listing(packer *self, const report_table *listing) {
    json_t *lines = json_array();
    bool is_diff = listing_is_diff(listing);
    for (size_t row = 0; row < room(self, listing->row_count); row++) {
        listing_line line = listing_line_at(listing, row, is_diff);
        g_autofree char *start = g_strndup(line.text, (size_t)(line.aside - line.text));
        json_array_append_new(lines,
                              json_pack("[o, o, o]", pack_up_to(self, start, LONGEST_COMMAND),
                                        pack_text(self, line.aside),
                                        pack_text(self, line_tone_name(line.tone))));
        self->spent += 4 * LEAST_CELL_BYTES;
    }
    return json_pack("{s:o}", "lines", listed(lines, listing->row_count));
}

static json_t *pack_shapes(packer *self, const GArray *shapes, size_t most) {
    json_t *items = json_array();
    for (size_t i = 0; i < room(self, MIN(shapes->len, most)); i++) {
        const report_shape *shape = &g_array_index(shapes, report_shape, i);
        json_array_append_new(
            items, json_pack("{s:o, s:s, s:I, s:I}", "label", pack_text(self, shape->label),
                             "colour", report_colour_name(shape->colour), "from",
                             (json_int_t)shape->from, "to", (json_int_t)shape->to));
    }
    return listed(items, shapes->len);
}

static json_t *pack_graph(packer *self, const report_graph *graph) {
    json_t *steps = json_array();
    for (size_t i = 0; i < room(self, graph->steps->len); i++) {
        const report_step *step = &g_array_index(graph->steps, report_step, i);
        json_t *changes = json_array();
        for (size_t j = 0; j < step->change_count; j++) {
            const report_change *change =
                &g_array_index(graph->changes, report_change, step->first_change + j);
            if (change->shape < room(self, change->of_edge ? MOST_EDGES : MOST_NODES))
                json_array_append_new(changes, json_pack("[b, I, s]", change->of_edge,
                                                         (json_int_t)change->shape,
                                                         report_colour_name(change->colour)));
        }
        json_array_append_new(steps, json_pack("{s:o, s:o}", "caption",
                                               pack_text(self, step->caption), "changes", changes));
    }
    return json_pack("{s:o, s:o, s:o}", "nodes", pack_shapes(self, graph->nodes, MOST_NODES),
                     "edges", pack_shapes(self, graph->edges, MOST_EDGES), "steps",
                     listed(steps, graph->steps->len));
}

static json_t *pack_exhibit(packer *self, const report_exhibit *exhibit) {
    static const char *const forms[] = {
        [REPORT_TABLE] = "table",   [REPORT_TREE] = "tree",         [REPORT_SERIES] = "series",
        [REPORT_FLAMES] = "flames", [REPORT_TIMELINE] = "timeline", [REPORT_LISTING] = "listing",
        [REPORT_GRAPH] = "graph"};
    json_t *packed = NULL;
    if (exhibit->form == REPORT_GRAPH)
        packed = pack_graph(self, (const report_graph *)exhibit);
    else if (exhibit->form == REPORT_LISTING)
        packed = pack_listing(self, (const report_table *)exhibit);
    else
        packed = pack_table(self, (const report_table *)exhibit);
    json_object_set_new(packed, "form", json_string(forms[exhibit->form]));
    json_object_set_new(packed, "title", pack_text(self, exhibit->title));
    self->spent += 100;
    return packed;
}

static json_t *pack_finding(packer *self, const report_finding *finding) {
    json_t *advice = json_array();
    for (size_t i = 0; i < room(self, finding->advice->len); i++) {
        const report_advice *each = &g_array_index(finding->advice, report_advice, i);
        json_array_append_new(advice, json_pack("{s:o, s:b}", "text",
                                                pack_up_to(self, each->text, LONGEST_COMMAND),
                                                "isCommand", each->is_command));
    }
    self->spent += 100;
    return json_pack(
        "{s:s, s:s, s:o, s:o, s:o, s:o?}", "severity", report_severity_name(finding->severity),
        "kind", finding->kind, "title", pack_text(self, finding->title), "evidence",
        pack_texts(self, finding->evidence), "advice", listed(advice, finding->advice->len),
        "under", pack_parts(self, finding->under));
}

/* NULL if a part of the report has nothing for people. */
static json_t *pack_parts(packer *self, const report *parts) {
    json_t *facts = json_array(), *findings = json_array(), *exhibits = json_array();
    size_t fact_count = 0, exhibit_count = 0;
    for (guint i = 0; i < parts->facts->len; i++) {
        const report_fact *fact = &g_array_index(parts->facts, report_fact, i);
        if (fact->label && fact->value.type != REPORT_NONE && fact_count++ < room(self, SIZE_MAX))
            json_array_append_new(facts, json_pack("{s:s, s:s, s:[o]}", "label", fact->label,
                                                   "type", type_name(fact->value.type), "cells",
                                                   pack_value(self, &fact->value)));
    }
    for (size_t i = 0; i < room(self, parts->findings->len); i++)
        json_array_append_new(findings, pack_finding(self, parts->findings->pdata[i]));
    for (guint i = 0; i < parts->exhibits->len; i++) {
        const report_exhibit *exhibit = parts->exhibits->pdata[i];
        if (report_is_for_people(exhibit) && !(exhibit->hints & REPORT_ONLY_IN_TEXT) &&
            exhibit_count++ < room(self, SIZE_MAX))
            json_array_append_new(exhibits, pack_exhibit(self, exhibit));
    }
    json_t *packed =
        json_pack("{s:o, s:o, s:o, s:o}", "facts", listed(facts, fact_count), "findings",
                  listed(findings, parts->findings->len), "exhibits",
                  listed(exhibits, exhibit_count), "notes", pack_texts(self, parts->notes));
    if (parts != parts->top &&
        fact_count + parts->findings->len + exhibit_count + parts->notes->len == 0)
        g_clear_pointer(&packed, json_decref);
    return packed;
}

/* Gives up once the budget is spent. In JSON a "<" can only be inside a string. */
static int append_escaped(const char *bytes, size_t length, void *data) {
    GString *text = data;
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] == '<')
            g_string_append(text, "\\u003c");
        else
            g_string_append_c(text, bytes[i]);
    }
    return text->len > BUDGET ? -1 : 0;
}

char *page_data(const report *self, bool *has_series) {
    for (size_t limit = MOST_ROWS;; limit /= 2) {
        g_autoptr(GHashTable) indexes =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        packer attempt = {.limit = limit, .strings = json_array(), .indexes = indexes};
        json_auto_t *data =
            json_pack("{s:o, s:o, s:o}", "title", pack_text(&attempt, self->title), "report",
                      pack_parts(&attempt, self), "strings", attempt.strings);
        g_autoptr(GString) text = g_string_new(NULL);
        if (attempt.spent <= BUDGET &&
            json_dump_callback(data, append_escaped, text, JSON_COMPACT | JSON_REAL_PRECISION(9)) ==
                0) {
            *has_series = attempt.has_series;
            return g_string_free(g_steal_pointer(&text), FALSE);
        }
    }
}
