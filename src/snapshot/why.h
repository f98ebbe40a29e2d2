/* Why objects are alive. */
#ifndef INQUEST_SNAPSHOT_WHY_H
#define INQUEST_SNAPSHOT_WHY_H

#include "report/report.h"
#include "snapshot/paths.h"

/* These return the first finding, for the caller's advice. */

/* The instances of a class, by their routes. `name` is interned: a class's name or a title.
 * With `before`, an earlier heap's paths, the routes that gained most come first. */
report_finding *why_class(const root_paths *before, const root_paths *paths, const char *name,
                          report *to);
/* One object: its best path, all that refer to it, and what it holds. */
report_finding *why_object(const root_paths *paths, snapshot_node node, report *to);

/* Adds to a finding what a path of this sort means, unless that is plain. */
void why_explain_sort(const snapshot *heap, path_sort sort, report_finding *finding);

#endif
