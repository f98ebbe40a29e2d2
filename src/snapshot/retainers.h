/* The dominator tree as a reader can take it in: like siblings grouped, and lists folded. */
#ifndef INQUEST_SNAPSHOT_RETAINERS_H
#define INQUEST_SNAPSHOT_RETAINERS_H

#include "report/report.h"
#include "snapshot/dominators.h"
#include "snapshot/paths.h"

void retainers_report(const dominator_tree *tree, const root_paths *paths, report *to);

#endif
