/*
 * One leak makes many cohorts grow. On the path from a root to any of their objects, the first
 * that is a part of some growth is an *entry*, and all that is new below it belongs to it:
 *
 *     class Shop -> HashMap -> Node[] -> Node -> Order -> byte[]
 *     \_____________ old _____________/  entry   payload
 *                                         '-> Node: a link to its like is to another entry
 *
 * The entries of one cohort make a suspect.
 */
#include "leaks/suspects.h"

#include "snapshot/naming.h"

#include <string.h>

enum {
    SAMPLE_COUNT = 32,
    PROBE_COUNT = 128, /* or chance would decide whether a database's rows are in use */
    PREFETCH_AHEAD = 12,
    THREAD_WEIGHT = 1 << 18, /* a guess at the bytes behind each, for ranking only */
    BUFFER_WEIGHT = 1 << 16,
    LOADER_WEIGHT = 1 << 14,
};

typedef enum role {
    ROLE_ENTRY = 1,
    ROLE_PAYLOAD = 2,
    ROLE_BELOW_PAYLOAD = 4,
} role;

typedef struct draft {
    suspect *found;
    GArray *entries, *contents; /* of snapshot_node; the contents are payloads and below */
    uint32_t part_of;           /* the number of the draft that it follows from, or 0 */
    bool is_container;
} draft;

/* Of a cohort's latest objects, those that are not entries. */
typedef struct explanation {
    int64_t count;
    /* The draft that has most of them, by Boyer and Moore's vote; 0 for soft ones. */
    uint32_t owner;
    uint64_t lead;
} explanation;

typedef struct finder {
    cohorts *known;
    const live_heap *heap;
    const snapshot *graph;
    const root_paths *paths;
    GArray *drafts;          /* numbered from 1 */
    GHashTable *numbers;     /* of the drafts, by their entries' cohort */
    GHashTable *explained;   /* an explanation for each cohort */
    uint32_t *owner;         /* by node: a draft's number */
    uint8_t *roles;          /* by node */
    uint32_t *entries_below; /* by node, itself included */
    uint64_t *bytes_below;
} finder;

static const live_object *object_of(const finder *self, snapshot_node node) {
    return &self->heap->objects[self->graph->refs[node]];
}

/* For a loop along the paths' order, in which objects lie anywhere. `step` is 1 or -1. */
static inline __attribute__((always_inline)) void prefetch_ahead(const finder *self, uint32_t i,
                                                                 int step) {
    uint32_t near = i + step * PREFETCH_AHEAD, far = near + step * PREFETCH_AHEAD;
    if (MAX(near, far) >= self->paths->count)
        return;
    __builtin_prefetch(&self->graph->refs[self->paths->order[far]]);
    __builtin_prefetch(&self->graph->shape_of[self->paths->order[far]]);
    __builtin_prefetch(&self->paths->parent[self->paths->order[far]]);
    __builtin_prefetch(object_of(self, self->paths->order[near]));
}

static const char *title_of(const finder *self, snapshot_node node) {
    return snapshot_shape_of(self->graph, node)->title;
}

static draft *draft_at(const finder *self, uint32_t number) {
    return &g_array_index(self->drafts, draft, number);
}

static void free_suspect(void *data) {
    suspect *self = data;
    g_array_unref(self->samples);
    g_array_unref(self->probes);
    g_array_unref(self->payloads);
    g_free(self);
}

static uint32_t number_for(finder *self, const cohort *own) {
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(self->numbers, own));
    if (number)
        return number;
    draft added = {g_new(suspect, 1), .entries = g_array_new(FALSE, FALSE, sizeof(snapshot_node)),
                   .contents = g_array_new(FALSE, FALSE, sizeof(snapshot_node))};
    *added.found = (suspect){own, g_array_new(FALSE, FALSE, sizeof(snapshot_node)),
                             .probes = g_array_new(FALSE, FALSE, sizeof(snapshot_node)),
                             .payloads = g_array_new(FALSE, FALSE, sizeof(payload))};
    added.found->nanos = stage_nanos(&self->known->stages, own->growth.to) -
                         stage_nanos(&self->known->stages, own->growth.from);
    g_hash_table_insert(self->numbers, (void *)own, GUINT_TO_POINTER(self->drafts->len));
    g_array_append_val(self->drafts, added);
    return self->drafts->len - 1;
}

static bool is_new_for(const finder *self, uint32_t number, snapshot_node node) {
    return stage_of_event(&self->known->stages, object_of(self, node)->born) >=
           draft_at(self, number)->found->cohort->growth.from;
}

static int last_quarter(const cohort *own) {
    return own->growth.to - (own->growth.to - own->growth.from) / 4;
}

static void explain(finder *self, const cohort *own, snapshot_node node) {
    if (!own ||
        stage_of_event(&self->known->stages, object_of(self, node)->born) < last_quarter(own))
        return;
    explanation *found = g_hash_table_lookup(self->explained, own);
    if (!found) {
        found = g_new0(explanation, 1);
        g_hash_table_insert(self->explained, (void *)own, found);
    }
    found->count++;
    found->owner = found->lead ? found->owner : self->owner[node];
    found->lead += found->owner == self->owner[node] ? 1 : -1;
}

/* A constructor's arrays are one cohort, whether they serve a leak or an innocent table. But the
 * pages of a tree cannot excuse themselves, even by way of another draft. */
static bool is_explained(const finder *self, uint32_t number) {
    uint32_t at = number;
    for (guint steps = 0; at && steps < self->drafts->len; steps++) {
        const cohort *own = draft_at(self, at)->found->cohort;
        const explanation *found = g_hash_table_lookup(self->explained, own);
        int64_t gain = own->objects[own->growth.to] - own->objects[last_quarter(own)];
        if (!found || found->count * 3 < gain * 2)
            break;
        at = found->owner;
        if (at == number)
            break;
    }
    return at != number;
}

static void assign(finder *self, snapshot_node node) {
    snapshot_node parent = self->paths->parent[node];
    const cohort *own = cohorts_growing_by(self->known, object_of(self, node));
    path_sort sort = self->paths->sort[node];
    if (sort == PATH_SOFT || sort == PATH_WEAK) { /* a collector frees it when it must */
        explain(self, own, node);
        return;
    }
    uint32_t above = self->owner[parent];
    bool is_link =
        self->roles[parent] & ROLE_ENTRY && title_of(self, parent) == title_of(self, node);
    if (above && (is_link || draft_at(self, above)->found->cohort->is_one_array))
        above = 0;
    if (above && (own || is_new_for(self, above, node))) {
        self->owner[node] = above;
        explain(self, own, node);
        self->roles[node] = self->roles[parent] > ROLE_ENTRY ? ROLE_BELOW_PAYLOAD : 0;
    } else if (own) {
        self->owner[node] = number_for(self, own);
        self->roles[node] = ROLE_ENTRY;
        g_array_append_val(draft_at(self, self->owner[node])->entries, node);
    } else {
        return;
    }
    if (self->roles[node] != ROLE_BELOW_PAYLOAD && !is_plumbing(title_of(self, node)))
        self->roles[node] |= ROLE_PAYLOAD;
}

static void add_payload(suspect *self, payload part) {
    for (guint i = 0; i < self->payloads->len; i++) {
        payload *each = &g_array_index(self->payloads, payload, i);
        if (each->class_name == part.class_name) {
            each->objects += part.objects;
            each->bytes += part.bytes;
            return;
        }
    }
    g_array_append_val(self->payloads, part);
}

static payload payload_of(const finder *self, snapshot_node node) {
    const live_object *object = object_of(self, node);
    const inq_class *class =
        inq_trace_class(self->heap->trace, self->known->namesakes[object->class_id]);
    return (payload){
        class->name,    class->flags & INQ_APPLICATION, 1, self->bytes_below[node], object->site,
        object->context};
}

/* RESOURCE_COUNT for a class that is none. */
static resource resource_of(const inq_trace *trace, inq_class_id id) {
    static const char *const names[RESOURCE_COUNT] = {
        "java.lang.Thread", "java.nio.DirectByteBuffer", "java.lang.ClassLoader"};
    for (; id; id = inq_trace_class(trace, id)->super_id) {
        for (resource kind = 0; kind < RESOURCE_COUNT; kind++) {
            if (g_str_equal(inq_trace_class(trace, id)->name, names[kind]))
                return kind;
        }
    }
    return RESOURCE_COUNT;
}

static void add_up(finder *self) {
    const inq_trace *trace = self->heap->trace;
    uint32_t classes = inq_trace_limits(trace).classes;
    g_autofree resource *resources = g_new(resource, classes);
    for (inq_class_id id = 0; id < classes; id++)
        resources[id] = resource_of(trace, id);

    for (uint32_t i = self->paths->count; i-- > 0;) {
        prefetch_ahead(self, i, -1);
        snapshot_node node = self->paths->order[i], parent = self->paths->parent[node];
        suspect *owner = draft_at(self, self->owner[node])->found;
        bool is_entry = self->roles[node] & ROLE_ENTRY;
        self->entries_below[node] += is_entry || self->paths->sort[node] == PATH_WEAK;
        self->entries_below[parent] += self->entries_below[node];
        if (!owner)
            continue;
        self->bytes_below[node] += self->graph->sizes[node];
        self->bytes_below[parent] += is_entry ? 0 : self->bytes_below[node];
        owner->bytes += self->graph->sizes[node];
        owner->entries += is_entry;
        if (self->roles[node] > ROLE_ENTRY && !snapshot_shape_of(self->graph, node)->is_array)
            g_array_append_val(draft_at(self, self->owner[node])->contents, node);
        if (self->roles[node] & ROLE_PAYLOAD)
            add_payload(owner, payload_of(self, node));
        resource kind = resources[object_of(self, node)->class_id];
        if (kind < RESOURCE_COUNT)
            owner->resources[kind]++;
    }
}

/* The node whose incoming edge attached an entry. That is above it if something new wraps it alone,
 * and below it if it is a collection's node, since a collection may copy those. */
static snapshot_node attachment_of(const finder *self, snapshot_node entry) {
    uint32_t number = self->owner[entry];
    if (is_plumbing(title_of(self, entry)) && strchr(title_of(self, entry), '$')) {
        const snapshot_node *targets = snapshot_edges(self->graph, entry);
        for (uint32_t i = SNAPSHOT_FIRST_SLOT; i < snapshot_edge_count(self->graph, entry); i++) {
            if (self->paths->parent[targets[i]] == entry && self->owner[targets[i]] == number &&
                !(self->roles[targets[i]] & ROLE_ENTRY))
                return targets[i];
        }
    }
    snapshot_node top = entry;
    for (snapshot_node above; (above = self->paths->parent[top]); top = above) {
        if (self->entries_below[above] > 1 || self->owner[above] ||
            !is_new_for(self, number, above) || is_plumbing(title_of(self, above)))
            break;
    }
    return top;
}

/* A snapshot numbers its nodes in order of birth. */
static int oldest_first(const void *one, const void *other) {
    snapshot_node a = *(const snapshot_node *)one, b = *(const snapshot_node *)other;
    return (a > b) - (a < b);
}

static void pick_evenly(GArray *nodes, size_t most, GArray *picked) {
    g_array_sort(nodes, oldest_first);
    size_t count = MIN(nodes->len, most);
    for (size_t i = 0; i < count; i++)
        g_array_append_val(
            picked, g_array_index(nodes, snapshot_node, (2 * i + 1) * nodes->len / (2 * count)));
}

/* The draft that this one's entries merely accompany: a Cleaner its buffer, a local its thread. */
static uint32_t cause_of(const finder *self, snapshot_node entry, uint32_t threads) {
    uint32_t referent = snapshot_shape_of(self->graph, entry)->referent_edge;
    if (referent != SNAPSHOT_NO_EDGE)
        return self->owner[snapshot_edges(self->graph, entry)[referent]];
    return !self->paths->parent[entry] && self->paths->sort[entry] == PATH_FRAME ? threads : 0;
}

/* A collection renews its nodes, as when it copies them, and one sort may then take another's
 * place. It is no growth if what they hold stays the same in number. */
static bool is_turnover(const finder *self, snapshot_node entry) {
    snapshot_node content = attachment_of(self, entry);
    if (self->paths->parent[content] != entry)
        return false;
    const cohort *nodes = draft_at(self, self->owner[entry])->found->cohort;
    const int64_t *held = cohort_of(self->known, object_of(self, content))->objects;
    int from = (nodes->growth.from + nodes->growth.to) / 2;
    int64_t least = held[from], most = held[from];
    for (int stage = from; stage <= nodes->growth.to; stage++) {
        least = MIN(least, held[stage]);
        most = MAX(most, held[stage]);
    }
    return (most - least) * 8 < nodes->growth.gain;
}

static void finish_draft(finder *self, uint32_t number, uint32_t threads) {
    draft *each = draft_at(self, number);
    GArray *entries = each->entries;
    pick_evenly(each->contents, PROBE_COUNT, each->found->probes);
    pick_evenly(entries, SAMPLE_COUNT, each->found->samples);
    for (guint i = 0; i < each->found->samples->len; i++) {
        snapshot_node *sample = &g_array_index(each->found->samples, snapshot_node, i);
        *sample = attachment_of(self, *sample);
    }
    snapshot_node middle = g_array_index(entries, snapshot_node, entries->len / 2);
    uint32_t cause = cause_of(self, middle, threads);
    each->part_of = cause != number && !draft_at(self, cause)->part_of ? cause : 0;
    if (each->found->payloads->len == 0) {
        payload bare = payload_of(self, middle);
        bare.objects = entries->len;
        add_payload(each->found, bare);
    }
    /* An array that holds entries grows only because they do. */
    const cohort *own = each->found->cohort;
    each->is_container = own->is_one_array && self->entries_below[middle] > 1;
    each->found->is_explained =
        !own->is_one_array && (is_explained(self, number) || is_turnover(self, middle));
}

static uint32_t draft_of_threads(const finder *self) {
    for (uint32_t number = 1; number < self->drafts->len; number++) {
        if (draft_at(self, number)->found->resources[RESOURCE_THREAD] > 1)
            return number;
    }
    return 0;
}

static GPtrArray *publish(finder *self) {
    uint32_t threads = draft_of_threads(self);
    for (uint32_t number = 1; number < self->drafts->len; number++)
        finish_draft(self, number, threads);
    for (uint32_t number = 1; number < self->drafts->len; number++) {
        const draft *each = draft_at(self, number);
        g_array_set_size(each->found->payloads, each->part_of ? 0 : each->found->payloads->len);
        if (each->part_of)
            suspect_absorb(draft_at(self, each->part_of)->found, each->found);
    }
    GPtrArray *suspects = g_ptr_array_new_with_free_func(free_suspect);
    for (uint32_t number = 1; number < self->drafts->len; number++) {
        const draft *each = draft_at(self, number);
        if (each->part_of || each->is_container)
            free_suspect(each->found);
        else
            g_ptr_array_add(suspects, each->found);
        g_array_unref(each->entries);
        g_array_unref(each->contents);
    }
    suspects_sort(suspects);
    return suspects;
}

GPtrArray *suspects_find(cohorts *known, const live_heap *heap, const root_paths *paths) {
    uint32_t nodes = paths->heap->node_limit;
    g_autoptr(GArray) drafts = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(draft)), 1);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) explained = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autofree uint32_t *owner = g_new0(uint32_t, nodes);
    g_autofree uint8_t *roles = g_new0(uint8_t, nodes);
    g_autofree uint32_t *entries_below = g_new0(uint32_t, nodes);
    g_autofree uint64_t *bytes_below = g_new0(uint64_t, nodes);
    finder self = {known,     heap,  paths->heap, paths,         drafts,     numbers,
                   explained, owner, roles,       entries_below, bytes_below};
    for (uint32_t i = 0; i < paths->count; i++) {
        prefetch_ahead(&self, i, 1);
        assign(&self, paths->order[i]);
    }
    add_up(&self);
    return publish(&self);
}

void suspect_absorb(suspect *whole, const suspect *part) {
    whole->bytes += part->bytes;
    for (resource kind = 0; kind < RESOURCE_COUNT; kind++)
        whole->resources[kind] += part->resources[kind];
    for (guint i = 0; i < part->payloads->len; i++)
        add_payload(whole, g_array_index(part->payloads, payload, i));
}

uint64_t suspect_weight(const suspect *self) {
    return self->bytes + self->resources[RESOURCE_THREAD] * THREAD_WEIGHT +
           self->resources[RESOURCE_DIRECT_BUFFER] * BUFFER_WEIGHT +
           self->resources[RESOURCE_LOADER] * LOADER_WEIGHT;
}

static int heaviest_first(const void *one, const void *other) {
    const suspect *a = *(suspect *const *)one, *b = *(suspect *const *)other;
    if (a->is_explained != b->is_explained)
        return a->is_explained - b->is_explained;
    if (a->is_prelude != b->is_prelude)
        return a->is_prelude - b->is_prelude;
    return (suspect_weight(a) < suspect_weight(b)) - (suspect_weight(a) > suspect_weight(b));
}

void suspects_sort(GPtrArray *suspects) {
    g_ptr_array_sort(suspects, heaviest_first);
}

/* A class of the application's says most, unless it is only a few of them. */
const payload *suspect_payload(const suspect *self) {
    const payload *best = NULL;
    bool best_is_own = false;
    for (guint i = 0; i < self->payloads->len; i++) {
        const payload *each = &g_array_index(self->payloads, payload, i);
        bool is_own = each->is_application && each->objects * 4 >= self->entries;
        if (!best || (is_own != best_is_own ? is_own : each->bytes > best->bytes)) {
            best = each;
            best_is_own = is_own;
        }
    }
    return best;
}
