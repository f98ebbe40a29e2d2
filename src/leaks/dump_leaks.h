/* What heap dumps can say of a leak. Each adds suspects[], and returns its first finding. */
#ifndef INQUEST_LEAKS_DUMP_LEAKS_H
#define INQUEST_LEAKS_DUMP_LEAKS_H

#include "report/report.h"
#include "snapshot/snapshot.h"

/* Where much of one heap piles up. That proves no leak: a cache looks the same. */
report_finding *dump_leaks_of_one(const snapshot *heap, report *to);
/* What grew, and what holds it. */
report_finding *dump_leaks_between(const snapshot *before, const snapshot *after, report *to);

#endif
