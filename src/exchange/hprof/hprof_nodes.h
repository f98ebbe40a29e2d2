/* A snapshot's arrays as a dump fills them. Edges are ids until every object has been seen. */
#ifndef INQUEST_EXCHANGE_HPROF_HPROF_NODES_H
#define INQUEST_EXCHANGE_HPROF_HPROF_NODES_H

#include "snapshot/snapshot.h"

#define DUMPED_LIMIT (UINT32_MAX - 2) /* of nodes, and of edges */

typedef struct dumped_nodes {
    snapshot *heap;
    size_t node_room, edge_room, edge_count;
    uint64_t *targets;

    /* From an id to its node: a chained hash table, made by dumped_nodes_link(). */
    snapshot_node *buckets, *next;
    uint64_t mask;
    unsigned shift;
} dumped_nodes;

void dumped_nodes_init(dumped_nodes *self, snapshot *heap);
void dumped_nodes_clear(dumped_nodes *self);
void dumped_nodes_grow(dumped_nodes *self, size_t edges);

/* Where the targets of the next node's edges go. It may be called again, for more of them. */
static inline uint64_t *dumped_nodes_room(dumped_nodes *self, size_t edges) {
    if (G_UNLIKELY(self->edge_count + edges > self->edge_room ||
                   self->heap->node_limit + 1 >= self->node_room))
        dumped_nodes_grow(self, edges);
    return self->targets + self->edge_count;
}

static inline snapshot_node dumped_nodes_add(dumped_nodes *self, uint64_t id, uint32_t shape,
                                             uint32_t length, size_t edges) {
    snapshot *heap = self->heap;
    snapshot_node node = heap->node_limit++;
    heap->ids[node] = id;
    heap->shape_of[node] = shape;
    heap->sizes[node] = length;
    heap->first_edge[node + 1] = self->edge_count += edges;
    return node;
}

/* Gives the snapshot its edges. Returns how many lead to no object of the dump. */
uint64_t dumped_nodes_link(dumped_nodes *self);
/* After linking. 0 if there is none. */
snapshot_node dumped_nodes_find(const dumped_nodes *self, uint64_t id);

#endif
