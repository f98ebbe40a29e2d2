/* The inside of a report, for renderers. Every string in it is valid UTF-8. */
#ifndef INQUEST_REPORT_MODEL_H
#define INQUEST_REPORT_MODEL_H

#include "report/report.h"

typedef struct report_fact {
    const char *key, *label;
    report_value value;
} report_fact;

typedef struct report_advice {
    const char *text;
    bool is_command;
} report_advice;

struct report_finding {
    report_severity severity;
    const char *kind, *title;
    GPtrArray *evidence; /* of strings */
    GArray *advice;      /* of report_advice */
    report *under;
};

typedef enum report_form {
    REPORT_TABLE,
    REPORT_TREE,
    REPORT_SERIES,
    REPORT_FLAMES,
    REPORT_TIMELINE,
    REPORT_LISTING, /* a table with one column of text */
    REPORT_GRAPH,
} report_form;

/* The start of a report_graph if its form is REPORT_GRAPH, and else of a report_table. */
typedef struct report_exhibit {
    report *owner;
    report_form form;
    unsigned hints;
    const char *key, *title;
} report_exhibit;

typedef struct report_row {
    size_t depth;
    report *under; /* or NULL */
} report_row;

struct report_table {
    report_exhibit exhibit;
    const report_column *columns;
    size_t column_count, row_count;
    GArray *rows;  /* of report_row */
    GArray *cells; /* of report_value, row by row */
};

/* A node, or an edge. */
typedef struct report_shape {
    const char *label;
    report_colour colour;
    size_t from, to;
} report_shape;

typedef struct report_change {
    bool of_edge;
    size_t shape;
    report_colour colour;
} report_change;

typedef struct report_step {
    const char *caption;
    size_t first_change, change_count;
} report_step;

struct report_graph {
    report_exhibit exhibit;
    GArray *nodes, *edges; /* of report_shape */
    GArray *steps;         /* of report_step */
    GArray *changes;       /* of report_change */
};

struct report {
    report *top;         /* itself, unless it is under a finding or a row */
    const char *title;   /* only at the top */
    GArray *facts;       /* of report_fact */
    GPtrArray *findings; /* gravest first, then in the order of adding */
    GPtrArray *exhibits;
    GPtrArray *notes;      /* of strings */
    GStringChunk *strings; /* only at the top */
    GPtrArray *lists;      /* only at the top: the items of REPORT_LIST values */
};

static inline const report_value *report_cell(const report_table *table, size_t row,
                                              size_t column) {
    return &g_array_index(table->cells, report_value, row * table->column_count + column);
}

static inline const report_row *report_row_at(const report_table *table, size_t row) {
    return &g_array_index(table->rows, report_row, row);
}

static inline bool report_is_number(report_type type) {
    return type >= REPORT_ID;
}

/* Any kind of number as a real one, and 0 for other values. */
double report_magnitude(const report_value *value);
/* Whether an exhibit has a title and something to show. */
bool report_is_for_people(const report_exhibit *exhibit);
/* Whether a column has a label, and a value in some row. */
bool report_shows_column(const report_table *table, size_t column);
const char *report_severity_name(report_severity severity);
const char *report_colour_name(report_colour colour);

#endif
