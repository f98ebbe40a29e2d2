/*
 * Best paths, merged. Two objects have the same route if their paths pass the same classes and
 * fields, whatever the array indexes and however many links of a list or a tree.
 */
#ifndef INQUEST_SNAPSHOT_ROUTES_H
#define INQUEST_SNAPSHOT_ROUTES_H

#include "snapshot/paths.h"

typedef struct route {
    uint32_t parent; /* the route of its holder, which comes earlier; route 0 is the roots */
    /* The last step. These are interned, so routes can be matched between snapshots. */
    const char *edge, *title;
    snapshot_node example; /* the nearest to a root */
    uint64_t objects, bytes;
    bool is_plumbing;    /* its title */
    uint32_t collection; /* the route of the outermost part of that collection, or else its own */
    /* Routes on its way that end in a step worth naming: the first, and the last. Or 0. */
    uint32_t first_named, last_named;
} route;

typedef struct route_set {
    const root_paths *paths;
    GArray *routes;
    uint32_t *route_of; /* by node */
    GHashTable *by_step;
} route_set;

route_set *routes_find(const root_paths *paths);
void routes_free(route_set *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(route_set, routes_free)

static inline const route *route_at(const route_set *set, uint32_t index) {
    return &g_array_index(set->routes, route, index);
}

/* For each route of `after`, the same one in `before`, or 0. The caller frees the array. */
uint32_t *routes_match(const route_set *before, const route_set *after);

/* On one line: "Shop.customers → Customer.orders". The caller frees it. */
char *route_name(const route_set *set, uint32_t index);

#endif
