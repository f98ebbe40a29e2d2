/* The forms in which a report is shown. Callers learn of a failed write from ferror(). */
#ifndef INQUEST_REPORT_RENDER_H
#define INQUEST_REPORT_RENDER_H

#include "report/report.h"

#include <stdio.h>

enum {
    REPORT_WIDTH = 100, /* unless a terminal says otherwise */
    REPORT_DEFAULT_ROWS = 10
};

typedef struct report_text_style {
    bool colour;
    size_t rows; /* the most to show of each table; 0 for all */
} report_text_style;

void report_render_text(const report *self, report_text_style style, FILE *out);
void report_render_json(const report *self, FILE *out);
void report_render_html(const report *self, FILE *out);

#endif
