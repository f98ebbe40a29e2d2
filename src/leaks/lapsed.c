#include "leaks/lapsed.h"

#include "snapshot/naming.h"

enum {
    BORN_TOGETHER = 4, /* nodes, which a snapshot numbers in order of birth */
    MOST_ROUNDS = 3,   /* one table's values may be the keys of the next */
};

static bool is_weak(const snapshot *graph, snapshot_node node) {
    return snapshot_ignored_edge(graph, node) != SNAPSHOT_NO_EDGE;
}

static bool is_link(const snapshot *graph, snapshot_node node) {
    return node && is_collection_node(snapshot_shape_of(graph, node)->title);
}

/* An entry whose key is not strongly held stays until a collector tells the table's queue. A
 * reference that has no queue, or has been put into it, has no such excuse. */
static bool awaits_collector(const root_paths *paths, snapshot_node reference) {
    const snapshot *graph = paths->heap;
    snapshot_node key = snapshot_edges(graph, reference)[snapshot_ignored_edge(graph, reference)];
    if (key && paths->sort[key] != PATH_SOFT && paths->sort[key] != PATH_WEAK)
        return false;
    snapshot_node queue = snapshot_follow(graph, reference, "queue");
    return queue && !g_str_has_suffix(snapshot_shape_of(graph, queue)->title, "Queue$Null");
}

/* Some entries are not references, but make one that leads back to them from the queue. */
static snapshot_node entry_of(const root_paths *paths, snapshot_node reference) {
    const snapshot *graph = paths->heap;
    snapshot_node holder = paths->parent[reference];
    if (!holder || reference - holder > BORN_TOGETHER || is_weak(graph, holder))
        return reference;
    for (uint32_t i = SNAPSHOT_FIRST_SLOT; i < snapshot_edge_count(graph, reference); i++) {
        if (snapshot_edges(graph, reference)[i] == holder)
            return holder;
    }
    return reference;
}

/* Returns whether it found any new ones. `is_entry` is by node. */
static bool find_entries(const root_paths *paths, bool *is_entry) {
    const snapshot *graph = paths->heap;
    bool has_found = false;
    for (snapshot_node node = 1; node < graph->node_limit; node++) {
        if (!is_weak(graph, node) || is_entry[node] || !awaits_collector(paths, node))
            continue;
        snapshot_node entry = entry_of(paths, node), holder = paths->parent[entry];
        has_found = is_entry[node] = is_entry[entry] = true;
        is_entry[holder] |= is_link(graph, holder) && !is_weak(graph, holder);
    }
    return has_found;
}

static void mark_below(root_paths *paths, const bool *is_entry) {
    const snapshot *graph = paths->heap;
    for (uint32_t i = 0; i < paths->count; i++) {
        snapshot_node node = paths->order[i], parent = paths->parent[node];
        bool is_held = paths->sort[parent] == PATH_WEAK && !is_weak(graph, node) &&
                       !(is_entry[parent] && is_link(graph, parent) && is_link(graph, node));
        if (is_entry[node] || is_held)
            paths->sort[node] = PATH_WEAK;
    }
}

void lapsed_mark(root_paths *paths) {
    g_autofree bool *is_entry = g_new0(bool, paths->heap->node_limit);
    for (int round = 0; round < MOST_ROUNDS && find_entries(paths, is_entry); round++)
        mark_below(paths, is_entry);
}
