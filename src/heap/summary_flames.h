/* Allocated bytes as a flame graph: the application's line, then the allocating one, then the
 * class. */
#ifndef INQUEST_HEAP_SUMMARY_FLAMES_H
#define INQUEST_HEAP_SUMMARY_FLAMES_H

#include "heap/summary_rows.h"

void summary_add_flames(report *into, const inq_trace *trace, const tallies *allocations);

#endif
