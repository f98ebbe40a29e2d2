#include "lint/lint.h"

#include "binary/riscv_encoding.h"
#include "lint/wording.h"

#include <inttypes.h>

enum {
    CALLEE_DEPTH = 3,
    MOST_FINDINGS = 20, /* of each verdict, for people */
};

const char *const lint_finding_kinds[] = {"suspect", "unknown", NULL};

static const struct {
    const char *name, *severity;
} verdicts[] = {
    [LOOP_PROVED] = {"proved", "info"},
    [LOOP_UNKNOWN] = {"unknown", "warning"},
    [LOOP_SUSPECT] = {"suspect", "error"},
};

static const char *const form_names[] = {
    [FORM_ZERO] = "zero", [FORM_REGISTER] = "register", [FORM_MASKED] = "masked"};

/* What is kept of a loop once its file is closed. */
typedef struct record {
    loop_verdict verdict;
    loop_form form;
    char *function, *file, *member, *title, *address, *why, *advice, *listing;
    char *source, *origin_address, *origin_text, *origin_source;
    unsigned line, origin_line;
} record;

struct linter {
    report *out;
    bool names_files;
    GArray *records;
    GStringChunk *text;
    size_t without_comparison;
};

linter *linter_new(report *out, bool names_files) {
    linter *self = g_new(linter, 1);
    *self = (linter){out, names_files, g_array_new(FALSE, FALSE, sizeof(record)),
                     g_string_chunk_new(1 << 16), 0};
    return self;
}

static char *kept(linter *self, const char *text) {
    return text ? g_string_chunk_insert_const(self->text, text) : NULL;
}

static char *taken(linter *self, char *text) {
    g_autofree char *freed = text;
    return kept(self, freed);
}

static char *address_of(linter *self, const dataflow *followed, uint32_t index) {
    uint64_t address = dataflow_step(followed, index)->address;
    return taken(self, g_strdup_printf("0x%" PRIx64,
                                       code_listed_address(followed->function->member, address)));
}

static char *title_of(const linter *self, const record *each) {
    GString *title = g_string_new(each->function);
    if (self->names_files || each->member)
        g_string_append_printf(title, " in %s", self->names_files ? each->file : each->member);
    if (self->names_files && each->member)
        g_string_append_printf(title, "(%s)", each->member);
    g_string_append(title, each->verdict == LOOP_SUSPECT
                               ? ": a compare-and-swap can fail though the values are equal"
                           : each->verdict == LOOP_UNKNOWN ? ": a comparison could not be proved"
                                                           : ": a comparison is proved");
    return g_string_free(title, FALSE);
}

static void add_record(linter *self, const char *path, program *whole, const dataflow *followed,
                       const loop *judged) {
    code_member *member = whole->member;
    g_auto(explanation) words = explain_loop(whole, followed, judged);
    code_line line = code_line_at(member, dataflow_step(followed, judged->start)->address);
    record added = {judged->verdict,
                    judged->form,
                    .function = taken(self, code_function_title(followed->function)),
                    .file = kept(self, path),
                    .member = kept(self, member->name),
                    .address = address_of(self, followed, judged->start),
                    .why = kept(self, words.why),
                    .advice = kept(self, words.advice),
                    .source = kept(self, line.file),
                    .line = line.line};
    added.title = taken(self, title_of(self, &added));
    if (judged->verdict != LOOP_PROVED)
        added.listing = taken(self, loop_listing(followed, judged, words.origin));
    if (words.origin != NO_STEP) {
        line = code_line_at(member, dataflow_step(followed, words.origin)->address);
        added.origin_address = address_of(self, followed, words.origin);
        added.origin_text = taken(self, step_text(followed, words.origin));
        added.origin_source = kept(self, line.file);
        added.origin_line = line.line;
    }
    g_array_append_val(self->records, added);
}

/* Most functions have none, and are not decoded for this. */
static bool has_lr_w(const code_function *function) {
    for (uint64_t at = 0; at + 4 <= function->size; at += riscv_length(function->bytes + at)) {
        if ((code_number(function->bytes + at, 4) & 0xf800707f) == 0x1000202f)
            return true;
    }
    return false;
}

static bool is_all_proved(const dataflow *followed) {
    for (uint32_t i = 0; i < followed->steps->len; i++) {
        if (step_is_lr_w(dataflow_step(followed, i)) &&
            loop_judge(followed, i).verdict != LOOP_PROVED)
            return false;
    }
    return true;
}

/* With no more effort than it takes to prove every loop. */
static dataflow *follow(program *whole, const code_function *function) {
    static const unsigned depths[] = {0, CALLEE_DEPTH};
    dataflow *followed = dataflow_glance(function);
    for (size_t i = 0;
         i < G_N_ELEMENTS(depths) && !followed->is_too_large && !is_all_proved(followed); i++) {
        dataflow_free(followed);
        followed = dataflow_of(whole, function, depths[i]);
    }
    return followed;
}

/* Loops before `from` belong to an earlier function that overlaps this one. */
static void check_function(linter *self, const char *path, program *whole,
                           const code_function *function, uint64_t from) {
    g_autoptr(dataflow) followed = follow(whole, function);
    for (uint32_t i = 0; i < followed->steps->len; i++) {
        if (!step_is_lr_w(dataflow_step(followed, i)) || dataflow_step(followed, i)->address < from)
            continue;
        loop judged = loop_judge(followed, i);
        if (judged.form == FORM_NO_COMPARISON && judged.verdict == LOOP_PROVED)
            self->without_comparison++;
        else
            add_record(self, path, whole, followed, &judged);
    }
}

void linter_check(linter *self, code_file *file) {
    for (guint i = 0; i < file->members->len; i++) {
        code_member *member = file->members->pdata[i];
        g_autoptr(program) whole = NULL;
        uint64_t covered = 0;
        for (guint j = 0; j < member->functions->len; j++) {
            const code_function *function = &g_array_index(member->functions, code_function, j);
            if (!has_lr_w(function))
                continue;
            whole = whole ? whole : program_new(member);
            check_function(self, file->path, whole, function, covered);
            covered = MAX(covered, function->address + function->size);
        }
    }
}

static void add_finding(report *out, const record *each) {
    bool is_suspect = each->verdict == LOOP_SUSPECT;
    report_finding *finding = report_add_finding(out, is_suspect ? REPORT_ERROR : REPORT_WARNING,
                                                 verdicts[each->verdict].name, "%s", each->title);
    if (each->source)
        report_add_evidence(finding, "At %s:%u", each->source, each->line);
    report_add_evidence(finding, "%s", each->why);
    report_add_listing(report_under_finding(finding), NULL, "", each->listing);
    report_add_advice(finding, "%s", each->advice);
}

static report_value line_value(unsigned line) {
    return line ? report_id(line) : report_none();
}

/* Scripts want a finding for each loop, and people only for those that need them. So this table
 * takes the findings' place in JSON, and has their keys. */
static const report_column loop_columns[] = {
    {"kind", NULL, REPORT_TEXT},
    {"severity", NULL, REPORT_TEXT},
    {"title", NULL, REPORT_TEXT},
    {"evidence", NULL, REPORT_LIST},
    {"advice", NULL, REPORT_LIST},
    {"verdict", "Verdict", REPORT_TEXT},
    {"function", "Function", REPORT_NAME},
    {"address", "Address", REPORT_TEXT},
    {"compares", "Compares with", REPORT_TEXT},
    {"file", NULL, REPORT_NAME},
    {"member", NULL, REPORT_NAME},
    {"source", NULL, REPORT_NAME},
    {"line", NULL, REPORT_ID},
    {0},
};

static void add_row(report_table *table, const record *each) {
    report_value verdict = report_text(verdicts[each->verdict].name);
    REPORT_ROW(table, verdict, report_text(verdicts[each->verdict].severity),
               report_text(each->title), report_list((const char *[]){each->why, NULL}),
               report_list((const char *[]){each->advice, NULL}), verdict,
               report_name(each->function), report_text(each->address),
               report_text(form_names[each->form]), report_name(each->file),
               report_name(each->member), report_name(each->source), line_value(each->line));
    if (each->listing)
        report_add_listing(report_under_row(table), "instructions", NULL, each->listing);
    if (each->origin_address) {
        report *under = report_under_row(table);
        report_add_fact(under, "origin.address", NULL, report_text(each->origin_address));
        report_add_fact(under, "origin.instruction", NULL, report_text(each->origin_text));
        report_add_fact(under, "origin.source", NULL, report_name(each->origin_source));
        report_add_fact(under, "origin.line", NULL, line_value(each->origin_line));
    }
}

static int worst_first(const void *a, const void *b) {
    return (int)((const record *)b)->verdict - (int)((const record *)a)->verdict;
}

size_t linter_finish(linter *self) {
    report *out = self->out;
    g_array_sort(self->records, worst_first);
    report_table *table = report_add_table(out, "findings", "Loops", loop_columns);
    size_t counts[G_N_ELEMENTS(verdicts)] = {0}, with_zero = 0;
    for (guint i = 0; i < self->records->len; i++) {
        const record *each = &g_array_index(self->records, record, i);
        if (counts[each->verdict]++ < MOST_FINDINGS && each->verdict != LOOP_PROVED)
            add_finding(out, each);
        with_zero += each->form == FORM_ZERO;
        add_row(table, each);
    }
    report_add_fact(out, "suspect", "Suspect", report_count(counts[LOOP_SUSPECT]));
    report_add_fact(out, "unknown", "Unknown", report_count(counts[LOOP_UNKNOWN]));
    report_add_fact(out, "proved", "Proved", report_count(counts[LOOP_PROVED]));
    report_add_fact(out, "compare_with_zero", with_zero ? "Of these, comparing with zero" : NULL,
                    report_count(with_zero));
    report_add_fact(out, "without_comparison",
                    self->without_comparison ? "Loops with no comparison" : NULL,
                    report_count(self->without_comparison));
    if (MAX(counts[LOOP_SUSPECT], counts[LOOP_UNKNOWN]) <= MOST_FINDINGS)
        report_add_hints(table, REPORT_NOT_IN_TEXT);
    else
        report_add_note(out, "Only %d loops of each verdict are explained. --json has them all.",
                        MOST_FINDINGS);
    if (self->records->len + self->without_comparison == 0)
        report_add_note(out, "There is no lr.w to check.");
    if (counts[LOOP_SUSPECT] + counts[LOOP_UNKNOWN] && disassembler_problem(ISA_RISCV64))
        report_add_note(out, "%s", disassembler_problem(ISA_RISCV64));
    g_array_unref(self->records);
    g_string_chunk_free(self->text);
    g_free(self);
    return counts[LOOP_SUSPECT];
}
