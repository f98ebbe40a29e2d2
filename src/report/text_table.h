/* A table's or tree's columns, fitted to the width of text. */
#ifndef INQUEST_REPORT_TEXT_TABLE_H
#define INQUEST_REPORT_TEXT_TABLE_H

#include "report/model.h"
#include "report/pen.h"

/* Writes what belongs under a row. */
typedef void under_writer(const report *under, void *data);

/* Writes the `rows` (an array of size_t) from the column `left`. Columns that do not fit beside
 * the others follow below them. */
void text_put_table(pen *to, size_t left, const report_table *table, const GArray *rows,
                    under_writer *put_under, void *data);

#endif
