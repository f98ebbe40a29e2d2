#include "snapshot/chain.h"

#include "snapshot/naming.h"
#include "snapshot/values.h"

enum {
    LONGEST_PERIOD = 4, /* of a run of like links */
    FEWEST_REPEATS = 4,
    LINK_LIMIT = 40 /* rows, after folding; a longer chain keeps its two ends */
};

/* A row: the edge into `node`, or else `skipped` edges that are not shown. */
typedef struct chain_link {
    snapshot_node node;
    uint32_t skipped;
    bool is_like; /* the skipped ones repeat those above */
    bool holder_is_found;
    mention store; /* that made the edge; kind 0 if none did */
} chain_link;

static bool are_alike(const snapshot *heap, snapshot_node a, snapshot_node b) {
    return snapshot_shape_of(heap, a)->title == snapshot_shape_of(heap, b)->title;
}

/* The nodes from `at` on repeat with the period that it sets, for as long as it returns. */
static size_t find_run(const snapshot *heap, const snapshot_node *at, size_t left, size_t *period) {
    for (*period = 1; *period <= LONGEST_PERIOD; ++*period) {
        size_t length = *period;
        while (length < left && are_alike(heap, at[length], at[length - *period]))
            length++;
        if (length >= FEWEST_REPEATS * *period + 1)
            return length;
    }
    return 0;
}

static void add_link(GArray *links, chain_link link) {
    g_array_append_val(links, link);
}

static void keep_ends(GArray *links) {
    if (links->len <= LINK_LIMIT)
        return;
    chain_link gap = {0};
    guint extra = links->len - LINK_LIMIT + 1;
    for (guint i = 0; i < extra; i++)
        gap.skipped += MAX(g_array_index(links, chain_link, LINK_LIMIT / 2 + i).skipped, 1);
    g_array_remove_range(links, LINK_LIMIT / 2, extra);
    g_array_insert_val(links, LINK_LIMIT / 2, gap);
}

static GArray *links_to(const root_paths *paths, snapshot_node target) {
    size_t length = 0;
    for (snapshot_node node = target; paths->sort[node]; node = paths->parent[node])
        length++;
    g_autofree snapshot_node *nodes = g_new0(snapshot_node, length + 1);
    for (size_t i = length; i-- > 0; target = paths->parent[target])
        nodes[i] = target;

    GArray *links = g_array_new(FALSE, FALSE, sizeof(chain_link));
    for (size_t i = 0; i < length;) {
        size_t period;
        size_t run = find_run(paths->heap, nodes + i, length - i, &period);
        /* The way into a run, and then one whole turn of it. Its last node comes again below. */
        size_t shown = run ? period + 1 : 1;
        for (size_t j = 0; j < shown; j++)
            add_link(links, (chain_link){.node = nodes[i + j]});
        if (run)
            add_link(links, (chain_link){.skipped = run - shown - 1, .is_like = true});
        i += run ? run - 1 : 1;
        if (i == length || links->len > 100 * LINK_LIMIT)
            keep_ends(links);
    }
    return links;
}

typedef struct store_search {
    const root_paths *paths;
    GArray *holders;  /* ids */
    GPtrArray *links; /* for each, the GPtrArray of the links that leave it */
} store_search;

bool chain_is_slot(const root_paths *paths, snapshot_node node, const mention *store) {
    uint32_t edge = paths->edge[node];
    const edge_label *label = snapshot_label(paths->heap, paths->parent[node], edge);
    if (label->kind == EDGE_ELEMENT)
        return !store->field && store->index == edge - SNAPSHOT_FIRST_SLOT;
    return label->field && store->field == label->field;
}

/* The edge dates from the store that put its value there: writing it again changes nothing. */
static void note_store(void *data, size_t which, const mention *each) {
    const store_search *self = data;
    if (each->object != g_array_index(self->holders, uint64_t, which))
        return;
    const GPtrArray *links = self->links->pdata[which];
    for (guint i = 0; i < links->len; i++) {
        chain_link *link = links->pdata[i];
        link->holder_is_found |= each->kind == INQ_FOUND;
        if (!mention_is_store(each) || !chain_is_slot(self->paths, link->node, each))
            continue;
        if (each->value != self->paths->heap->ids[link->node])
            link->store.kind = 0;
        else if (!link->store.kind || (!link->store.site && each->site))
            link->store = *each;
    }
}

static void watch_link(store_search *self, GHashTable *by_holder, chain_link *link) {
    snapshot_node holder = self->paths->parent[link->node];
    if (!holder)
        return;
    GPtrArray *links = g_hash_table_lookup(by_holder, GUINT_TO_POINTER(holder));
    if (!links) {
        links = g_ptr_array_new();
        g_hash_table_insert(by_holder, GUINT_TO_POINTER(holder), links);
        g_array_append_val(self->holders, self->paths->heap->ids[holder]);
        g_ptr_array_add(self->links, links);
    }
    g_ptr_array_add(links, link);
}

static void find_stores(const root_paths *paths, const GPtrArray *chains) {
    g_autoptr(GHashTable) by_holder = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) holders = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_autoptr(GPtrArray) links = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    store_search self = {paths, holders, links};
    for (guint i = 0; i < chains->len; i++) {
        const GArray *chain = chains->pdata[i];
        for (guint j = 0; j < chain->len; j++)
            watch_link(&self, by_holder, &g_array_index(chain, chain_link, j));
    }
    history_query query = {(const uint64_t *)holders->data, holders->len, .until = paths->heap->now,
                           .wants_stores_into = true};
    if (holders->len)
        history_scan(paths->heap->trace, &query, note_store, &self);
}

/* clang-format off */
#define CHAIN_COLUMNS(id, value, stored_by, thread, time)                                          \
    {{"reference", "Reference", REPORT_TEXT}, {"class", NULL, REPORT_NAME},                        \
     {NULL, "Object", REPORT_NAME},           {"id", id, REPORT_NAME},                             \
     {"skipped", NULL, REPORT_COUNT},         {"value", value, REPORT_TEXT},                       \
     {NULL, stored_by, REPORT_NAME},          {"stored_by", NULL, REPORT_PLACE},                   \
     {"site", NULL, REPORT_PLACE},            {"thread", thread, REPORT_TEXT},                     \
     {"nanos", time, REPORT_NANOS},           {"event", NULL, REPORT_ID},                          \
     {"before_recording", NULL, REPORT_FLAG}, {0}}
/* clang-format on */

static const report_column *columns_for(const snapshot *heap) {
    static const report_column of_trace[] =
        CHAIN_COLUMNS(NULL, NULL, "Stored by", "Thread", "Time");
    static const report_column of_dump[] = CHAIN_COLUMNS("Id", NULL, NULL, NULL, NULL);
    static const report_column with_values[] = CHAIN_COLUMNS("Id", "Value", NULL, NULL, NULL);
    return heap->trace ? of_trace : heap->values ? with_values : of_dump;
}

static void add_gap_row(report_table *table, const chain_link *link) {
    g_autofree char *count = report_format(report_count(link->skipped));
    g_autofree char *words = g_strdup_printf("… %s more%s", count, link->is_like ? " alike" : "");
    report_value none = report_none();
    REPORT_ROW(table, report_text(words), none, none, none, report_count(link->skipped), none, none,
               none, none, none, none, none, none);
}

static void add_edge_row(report_table *table, const root_paths *paths, const chain_link *link) {
    const snapshot *heap = paths->heap;
    snapshot_node holder = paths->parent[link->node];
    const char *title = snapshot_shape_of(heap, link->node)->title;
    g_autofree char *reference =
        holder ? name_edge(heap, holder, paths->edge[link->node]) : g_strdup("root");
    g_autofree char *brief = name_briefly(title);
    g_autofree char *id = name_id(heap, link->node);
    g_autofree char *value = values_describe(heap, link->node);

    /* With no site, the recorder only saw the slot: in an object that it found, or the VM's. */
    const mention *store = &link->store;
    bool is_seen = store->kind != 0, is_stored = is_seen && (store->site || store->context);
    bool is_old = is_seen && !is_stored && link->holder_is_found;
    g_autofree char *line =
        is_stored ? name_site(heap->trace, store->context ? store->context : store->site) : NULL;
    report_value none = report_none();
    REPORT_ROW(table, report_text(reference), report_name(title), report_name(brief),
               report_name(id), report_count(0), report_text(value),
               report_name(is_old             ? "before recording"
                           : is_seen && !line ? "the VM"
                                              : line),
               is_stored ? place_of_site(heap->trace, store->context) : none,
               is_stored ? place_of_site(heap->trace, store->site) : none,
               is_stored ? report_text(inq_trace_thread(heap->trace, store->thread)->name) : none,
               is_stored ? time_in(heap, store->nanos) : none,
               is_stored ? report_id(store->number) : none, is_seen ? report_flag(is_old) : none);
}

static void add_chain(const root_paths *paths, const chain_request *request, const GArray *links) {
    const snapshot *heap = paths->heap;
    const snapshot_root *root =
        snapshot_root_at(heap, paths->edge[g_array_index(links, chain_link, 0).node]);
    report *to = request->under;
    report_add_fact(to, "held", NULL, report_text(path_sort_name(paths->sort[request->node])));
    report_add_fact(to, "root.kind", NULL,
                    report_text(root->is_inferred ? "inferred" : inq_root_kind_name(root->kind)));
    report_add_fact(to, "root.thread", NULL, report_text(root->thread));
    report_add_fact(to, "root.frame", NULL, report_place(root->method, root->line));

    g_autofree char *start = name_root(heap, root);
    g_autofree char *id = name_id(heap, request->node);
    g_autofree char *title = g_strconcat("The chain to object ", id, ", from ", start, NULL);
    report_table *table =
        report_add_table(to, "chain", request->is_json_only ? NULL : title, columns_for(heap));
    report_add_hints(table, REPORT_WHOLE);
    for (guint i = 0; i < links->len; i++) {
        const chain_link *link = &g_array_index(links, chain_link, i);
        if (link->node)
            add_edge_row(table, paths, link);
        else
            add_gap_row(table, link);
    }
}

void chains_report(const root_paths *paths, const chain_request *requests, size_t count) {
    g_autoptr(GPtrArray) chains = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(chains, links_to(paths, requests[i].node));
    if (paths->heap->trace)
        find_stores(paths, chains);
    for (size_t i = 0; i < count; i++) {
        if (paths->sort[requests[i].node])
            add_chain(paths, &requests[i], chains->pdata[i]);
    }
}
