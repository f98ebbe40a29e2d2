/* Building a report: its facts, findings and notes. */
#include "report/building.h"
#include "report/unicode.h"

const char *report_keep(report *self, const char *text) {
    if (!text)
        return NULL;
    g_autofree char *repaired = g_utf8_validate(text, -1, NULL) ? NULL : unicode_repair(text);
    return g_string_chunk_insert_const(self->top->strings, repaired ? repaired : text);
}

const char *report_keep_formatted(report *self, const char *format, va_list arguments) {
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    return report_keep(self, text);
}

report_value report_keep_value(report *self, report_value value) {
    value.text = report_keep(self, value.text);
    if (value.type == REPORT_LIST) {
        const char **items = g_new0(const char *, g_strv_length((char **)value.items) + 1);
        for (size_t i = 0; value.items[i]; i++)
            items[i] = report_keep(self, value.items[i]);
        g_ptr_array_add(self->top->lists, items);
        value.items = items;
    }
    return value;
}

static void free_finding(void *data) {
    report_finding *finding = data;
    g_ptr_array_unref(finding->evidence);
    g_array_unref(finding->advice);
    report_free(finding->under);
    g_free(finding);
}

report *report_new_under(report *owner) {
    report *self = g_new(report, 1);
    *self = (report){
        .top = owner ? owner->top : self,
        .facts = g_array_new(FALSE, FALSE, sizeof(report_fact)),
        .findings = g_ptr_array_new_with_free_func(free_finding),
        .exhibits = g_ptr_array_new_with_free_func(report_free_exhibit),
        .notes = g_ptr_array_new(),
    };
    return self;
}

report *report_new(const char *title_format, ...) {
    report *self = report_new_under(NULL);
    self->strings = g_string_chunk_new(4096);
    self->lists = g_ptr_array_new_with_free_func(g_free);
    self->title = KEEP_ARGUMENTS(self, title_format);
    return self;
}

void report_free(report *self) {
    g_array_unref(self->facts);
    g_ptr_array_unref(self->findings);
    g_ptr_array_unref(self->exhibits);
    g_ptr_array_unref(self->notes);
    g_clear_pointer(&self->strings, g_string_chunk_free);
    g_clear_pointer(&self->lists, g_ptr_array_unref);
    g_free(self);
}

void report_add_fact(report *self, const char *key, const char *label, report_value value) {
    report_fact fact = {key, label, report_keep_value(self, value)};
    g_array_append_val(self->facts, fact);
}

void report_add_note(report *self, const char *format, ...) {
    g_ptr_array_add(self->notes, (char *)KEEP_ARGUMENTS(self, format));
}

report_finding *report_add_finding(report *self, report_severity severity, const char *kind,
                                   const char *title_format, ...) {
    report_finding *finding = g_new(report_finding, 1);
    *finding = (report_finding){
        .severity = severity,
        .kind = kind,
        .title = KEEP_ARGUMENTS(self, title_format),
        .evidence = g_ptr_array_new(),
        .advice = g_array_new(FALSE, FALSE, sizeof(report_advice)),
        .under = report_new_under(self),
    };
    int at = (int)self->findings->len;
    while (at > 0 && ((report_finding *)self->findings->pdata[at - 1])->severity > severity)
        at--;
    g_ptr_array_insert(self->findings, at, finding);
    return finding;
}

void report_add_evidence(report_finding *finding, const char *format, ...) {
    g_ptr_array_add(finding->evidence, (char *)KEEP_ARGUMENTS(finding->under, format));
}

void report_add_advice(report_finding *finding, const char *format, ...) {
    report_advice advice = {KEEP_ARGUMENTS(finding->under, format), false};
    g_array_append_val(finding->advice, advice);
}

void report_add_command(report_finding *finding, const char *format, ...) {
    report_advice advice = {KEEP_ARGUMENTS(finding->under, format), true};
    g_array_append_val(finding->advice, advice);
}

void report_add_detail(report_finding *finding, const char *key, report_value value) {
    report_add_fact(finding->under, key, NULL, value);
}

report *report_under_finding(report_finding *finding) {
    return finding->under;
}

const char *report_severity_name(report_severity severity) {
    static const char *const names[] = {
        [REPORT_ERROR] = "error", [REPORT_WARNING] = "warning", [REPORT_INFO] = "info"};
    return names[severity];
}

static bool is_of_kind(const report_finding *finding, const char *kind) {
    return g_str_equal(kind, finding->kind) || g_str_equal(kind, "any") ||
           (g_str_equal(kind, "warning") && finding->severity <= REPORT_WARNING) ||
           (g_str_equal(kind, "error") && finding->severity == REPORT_ERROR);
}

bool report_has_finding(const report *self, const char *kind) {
    for (guint i = 0; i < self->findings->len; i++) {
        const report_finding *finding = self->findings->pdata[i];
        if (is_of_kind(finding, kind) || report_has_finding(finding->under, kind))
            return true;
    }
    for (guint i = 0; i < self->exhibits->len; i++) {
        const report_table *table = self->exhibits->pdata[i];
        for (size_t row = 0; table->exhibit.form != REPORT_GRAPH && row < table->row_count; row++) {
            const report *under = report_row_at(table, row)->under;
            if (under && report_has_finding(under, kind))
                return true;
        }
    }
    return false;
}
