#include "leaks/dump_leaks.h"

#include "snapshot/accumulations.h"
#include "snapshot/chain.h"
#include "snapshot/growth.h"
#include "snapshot/histogram.h"
#include "snapshot/naming.h"
#include "snapshot/why.h"

enum {
    LARGE_PART = 10, /* of the heap */
    LARGE_BYTES = 1 << 20,
    GROWN_PART = 200,
    GROWN_BYTES = 1 << 18,
    MOST_FINDINGS = 5,
};

typedef struct suspect {
    snapshot_node example;
    uint64_t objects, bytes;
} suspect;

typedef struct lineup {
    const route_set *routes;
    uint64_t live_bytes;
    report *to;
    report_table *table;
    GArray *chains;
    report_finding *first;
} lineup;

static lineup start_lineup(const route_set *routes, const dominator_tree *tree, report *to) {
    static const report_column columns[] = {
        {"class", "Class", REPORT_NAME},   {"objects", "Objects", REPORT_COUNT},
        {"bytes", "Bytes", REPORT_BYTES},  {"share", NULL, REPORT_SHARE},
        {"stored_by", NULL, REPORT_PLACE}, {"held", NULL, REPORT_TEXT},
        {"path", "Held by", REPORT_TEXT},  {0}};
    histogram_report_totals(tree, to);
    return (lineup){routes, tree->retained[0], to,
                    report_add_table(to, "suspects", "Suspects", columns),
                    .chains = g_array_new(FALSE, FALSE, sizeof(chain_request))};
}

/* Returns the suspect's finding, or NULL if there are enough of those. */
static report_finding *add_suspect(lineup *self, suspect each, bool has_grown) {
    const root_paths *paths = self->routes->paths;
    const char *class = snapshot_shape_of(paths->heap, each.example)->class_name;
    path_sort sort = paths->sort[each.example];
    report_value share = report_share(each.bytes, self->live_bytes);
    g_autofree char *path = route_name(self->routes, self->routes->route_of[each.example]);
    REPORT_ROW(self->table, report_name(class), report_count(each.objects),
               report_bytes(each.bytes), share, report_none(), report_text(path_sort_name(sort)),
               report_text(path));
    if (self->chains->len == MOST_FINDINGS)
        return NULL;

    g_autofree char *count = report_format(report_count(each.objects));
    g_autofree char *size = report_format(report_bytes(each.bytes));
    g_autofree char *part = report_format(share);
    report_finding *finding =
        !has_grown     ? report_add_finding(self->to, REPORT_WARNING, "large_holder",
                                            "%s holds %s %s: %s, %s of the heap", path, count, class,
                                            size, part)
        : each.objects ? report_add_finding(self->to, REPORT_WARNING, "leak", "%s gained %s %s: %s",
                                            path, count, class, size)
                       : report_add_finding(self->to, REPORT_WARNING, "leak",
                                            "The %s of %s grew by %s", class, path, size);
    report_add_detail(finding, "class", report_name(class));
    why_explain_sort(paths->heap, sort, finding);
    g_array_append_val(self->chains,
                       ((chain_request){report_under_finding(finding), .node = each.example}));
    self->first = self->first ? self->first : finding;
    return finding;
}

static void finish_lineup(lineup *self) {
    chains_report(self->routes->paths, (const chain_request *)self->chains->data,
                  self->chains->len);
    g_array_unref(self->chains);
}

report_finding *dump_leaks_of_one(const snapshot *heap, report *to) {
    g_autoptr(dominator_tree) tree = dominators_find(heap);
    g_autoptr(root_paths) paths = paths_find(heap);
    g_autoptr(route_set) routes = routes_find(paths);
    lineup self = start_lineup(routes, tree, to);
    uint64_t least = MAX(self.live_bytes / LARGE_PART, LARGE_BYTES);
    g_autoptr(GArray) found = accumulations_find(tree, routes, least);
    for (guint i = 0; i < found->len; i++) {
        const accumulation *each = &g_array_index(found, accumulation, i);
        add_suspect(&self, (suspect){each->example, each->objects, each->bytes}, false);
    }
    finish_lineup(&self);
    g_autofree char *size = report_format(report_bytes(least));
    if (!self.first)
        self.first = report_add_finding(to, REPORT_INFO, "no_large_holder",
                                        "Nothing in this dump holds as much as %s.", size);
    report_add_evidence(self.first, found->len
                                        ? "This is only a suspect. One dump cannot tell a "
                                          "leak from a cache or a table that is built once."
                                        : "One dump cannot show a leak that is still small.");
    report_add_advice(self.first,
                      "a second dump, later: `inquest leaks FIRST SECOND` shows growth");
    return self.first;
}

report_finding *dump_leaks_between(const snapshot *before, const snapshot *after, report *to) {
    g_autoptr(root_paths) paths_then = paths_find(before);
    g_autoptr(route_set) then = routes_find(paths_then);
    g_autoptr(root_paths) paths = paths_find(after);
    g_autoptr(route_set) routes = routes_find(paths);
    g_autoptr(dominator_tree) tree_then = dominators_find(before);
    g_autoptr(dominator_tree) tree = dominators_find(after);
    lineup self = start_lineup(routes, tree, to);
    histogram_report_changes(tree_then, tree, to);

    uint64_t least = MAX(tree_then->retained[0] / GROWN_PART, GROWN_BYTES);
    g_autoptr(GArray) found = growth_find(then, routes, least);
    for (guint i = 0; i < found->len; i++) {
        const growth *each = &g_array_index(found, growth, i);
        snapshot_node example = route_at(routes, each->route)->example;
        if (paths->sort[example] == PATH_SOFT) /* a collector empties it when it must */
            continue;
        report_finding *finding =
            add_suspect(&self, (suspect){example, each->objects, each->bytes}, true);
        g_autofree char *had = report_format(report_count(each->objects_now - each->objects));
        g_autofree char *has = report_format(report_count(each->objects_now));
        if (finding && each->objects)
            report_add_evidence(finding, "It held %s of them, and now holds %s.", had, has);
    }
    finish_lineup(&self);
    g_autofree char *size = report_format(report_bytes(least));
    if (!self.first)
        return report_add_finding(to, REPORT_INFO, "no_growth",
                                  "Nothing that is strongly held grew by as much as %s.", size);
    report_add_note(to, "Two dumps show growth, not that it goes on: a cache that is still filling "
                        "looks the same.");
    return self.first;
}
