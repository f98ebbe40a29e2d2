#include "snapshot/routes.h"

#include "input/slice.h"
#include "snapshot/naming.h"

enum {
    LOOK_BACK = 8,  /* steps: enough to see two turns of a list with four objects to a link */
    STEPS_NAMED = 3 /* besides the first */
};

typedef struct step {
    uint32_t parent;
    const char *edge, *title;
    uint32_t route;
} step;

static guint hash_step(const void *key) {
    const step *each = key;
    uint64_t mixed = each->parent + (uintptr_t)each->edge * 31 + (uintptr_t)each->title * 1021;
    return (guint)(mixed * UINT64_C(0x9E3779B97F4A7C15) >> 32);
}

static gboolean are_equal(const void *first, const void *second) {
    const step *a = first, *b = second;
    return a->parent == b->parent && a->edge == b->edge && a->title == b->title;
}

static uint32_t routes_step(const route_set *set, uint32_t parent, const char *edge,
                            const char *title) {
    const step *known = g_hash_table_lookup(set->by_step, &(step){parent, edge, title, 0});
    return known ? known->route : 0;
}

/* The earlier route that this step only comes round to again, or 0. One repeat is no loop, unless
 * it is direct: it may be a map of maps. */
static uint32_t loop_of(const route_set *set, const step *next) {
    const route *holder = route_at(set, next->parent);
    if (holder->title == next->title && !g_str_has_suffix(next->title, "[]"))
        return next->parent;
    uint32_t nearest = 0;
    uint32_t index = next->parent;
    for (int i = 0; index && i < LOOK_BACK; i++, index = route_at(set, index)->parent) {
        if (route_at(set, index)->title != next->title || route_at(set, index)->edge != next->edge)
            continue;
        if (nearest)
            return nearest;
        nearest = index;
    }
    return 0;
}

/* A step inside a collection tells nothing. */
static uint32_t add_route(route_set *set, const step *last, snapshot_node node) {
    uint32_t index = set->routes->len;
    const route *holder = route_at(set, last->parent);
    route added = {last->parent, last->edge, last->title, node,
                   .is_plumbing = is_plumbing(last->title)};
    added.collection = added.is_plumbing && holder->is_plumbing ? holder->collection : index;
    if (last->parent) {
        bool is_named =
            !holder->parent || !holder->is_plumbing || g_str_equal(last->edge, "referent");
        added.first_named = holder->parent ? holder->first_named : index;
        added.last_named = is_named ? index : holder->last_named;
    }
    g_array_append_val(set->routes, added);
    return index;
}

static uint32_t take_step(route_set *set, step next, snapshot_node node) {
    next.route = routes_step(set, next.parent, next.edge, next.title);
    if (next.route)
        return next.route;
    next.route = loop_of(set, &next);
    if (!next.route)
        next.route = add_route(set, &next, node);
    g_hash_table_add(set->by_step, g_memdup2(&next, sizeof next));
    return next.route;
}

/* Threads of a pool merge, and so do the lines of a method. */
static const char *root_step(const snapshot_root *root) {
    if (root->method)
        return root->method;
    bool is_class = root->kind == INQ_ROOT_CLASS_LOADER;
    return root->is_inferred ? "inferred"
                             : inq_root_kind_name(is_class ? INQ_ROOT_SYSTEM_CLASS : root->kind);
}

route_set *routes_find(const root_paths *paths) {
    const snapshot *heap = paths->heap;
    route_set *set = g_new(route_set, 1);
    *set = (route_set){
        .paths = paths,
        .routes = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(route)), 1),
        .route_of = g_new0(uint32_t, heap->node_limit),
        .by_step = g_hash_table_new_full(hash_step, are_equal, g_free, NULL),
    };
    for (uint32_t i = 0; i < paths->count; i++) {
        snapshot_node node = paths->order[i], holder = paths->parent[node];
        step next = {
            .parent = set->route_of[holder],
            .edge = holder ? snapshot_label(heap, holder, paths->edge[node])->name
                           : root_step(snapshot_root_at(heap, paths->edge[node])),
            .title = snapshot_shape_of(heap, node)->title,
        };
        set->route_of[node] = take_step(set, next, node);
        route *taken = &g_array_index(set->routes, route, set->route_of[node]);
        taken->objects++;
        taken->bytes += heap->sizes[node];
    }
    return set;
}

uint32_t *routes_match(const route_set *before, const route_set *after) {
    uint32_t *matches = g_new0(uint32_t, after->routes->len);
    for (uint32_t index = 1; index < after->routes->len; index++) {
        const route *each = route_at(after, index);
        if (!each->parent || matches[each->parent])
            matches[index] = routes_step(before, matches[each->parent], each->edge, each->title);
    }
    return matches;
}

void routes_free(route_set *set) {
    g_array_unref(set->routes);
    g_free(set->route_of);
    g_hash_table_unref(set->by_step);
    g_free(set);
}

/* "Cache.entries". */
static char *name_step(const route_set *set, uint32_t index) {
    const route *last = route_at(set, index);
    g_autofree char *brief = name_briefly(route_at(set, last->parent)->title);
    slice name = slice_of(brief);
    slice_skip(&name, "class ");
    return g_strconcat(name.start, g_str_equal(last->edge, "[]") ? NULL : ".", last->edge, NULL);
}

static void prepend_part(GString *text, char *part) {
    g_string_prepend(g_string_prepend(text, text->len ? " → " : ""), part);
    g_free(part);
}

/* It starts with the root, unless a static or a thread's field says as much. */
char *route_name(const route_set *set, uint32_t index) {
    const snapshot *heap = set->paths->heap;
    uint32_t first = route_at(set, index)->first_named, named = route_at(set, index)->last_named;
    snapshot_node top = route_at(set, first ? route_at(set, first)->parent : index)->example;
    uint32_t start = set->paths->sort[top] == PATH_LASTING ? first : 0;
    GString *text = g_string_new(NULL);
    for (int i = 0; i < STEPS_NAMED && named != start; i++) {
        prepend_part(text, name_step(set, named));
        named = route_at(set, route_at(set, named)->parent)->last_named;
    }
    if (named != start)
        prepend_part(text, g_strdup("…"));
    snapshot_root root = *snapshot_root_at(heap, set->paths->edge[top]);
    root.thread = NULL;
    root.line = 0;
    prepend_part(text, start ? name_step(set, start) : name_root(heap, &root));
    return g_string_free(text, FALSE);
}
