/* What the page's scripts are told of a report. page/types.d.ts gives its shape. */
#ifndef INQUEST_REPORT_PAGE_DATA_H
#define INQUEST_REPORT_PAGE_DATA_H

#include "report/model.h"

/* JSON without a "<", so that it can stand in a script element. Long lists are cut until the whole
 * is small enough. The caller frees it. */
char *page_data(const report *self, bool *has_series);

#endif
