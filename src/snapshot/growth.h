/* Where a heap gained objects between two snapshots. It goes by routes, as a dump's ids move. */
#ifndef INQUEST_SNAPSHOT_GROWTH_H
#define INQUEST_SNAPSHOT_GROWTH_H

#include "report/report.h"
#include "snapshot/routes.h"

typedef struct growth {
    uint32_t holder;  /* the route of the objects that gained, though they are hardly more */
    uint64_t bytes;   /* all that they gained */
    uint32_t route;   /* the chief route of what they hold more of */
    uint64_t objects; /* gained, of its class */
    uint64_t objects_now;
} growth;

/* Of `growth`, in the routes of `after`: the largest few that gained `least_bytes`, in order. */
GArray *growth_find(const route_set *before, const route_set *after, uint64_t least_bytes);
void growth_report(const root_paths *before, const root_paths *after, report *to);

#endif
