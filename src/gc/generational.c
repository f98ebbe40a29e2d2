/*
 * HotSpot's Serial collector: an eden and two survivor spaces in the ratio 8:1:1, an old generation
 * with a card table, and a full collection when that overflows.
 *
 * To the marker, old objects are black for good and young ones are white again after each
 * collection. A store of a young object into an old one is then just the store of a white object
 * into a black one, and the same cards mend it.
 */
#include "gc/barriers.h"
#include "gc/simulation.h"

enum {
    SURVIVOR_SHARE = 10, /* each survivor space is this part of the nursery */
    OLDEST_AGE = 15,
    /* A verdict costs as much as the whole heap. So with a barrier that is known to be right, it
     * waits until this part of the old generation's size has been allocated. */
    JUDGING_SHARE = 4,
};

typedef struct generations {
    uint64_t eden_capacity, survivor_capacity, old_capacity;
    uint64_t old_bytes, survivor_bytes;
    uint64_t unjudged_bytes;
    unsigned tenuring_age;
    ref_list young, reached, cards;
    GByteArray *ages; /* by heap_ref, of those that are young */
} generations;

/* An old generation that a full collection left overfull reaches into eden. */
static void set_threshold(simulation *sim) {
    const generations *self = sim->state;
    sim->threshold =
        MIN(self->old_bytes, self->old_capacity) + self->survivor_bytes + self->eden_capacity;
}

static void open_heap(simulation *sim) {
    generations *self = sim->state = g_new0(generations, 1);
    self->survivor_capacity = sim->setup.nursery_bytes / SURVIVOR_SHARE;
    self->eden_capacity = sim->setup.nursery_bytes - 2 * self->survivor_capacity;
    self->old_capacity = sim->setup.heap_bytes - sim->setup.nursery_bytes;
    self->tenuring_age = OLDEST_AGE;
    self->ages = g_byte_array_new();
    set_threshold(sim);
}

static void close_heap(simulation *sim) {
    generations *self = sim->state;
    refs_clear(&self->young);
    refs_clear(&self->reached);
    g_byte_array_unref(self->ages);
    refs_clear(&self->cards);
    g_free(self);
}

static void make_old(simulation *sim, heap_ref ref) {
    generations *self = sim->state;
    sim->marker.colours[ref] = INQ_BLACK;
    cards_place(&sim->marker.table, ref);
    self->old_bytes += sim->heap->objects[ref].size;
}

static void admit(simulation *sim, heap_ref ref) {
    generations *self = sim->state;
    if (G_UNLIKELY(ref >= self->ages->len))
        g_byte_array_set_size(self->ages, ref + ref / 2 + 1);
    if (G_LIKELY(sim->used <= sim->threshold) || sim->setup.script) {
        self->ages->data[ref] = 0;
        refs_push(&self->young, ref);
        return;
    }
    make_old(sim, ref);
    set_threshold(sim);
}

static void compact(simulation *sim) {
    generations *self = sim->state;
    self->old_bytes = self->survivor_bytes = self->unjudged_bytes = 0;
    self->young.count = 0;
    for (size_t i = 0; i < sim->heap->count; i++)
        make_old(sim, sim->heap->order[i]);
    set_threshold(sim);
}

static void mark_young(simulation *sim) {
    generations *self = sim->state;
    marker *young_marker = &sim->marker;
    for (size_t i = 0; i < self->young.count; i++) {
        const live_object *object = &sim->heap->objects[self->young.refs[i]];
        if (object->is_mirror || object->is_loader) /* only a full collection unloads classes */
            marker_shade(young_marker, self->young.refs[i]);
    }
    self->unjudged_bytes += sim->used - self->old_bytes;
    if (sim->setup.rules.barrier == &barrier_card && !sim->setup.script &&
        self->unjudged_bytes < self->old_bytes / JUDGING_SHARE) {
        marker_mark_young_quickly(young_marker, &self->young);
        return;
    }
    marker_mark_young(young_marker);
    marker_count_floating(young_marker, self->young.refs, self->young.count);
    marker_sweep(young_marker);
    self->unjudged_bytes = 0;
}

/* The youngest age that, with all below it, fills more than half of a survivor space. */
static unsigned choose_tenuring_age(const generations *self, const uint64_t *bytes_by_age) {
    unsigned age = 1;
    for (uint64_t bytes = 0; age < OLDEST_AGE; age++) {
        bytes += bytes_by_age[age];
        if (bytes > self->survivor_capacity / 2)
            break;
    }
    return age;
}

/* Breadth first, as Serial does. When the survivor space overflows, that promotes the leaves of a
 * structure. Its inner nodes, once dead, would keep young garbage alive. */
static void copy_survivors(simulation *sim) {
    generations *self = sim->state;
    gc_counts *counts = &sim->marker.counts;
    uint64_t bytes_by_age[OLDEST_AGE + 1] = {0};
    self->survivor_bytes = self->young.count = 0;
    for (size_t i = 0; i < self->reached.count; i++) {
        heap_ref ref = self->reached.refs[i];
        uint64_t size = sim->heap->objects[ref].size;
        unsigned age = self->ages->data[ref];
        counts->copied_bytes += size;
        if (age >= self->tenuring_age || self->survivor_bytes + size > self->survivor_capacity) {
            counts->promoted_bytes += size;
            make_old(sim, ref);
            continue;
        }
        sim->marker.colours[ref] = INQ_WHITE;
        self->survivor_bytes += size;
        bytes_by_age[age + 1] += size;
        refs_push(&self->young, ref);
        self->ages->data[ref]++;
    }
    self->tenuring_age = choose_tenuring_age(self, bytes_by_age);
}

typedef struct card_check {
    marker *marker;
    uint32_t card;
} card_check;

static void dirty_if_young(void *data, heap_ref target) {
    const card_check *check = data;
    if (check->marker->colours[target] == INQ_WHITE)
        cards_dirty(&check->marker->table, check->card);
}

static void collect_young(simulation *sim) {
    generations *self = sim->state;
    const cards *table = &sim->marker.table;
    for (size_t i = 0; i < table->dirty.count; i++)
        refs_push(&self->cards, table->dirty.refs[i]);
    size_t first_new_card = table->top / CARD_BYTES;
    self->reached.count = 0;
    sim->marker.drained = &self->reached;
    mark_young(sim);
    sim->marker.drained = NULL;
    copy_survivors(sim);

    for (size_t card = first_new_card; card < table->first.count; card++)
        refs_push(&self->cards, (uint32_t)card);
    while (self->cards.count) {
        card_check check = {&sim->marker, refs_pop(&self->cards)};
        cards_visit(table, check.card, sim->marker.colours, dirty_if_young, &check);
    }
    sim->used = self->old_bytes + self->survivor_bytes;
    sim->marker.counts.cycles++;
    sim->marker.counts.young_cycles++;
    set_threshold(sim);
}

static bool make_room(simulation *sim, uint64_t size) {
    const generations *self = sim->state;
    if (self->old_bytes <= self->old_capacity)
        collect_young(sim);
    if (self->old_bytes + (size > self->eden_capacity ? size : 0) <= self->old_capacity)
        return true;
    simulation_collect_all(sim);
    return simulation_has_room(sim, self->old_capacity + self->eden_capacity, size);
}

const collector collector_generational = {
    .name = "generational",
    .rules = {&barrier_card, INQ_STACKS_ONCE, .new_objects = NEW_ARE_YOUNG},
    .open = open_heap,
    .close = close_heap,
    .make_room = make_room,
    .admit = admit,
    .collect_young = collect_young,
    .compact = compact,
};
