/* One breadth-first search, which takes in a worse sort of start each time that it runs dry. */
#include "snapshot/paths.h"

#include "snapshot/tables.h"

typedef struct search {
    root_paths *paths;
    uint32_t scanned;                 /* of the order */
    GArray *waiting[PATH_SORT_COUNT]; /* References whose referents are not yet followed */
} search;

static path_sort sort_of_root(const snapshot_root *root) {
    static const path_sort sorts[INQ_ROOT_KIND_COUNT] = {
        [INQ_ROOT_SYSTEM_CLASS] = PATH_LASTING, [INQ_ROOT_CLASS_LOADER] = PATH_LASTING,
        [INQ_ROOT_THREAD] = PATH_LASTING,       [INQ_ROOT_STACK] = PATH_FRAME,
        [INQ_ROOT_JNI_LOCAL] = PATH_FRAME,      [INQ_ROOT_MONITOR] = PATH_FRAME,
        [INQ_ROOT_JNI_GLOBAL] = PATH_NATIVE,    [INQ_ROOT_VM] = PATH_VM,
    };
    return root->is_inferred ? PATH_INFERRED : sorts[root->kind];
}

static path_sort sort_of_referent(inq_strength strength) {
    return strength == INQ_SOFT ? PATH_SOFT : strength == INQ_FINAL ? PATH_FINALIZER : PATH_WEAK;
}

static inline void reach(root_paths *paths, snapshot_node node, snapshot_node parent, uint32_t edge,
                         path_sort sort) {
    if (!node || paths->sort[node])
        return;
    paths->sort[node] = sort;
    paths->parent[node] = parent;
    paths->edge[node] = edge;
    paths->order[paths->count++] = node;
}

static void scan(search *self, snapshot_node node, path_sort sort) {
    const snapshot *heap = self->paths->heap;
    const snapshot_shape *shape = snapshot_shape_of(heap, node);
    uint32_t skipped = snapshot_ignored_edge(heap, node);
    if (shape->strength != INQ_STRONG && skipped != shape->referent_edge &&
        sort_of_referent(shape->strength) > sort) {
        g_array_append_val(self->waiting[sort_of_referent(shape->strength)], node);
        skipped = shape->referent_edge;
    }
    const snapshot_node *targets = snapshot_edges(heap, node);
    uint32_t count = snapshot_edge_count(heap, node);
    for (uint32_t edge = 0; edge < count; edge++) {
        if (edge != skipped)
            reach(self->paths, targets[edge], node, edge, sort);
    }
}

static void take_in(search *self, path_sort sort) {
    root_paths *paths = self->paths;
    const snapshot *heap = paths->heap;
    for (uint32_t i = 0; i < heap->roots->len; i++) {
        if (sort_of_root(snapshot_root_at(heap, i)) == sort)
            reach(paths, snapshot_root_at(heap, i)->node, 0, i, sort);
    }
    for (guint i = 0; i < self->waiting[sort]->len; i++) {
        snapshot_node reference = g_array_index(self->waiting[sort], snapshot_node, i);
        uint32_t edge = snapshot_shape_of(heap, reference)->referent_edge;
        reach(paths, snapshot_edges(heap, reference)[edge], reference, edge, sort);
    }
    while (self->scanned < paths->count)
        scan(self, paths->order[self->scanned++], sort);
}

root_paths *paths_find(const snapshot *heap) {
    root_paths *paths = g_new(root_paths, 1);
    *paths = (root_paths){
        .heap = heap,
        .parent = NEW_TABLE(snapshot_node, heap->node_limit),
        .edge = NEW_TABLE(uint32_t, heap->node_limit),
        .sort = NEW_TABLE(uint8_t, heap->node_limit),
        .order = g_new(snapshot_node, heap->node_limit),
    };
    search self = {.paths = paths};
    for (path_sort sort = PATH_LASTING; sort < PATH_SORT_COUNT; sort++)
        self.waiting[sort] = g_array_new(FALSE, FALSE, sizeof(snapshot_node));
    for (path_sort sort = PATH_LASTING; sort < PATH_SORT_COUNT; sort++) {
        take_in(&self, sort);
        g_array_unref(self.waiting[sort]);
    }
    return paths;
}

void paths_free(root_paths *paths) {
    g_free(paths->parent);
    g_free(paths->edge);
    g_free(paths->sort);
    g_free(paths->order);
    g_free(paths);
}

const char *path_sort_name(path_sort sort) {
    static const char *const names[PATH_SORT_COUNT] = {
        "none", "lasting", "frame", "native", "vm", "soft", "finalizer", "weak", "inferred"};
    return names[sort];
}
