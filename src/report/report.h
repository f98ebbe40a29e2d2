/*
 * What an analysis has to say, apart from how it is shown. Renderers show the parts in this order:
 * title, facts, findings (gravest first), tables and series, notes.
 *
 * A `key` names a part in JSON, and a `label` or `title` names it for people. Leave either NULL to
 * keep the part out of that form. A key with dots makes nested objects: "peak.heap". Keys, labels,
 * kinds, table titles and columns must outlive the report. All other text may come from input: it
 * is copied, and made valid UTF-8.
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
    REPORT_FLAG,  /* yes */
    REPORT_ID,    /* 1234567 */
    REPORT_COUNT, /* 1,234,567 */
    REPORT_BYTES, /* 1.2 MiB */
    REPORT_NANOS, /* 1.2 ms */
    REPORT_SHARE, /* 12.3%; in JSON a fraction of one */
} report_type;

typedef struct report_value {
    report_type type;
    const char *text;
    union {
        uint64_t number; /* also a place's line, and a flag */
        double share;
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

/* The value as people read it, for use in a sentence. The caller frees it. */
char *report_format(report_value value);

typedef struct report report;
typedef struct report_finding report_finding;
typedef struct report_table report_table;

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
void report_add_advice(report_finding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);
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
/* A table to be drawn: the first column is the horizontal axis, and each other one a line. */
report_table *report_add_series(report *self, const char *key, const char *title,
                                const report_column *columns);

/* REPORT_ROW(table, report_name(name), report_count(count)): a value for each column. */
#define REPORT_ROW(table, ...)                                                                     \
    report_add_row(table, (const report_value[]){__VA_ARGS__},                                     \
                   sizeof((const report_value[]){__VA_ARGS__}) / sizeof(report_value))
void report_add_row(report_table *table, const report_value *cells, size_t count);

#endif
