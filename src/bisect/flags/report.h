/* What differs between the commands of a good and a bad build, and what to try next. */
#ifndef INQUEST_BISECT_FLAGS_REPORT_H
#define INQUEST_BISECT_FLAGS_REPORT_H

#include "bisect/flags/reader.h"
#include "report/report.h"

extern const char *const build_log_finding_kinds[];

/* `build` and `test` are the user's commands, for the one that the report suggests. */
report *build_logs_report(build_log *good, build_log *bad, const char *build, const char *test);

#endif
