/* Which objects would die with which. A dominates B if every path from a root to B passes A. */
#ifndef INQUEST_SNAPSHOT_DOMINATORS_H
#define INQUEST_SNAPSHOT_DOMINATORS_H

#include "snapshot/snapshot.h"

/* The tree lies in pre-order, so what the node at a place retains is the places from there to its
 * end. Place 0 stands for the roots, and retains all that is reachable. */
typedef struct dominator_tree {
    const snapshot *heap;
    snapshot_node *nodes; /* these four are by place */
    uint32_t *shape_of;
    uint32_t *ends;
    uint64_t *retained;
    uint32_t *place_of; /* by node; 0 for one that no root reaches */
} dominator_tree;

dominator_tree *dominators_find(const snapshot *heap);
void dominators_free(dominator_tree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(dominator_tree, dominators_free)

#define FOR_EACH_DOMINATED(child, tree, place)                                                     \
    for (uint32_t child = (place) + 1; child < (tree)->ends[place]; child = (tree)->ends[child])

static inline const snapshot_shape *dominators_shape(const dominator_tree *tree, uint32_t place) {
    return &g_array_index(tree->heap->shapes, snapshot_shape, tree->shape_of[place]);
}

/* The place of the immediate dominator. It takes time. */
uint32_t dominators_parent(const dominator_tree *tree, uint32_t place);

#endif
