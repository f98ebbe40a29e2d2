/* Building a report. */
#include "report/model.h"
#include "report/unicode.h"

#include <stdarg.h>

static const char *keep(report *self, const char *text) {
    g_autofree char *valid = unicode_repair(text);
    return g_string_chunk_insert_const(self->strings, valid);
}

G_GNUC_PRINTF(2, 0)
static const char *keep_formatted(report *self, const char *format, va_list arguments) {
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    return keep(self, text);
}

/* The text made from the calling function's own variable arguments. */
#define KEEP_ARGUMENTS(self, format)                                                               \
    ({                                                                                             \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        const char *kept = keep_formatted(self, format, arguments);                                \
        va_end(arguments);                                                                         \
        kept;                                                                                      \
    })

static report_value keep_value(report *self, report_value value) {
    if (value.text)
        value.text = keep(self, value.text);
    return value;
}

static void free_finding(void *data) {
    report_finding *finding = data;
    g_ptr_array_unref(finding->evidence);
    g_ptr_array_unref(finding->advice);
    g_array_unref(finding->details);
    g_free(finding);
}

static void free_table(void *data) {
    report_table *table = data;
    g_array_unref(table->cells);
    g_free(table);
}

report *report_new(const char *title_format, ...) {
    report *self = g_new(report, 1);
    *self = (report){
        .facts = g_array_new(FALSE, FALSE, sizeof(report_fact)),
        .findings = g_ptr_array_new_with_free_func(free_finding),
        .tables = g_ptr_array_new_with_free_func(free_table),
        .notes = g_ptr_array_new(),
        .strings = g_string_chunk_new(4096),
    };
    self->title = KEEP_ARGUMENTS(self, title_format);
    return self;
}

void report_free(report *self) {
    g_array_unref(self->facts);
    g_ptr_array_unref(self->findings);
    g_ptr_array_unref(self->tables);
    g_ptr_array_unref(self->notes);
    g_string_chunk_free(self->strings);
    g_free(self);
}

void report_add_fact(report *self, const char *key, const char *label, report_value value) {
    report_fact fact = {key, label, keep_value(self, value)};
    g_array_append_val(self->facts, fact);
}

void report_add_note(report *self, const char *format, ...) {
    g_ptr_array_add(self->notes, (char *)KEEP_ARGUMENTS(self, format));
}

report_finding *report_add_finding(report *self, report_severity severity, const char *kind,
                                   const char *title_format, ...) {
    report_finding *finding = g_new(report_finding, 1);
    *finding = (report_finding){
        .owner = self,
        .severity = severity,
        .kind = kind,
        .title = KEEP_ARGUMENTS(self, title_format),
        .evidence = g_ptr_array_new(),
        .advice = g_ptr_array_new(),
        .details = g_array_new(FALSE, FALSE, sizeof(report_fact)),
    };
    int at = (int)self->findings->len;
    while (at > 0 && ((report_finding *)self->findings->pdata[at - 1])->severity > severity)
        at--;
    g_ptr_array_insert(self->findings, at, finding);
    return finding;
}

void report_add_evidence(report_finding *finding, const char *format, ...) {
    g_ptr_array_add(finding->evidence, (char *)KEEP_ARGUMENTS(finding->owner, format));
}

void report_add_advice(report_finding *finding, const char *format, ...) {
    g_ptr_array_add(finding->advice, (char *)KEEP_ARGUMENTS(finding->owner, format));
}

void report_add_detail(report_finding *finding, const char *key, report_value value) {
    report_fact detail = {key, NULL, keep_value(finding->owner, value)};
    g_array_append_val(finding->details, detail);
}

const char *report_severity_name(report_severity severity) {
    static const char *const names[] = {
        [REPORT_ERROR] = "error", [REPORT_WARNING] = "warning", [REPORT_INFO] = "info"};
    return names[severity];
}

report_table *report_add_table(report *self, const char *key, const char *title,
                               const report_column *columns) {
    report_table *table = g_new(report_table, 1);
    *table = (report_table){
        .owner = self,
        .key = key,
        .title = title,
        .columns = columns,
        .cells = g_array_new(FALSE, FALSE, sizeof(report_value)),
    };
    while (columns[table->column_count].type != REPORT_NONE)
        table->column_count++;
    g_ptr_array_add(self->tables, table);
    return table;
}

report_table *report_add_series(report *self, const char *key, const char *title,
                                const report_column *columns) {
    report_table *series = report_add_table(self, key, title, columns);
    series->is_series = true;
    return series;
}

void report_add_row(report_table *table, const report_value *cells, size_t count) {
    g_assert(count == table->column_count);
    for (size_t i = 0; i < count; i++) {
        g_assert(cells[i].type == REPORT_NONE || cells[i].type == table->columns[i].type);
        report_value cell = keep_value(table->owner, cells[i]);
        g_array_append_val(table->cells, cell);
    }
    table->row_count++;
}

const report_value *report_cell(const report_table *table, size_t row, size_t column) {
    return &g_array_index(table->cells, report_value, row * table->column_count + column);
}
