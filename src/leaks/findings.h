/* Puts a search for leaks into words. */
#ifndef INQUEST_LEAKS_FINDINGS_H
#define INQUEST_LEAKS_FINDINGS_H

#include "heap/occupancy.h"
#include "leaks/suspects.h"

typedef struct leak_case {
    const char *path;
    const cohorts *cohorts;
    const GPtrArray *suspects; /* blamed, and the worst first */
    const root_paths *paths;
    const occupancy *live;
    const GArray *outside; /* of outside_sample */
} leak_case;

void findings_report(const leak_case *found, report *into);

#endif
