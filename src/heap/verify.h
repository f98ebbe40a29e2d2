/* Compares the heap that a trace's events add up to with the JVM's own, at each checkpoint. */
#ifndef INQUEST_HEAP_VERIFY_H
#define INQUEST_HEAP_VERIFY_H

#include "inquest/trace.h"
#include "report/report.h"

typedef enum verdict {
    VERIFY_AGREES,
    VERIFY_DIFFERS,
    VERIFY_NOTHING_TO_CHECK,
} verdict;

/* Reads `trace` to its end. It opens `path` again, to learn first which objects matter. */
verdict heap_verify(inq_trace *trace, const char *path, report *out);

#endif
