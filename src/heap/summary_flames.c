#include "heap/summary_flames.h"

enum {
    METHOD_LEVEL,
    CONTEXT_LEVEL,
    SITE_LEVEL,
    CLASS_LEVEL
};

static report_value label_at(const summary_row *row, int level) {
    if (level == METHOD_LEVEL)
        return report_name(row->context.text ? row->context.text : "(outside the application)");
    return level == CONTEXT_LEVEL ? row->context
           : level == SITE_LEVEL  ? row->site
                                  : report_name(row->name);
}

static void add_level(report_table *flames, const summary_row *rows, const summary_row *end,
                      int level, size_t depth) {
    while (level <= CLASS_LEVEL && rows < end) {
        report_value label = label_at(rows, level);
        const summary_row *next = rows;
        uint64_t bytes = 0;
        for (; next < end && summary_compare_places(label_at(next, level), label) == 0; next++)
            bytes += next->amount.bytes;
        bool is_shown = label.text &&
                        (level != SITE_LEVEL || summary_compare_places(label, rows->context) != 0);
        g_autofree char *name = report_format(label);
        if (is_shown)
            REPORT_BRANCH(flames, depth, report_name(name), report_bytes(bytes));
        add_level(flames, rows, next, level + 1, depth + is_shown);
        rows = next;
    }
}

void summary_add_flames(report *into, const inq_trace *trace, const tallies *allocations) {
    static const report_column columns[] = {
        {"name", "Where", REPORT_NAME}, {"bytes", "Bytes", REPORT_BYTES}, {0}};
    g_autoptr(GArray) rows = summary_rows(trace, allocations, BY_CONTEXT | BY_SITE | BY_CLASS);
    const summary_row *first = (const summary_row *)rows->data;
    if (rows->len)
        add_level(report_add_flames(into, NULL, "Allocated bytes", columns), first,
                  first + rows->len, METHOD_LEVEL, 0);
}
