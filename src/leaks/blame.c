/*
 * The store that made an object's present edge is often not the one to blame: a resize, a sift or
 * a copy may have moved it there. No list of the JDK's methods could cover other people's
 * collections, so moves are known by what they do. A suspect's samples are spread over its whole
 * growth. A line that attaches them meets one at a time, as each is born. A line that moves them
 * meets several between one sample's birth and the next.
 *
 *     born      a        b        c            d
 *     add        a        b        c            d
 *     resize                          a b c
 *
 * For a sample that was moved, the blame goes back to an earlier store of it, by the line that
 * most often wrote where the samples now lie, or into an array that a move had filled. Then the
 * samples vote.
 */
#include "leaks/blame.h"

#include "heap/id_map.h"
#include "snapshot/chain.h"
#include "snapshot/naming.h"

enum {
    STORES_KEPT = 48,
    MOVED_AT_ONCE = 3,
    OLD_AFTER_PART = 32, /* an object is old when this part of the growth has followed it */
};

/* A line, as one suspect's samples met it. */
typedef struct storer {
    tally_key key;
    uint32_t interval; /* how many samples had been born when it last stored one */
    uint64_t met;      /* a bit for each that it stored then */
    bool is_mover;
    unsigned score, votes;
    snapshot_node voter;
} storer;

typedef struct inquiry {
    suspect *about;
    const GArray *nodes; /* its samples, or its probes */
    tallies *storers;
    uint32_t born;        /* samples, so far */
    uint64_t last_filled; /* the number of the latest store into any of them */
    struct sample *samples;
} inquiry;

typedef struct sample {
    inquiry *of;
    snapshot_node node;
    uint32_t born_as; /* the first of its suspect's samples is 1 */
    size_t store_count;
    mention stores[STORES_KEPT]; /* the first ones */
    mention edge;                /* the store that made the present one; kind 0 if none did */
    uint64_t started;            /* the number of the event, if it is a thread that runs */
    bool is_in_use;
    struct sample *twin; /* the next sample of the same object */
} sample;

typedef struct hearing {
    const root_paths *paths;
    sample *samples;
} hearing;

static storer *storer_of(const inquiry *self, const mention *store) {
    return tallies_at(self->storers, (tally_key){store->site, .context = store->context});
}

/* An old object that is put into a field of anything but a collection has been looked up. */
static bool shows_use(const inq_trace *trace, const sample *self, const mention *store) {
    inq_class_id holder = inq_trace_field(trace, store->field)->class_id;
    bool is_old = (self->of->born - self->born_as) * OLD_AFTER_PART >= self->of->nodes->len;
    return is_old && store->field && store->kind == INQ_STORE &&
           !is_plumbing(inq_trace_class(trace, holder)->name);
}

static bool is_of_probes(const inquiry *self) {
    return self->nodes == self->about->probes;
}

static void note_store(sample *own, const mention *store) {
    storer *line = storer_of(own->of, store);
    line->met = (line->interval == own->of->born ? line->met : 0) | UINT64_C(1) << own->born_as;
    line->interval = own->of->born;
    line->is_mover |= __builtin_popcountll(line->met) >= MOVED_AT_ONCE;
    if (own->store_count < STORES_KEPT)
        own->stores[own->store_count++] = *store;
}

static void hear_of(const hearing *self, sample *own, const mention *each) {
    const snapshot *graph = self->paths->heap;
    if (!own->born_as)
        own->born_as = ++own->of->born;
    if (each->kind == INQ_THREAD_START && !self->paths->parent[own->node])
        own->started = each->number;
    if (!mention_is_store(each) || !each->site)
        return;
    if (each->value != graph->ids[own->node]) {
        own->of->last_filled = each->number;
        return;
    }
    snapshot_node holder = self->paths->parent[own->node];
    if (holder && each->object == graph->ids[holder] && chain_is_slot(self->paths, own->node, each))
        own->edge = *each;
    else
        own->is_in_use |= shows_use(graph->trace, own, each);
    if (!is_of_probes(own->of))
        note_store(own, each);
}

static void hear(void *data, size_t which, const mention *each) {
    const hearing *self = data;
    for (sample *own = &self->samples[which]; own; own = own->twin)
        hear_of(self, own, each);
}

static void link_twins(sample *samples, size_t count) {
    g_autoptr(GHashTable) later = g_hash_table_new(NULL, NULL);
    for (size_t i = count; i-- > 0;) {
        samples[i].twin = g_hash_table_lookup(later, GUINT_TO_POINTER(samples[i].node));
        g_hash_table_insert(later, GUINT_TO_POINTER(samples[i].node), &samples[i]);
    }
}

/* A holder is worth a point for each sample that lies in it, or that was moved through it. */
static void score_storers(const inquiry *self) {
    id_map worth;
    id_map_init(&worth);
    const sample *end = self->samples + self->nodes->len;
    for (const sample *each = self->samples; each < end; each++) {
        for (size_t i = 0; i < each->store_count; i++) {
            const mention *store = &each->stores[i];
            bool is_move = store->site == each->edge.site && storer_of(self, store)->is_mover;
            if (store->object && (is_move || store->object == each->edge.object))
                ++*id_map_place(&worth, store->object);
        }
    }
    for (const sample *each = self->samples; each < end; each++) {
        for (size_t i = 0; i < each->store_count; i++)
            storer_of(self, &each->stores[i])->score +=
                id_map_find(&worth, each->stores[i].object)->value;
    }
    id_map_clear(&worth);
}

/* NULL if no line of the application stored it before that event. */
static storer *last_storer_before(const sample *self, uint64_t number) {
    for (size_t i = self->store_count; i-- > 0;) {
        if (self->stores[i].number < number && self->stores[i].context)
            return storer_of(self->of, &self->stores[i]);
    }
    return NULL;
}

/* In a list that grows at its head, each object is held by the next, which only took it over. */
static bool is_held_by_successor(const root_paths *paths, snapshot_node node) {
    snapshot_node holder = paths->parent[node];
    return holder > node && paths->heap->shape_of[holder] == paths->heap->shape_of[node];
}

/* NULL if the trace shows no store that could have attached it. */
static storer *attacher_of(const root_paths *paths, const sample *self) {
    if (self->started)
        return last_storer_before(self, self->started);
    if (!self->edge.kind)
        return NULL;
    storer *earlier = last_storer_before(self, self->edge.number);
    if (earlier && is_held_by_successor(paths, self->node))
        return earlier;
    storer *last = storer_of(self->of, &self->edge), *best = NULL;
    for (size_t i = 0; last->is_mover && i < self->store_count; i++) {
        const mention *store = &self->stores[i];
        storer *line = storer_of(self->of, store);
        if (store->number < self->edge.number && store->field == self->edge.field &&
            !line->is_mover && (!best || line->score > best->score))
            best = line;
    }
    return best ? best : last;
}

static void decide(const inquiry *self, const live_heap *heap, const root_paths *paths) {
    suspect *about = self->about;
    score_storers(self);
    storer *winner = NULL;
    guint count = self->nodes->len;
    for (const sample *each = self->samples; each < self->samples + count; each++) {
        const live_object *object = &heap->objects[paths->heap->refs[each->node]];
        storer *line = about->cohort->is_one_array ? NULL : attacher_of(paths, each);
        if (!line)
            line = tallies_at(self->storers, (tally_key){object->site, .context = object->context});
        /* The newest is the likeliest to lie where it was put, and so has the clearest chain. */
        if (!line->votes++ || !each->edge.kind || storer_of(self, &each->edge) == line)
            line->voter = each->node;
        winner = winner && winner->votes >= line->votes ? winner : line;
    }
    g_assert(winner);
    about->stored_site = winner->key.site;
    about->stored_by = winner->key.context;
    about->example = winner->voter;
    for (guint i = 0; i < self->storers->records->len; i++) {
        const storer *line = self->storers->records->pdata[i];
        if (line->key.context != about->stored_by && line->votes * 4 >= count)
            about->also_stored_by = line->key.context;
    }
}

static bool is_held_by_jdk(const root_paths *paths, snapshot_node node) {
    while (paths->parent[node])
        node = paths->parent[node];
    return g_regex_match_simple("^class (java|jdk|sun)\\.",
                                snapshot_shape_of(paths->heap, node)->title, G_REGEX_RAW, 0);
}

static bool is_one_calls_own(const live_heap *heap, const root_paths *paths, const suspect *about) {
    snapshot_node node = paths->parent[about->example];
    if (!node || !about->stored_by || paths->sort[node] == PATH_LASTING)
        return false;
    for (; node; node = paths->parent[node]) {
        const live_object *holder = &heap->objects[paths->heap->refs[node]];
        if (holder->context != about->stored_by || holder->site == holder->context)
            return false;
    }
    return true;
}

static bool is_in_use(const inquiry *self) {
    guint used = 0;
    for (guint i = 0; i < self->nodes->len; i++)
        used += self->samples[i].is_in_use;
    return used > self->nodes->len / 16 + 2; /* a few may be by chance */
}

void suspects_blame(const GPtrArray *suspects, const cohorts *known, const live_heap *heap,
                    const root_paths *paths) {
    guint count = 2 * suspects->len;
    g_autofree inquiry *inquiries = g_new(inquiry, count);
    g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(sample));
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(inq_object_id));
    for (guint i = 0; i < count; i++) {
        suspect *about = suspects->pdata[i / 2];
        const GArray *nodes = i % 2 ? about->probes : about->samples;
        inquiries[i] = (inquiry){about, nodes, .storers = tallies_new(sizeof(storer))};
        for (guint j = 0; j < nodes->len; j++) {
            sample each = {&inquiries[i], .node = g_array_index(nodes, snapshot_node, j)};
            g_array_append_val(samples, each);
            g_array_append_val(ids, paths->heap->ids[each.node]);
        }
    }
    hearing heard = {paths, (sample *)samples->data};
    link_twins(heard.samples, samples->len);
    history_query query = {(const inq_object_id *)ids->data, ids->len, .until = heap->now,
                           .wants_stores_into = true};
    if (count)
        history_scan(heap->trace, &query, hear, &heard);

    for (guint i = 0; i < count; i++) {
        inquiry *each = &inquiries[i];
        each->samples = heard.samples;
        heard.samples += each->nodes->len;
        if (is_of_probes(each)) {
            each->about->is_in_use = is_in_use(each);
        } else {
            decide(each, heap, paths);
            each->about->is_held_by_jdk = is_held_by_jdk(paths, each->about->example);
            each->about->is_one_calls_own = is_one_calls_own(heap, paths, each->about);
            const cohort *own = each->about->cohort;
            each->about->has_stopped =
                own->is_one_array && heap->classes[own->key.class_id].holds_references &&
                stage_of_event(&known->stages, each->last_filled) < TREND_ENDING;
        }
        tallies_free(each->storers);
    }
}
