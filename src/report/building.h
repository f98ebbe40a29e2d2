/* What the files that build a report share. */
#ifndef INQUEST_REPORT_BUILDING_H
#define INQUEST_REPORT_BUILDING_H

#include "report/model.h"

#include <stdarg.h>

/* A valid copy that lasts as long as the report. NULL stays NULL. */
const char *report_keep(report *self, const char *text);
const char *report_keep_formatted(report *self, const char *format, va_list arguments)
    G_GNUC_PRINTF(2, 0);
report_value report_keep_value(report *self, report_value value);

/* The text made from the calling function's own variable arguments. */
#define KEEP_ARGUMENTS(self, format)                                                               \
    ({                                                                                             \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        const char *kept = report_keep_formatted(self, format, arguments);                         \
        va_end(arguments);                                                                         \
        kept;                                                                                      \
    })

report *report_new_under(report *owner);
void report_free_exhibit(void *exhibit);

#endif
