/* A path from a root, as a table in a report. */
#ifndef INQUEST_SNAPSHOT_CHAIN_H
#define INQUEST_SNAPSHOT_CHAIN_H

#include "report/report.h"
#include "snapshot/history.h"
#include "snapshot/paths.h"

typedef struct chain_request {
    report *under; /* from report_under_finding() or report_under_row() */
    snapshot_node node;
    bool is_json_only;
} chain_request;

/* Adds `held` (the path's sort), `root{}` and `chain[]` for each node that has a path. For a trace
 * it rewinds and reads it once more, to learn who made each edge: so ask for all chains at once. */
void chains_report(const root_paths *paths, const chain_request *requests, size_t count);

/* Whether a store into the node's parent is to the slot by which the parent holds it. */
bool chain_is_slot(const root_paths *paths, snapshot_node node, const mention *store);

#endif
