#include "jit/diagnosis.h"

#include "jit/names.h"
#include "report/shell.h"

enum {
    FAULTS_OF_A_KIND = 10,
    HINTS_OF_A_KIND = 3,
    MUCH_WORSE = 3 /* times the old run's weight: more than noise */
};

const char *const jit_finding_kinds[] = {
    "deopt_storm", "repeated_trap",  "recompiled",      "not_compilable",
    "excluded",    "stuck_in_tier3", "no_optimizer",    "not_inlined",
    "megamorphic", "hot_throw",      "code_cache_full", "code_cache_tight",
    "queue_delay", "slow_compile",   "inlining_lost",   NULL,
};

jit_diagnosis jit_diagnosis_new(jit_view *view) {
    return (jit_diagnosis){
        .view = view,
        .found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .methods = g_ptr_array_new(),
        .discarded = report_new("Left out"),
        .shown = g_hash_table_new(g_str_hash, g_str_equal),
        .left_out = g_hash_table_new(g_str_hash, g_str_equal),
    };
}

void jit_diagnosis_clear(jit_diagnosis *self) {
    g_hash_table_unref(self->found);
    g_ptr_array_unref(self->methods);
    report_free(self->discarded);
    g_hash_table_unref(self->shown);
    g_hash_table_unref(self->left_out);
}

static size_t count_of(GHashTable *counts, const char *kind) {
    return GPOINTER_TO_SIZE(g_hash_table_lookup(counts, kind));
}

static bool is_news(const jit_diagnosis *self, jit_subject subject, const char *key) {
    if (self->only_watched && !(subject.method && subject.method->is_watched))
        return false;
    if (!self->before)
        return true;
    const jit_found *old = g_hash_table_lookup(self->before->found, key);
    return subject.severity != REPORT_INFO &&
           (!old || subject.weight / MUCH_WORSE >= MAX(old->weight, 1));
}

/* A busier machine is enough to bring these about, so they are no regression. */
static bool goes_by_the_clock(const char *kind) {
    static const char *const kinds[] = {"queue_delay", "slow_compile", "stuck_in_tier3", NULL};
    return g_strv_contains(kinds, kind);
}

static report *destination(jit_diagnosis *self, jit_subject subject) {
    bool is_hint = subject.severity == REPORT_INFO;
    self->hints += is_hint;
    self->faults += !is_hint;
    if (count_of(self->shown, subject.kind) >= (is_hint ? HINTS_OF_A_KIND : FAULTS_OF_A_KIND)) {
        jit_tally(self->left_out, subject.kind);
        return self->discarded;
    }
    jit_tally(self->shown, subject.kind);
    if (subject.method)
        g_ptr_array_add(self->methods, (void *)subject.method);
    return self->view->out;
}

report_finding *jit_add_finding(jit_diagnosis *self, jit_subject subject, const char *title_format,
                                ...) {
    va_list arguments;
    va_start(arguments, title_format);
    g_autofree char *title = g_strdup_vprintf(title_format, arguments);
    va_end(arguments);

    const jit_method *method = subject.method;
    g_autofree char *name = method && self->is_compared ? jit_stable_name(method) : NULL;
    g_autofree char *key = g_strconcat(subject.kind, " ", name, NULL);
    bool is_wanted = is_news(self, subject, key);
    if (self->before && goes_by_the_clock(subject.kind))
        subject.severity = REPORT_INFO;
    report_finding *finding =
        report_add_finding(is_wanted ? destination(self, subject) : self->discarded,
                           subject.severity, subject.kind, "%s", title);
    report_add_detail(finding, "method", report_name(method ? method->name : NULL));
    report_add_detail(finding, "signature", report_text(method ? method->signature : NULL));
    if (self->is_compared && !g_hash_table_contains(self->found, key)) {
        jit_found found = {subject.severity, subject.weight, view_phrase(self->view, "%s", title)};
        g_hash_table_insert(self->found, g_steal_pointer(&key), g_memdup2(&found, sizeof found));
    }
    return finding;
}

void jit_add_place(jit_diagnosis *self, report_finding *finding, jit_place place) {
    uint32_t line = view_line(self->view, place);
    report_add_detail(finding, "bci", jit_bci_cell(place.bci));
    report_add_detail(finding, "line", line ? report_id(line) : report_none());
}

void jit_suggest_method(jit_diagnosis *self, report_finding *finding, const jit_method *method) {
    if (!self->view->log_path || self->only_watched)
        return;
    g_autofree char *path = shell_word(self->view->log_path);
    g_autofree char *name = shell_word(method->name);
    report_add_command(finding, "inquest jit %s --method %s", path, name);
}

static void note_what_is_left_out(jit_diagnosis *self) {
    static const char *const lists[][2] = {
        {"deopt_storm", "traps"},       {"repeated_trap", "traps"},
        {"recompiled", "recompiles"},   {"not_compilable", "not-compilable"},
        {"not_inlined", "not-inlined"}, {"megamorphic", "megamorphic"},
        {"hot_throw", "throws"},        {"slow_compile", "compile-time"},
    };
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        size_t count = count_of(self->left_out, lists[i][0]);
        if (count)
            g_string_append_printf(text, "%s%s %s (`--top %s`)", text->len ? ", " : "",
                                   view_count(self->view, count), lists[i][0], lists[i][1]);
    }
    if (text->len)
        report_add_note(self->view->out, "Lesser findings are left out: %s.", text->str);
}

void jit_diagnose(jit_diagnosis *self) {
    jit_find_storms(self);
    jit_find_cache_trouble(self);
    jit_find_recompiles(self);
    jit_find_tier_trouble(self);
    jit_find_delays(self);
    jit_find_costly_calls(self);
    jit_find_hot_throws(self);
    note_what_is_left_out(self);
}
