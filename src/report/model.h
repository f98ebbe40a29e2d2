/* The inside of a report, for renderers. Every string in it is valid UTF-8. */
#ifndef INQUEST_REPORT_MODEL_H
#define INQUEST_REPORT_MODEL_H

#include "report/report.h"

typedef struct report_fact {
    const char *key, *label;
    report_value value;
} report_fact;

struct report_finding {
    report *owner;
    report_severity severity;
    const char *kind, *title;
    GPtrArray *evidence, *advice; /* of strings */
    GArray *details;              /* of report_fact */
};

struct report_table {
    report *owner;
    const char *key, *title;
    bool is_series;
    const report_column *columns;
    size_t column_count, row_count;
    GArray *cells; /* of report_value, row by row */
};

struct report {
    const char *title;
    GArray *facts;       /* of report_fact */
    GPtrArray *findings; /* gravest first, then in the order of adding */
    GPtrArray *tables;
    GPtrArray *notes; /* of strings */
    GStringChunk *strings;
};

const report_value *report_cell(const report_table *table, size_t row, size_t column);
const char *report_severity_name(report_severity severity);

#endif
