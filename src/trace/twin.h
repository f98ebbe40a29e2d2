/* A second reader of a trace, so that two threads can read different parts at once. */
#ifndef INQUEST_TRACE_TWIN_H
#define INQUEST_TRACE_TWIN_H

#include "inquest/trace.h"

/* How many happenings there are; 0 until the trace has been read to its end and rewound. */
uint64_t trace_known_length(const inq_trace *trace);

/* The length must be known. The twin borrows the trace's file and names, so close it first. */
inq_trace *trace_twin(const inq_trace *trace);

#endif
