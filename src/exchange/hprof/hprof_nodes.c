#include "exchange/hprof/hprof_nodes.h"

#include "snapshot/tables.h"

#include <string.h>

enum {
    FIRST_ROOM = 1 << 10,
    NEIGHBOURHOOD_BITS = 10,
    LOOK_AHEAD = 16 /* edges */
};

void dumped_nodes_init(dumped_nodes *self, snapshot *heap) {
    *self = (dumped_nodes){.heap = heap};
    dumped_nodes_grow(self, 1);
    heap->first_edge[0] = 0;
    dumped_nodes_add(self, 0, 0, 0, 0);
}

void dumped_nodes_clear(dumped_nodes *self) {
    g_free(self->targets);
    g_free(self->buckets);
    g_free(self->next);
}

void dumped_nodes_grow(dumped_nodes *self, size_t edges) {
    snapshot *heap = self->heap;
    if (self->edge_count + edges > self->edge_room) {
        self->edge_room = (self->edge_count + edges) / 2 * 3 + FIRST_ROOM;
        self->targets = on_huge_pages(g_renew(uint64_t, self->targets, self->edge_room));
    }
    if (heap->node_limit + 1 >= self->node_room) {
        self->node_room = self->node_room / 2 * 3 + FIRST_ROOM;
        heap->ids = on_huge_pages(g_renew(uint64_t, heap->ids, self->node_room));
        heap->sizes = on_huge_pages(g_renew(uint64_t, heap->sizes, self->node_room));
        heap->shape_of = on_huge_pages(g_renew(uint32_t, heap->shape_of, self->node_room));
        heap->first_edge = on_huge_pages(g_renew(uint32_t, heap->first_edge, self->node_room));
    }
}

/* An object mostly refers to its neighbours, so neighbours get neighbouring buckets. */
static inline snapshot_node *bucket_of(const dumped_nodes *self, uint64_t id) {
    uint64_t key = id >> self->shift;
    uint64_t start = (key >> NEIGHBOURHOOD_BITS) * UINT64_C(0x9E3779B97F4A7C15) >> 32;
    return &self->buckets[(start + key) & self->mask];
}

static void index_nodes(dumped_nodes *self) {
    const snapshot *heap = self->heap;
    uint64_t bits = UINT64_C(1) << 63;
    for (snapshot_node node = 1; node < heap->node_limit; node++)
        bits |= heap->ids[node];
    self->shift = __builtin_ctzll(bits);
    self->mask = (UINT64_C(2) << g_bit_storage(heap->node_limit)) - 1;
    self->buckets = NEW_TABLE(snapshot_node, self->mask + 1);
    self->next = g_new(snapshot_node, heap->node_limit);
    for (snapshot_node node = heap->node_limit; --node > 0;) {
        snapshot_node *bucket = bucket_of(self, heap->ids[node]);
        self->next[node] = *bucket;
        *bucket = node;
    }
}

snapshot_node dumped_nodes_find(const dumped_nodes *self, uint64_t id) {
    snapshot_node node = id ? *bucket_of(self, id) : 0;
    while (node && self->heap->ids[node] != id)
        node = self->next[node];
    return node;
}

/* The nodes overwrite the ids, which are twice as wide. */
uint64_t dumped_nodes_link(dumped_nodes *self) {
    index_nodes(self);
    uint64_t dangling = 0;
    for (size_t i = 0; i < self->edge_count; i++) {
        if (i + 2 * LOOK_AHEAD < self->edge_count) {
            __builtin_prefetch(bucket_of(self, self->targets[i + 2 * LOOK_AHEAD]));
            snapshot_node first = *bucket_of(self, self->targets[i + LOOK_AHEAD]);
            __builtin_prefetch(&self->heap->ids[first]);
            __builtin_prefetch(&self->next[first]);
        }
        snapshot_node node = dumped_nodes_find(self, self->targets[i]);
        dangling += self->targets[i] && !node;
        memcpy((char *)self->targets + i * sizeof node, &node, sizeof node);
    }
    self->heap->edges =
        g_realloc_n(g_steal_pointer(&self->targets), self->edge_count + 1, sizeof(snapshot_node));
    return dangling;
}
