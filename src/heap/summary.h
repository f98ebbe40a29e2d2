/* What a trace holds, in one pass and without replaying the heap. */
#ifndef INQUEST_HEAP_SUMMARY_H
#define INQUEST_HEAP_SUMMARY_H

#include "heap/future.h"
#include "report/report.h"

/* Reads the rest of the trace, and adds the summary to the report. */
void heap_summarize(inq_trace *trace, const future *known, report *into);

#endif
