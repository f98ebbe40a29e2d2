/* What `inquest asmdiff` says. */
#include "asmdiff/asmdiff.h"
#include "asmdiff/comparer.h"

#include <inttypes.h>

enum {
    LISTED_LINES = 20,
    FEW_FUNCTIONS = 3, /* have room for more */
    LINES_OF_FEW = 100,
};

static report_value address_of(const code_function *function, char text[static 20]) {
    g_snprintf(text, 20, "%#" PRIx64, code_listed_address(function->member, function->address));
    return report_name(text);
}

/* What tells it from its namesakes. */
static const char *origin_of(const code_function *function) {
    return function->member->name ? function->member->name
           : function->name       ? function->symbols[0]->source
                                  : NULL;
}

static const char **aliases_of(const code_function *function) {
    const char **names = g_new0(const char *, function->symbol_count + 1);
    for (size_t i = 1; i < function->symbol_count; i++)
        names[i - 1] = function->symbols[i]->name;
    return names;
}

static void add_listing(asmdiff *self, const asmdiff_change *change, report_table *table) {
    size_t max_lines = self->comparer->is_filtered ? 0
                       : self->changed->len + self->changed_tables->len <= FEW_FUNCTIONS
                           ? LINES_OF_FEW
                           : LISTED_LINES;
    g_autofree char *lines = asmdiff_listing(self, change, max_lines);
    report_add_listing(report_under_row(table), "diff", "", lines);
}

static void add_changes(asmdiff *self, size_t listed, report *to) {
    static const report_column columns[] = {
        {"name", "Function", REPORT_TEXT},
        {"origin", "In", REPORT_NAME},
        {"differences", "Differ", REPORT_COUNT},
        {"instructions", "Of", REPORT_COUNT},
        {NULL, "", REPORT_TEXT},
        {"kind", NULL, REPORT_TEXT},
        {"near_atomic", NULL, REPORT_FLAG},
        {"instructions_removed", NULL, REPORT_COUNT},
        {"instructions_added", NULL, REPORT_COUNT},
        {"symbol", NULL, REPORT_NAME},
        {"symbol_before", NULL, REPORT_NAME},
        {"aliases", NULL, REPORT_LIST},
        {"address", NULL, REPORT_NAME},
        {"address_before", NULL, REPORT_NAME},
        {"file", NULL, REPORT_NAME},
        {"line", NULL, REPORT_ID},
        {0},
    };
    report_table *table =
        report_add_table(to, "changed", "Changed: near atomics first, then the smallest", columns);
    for (guint i = 0; i < self->changed->len; i++) {
        const asmdiff_change *each = self->changed->pdata[i];
        g_autofree const char **aliases = aliases_of(each->after);
        code_line source =
            i < listed ? code_line_at(each->after->member, each->address) : (code_line){0};
        const char *kind = each->opcodes_differ    ? "opcodes"
                           : each->is_in_constants ? "constants"
                                                   : "operands";
        const char *remark = each->is_near_atomic    ? "near an atomic"
                             : each->is_in_constants ? "only a constant's contents"
                                                     : "";
        char after[20], before[20];
        REPORT_ROW(table, report_text(each->name), report_name(origin_of(each->after)),
                   report_count(each->distance), report_count(each->instructions),
                   report_text(remark), report_text(kind), report_flag(each->is_near_atomic),
                   report_count(each->removed), report_count(each->added),
                   report_name(each->after->name), report_name(each->before->name),
                   report_list(aliases), address_of(each->after, after),
                   address_of(each->before, before), report_name(source.file),
                   source.file ? report_id(source.line) : report_none());
        if (i < listed)
            add_listing(self, each, table);
    }
}

static void add_tables(asmdiff *self, size_t listed, report *to) {
    static const report_column columns[] = {
        {"name", "Table", REPORT_TEXT},          {"origin", "In", REPORT_NAME},
        {"differences", "Differ", REPORT_COUNT}, {"words", "Of", REPORT_COUNT},
        {"symbol", NULL, REPORT_NAME},           {"address", NULL, REPORT_NAME},
        {"address_before", NULL, REPORT_NAME},   {0},
    };
    report_table *table = report_add_table(to, "tables", "Changed tables of functions", columns);
    for (guint i = 0; i < self->changed_tables->len; i++) {
        const asmdiff_change *each = self->changed_tables->pdata[i];
        char after[20], before[20];
        REPORT_ROW(table, report_text(each->name), report_name(origin_of(each->after)),
                   report_count(each->distance), report_count(each->instructions),
                   report_name(each->after->name), address_of(each->after, after),
                   address_of(each->before, before));
        if (i < listed)
            add_listing(self, each, table);
    }
}

static int compare_sizes(const void *a, const void *b) {
    return CODE_ORDER((*(code_function *const *)b)->size, (*(code_function *const *)a)->size);
}

static void add_functions(GPtrArray *functions, report *to, const char *key, const char *title) {
    static const report_column columns[] = {
        {"name", "Function", REPORT_TEXT}, {"origin", "In", REPORT_NAME},
        {"bytes", "Size", REPORT_BYTES},   {"symbol", NULL, REPORT_NAME},
        {"address", NULL, REPORT_NAME},    {0},
    };
    report_table *table = report_add_table(to, key, title, columns);
    g_ptr_array_sort(functions, compare_sizes);
    for (guint i = 0; i < functions->len; i++) {
        const code_function *each = functions->pdata[i];
        g_autofree char *name = code_function_title(each);
        char address[20];
        REPORT_ROW(table, report_text(name), report_name(origin_of(each)), report_bytes(each->size),
                   report_name(each->name), address_of(each, address));
    }
}

static bool is_stripped(const code_file *file) {
    return !file->is_archive && ((const code_member *)file->members->pdata[0])->is_stripped;
}

static void add_stripped_note(const asmdiff *self, report *to) {
    bool before = is_stripped(self->before), after = is_stripped(self->after);
    if (before || after)
        report_add_note(to,
                        "%s stripped, and no debug file was found (see --debug-dir). Functions "
                        "without a name are called sub_ADDRESS, and were paired by their code, "
                        "order and callers.",
                        before && after ? "Both files are"
                        : before        ? "The first file is"
                                        : "The second file is");
}

report *asmdiff_report(asmdiff *self, size_t listed) {
    report *to = report_new("Code from %s (-) to %s (+)", self->before->path, self->after->path);
    bool opcodes_only = self->comparer->opcodes_only;
    size_t in_opcodes = 0;
    for (guint i = 0; i < self->changed->len; i++)
        in_opcodes += ((const asmdiff_change *)self->changed->pdata[i])->opcodes_differ;
    const struct {
        const char *key, *label;
        size_t count;
        bool is_shown;
    } counts[] = {
        {"functions.changed", "Functions changed", self->changed->len, true},
        {"functions.changed_in_opcodes", "Of those, in opcodes", in_opcodes,
         in_opcodes < self->changed->len},
        {"functions.added", "Added", self->added->len, self->added->len},
        {"functions.removed", "Removed", self->removed->len, self->removed->len},
        {"functions.same", "Unchanged", self->same, true},
        {"tables_changed", "Tables changed", self->changed_tables->len, self->changed_tables->len},
    };
    report_add_fact(to, "mode", NULL, report_text(opcodes_only ? "opcodes" : "operands"));
    report_add_fact(to, "differences", NULL, report_count(self->distance));
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        report_add_fact(to, counts[i].key, counts[i].is_shown ? counts[i].label : NULL,
                        report_count(counts[i].count));
    add_changes(self, listed, to);
    add_tables(self, listed, to);
    add_functions(self->added, to, "added", "Added");
    add_functions(self->removed, to, "removed", "Removed");
    add_stripped_note(self, to);
    if (!self->distance && !g_bytes_equal(self->before->contents, self->after->contents))
        report_add_note(to,
                        "The files differ in something that is not compared: %slayout, "
                        "variables or debug information%s.",
                        opcodes_only ? "operands, tables, " : "",
                        self->comparer->is_filtered ? ", or other functions" : "");
    return to;
}
