/* Puts what `verify` found into words. */
#ifndef INQUEST_HEAP_VERIFY_REPORT_H
#define INQUEST_HEAP_VERIFY_REPORT_H

#include "heap/differences.h"
#include "report/report.h"

typedef struct edge_counts {
    uint64_t checked;
    uint64_t vm_owned, vm_owned_in_application; /* those that the trace has wrong, or lacks */
} edge_counts;

typedef struct verification {
    replay heap;
    differences found;
    edge_counts edges, edges_before; /* the latter, before the latest checkpoint */
    uint32_t checkpoints, void_checkpoints;
} verification;

/* Returns the number of mismatches. */
uint64_t verify_report(verification *result, report *out);

#endif
