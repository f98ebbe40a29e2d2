#include "snapshot/why.h"

#include "snapshot/chain.h"
#include "snapshot/dominators.h"
#include "snapshot/naming.h"
#include "snapshot/routes.h"
#include "snapshot/values.h"

enum {
    MOST_CHAINS = 3,
    LEAST_SHARE = 20, /* a route after the first has a chain if it has this part of the objects */
    MOST_ROWS = 1000,
};

void why_explain_sort(const snapshot *heap, path_sort sort, report_finding *finding) {
    const char *const meanings[PATH_SORT_COUNT] = {
        [PATH_NONE] = heap->counts_weak
                          ? "That is garbage, or held in a way that a dump does not show."
                          : "That is garbage, or held only weakly (--weak shows by what), or held "
                            "in a way that a dump does not show.",
        [PATH_FRAME] = "No static reaches there: it lasts as long as that method holds it.",
        [PATH_NATIVE] = "Native code or the VM holds it, until it deletes that reference.",
        [PATH_SOFT] = "Only a soft reference holds it: a collector frees it when memory is short.",
        [PATH_FINALIZER] = "It only waits for a finalizer to run.",
        [PATH_WEAK] = "Only a weak or phantom reference holds it: a collector may free it.",
        [PATH_INFERRED] = heap->trace
                              ? "No recorded root reaches it, but the program uses it later."
                              : "If nothing there refers to it either, it is garbage.",
    };
    if (meanings[sort])
        report_add_evidence(finding, "%s", meanings[sort]);
}

/* The instances that have one route. Route 0 has those that no root reaches. */
typedef struct holding {
    uint32_t route;
    uint64_t objects, bytes, retained;
    int64_t gained; /* objects, since an earlier heap */
    snapshot_node largest;
    uint32_t counted_until; /* a place: what nested instances retain counts once */
} holding;

static int compare_holdings(const void *first, const void *second) {
    const holding *a = first, *b = second;
    if (!a->route != !b->route)
        return a->route ? -1 : 1;
    if (a->gained != b->gained)
        return a->gained < b->gained ? 1 : -1;
    return a->retained != b->retained ? (a->retained < b->retained) - (a->retained > b->retained)
                                      : (a->objects < b->objects) - (a->objects > b->objects);
}

static bool is_named(const snapshot *heap, snapshot_node node, const char *name) {
    const snapshot_shape *shape = snapshot_shape_of(heap, node);
    return shape->class_name == name || shape->title == name;
}

static void add_retained(holding *to, const dominator_tree *tree, uint32_t place) {
    if (!to->largest || tree->retained[place] > tree->retained[tree->place_of[to->largest]])
        to->largest = tree->nodes[place];
    to->retained += place >= to->counted_until ? tree->retained[place] : 0;
    to->counted_until = MAX(to->counted_until, tree->ends[place]);
}

/* Sets `total`, which counts the reachable ones. */
static GArray *count_holdings(const route_set *routes, const dominator_tree *tree, const char *name,
                              holding *total) {
    const snapshot *heap = tree->heap;
    g_autofree holding *by_route = g_new0(holding, routes->routes->len);
    for (uint32_t place = 1; place < tree->ends[0]; place++) {
        if (is_named(heap, tree->nodes[place], name)) {
            add_retained(&by_route[routes->route_of[tree->nodes[place]]], tree, place);
            add_retained(total, tree, place);
        }
    }
    for (snapshot_node node = 1; node < heap->node_limit; node++) {
        if (is_named(heap, node, name)) {
            by_route[routes->route_of[node]].objects++;
            by_route[routes->route_of[node]].bytes += heap->sizes[node];
        }
    }
    GArray *holdings = g_array_new(FALSE, FALSE, sizeof(holding));
    for (uint32_t index = 0; index < routes->routes->len; index++) {
        holding *each = &by_route[index];
        each->route = index;
        if (each->objects)
            g_array_append_vals(holdings, each, 1);
        total->objects += index ? each->objects : 0;
        total->bytes += index ? each->bytes : 0;
    }
    g_array_sort(holdings, compare_holdings);
    return holdings;
}

static void count_gains(const root_paths *before, const route_set *routes, GArray *holdings) {
    g_autoptr(route_set) then = routes_find(before);
    g_autofree uint32_t *matches = routes_match(then, routes);
    for (guint i = 0; i < holdings->len; i++) {
        holding *each = &g_array_index(holdings, holding, i);
        if (each->route)
            each->gained = (int64_t)(each->objects - route_at(then, matches[each->route])->objects);
    }
    g_array_sort(holdings, compare_holdings);
}

/* clang-format off */
#define HOLDING_COLUMNS(change)                                                                    \
    {{"objects", "Objects", REPORT_COUNT}, {"objects_change", change, REPORT_COUNT_CHANGE},        \
     {"bytes", NULL, REPORT_BYTES},        {"retained", "Retained", REPORT_BYTES},                 \
     {"held", NULL, REPORT_TEXT},          {"id", "Largest", REPORT_NAME},                         \
     {"path", "Held by", REPORT_TEXT},     {0}}
/* clang-format on */

static void tabulate_holdings(const route_set *routes, const GArray *holdings, bool compares,
                              report *to) {
    static const report_column plain[] = HOLDING_COLUMNS(NULL),
                               compared[] = HOLDING_COLUMNS("Change");
    const root_paths *paths = routes->paths;
    report_table *table = report_add_table(
        to, "paths", holdings->len > 1 ? "All that holds them" : NULL, compares ? compared : plain);
    for (guint i = 0; i < holdings->len; i++) {
        const holding *each = &g_array_index(holdings, holding, i);
        g_autofree char *path = each->route ? route_name(routes, each->route) : g_strdup("no root");
        g_autofree char *id = each->route ? name_id(paths->heap, each->largest) : NULL;
        REPORT_ROW(table, report_count(each->objects),
                   compares && each->route ? report_count_change(each->gained) : report_none(),
                   report_bytes(each->bytes), report_bytes(each->retained),
                   report_text(path_sort_name(paths->sort[each->largest])), report_name(id),
                   report_text(path));
    }
}

static report_finding *add_holding(const route_set *routes, const holding *each,
                                   const holding *total, report *to) {
    g_autofree char *count = report_format(report_count(each->objects));
    g_autofree char *of = report_format(report_count(total->objects));
    g_autofree char *size = report_format(report_bytes(each->retained));
    g_autofree char *path = route_name(routes, each->route);
    g_autofree char *which = total->objects == 1 ? g_strdup("The only one")
                             : each->objects == total->objects
                                 ? g_strconcat("All ", of, NULL)
                                 : g_strconcat(count, " of ", of, NULL);
    report_finding *finding =
        report_add_finding(to, REPORT_INFO, "holder", "%s (%s retained) %s held by %s", which, size,
                           each->objects == 1 ? "is" : "are", path);
    g_autofree char *change = report_format(report_count_change(each->gained));
    if (each->gained)
        report_add_evidence(finding, "That is %s since the earlier dump.", change);
    report_add_detail(finding, "objects", report_count(each->objects));
    report_add_detail(finding, "retained", report_bytes(each->retained));
    why_explain_sort(routes->paths->heap, routes->paths->sort[each->largest], finding);
    return finding;
}

static report_finding *add_none_alive(const snapshot *heap, const GArray *holdings, report *to) {
    report_finding *finding = report_add_finding(to, REPORT_INFO, "none_alive", "None is alive%s.",
                                                 heap->trace ? " at this moment" : "");
    if (heap->trace)
        report_add_advice(finding, "another moment, such as `--at peak`");
    if (holdings->len) {
        g_autofree char *count =
            report_format(report_count(g_array_index(holdings, holding, 0).objects));
        report_add_evidence(finding, "The dump has %s that no root reaches.", count);
        why_explain_sort(heap, PATH_NONE, finding);
    }
    report_add_evidence(finding, "Objects of its subclasses are not counted.");
    return finding;
}

report_finding *why_class(const root_paths *before, const root_paths *paths, const char *name,
                          report *to) {
    g_autoptr(dominator_tree) tree = dominators_find(paths->heap);
    g_autoptr(route_set) routes = routes_find(paths);
    holding total = {0};
    g_autoptr(GArray) holdings = count_holdings(routes, tree, name, &total);
    report_add_fact(to, "class", "Class", report_name(name));
    report_add_fact(to, "objects", "Alive", report_count(total.objects));
    report_add_fact(to, "bytes", "Bytes", report_bytes(total.bytes));
    report_add_fact(to, "retained", "Retained", report_bytes(total.retained));
    if (before)
        count_gains(before, routes, holdings);
    tabulate_holdings(routes, holdings, before != NULL, to);
    if (!total.objects)
        return add_none_alive(paths->heap, holdings, to);

    report_finding *first = NULL;
    chain_request requests[MOST_CHAINS];
    size_t count = 0;
    for (guint i = 0; i < holdings->len && count < MOST_CHAINS; i++) {
        const holding *each = &g_array_index(holdings, holding, i);
        if (!each->route || (i && each->objects * LEAST_SHARE < total.objects &&
                             each->retained * LEAST_SHARE < total.retained))
            continue;
        report_finding *finding = add_holding(routes, each, &total, to);
        first = first ? first : finding;
        requests[count++] = (chain_request){report_under_finding(finding), .node = each->largest};
    }
    chains_report(paths, requests, count);
    return first;
}

/* Returns how many references from outside what it retains keep it alive. */
static uint64_t tabulate_referrers(const route_set *routes, const dominator_tree *tree,
                                   snapshot_node node, report *to) {
    static const report_column columns[] = {{"class", NULL, REPORT_NAME},
                                            {NULL, "Object", REPORT_NAME},
                                            {"id", "Id", REPORT_NAME},
                                            {"reference", "Reference", REPORT_TEXT},
                                            {"path", "Which is held by", REPORT_TEXT},
                                            {0}};
    const snapshot *heap = tree->heap;
    report_table *table = report_add_table(to, "referrers", "What refers to it", columns);
    uint32_t own = tree->place_of[node];
    uint64_t rows = 0, holders = 0;
    for (snapshot_node holder = 1; holder < heap->node_limit; holder++) {
        for (uint32_t edge = 0; edge < snapshot_edge_count(heap, holder); edge++) {
            if (snapshot_edges(heap, holder)[edge] != node)
                continue;
            uint32_t place = tree->place_of[holder];
            bool is_inner = own && place >= own && place < tree->ends[own];
            holders += place && !is_inner && edge != snapshot_ignored_edge(heap, holder);
            if (++rows > MOST_ROWS)
                continue;
            const char *title = snapshot_shape_of(heap, holder)->title;
            g_autofree char *brief = name_briefly(title);
            g_autofree char *id = name_id(heap, holder);
            g_autofree char *reference = name_edge(heap, holder, edge);
            g_autofree char *path =
                place && !is_inner ? route_name(routes, routes->route_of[holder]) : NULL;
            REPORT_ROW(table, report_name(title), report_name(brief), report_name(id),
                       report_text(reference),
                       report_text(is_inner ? "this object"
                                   : path   ? path
                                            : "no root"));
        }
    }
    return holders;
}

static void add_primitive(void *table, const char *name, const char *value) {
    REPORT_ROW(table, report_text(name), report_none(), report_none(), report_none(), report_none(),
               report_text(value));
}

/* clang-format off */
#define FIELD_COLUMNS(value)                                                                       \
    {{"reference", "Field", REPORT_TEXT}, {"class", NULL, REPORT_NAME},                            \
     {NULL, "Object", REPORT_NAME},       {"id", "Id", REPORT_NAME},                               \
     {"retained", "Retains", REPORT_BYTES}, {"value", value, REPORT_TEXT}, {0}}
/* clang-format on */

static void tabulate_fields(const dominator_tree *tree, snapshot_node node, report *to) {
    static const report_column plain[] = FIELD_COLUMNS(NULL),
                               with_values[] = FIELD_COLUMNS("Value");
    const snapshot *heap = tree->heap;
    report_table *table =
        report_add_table(to, "fields", "What it holds", heap->values ? with_values : plain);
    uint32_t rows = 0;
    for (uint32_t edge = SNAPSHOT_FIRST_SLOT;
         edge < snapshot_edge_count(heap, node) && rows < MOST_ROWS; edge++) {
        snapshot_node target = snapshot_edges(heap, node)[edge];
        if (!target)
            continue;
        const char *title = snapshot_shape_of(heap, target)->title;
        g_autofree char *reference = name_edge(heap, node, edge);
        g_autofree char *brief = name_briefly(title);
        g_autofree char *id = name_id(heap, target);
        g_autofree char *value = values_describe(heap, target);
        uint32_t place = tree->place_of[target];
        REPORT_ROW(table, report_text(reference), report_name(title), report_name(brief),
                   report_name(id), place ? report_bytes(tree->retained[place]) : report_none(),
                   report_text(value));
        rows++;
    }
    values_each_field(heap, node, add_primitive, table);
}

static void explain_holders(const dominator_tree *tree, snapshot_node node, uint64_t holders,
                            report_finding *finding) {
    snapshot_node dominator = tree->nodes[dominators_parent(tree, tree->place_of[node])];
    g_autofree char *id = dominator ? name_id(tree->heap, dominator) : NULL;
    report_add_detail(finding, "dominator", report_name(id));
    if (holders < 2)
        return;
    g_autofree char *count = report_format(report_count(holders));
    g_autofree char *brief = name_briefly(snapshot_shape_of(tree->heap, dominator)->title);
    if (dominator)
        report_add_evidence(finding, "%s references keep it, and all their paths pass %s %s.",
                            count, brief, id);
    else
        report_add_evidence(finding, "%s references keep it, and no one object is on all paths.",
                            count);
}

report_finding *why_object(const root_paths *paths, snapshot_node node, report *to) {
    const snapshot *heap = paths->heap;
    g_autoptr(dominator_tree) tree = dominators_find(heap);
    g_autoptr(route_set) routes = routes_find(paths);
    uint32_t place = tree->place_of[node];
    g_autofree char *value = values_describe(heap, node);
    report_add_fact(to, "class", "Class", report_name(snapshot_shape_of(heap, node)->title));
    report_add_fact(to, "value", "Value", report_text(value));
    report_add_fact(to, "bytes", "Bytes", report_bytes(heap->sizes[node]));
    report_add_fact(to, "retained", "Retained", report_bytes(place ? tree->retained[place] : 0));
    report_add_fact(to, "alive", NULL, report_flag(place));

    g_autofree char *path = place ? route_name(routes, routes->route_of[node]) : NULL;
    report_finding *finding =
        place ? report_add_finding(to, REPORT_INFO, "holder", "It is held by %s", path)
              : report_add_finding(to, REPORT_INFO, "none_alive", "No root reaches it.");
    why_explain_sort(heap, paths->sort[node], finding);
    uint64_t holders = tabulate_referrers(routes, tree, node, to);
    if (place)
        explain_holders(tree, node, holders, finding);
    tabulate_fields(tree, node, to);
    chains_report(paths, &(chain_request){report_under_finding(finding), .node = node}, 1);
    return finding;
}
