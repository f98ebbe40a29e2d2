/* A snapshot's reachable objects by class. Classes of the same name count together. */
#ifndef INQUEST_SNAPSHOT_HISTOGRAM_H
#define INQUEST_SNAPSHOT_HISTOGRAM_H

#include "report/report.h"
#include "snapshot/dominators.h"

typedef struct class_total {
    const char *name;
    uint64_t objects, bytes;
    uint64_t retained; /* by any one of them; what only several keep together is left out */
} class_total;

/* Of class_total, the most bytes first. */
GArray *histogram_of(const dominator_tree *tree);

/* The headline figures, and for a dump, what no root reaches. */
void histogram_report_totals(const dominator_tree *tree, report *to);
void histogram_report(const dominator_tree *tree, report *to);
void histogram_report_changes(const dominator_tree *before, const dominator_tree *after,
                              report *to);

#endif
