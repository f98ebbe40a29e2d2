/*
 * Shenandoah, as in JDK 17. A cycle has three concurrent phases:
 *
 *     mark       with a snapshot barrier. Then the regions with the most garbage are condemned
 *     evacuate   copy their objects, each leaving a forwarding address. The program uses only the
 *                copies, and makes one itself if it gets to an object first
 *     update     swap each old address in the heap for the new one, by compare-and-swap so as not
 *                to undo a store. Then the condemned regions are free
 *
 * The replayed heap has no addresses, so which of the two a slot holds is worked out: the new one
 * if the program has written the slot since marking ended, and else the old.
 */
#include "gc/barriers.h"
#include "gc/concurrent.h"

typedef struct shenandoah {
    regions space;
    enum {
        MARKING,
        EVACUATING,
        UPDATING
    } phase;
    size_t next, marked_count; /* in the heap's order */
    uint64_t marked_at;
    uint64_t *old_offsets; /* by heap_ref, plus 1; 0 unless it has been forwarded */
    size_t ref_limit;      /* of that table */
    GHashTable *rewritten; /* slots, by slot_key(), with their values */
    stale_watch stale;
} shenandoah;

static void *slot_key(heap_ref holder, uint32_t slot) {
    return GSIZE_TO_POINTER((uint64_t)holder << 32 | slot);
}

static guint hash_slot(const void *key) {
    return (guint)(GPOINTER_TO_SIZE(key) * UINT64_C(0x9E3779B97F4A7C15) >> 32);
}

static void open_heap(simulation *sim) {
    shenandoah *self = sim->state = g_new0(shenandoah, 1);
    regions_init(&self->space, sim->heap, sim->setup.heap_bytes);
    self->rewritten = g_hash_table_new(hash_slot, NULL);
    stale_init(&self->stale, &self->space, &sim->stale);
}

static void close_heap(simulation *sim) {
    shenandoah *self = sim->state;
    regions_clear(&self->space);
    g_free(self->old_offsets);
    g_hash_table_unref(self->rewritten);
    stale_clear(&self->stale);
    g_free(self);
}

static void admit(simulation *sim, heap_ref ref) {
    regions_place(&((shenandoah *)sim->state)->space, ref);
}

static void compact(simulation *sim) {
    shenandoah *self = sim->state;
    stale_end_marking(&self->stale, NULL);
    regions_reset(&self->space);
    for (size_t i = 0; i < sim->heap->count; i++)
        regions_place(&self->space, sim->heap->order[i]);
}

static bool is_forwarded(const shenandoah *self, heap_ref ref) {
    return ref < self->ref_limit && self->old_offsets[ref];
}

/* False if it need not move, or has moved. */
static bool evacuate(simulation *sim, heap_ref ref) {
    shenandoah *self = sim->state;
    if (!ref || !region_of(&self->space, ref)->is_condemned)
        return false;
    self->old_offsets[ref] = self->space.offsets[ref] + 1;
    regions_place(&self->space, ref);
    sim->marker.counts.copied_bytes += sim->heap->objects[ref].size;
    return true;
}

static void store(simulation *sim, heap_ref holder, uint32_t slot, heap_ref value) {
    shenandoah *self = sim->state;
    if (self->phase == EVACUATING)
        sim->marker.counts.copied_by_program += evacuate(sim, holder) + evacuate(sim, value);
    /* A new holder's slot is never updated, but it does give the program the new address. */
    if (self->phase != MARKING && is_forwarded(self, value) &&
        (sim->setup.has_faulty_cas || sim->heap->objects[holder].born <= self->marked_at))
        g_hash_table_insert(self->rewritten, slot_key(holder, slot), GUINT_TO_POINTER(value));
}

/* The room for the copies is taken at once, and half of what is free is left to the program. */
static void end_marking(simulation *sim) {
    shenandoah *self = sim->state;
    stale_end_marking(&self->stale, sim->marker.colours);
    concurrent_end_marking(sim);
    sim->used -= regions_free_empty(&self->space);
    uint64_t room = (sim->setup.heap_bytes - sim->used) / 2;
    uint64_t to_copy = regions_condemn(&self->space, room);
    sim->used += to_copy;
    sim->marker.counts.peak_bytes = MAX(sim->marker.counts.peak_bytes, sim->used);
    if (!to_copy) {
        concurrent_end_cycle(sim);
        return;
    }
    g_free(self->old_offsets);
    self->ref_limit = sim->heap->ref_limit;
    self->old_offsets = g_new0(uint64_t, self->ref_limit);
    self->marked_count = sim->heap->count;
    self->marked_at = sim->heap->now;
    self->phase = EVACUATING;
    self->next = 0;
}

/* The fault: the expected value is not sign-extended as the loaded one is, so they never match. */
static bool swap_fails(const simulation *sim, uint32_t expected) {
    return sim->setup.has_faulty_cas && expected >> 31;
}

static uint64_t update_references(simulation *sim, heap_ref holder) {
    shenandoah *self = sim->state;
    gc_counts *counts = &sim->marker.counts;
    const live_object *object = &sim->heap->objects[holder];
    for (uint32_t slot = 0; slot < object->slot_count; slot++) {
        heap_ref target = live_slots(sim->heap, object)[slot];
        if (!is_forwarded(self, target) ||
            g_hash_table_contains(self->rewritten, slot_key(holder, slot)))
            continue;
        uint64_t old_offset = self->old_offsets[target] - 1;
        if (swap_fails(sim, regions_compress(&self->space, old_offset))) {
            counts->stale_references++;
            if (slot != live_weak_slot(sim->heap, object))
                stale_add(&self->stale, holder, slot, old_offset, counts->cycles + 1);
        } else {
            counts->updated_references++;
        }
    }
    return 1 + (uint64_t)object->slot_count;
}

static void excuse_rewritten(G_GNUC_UNUSED void *slot, void *value, void *stale) {
    stale_excuse(stale, GPOINTER_TO_UINT(value));
}

static void end_updating(simulation *sim) {
    shenandoah *self = sim->state;
    sim->used -= regions_free_condemned(&self->space);
    sim->is_following = stale_free_regions(&self->stale);
    if (sim->is_following)
        g_hash_table_foreach(self->rewritten, excuse_rewritten, &self->stale);
    g_hash_table_remove_all(self->rewritten);
    self->phase = MARKING;
    concurrent_end_cycle(sim);
}

static uint64_t step(simulation *sim) {
    shenandoah *self = sim->state;
    const live_heap *heap = sim->heap;
    if (self->phase == MARKING) {
        uint64_t work = marker_step(&sim->marker);
        if (!work)
            end_marking(sim);
        return work;
    }
    while (self->next < self->marked_count) {
        heap_ref ref = heap->order[self->next++];
        if (self->phase == UPDATING)
            return update_references(sim, ref);
        if (evacuate(sim, ref))
            return 1 + (uint64_t)heap->objects[ref].slot_count;
    }
    self->next = 0;
    if (self->phase == EVACUATING)
        self->phase = UPDATING;
    else
        end_updating(sim);
    return 0;
}

static void follow(simulation *sim, const inq_event *event) {
    sim->is_following = stale_follow(&((shenandoah *)sim->state)->stale, event);
}

const collector collector_shenandoah = {
    .name = "shenandoah",
    .rules = {&barrier_satb_unmarked, INQ_STACKS_ONCE, NEW_ARE_BLACK, .flushes = 5},
    .trigger = 70,
    .open = open_heap,
    .close = close_heap,
    .make_room = concurrent_make_room,
    .admit = admit,
    .step = step,
    .store = store,
    .compact = compact,
    .follow = follow,
};
