/* Puts what `verify` found into words. */
#ifndef INQUEST_HEAP_VERIFY_REPORT_H
#define INQUEST_HEAP_VERIFY_REPORT_H

#include "heap/differences.h"
#include "heap/verify_locals.h"
#include "report/report.h"

typedef struct verification {
    replay heap;
    differences found;
    local_checks locals;
    GArray *spare_errors;         /* the ids of the OutOfMemoryErrors that the VM made */
    uint64_t edges, edges_before; /* the latter, before the latest checkpoint */
    uint32_t checkpoints, void_checkpoints;
    /* From this checkpoint on, the trace was cut off too soon to show what was in flight. */
    uint32_t first_unsettled;
} verification;

/* Returns the number of mismatches. */
uint64_t verify_report(const verification *result, report *out);

#endif
