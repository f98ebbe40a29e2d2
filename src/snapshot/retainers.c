#include "snapshot/retainers.h"

#include "snapshot/naming.h"
#include "snapshot/tables.h"
#include "snapshot/values.h"

enum {
    DEEPEST = 24,
    WIDEST = 100,
    ALONE = 10, /* an object stands apart from its siblings if it retains this part of the heap */
    SMALLEST = 1000, /* a row below the top retains at least this part of the heap */
};

/* Objects of one class, which the group above holds in the same field or by no direct edge. */
typedef struct group {
    const char *title, *field;
    uint32_t alone; /* the place of its only member, if others may not join */
    GArray *places;
    uint32_t largest;
    uint64_t bytes, retained;
} group;

typedef struct grouper {
    const dominator_tree *tree;
    const root_paths *paths;
    const uint32_t *edges; /* by place: the dominator's own to it, or SNAPSHOT_NO_EDGE */
    report_table *table;
} grouper;

static guint hash_group(const void *key) {
    const group *each = key;
    return g_direct_hash(each->title) * 31 + g_direct_hash(each->field) + each->alone;
}

static gboolean are_equal(const void *first, const void *second) {
    const group *a = first, *b = second;
    return a->title == b->title && a->field == b->field && a->alone == b->alone;
}

static void free_group(void *data) {
    g_array_unref(((group *)data)->places);
    g_free(data);
}

static int compare_groups(const void *first, const void *second) {
    const group *a = *(group *const *)first, *b = *(group *const *)second;
    return (a->retained < b->retained) - (a->retained > b->retained);
}

typedef struct level {
    GHashTable *by_key;
    GPtrArray *groups;
    group *latest;
} level;

static void join(const grouper *self, level *below, uint32_t parent, uint32_t place) {
    const dominator_tree *tree = self->tree;
    group key = {.title = dominators_shape(tree, place)->title};
    if (self->edges[place] != SNAPSHOT_NO_EDGE)
        key.field = shape_label(dominators_shape(tree, parent), self->edges[place])->name;
    if (tree->retained[place] > tree->retained[0] / ALONE)
        key.alone = place;
    group *found = below->latest && are_equal(below->latest, &key)
                       ? below->latest
                       : g_hash_table_lookup(below->by_key, &key);
    if (!found) {
        key.places = g_array_new(FALSE, FALSE, sizeof place);
        key.largest = place;
        found = g_memdup2(&key, sizeof key);
        g_hash_table_add(below->by_key, found);
        g_ptr_array_add(below->groups, found);
    }
    g_array_append_val(found->places, place);
    found->retained += tree->retained[place];
    if (tree->retained[place] > tree->retained[found->largest])
        found->largest = place;
    below->latest = found;
}

/* A child of its parent's class is the next link of a list or a tree, and joins the parent. */
static GPtrArray *split(const grouper *self, group *above) {
    const dominator_tree *tree = self->tree;
    g_autoptr(GHashTable) by_key = g_hash_table_new(hash_group, are_equal);
    level below = {by_key, .groups = g_ptr_array_new_with_free_func(free_group)};
    for (guint i = 0; i < above->places->len; i++) {
        uint32_t place = g_array_index(above->places, uint32_t, i);
        above->bytes += tree->retained[place];
        FOR_EACH_DOMINATED(child, tree, place) {
            const snapshot_shape *shape = dominators_shape(tree, child);
            above->bytes -= tree->retained[child];
            if (shape->title == above->title && !shape->is_array)
                g_array_append_val(above->places, child);
            else
                join(self, &below, place, child);
        }
    }
    g_ptr_array_sort(below.groups, compare_groups);
    return below.groups;
}

/* Nothing above a top row tells what it is, so a large one names the nearest holder on its path. */
static char *name_top(const grouper *self, const group *each) {
    const snapshot *heap = self->tree->heap;
    snapshot_node node = self->tree->nodes[each->largest], holder = self->paths->parent[node];
    if (!each->alone || g_str_has_prefix(each->title, "class "))
        return g_strdup(each->title);
    g_autofree char *brief = name_briefly(each->title);
    if (!holder) {
        snapshot_root root = *snapshot_root_at(heap, self->paths->edge[node]);
        root.thread = NULL;
        g_autofree char *start = name_root(heap, &root);
        return g_strconcat(brief, ", from ", start, NULL);
    }
    g_autofree char *edge = name_edge(heap, holder, self->paths->edge[node]);
    g_autofree char *owner = name_briefly(snapshot_shape_of(heap, holder)->title);
    return g_strconcat(brief, ", from ", edge, " of ", owner, NULL);
}

static void add_row(const grouper *self, const group *each, size_t depth) {
    const snapshot *heap = self->tree->heap;
    snapshot_node node = self->tree->nodes[each->largest];
    const char *field = g_strcmp0(each->field, "[]") == 0 ? NULL : each->field;
    g_autofree char *brief = depth ? name_briefly(each->title) : name_top(self, each);
    g_autofree char *label = g_strconcat(field ? field : "", field ? ": " : "", brief, NULL);
    g_autofree char *id = name_id(heap, node);
    g_autofree char *value = values_describe(heap, node);
    REPORT_BRANCH(
        self->table, depth, report_text(label), report_name(each->title), report_name(field),
        report_count(each->places->len), report_bytes(each->bytes), report_bytes(each->retained),
        report_share(each->retained, self->tree->retained[0]), report_name(id), report_text(value));
}

static void add_groups(const grouper *self, const GPtrArray *groups, size_t depth) {
    for (guint i = 0; i < MIN(groups->len, WIDEST) && depth < DEEPEST; i++) {
        group *each = groups->pdata[i];
        if (depth && each->retained < self->tree->retained[0] / SMALLEST)
            break;
        g_autoptr(GPtrArray) below = split(self, each);
        add_row(self, each, depth);
        add_groups(self, below, depth + 1);
    }
}

/* In one pass, whose misses of the cache overlap. A holder that is above a place is its dominator.
 */
static uint32_t *find_direct_edges(const dominator_tree *tree, const root_paths *paths) {
    uint32_t *edges = NEW_TABLE(uint32_t, tree->ends[0]);
    for (snapshot_node node = 1; node < tree->heap->node_limit; node++) {
        uint32_t place = tree->place_of[node], holder = tree->place_of[paths->parent[node]];
        bool is_direct = (holder != 0) & (holder < place) & (place < tree->ends[holder]);
        edges[place] = is_direct ? paths->edge[node] : SNAPSHOT_NO_EDGE;
    }
    return edges;
}

/* clang-format off */
#define TREE_COLUMNS(value)                                                                        \
    {{NULL, "Object", REPORT_TEXT},          {"class", NULL, REPORT_NAME},                         \
     {"field", NULL, REPORT_NAME},           {"objects", "Objects", REPORT_COUNT},                 \
     {"bytes", NULL, REPORT_BYTES},          {"retained", "Retained", REPORT_BYTES},               \
     {"share", "Share", REPORT_SHARE},       {"id", "Largest", REPORT_NAME},                       \
     {"value", value, REPORT_TEXT},          {0}}
/* clang-format on */

void retainers_report(const dominator_tree *tree, const root_paths *paths, report *to) {
    static const report_column plain[] = TREE_COLUMNS(NULL), with_values[] = TREE_COLUMNS("Value");
    g_autofree uint32_t *edges = find_direct_edges(tree, paths);
    grouper self = {tree, paths, edges,
                    report_add_tree(to, "dominators", "What keeps the heap alive",
                                    tree->heap->values ? with_values : plain)};
    g_autoptr(GArray) roots = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(uint32_t)), 1);
    g_autoptr(GPtrArray) top = split(&self, &(group){.places = roots});
    add_groups(&self, top, 0);
}
