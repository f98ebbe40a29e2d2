/* Which rows to show when there is not room for all. */
#ifndef INQUEST_REPORT_SELECTION_H
#define INQUEST_REPORT_SELECTION_H

#include "report/model.h"

/* The numbers (size_t) of at most `limit` rows, in their order. Of a table these are the first. Of
 * a tree they are the shallow and early ones, and of a flame graph the heaviest, each with its
 * ancestors. A timeline keeps its longest bars, and a series its peaks. */
GArray *report_select_rows(const report_table *table, size_t limit);

/* The row of a column's greatest cell in [from, end), which must not be empty. */
size_t report_peak_row(const report_table *series, size_t column, size_t from, size_t end);

#endif
