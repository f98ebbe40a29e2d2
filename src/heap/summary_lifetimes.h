/* What a summary says of lifetimes. */
#ifndef INQUEST_HEAP_SUMMARY_LIFETIMES_H
#define INQUEST_HEAP_SUMMARY_LIFETIMES_H

#include "heap/summary_counts.h"
#include "report/report.h"

/* The peak and the end. */
void summary_add_live_totals(report *into, const summary_counts *counts);
void summary_add_lifetimes(report *into, const inq_trace *trace, const summary_counts *counts);

#endif
