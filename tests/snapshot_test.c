/* Dominators, paths and growth, on graphs that are made here. */
#include "snapshot/accumulations.h"
#include "snapshot/growth.h"
#include "snapshot/histogram.h"

enum {
    SLOTS = 3,
    EDGES = SNAPSHOT_FIRST_SLOT + SLOTS,
    SIZE = 16
};

/* The shapes. A Reference's referent is its first slot. */
enum {
    PLAIN = 1 + INQ_STRONG,
    SOFT,
    WEAK,
    FINAL,
    PHANTOM,
    ITEM,
    HOLDER
};

static snapshot *new_graph(uint32_t nodes) {
    snapshot *heap = snapshot_new();
    static const char *const names[] = {"Plain",   "Soft", "Weak",  "Final",
                                        "Phantom", "Item", "Holder"};
    for (uint32_t i = 0; i < G_N_ELEMENTS(names); i++) {
        uint32_t index = snapshot_add_shape(heap, names[i], NULL);
        for (int slot = 0; slot < SLOTS; slot++)
            snapshot_add_label(heap, index, (edge_label){.name = (char[]){'a' + slot, 0}});
        snapshot_shape *shape = &g_array_index(heap->shapes, snapshot_shape, index);
        if (index >= SOFT && index <= PHANTOM) {
            shape->strength = index - PLAIN;
            shape->referent_edge = SNAPSHOT_FIRST_SLOT;
        }
    }
    heap->node_limit = nodes + 1;
    heap->ids = g_new0(uint64_t, nodes + 1);
    heap->sizes = g_new0(uint64_t, nodes + 1);
    heap->shape_of = g_new0(uint32_t, nodes + 1);
    heap->first_edge = g_new0(uint32_t, nodes + 2);
    heap->edges = g_new0(snapshot_node, nodes * EDGES);
    for (snapshot_node node = 1; node <= nodes; node++) {
        heap->ids[node] = node;
        heap->sizes[node] = SIZE;
        heap->shape_of[node] = PLAIN;
        heap->first_edge[node + 1] = node * EDGES;
    }
    return heap;
}

static void refer(snapshot *heap, snapshot_node from, int slot, snapshot_node to) {
    heap->edges[heap->first_edge[from] + SNAPSHOT_FIRST_SLOT + slot] = to;
}

static void add_root(snapshot *heap, snapshot_node node, inq_root_kind kind) {
    g_array_append_val(heap->roots, ((snapshot_root){node, .kind = kind}));
}

static snapshot *random_graph(void) {
    int nodes = g_test_rand_int_range(1, 90);
    snapshot *heap = new_graph(nodes);
    double density = g_test_rand_double_range(0.2, 0.9), locality = g_test_rand_double();
    for (int node = 1; node <= nodes; node++) {
        heap->sizes[node] = g_test_rand_int_range(1, 1000);
        heap->shape_of[node] = g_test_rand_bit() ? PLAIN : g_test_rand_int_range(PLAIN, HOLDER + 1);
        for (int slot = 0; slot < SLOTS; slot++) {
            int near = node + g_test_rand_int_range(-2, 4);
            int target = g_test_rand_double() < locality ? CLAMP(near, 1, nodes)
                                                         : g_test_rand_int_range(1, nodes + 1);
            refer(heap, node, slot, g_test_rand_double() < density ? target : 0);
        }
    }
    add_root(heap, 1, INQ_ROOT_STACK);
    for (int more = g_test_rand_int_range(0, 3); more > 0; more--)
        add_root(heap, g_test_rand_int_range(1, nodes + 1), g_test_rand_int_range(0, 8));
    heap->counts_weak = g_test_rand_bit();
    return heap;
}

static void mark(const snapshot *heap, snapshot_node node, snapshot_node avoided, bool *marks) {
    if (!node || node == avoided || marks[node])
        return;
    marks[node] = true;
    bool is_weak = heap->shape_of[node] == WEAK || heap->shape_of[node] == PHANTOM;
    for (int slot = is_weak && !heap->counts_weak; slot < SLOTS; slot++)
        mark(heap, snapshot_edges(heap, node)[SNAPSHOT_FIRST_SLOT + slot], avoided, marks);
}

static bool *reached_without(const snapshot *heap, snapshot_node avoided) {
    bool *marks = g_new0(bool, heap->node_limit);
    for (guint i = 0; i < heap->roots->len; i++)
        mark(heap, snapshot_root_at(heap, i)->node, avoided, marks);
    return marks;
}

static void check_against_removal(const snapshot *heap) {
    g_autoptr(dominator_tree) tree = dominators_find(heap);
    g_autofree bool *alive = reached_without(heap, 0);
    g_autofree bool *dies_with_an_item = g_new0(bool, heap->node_limit);
    for (snapshot_node node = 1; node < heap->node_limit; node++) {
        uint32_t place = tree->place_of[node];
        g_assert_cmpint(place != 0, ==, alive[node]);
        g_autofree bool *left = reached_without(heap, node);
        uint64_t freed = 0;
        for (snapshot_node other = 1; place && other < heap->node_limit; other++) {
            bool dies = alive[other] && !left[other];
            uint32_t at = tree->place_of[other];
            g_assert_cmpint(at >= place && at < tree->ends[place], ==, dies);
            freed += dies ? heap->sizes[other] : 0;
            dies_with_an_item[other] |= dies && heap->shape_of[node] == ITEM;
        }
        g_assert_cmpuint(place ? tree->retained[place] : 0, ==, freed);
    }
    g_autoptr(GArray) totals = histogram_of(tree);
    uint64_t by_items = 0;
    for (guint i = 0; i < totals->len; i++) {
        const class_total *each = &g_array_index(totals, class_total, i);
        by_items += g_str_equal(each->name, "Item") ? each->retained : 0;
    }
    for (snapshot_node node = 1; node < heap->node_limit; node++)
        by_items -= dies_with_an_item[node] ? heap->sizes[node] : 0;
    g_assert_cmpuint(by_items, ==, 0);
}

static void dominators_equal_brute_force(void) {
    for (int round = g_test_slow() ? 50000 : 1500; round > 0; round--) {
        g_autoptr(snapshot) heap = random_graph();
        check_against_removal(heap);
    }
}

static void paths_are_real_and_reach_all(void) {
    for (int round = 0; round < 1000; round++) {
        g_autoptr(snapshot) heap = random_graph();
        g_autoptr(root_paths) paths = paths_find(heap);
        g_autofree bool *waiting = reached_without(heap, 0);
        for (uint32_t i = 0; i < paths->count; i++) {
            snapshot_node node = paths->order[i], parent = paths->parent[node];
            g_assert_true(waiting[node] && !waiting[parent]);
            waiting[node] = false;
            g_assert_cmpuint(node, ==,
                             parent ? snapshot_edges(heap, parent)[paths->edge[node]]
                                    : snapshot_root_at(heap, paths->edge[node])->node);
            g_assert_cmpint(paths->sort[parent], <=, paths->sort[node]);
        }
        g_assert_null(memchr(waiting, true, heap->node_limit));
    }
}

static void inferred_roots_are_fewest(void) {
    for (int round = 0; round < 1000; round++) {
        g_autoptr(snapshot) heap = random_graph();
        guint recorded = heap->roots->len;
        snapshot_infer_roots(heap);
        g_autofree bool *alive = reached_without(heap, 0);
        g_assert_null(memchr(alive + 1, false, heap->node_limit - 1));
        for (guint i = recorded; i < heap->roots->len; i++) {
            snapshot_node *root = &g_array_index(heap->roots, snapshot_root, i).node, node = *root;
            *root = 0;
            g_autofree bool *left = reached_without(heap, 0);
            g_assert_false(left[node]);
            *root = node;
        }
    }
}

/* Each way to the target is longer than those that are worse. They are cut from the best on. */
static void better_sorts_beat_shorter_paths(void) {
    static const struct {
        path_sort sort;
        inq_root_kind root;
        uint32_t last_shape;
    } ways[] = {
        {PATH_LASTING, INQ_ROOT_SYSTEM_CLASS, PLAIN}, {PATH_FRAME, INQ_ROOT_STACK, PLAIN},
        {PATH_NATIVE, INQ_ROOT_JNI_GLOBAL, PLAIN},    {PATH_VM, INQ_ROOT_VM, PLAIN},
        {PATH_SOFT, INQ_ROOT_THREAD, SOFT},           {PATH_FINALIZER, INQ_ROOT_THREAD, FINAL},
        {PATH_INFERRED, INQ_ROOT_VM, PLAIN},          {PATH_NONE, INQ_ROOT_THREAD, WEAK},
    };
    enum {
        TARGET = 1,
        WAYS = G_N_ELEMENTS(ways)
    };
    g_autoptr(snapshot) heap = new_graph(WAYS * WAYS + 1);
    snapshot_node last[WAYS], next = TARGET + 1;
    for (int way = WAYS - 1; way >= 0; way--) {
        g_array_append_val(heap->roots,
                           ((snapshot_root){next, ways[way].root,
                                            .is_inferred = ways[way].sort == PATH_INFERRED}));
        for (int length = WAYS - way; length > 1; length--, next++)
            refer(heap, next, 0, next + 1);
        heap->shape_of[next] = ways[way].last_shape;
        refer(heap, last[way] = next++, 0, TARGET);
    }
    for (int way = 0; way < WAYS; way++) {
        g_autoptr(root_paths) paths = paths_find(heap);
        g_assert_cmpint(paths->sort[TARGET], ==, ways[way].sort);
        g_assert_cmpuint(paths->parent[TARGET], ==, ways[way].sort ? last[way] : 0);
        refer(heap, last[way], 0, 0);
    }
}

/* A list of millions, whose links point back, and whose items a second list holds too. */
static void deep_lists_need_no_stack(void) {
    const uint32_t length = 1000000, items = length, second = 2 * length;
    g_autoptr(snapshot) heap = new_graph(3 * length);
    for (snapshot_node node = 1; node <= length; node++) {
        refer(heap, node, 0, node < length ? node + 1 : 0);
        refer(heap, node, 1, node - 1);
        refer(heap, node, 2, items + node);
        heap->shape_of[items + node] = ITEM;
        refer(heap, second + node, 0, node < length ? second + node + 1 : 0);
        refer(heap, second + node, 1, items + node);
    }
    add_root(heap, 1, INQ_ROOT_THREAD);
    add_root(heap, second + 1, INQ_ROOT_STACK);
    snapshot_infer_roots(heap);
    g_autoptr(dominator_tree) tree = dominators_find(heap);
    g_assert_cmpuint(tree->retained[tree->place_of[1]], ==, length * SIZE);
    g_assert_cmpuint(tree->retained[tree->place_of[length / 2 + 1]], ==, length / 2 * SIZE);
    g_assert_cmpuint(dominators_parent(tree, tree->place_of[items + length]), ==, 0);
    g_autoptr(root_paths) paths = paths_find(heap);
    g_autoptr(route_set) routes = routes_find(paths);
    g_assert_cmpuint(route_at(routes, routes->route_of[items + length])->objects, ==, length);
    g_autoptr(GArray) piles = accumulations_find(tree, routes, length);
    g_assert_cmpuint(piles->len, ==, 2);
}

/* Holder 1 is a root. It has two holders, of which one has a list of plain links with items. */
static snapshot *holder_with_list(uint32_t length, int slot) {
    snapshot *heap = new_graph(3 + 2 * length);
    heap->shape_of[1] = HOLDER;
    heap->shape_of[2] = heap->shape_of[3] = SOFT;
    add_root(heap, 1, INQ_ROOT_THREAD);
    refer(heap, 1, 0, 2);
    refer(heap, 1, 1, 3);
    for (snapshot_node link = 4, previous = 2 + slot; link < heap->node_limit; link += 2) {
        refer(heap, previous, 1, link);
        refer(heap, link, 2, link + 1);
        heap->shape_of[link + 1] = ITEM;
        previous = link;
    }
    return heap;
}

static uint64_t bytes_grown(snapshot *before, snapshot *after) {
    g_autoptr(snapshot) first = before;
    g_autoptr(snapshot) second = after;
    g_autoptr(root_paths) paths_before = paths_find(first);
    g_autoptr(root_paths) paths_after = paths_find(second);
    g_autoptr(route_set) then = routes_find(paths_before);
    g_autoptr(route_set) now = routes_find(paths_after);
    g_autoptr(GArray) found = growth_find(then, now, 1);
    g_assert_cmpuint(found->len, <=, 1);
    return found->len ? g_array_index(found, growth, 0).bytes : 0;
}

static void a_move_is_no_growth(void) {
    g_assert_cmpuint(bytes_grown(holder_with_list(100, 0), holder_with_list(150, 0)), ==,
                     100 * SIZE);
    g_assert_cmpuint(bytes_grown(holder_with_list(150, 0), holder_with_list(100, 0)), ==, 0);
    g_assert_cmpuint(bytes_grown(holder_with_list(100, 0), holder_with_list(100, 1)), ==, 0);
    g_assert_cmpuint(bytes_grown(holder_with_list(100, 0), holder_with_list(200, 1)), ==,
                     200 * SIZE);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/snapshot/dominators-equal-brute-force", dominators_equal_brute_force);
    g_test_add_func("/snapshot/paths-are-real-and-reach-all", paths_are_real_and_reach_all);
    g_test_add_func("/snapshot/inferred-roots-are-fewest", inferred_roots_are_fewest);
    g_test_add_func("/snapshot/better-sorts-beat-shorter-paths", better_sorts_beat_shorter_paths);
    g_test_add_func("/snapshot/deep-lists-need-no-stack", deep_lists_need_no_stack);
    g_test_add_func("/snapshot/a-move-is-no-growth", a_move_is_no_growth);
    return g_test_run();
}
