/* The places in one heap where memory piles up. */
#ifndef INQUEST_SNAPSHOT_ACCUMULATIONS_H
#define INQUEST_SNAPSHOT_ACCUMULATIONS_H

#include "snapshot/dominators.h"
#include "snapshot/routes.h"

typedef struct accumulation {
    snapshot_node example; /* of the items there */
    uint64_t objects;      /* of its class */
    uint64_t bytes;        /* retained by all that is there */
} accumulation;

/* Of `accumulation`: those of at least `least_bytes`, the largest first. No byte is in two. */
GArray *accumulations_find(const dominator_tree *tree, const route_set *routes,
                           uint64_t least_bytes);

#endif
