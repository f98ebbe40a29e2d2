/*
 * The search goes down the dominator tree through each large object. Each subtree that it does not
 * enter goes on the pile of its holder's route. So the items of a collection make one pile, even
 * those that something else holds too, and so do the like collections of a pool's threads.
 */
#include "snapshot/accumulations.h"

#include "snapshot/naming.h"

enum {
    LARGE_POOL = 200, /* threads that may share a pile */
    DEEPEST = 1000,
    LIST_REPEATS = 3 /* a class that comes this often on the way down is a list's link */
};

typedef struct item_total {
    snapshot_node example;
    uint64_t objects, retained;
} item_total;

typedef struct pile {
    uint64_t bytes;
    GHashTable *items; /* a class's name -> item_total */
} pile;

typedef struct pile_search {
    const dominator_tree *tree;
    const route_set *routes;
    uint64_t least;
    GHashTable *piles;   /* by the route of the holder */
    GHashTable *on_path; /* a title -> how often the way down has met it */
} pile_search;

static void free_pile(void *data) {
    g_hash_table_unref(((pile *)data)->items);
    g_free(data);
}

/* All the parts of one collection share a pile. */
static pile *pile_at(const pile_search *self, uint32_t holder) {
    holder = route_at(self->routes, holder)->collection;
    pile *found = g_hash_table_lookup(self->piles, GUINT_TO_POINTER(holder));
    if (!found) {
        found = g_new(pile, 1);
        *found = (pile){.items = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
        g_hash_table_insert(self->piles, GUINT_TO_POINTER(holder), found);
    }
    return found;
}

static void count_item(pile *to, const dominator_tree *tree, uint32_t place, uint64_t retained) {
    const char *name = dominators_shape(tree, place)->class_name;
    item_total *total = g_hash_table_lookup(to->items, name);
    if (!total) {
        total = g_new0(item_total, 1);
        total->example = tree->nodes[place];
        g_hash_table_insert(to->items, (void *)name, total);
    }
    total->objects++;
    total->retained += retained;
}

/* Its items are the first objects that are no collection's own, and the links that follow them. */
static void add_subtree(pile *to, const dominator_tree *tree, uint32_t top) {
    to->bytes += tree->retained[top];
    const char *item = NULL;
    for (uint32_t place = top, item_end = top; place < tree->ends[top]; place++) {
        const char *name = dominators_shape(tree, place)->class_name;
        if (place < item_end) {
            if (name == item)
                count_item(to, tree, place, 0);
        } else if (is_plumbing(name)) { /* they win only if they hold next to nothing else */
            count_item(to, tree, place, tree->heap->sizes[tree->nodes[place]] / 20);
        } else {
            count_item(to, tree, place, tree->retained[place]);
            item = name;
            item_end = tree->ends[place];
        }
    }
}

static guint times_met(const pile_search *self, const char *title) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(self->on_path, title));
}

/* Whether it is large, and neither a leaf nor the first link of a list. */
static bool leads_on(const pile_search *self, uint32_t place) {
    const dominator_tree *tree = self->tree;
    const char *title = dominators_shape(tree, place)->title;
    const root_paths *paths = self->routes->paths;
    snapshot_node node = tree->nodes[place];
    bool is_thread = !paths->parent[node] &&
                     snapshot_root_at(tree->heap, paths->edge[node])->kind == INQ_ROOT_THREAD;
    if (tree->retained[place] < self->least / (is_thread ? LARGE_POOL : 1) ||
        tree->ends[place] == place + 1)
        return false;
    FOR_EACH_DOMINATED(child, tree, place) {
        if (dominators_shape(tree, child)->title == title && !is_plumbing(title) &&
            tree->retained[child] > tree->retained[place] / 3)
            return false;
    }
    return times_met(self, title) < LIST_REPEATS;
}

static void descend(const pile_search *self, uint32_t place, unsigned depth) {
    const dominator_tree *tree = self->tree;
    const char *title = dominators_shape(tree, place)->title;
    guint met = times_met(self, title);
    g_hash_table_insert(self->on_path, (void *)title, GUINT_TO_POINTER(met + 1));
    FOR_EACH_DOMINATED(child, tree, place) {
        uint32_t own = self->routes->route_of[tree->nodes[child]];
        uint32_t holder = route_at(self->routes, own)->parent;
        if (depth < DEEPEST && leads_on(self, child))
            descend(self, child, depth + 1);
        else
            add_subtree(pile_at(self, holder ? holder : own), tree, child);
    }
    g_hash_table_insert(self->on_path, (void *)title, GUINT_TO_POINTER(met));
}

static accumulation sum_up(const pile *each) {
    item_total best = {0};
    GHashTableIter items;
    void *item;
    for (g_hash_table_iter_init(&items, each->items);
         g_hash_table_iter_next(&items, NULL, &item);) {
        const item_total *total = item;
        if (!best.example || total->retained > best.retained ||
            (total->retained == best.retained && total->example < best.example))
            best = *total;
    }
    return (accumulation){best.example, best.objects, each->bytes};
}

static int compare_accumulations(const void *first, const void *second) {
    const accumulation *a = first, *b = second;
    return (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

GArray *accumulations_find(const dominator_tree *tree, const route_set *routes,
                           uint64_t least_bytes) {
    g_autoptr(GHashTable) piles = g_hash_table_new_full(NULL, NULL, NULL, free_pile);
    g_autoptr(GHashTable) on_path = g_hash_table_new(NULL, NULL);
    descend(&(pile_search){tree, routes, least_bytes, piles, on_path}, 0, 0);
    GArray *found = g_array_new(FALSE, FALSE, sizeof(accumulation));
    GHashTableIter each;
    void *one;
    for (g_hash_table_iter_init(&each, piles); g_hash_table_iter_next(&each, NULL, &one);) {
        if (((const pile *)one)->bytes >= least_bytes)
            g_array_append_vals(found, (accumulation[]){sum_up(one)}, 1);
    }
    g_array_sort(found, compare_accumulations);
    return found;
}
