/* A summary's tallies as the rows of its tables. */
#ifndef INQUEST_HEAP_SUMMARY_ROWS_H
#define INQUEST_HEAP_SUMMARY_ROWS_H

#include "heap/summary_counts.h"
#include "report/report.h"

/* What the tallies of a row have in common. */
typedef enum summary_grouping {
    BY_CLASS = 1,
    BY_SITE = 2,
    BY_CONTEXT = 4,
} summary_grouping;

/* Rows go by name, not id, so that a class which two loaders define is counted once. */
typedef struct summary_row {
    report_value context, site;
    const char *name; /* a class, or a kind of event */
    summary_amount amount;
    summary_lives lives;
} summary_row;

/* Of summary_row, in the order of their contexts' names, then their sites', then their own. */
GArray *summary_rows(const inq_trace *trace, const tallies *all, unsigned grouping);

int summary_compare_places(report_value a, report_value b);
int summary_compare_amounts(summary_amount a, summary_amount b);
/* For g_array_sort(), which is stable. */
int summary_largest_first(const void *one, const void *other);

#endif
