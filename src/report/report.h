/*
 * What an analysis has to say, apart from how it is shown. Renderers show the parts in this order:
 * title, facts, findings (gravest first), exhibits (tables, trees, charts, listings, graphs),
 * notes.
 *
 * A `key` names a part in JSON, and a `label` or `title` names it for people. Leave either NULL to
 * keep the part out of that form. A key with dots makes nested objects: "peak.heap". Keys, labels,
 * kinds and columns must outlive the report. All other text may come from input: it is copied, and
 * made valid UTF-8.
 */
#ifndef INQUEST_REPORT_REPORT_H
#define INQUEST_REPORT_REPORT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum report_type {
    REPORT_NONE,  /* null in JSON; allowed in any column */
    REPORT_TEXT,  /* prose: a narrow column keeps its start */
    REPORT_NAME,  /* a dotted name or a path: a narrow column keeps its end */
    REPORT_PLACE, /* a.B.m:12; in JSON {method, line}, or those two members if the key is "" */
    REPORT_LIST,  /* a, b, c; in JSON an array of strings */
    REPORT_FLAG,  /* yes */
    REPORT_ID,    /* 1234567 */
    REPORT_COUNT, /* 1,234,567 */
    REPORT_BYTES, /* 1.2 MiB */
    REPORT_NANOS, /* 1.2 ms */
    REPORT_SHARE, /* 12.3%; in JSON a fraction of one */
    REPORT_REAL,  /* 3.14 */
    REPORT_COUNT_CHANGE, /* +1,234 */
    REPORT_BYTES_CHANGE, /* -1.2 MiB */
} report_type;

typedef struct report_value {
    report_type type;
    const char *text;
    union {
        uint64_t number; /* also a place's line, and a flag */
        int64_t change;
        double real; /* also a share */
        const char *const *items;
    };
} report_value;

report_value report_none(void);
/* These three give report_none() for NULL. Line 0 is an unknown line. */
report_value report_text(const char *text);
report_value report_name(const char *name);
report_value report_place(const char *method, uint32_t line);
report_value report_flag(bool flag);
report_value report_id(uint64_t id);
report_value report_count(uint64_t count);
report_value report_bytes(uint64_t bytes);
report_value report_nanos(uint64_t nanos);
report_value report_share(uint64_t part, uint64_t whole);
report_value report_real(double real); /* report_none() unless it is finite */
report_value report_count_change(int64_t change);
report_value report_bytes_change(int64_t change);
/* `items` ends with NULL. NULL itself is the empty list. */
report_value report_list(const char *const *items);

/* The value as people read it, for use in a sentence. The caller frees it. */
char *report_format(report_value value);

typedef struct report report;
typedef struct report_finding report_finding;
typedef struct report_table report_table;
typedef struct report_graph report_graph;

report *report_new(const char *title_format, ...) G_GNUC_PRINTF(1, 2);
void report_free(report *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(report, report_free)

/* A headline figure. In JSON it is a member of the top object. */
void report_add_fact(report *self, const char *key, const char *label, report_value value);

/* Something to bear in mind when reading the rest. In JSON: notes[]. */
void report_add_note(report *self, const char *format, ...) G_GNUC_PRINTF(2, 3);

typedef enum report_severity {
    REPORT_ERROR,
    REPORT_WARNING,
    REPORT_INFO,
} report_severity;

/* In JSON: findings[]{kind, severity, title, evidence[], advice[]}, and any details. */
report_finding *report_add_finding(report *self, report_severity severity, const char *kind,
                                   const char *title_format, ...) G_GNUC_PRINTF(4, 5);
void report_add_evidence(report_finding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* What stands in `backticks` is never broken across lines, so that it can be pasted. */
void report_add_advice(report_finding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Advice that is a shell command and nothing else. It gets a line of its own, however long. */
void report_add_command(report_finding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* A member of the finding's JSON object, for scripts. */
void report_add_detail(report_finding *finding, const char *key, report_value value);

typedef struct report_column {
    const char *key, *label;
    report_type type;
} report_column;

/* `columns` ends with {0}. Add the most important rows first: text shows only the first few, and
 * leaves out an empty table. In JSON it is an array with an object for each row. */
report_table *report_add_table(report *self, const char *key, const char *title,
                               const report_column *columns);
/* A table whose rows are added in pre-order, by REPORT_BRANCH. Text indents the first labelled
 * column that holds words, and spends its rows on the shallow and early ones, so add the most
 * important child first. In JSON each row has children[]. */
report_table *report_add_tree(report *self, const char *key, const char *title,
                              const report_column *columns);
/* A table to be drawn: the first column is the horizontal axis, and each other one a line. */
report_table *report_add_series(report *self, const char *key, const char *title,
                                const report_column *columns);
/* A tree drawn as a flame graph. The columns are a name, and a weight that includes the children's.
 * Text leaves it out. */
report_table *report_add_flames(report *self, const char *key, const char *title,
                                const report_column *columns);
/* A table drawn as bars in lanes. The columns are the lane, the start and the duration (both
 * REPORT_NANOS; no duration makes a mark), a label, and optionally a category, which picks the
 * colour. Text leaves it out. */
report_table *report_add_timeline(report *self, const char *key, const char *title,
                                  const report_column *columns);

typedef enum report_hint {
    REPORT_LOG_X = 1, /* a series' horizontal axis is logarithmic */
    REPORT_LOG_Y = 2,
    REPORT_NOT_IN_TEXT = 4,   /* only the page shows it to people */
    REPORT_WHOLE = 8,         /* text shows every row, whatever --top says */
    REPORT_ON_REQUEST = 16,   /* text shows it only with --top 0 */
    REPORT_ONLY_IN_TEXT = 32, /* it stands in for a drawing */
} report_hint;

void report_add_hints(report_table *table, unsigned hints);

/* REPORT_ROW(table, report_name(name), report_count(count)): a value for each column. */
#define REPORT_ROW(table, ...) REPORT_BRANCH(table, 0, __VA_ARGS__)
/* A root has depth 0, and no row is more than one deeper than the row before. */
#define REPORT_BRANCH(tree, depth, ...)                                                            \
    report_add_branch(tree, depth, (const report_value[]){__VA_ARGS__},                            \
                      sizeof((const report_value[]){__VA_ARGS__}) / sizeof(report_value))
void report_add_row(report_table *table, const report_value *cells, size_t count);
void report_add_branch(report_table *tree, size_t depth, const report_value *cells, size_t count);

/* Lines that are never wrapped or cut: a stack, assembly, part of a log. In JSON: an array.
 * They are coloured by how they start: "+", "-" and "@@" in a diff, "=> " for a line to look at,
 * "$ " or a well-known program for a command. A comment after " ; " recedes. */
void report_add_listing(report *self, const char *key, const char *title, const char *lines);
/* The same for people only, with the hint REPORT_ON_REQUEST. */
void report_add_minor_listing(report *self, const char *title, const char *lines);

/*
 * What belongs to one finding, or to the latest row of a table or tree. Add facts and exhibits to
 * it as to any report, but do not free it:
 *
 *     report_table *chain = report_add_table(report_under_row(suspects), "chain", NULL, columns);
 *
 * Its keys become members of the finding's or row's JSON object. What has a label or title is shown
 * below the finding or row, whole. The title "" shows an exhibit without a heading.
 */
report *report_under_finding(report_finding *finding);
report *report_under_row(report_table *table);

typedef enum report_colour {
    REPORT_PLAIN,
    REPORT_WHITE,
    REPORT_GREY,
    REPORT_BLACK,
    REPORT_ALARM,
    REPORT_ABSENT, /* not there yet, or not any more */
} report_colour;

/* The page draws a graph and steps through it. Text shows only the steps' captions. In JSON:
 * {nodes[]{label, colour}, edges[]{from, to, label, colour}, steps[]{caption, changes[]}}. */
report_graph *report_add_graph(report *self, const char *key, const char *title);
/* These return the node's or edge's number. A label may have several lines, or be NULL. */
size_t report_add_node(report_graph *graph, const char *label, report_colour colour);
size_t report_add_edge(report_graph *graph, size_t from, size_t to, const char *label,
                       report_colour colour);
void report_add_step(report_graph *graph, const char *caption_format, ...) G_GNUC_PRINTF(2, 3);
/* What changes in the latest step, and stays so. */
void report_paint_node(report_graph *graph, size_t node, report_colour colour);
void report_paint_edge(report_graph *graph, size_t edge, report_colour colour);

/* Whether a finding, at any depth, has this kind, or a severity at least as grave as the one that
 * it names: "error", "warning", or "any". */
bool report_has_finding(const report *self, const char *kind);

#endif
