/* The report on any number of crash logs. */
#ifndef INQUEST_CRASH_TRIAGE_TRIAGE_H
#define INQUEST_CRASH_TRIAGE_TRIAGE_H

#include "crash/triage/case.h"
#include "report/report.h"

/* `cases` are in the order read. This marks the copies among them. */
void crash_triage(GPtrArray *cases, report *out);

/* logs[], a row for each case. In logs_table.c. */
void crash_add_logs_table(const GPtrArray *cases, report *out);

#endif
