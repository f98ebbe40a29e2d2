/* CMS and G1 differ only in their marker's rules. Both free all that is white as marking ends. */
#include "gc/concurrent.h"

#include "gc/barriers.h"

static uint64_t trigger_bytes(const simulation *sim) {
    return (uint64_t)((double)sim->setup.heap_bytes * sim->setup.trigger / 100);
}

/* A stalled program waits for the cycle to end, and then perhaps for a full collection. */
bool concurrent_make_room(simulation *sim, uint64_t size) {
    uint64_t capacity = sim->setup.heap_bytes;
    if (sim->is_busy && sim->threshold == 0) {
        sim->threshold = capacity;
        sim->setup.collector->step(sim);
    }
    if (!sim->is_busy && sim->used + size <= trigger_bytes(sim)) {
        sim->threshold = trigger_bytes(sim);
        return true;
    }
    if (!sim->is_busy) {
        marker_start(&sim->marker);
        sim->is_busy = true;
        sim->credit = 0;
        sim->threshold = capacity;
    }
    if (sim->used + size <= capacity)
        return true;
    sim->marker.counts.stalls++;
    while (sim->is_busy)
        sim->setup.collector->step(sim);
    if (!simulation_has_room(sim, capacity, size))
        simulation_collect_all(sim);
    return simulation_has_room(sim, capacity, size);
}

uint64_t concurrent_end_marking(simulation *sim) {
    marker_finish(&sim->marker);
    marker_count_floating(&sim->marker, sim->heap->order, sim->heap->count);
    return marker_sweep(&sim->marker);
}

void concurrent_end_cycle(simulation *sim) {
    sim->marker.counts.cycles++;
    sim->is_busy = false;
    sim->threshold = trigger_bytes(sim);
}

/* The last pause waits for an allocation. If that starts the next cycle, as it does in a tight
 * heap, the two pauses see the same heap, and what is really alive need be found only once. */
static uint64_t step(simulation *sim) {
    uint64_t work = marker_step(&sim->marker);
    if (!work && !sim->is_at_safepoint) {
        sim->credit = 0;
        sim->threshold = 0;
    } else if (!work) {
        sim->used -= concurrent_end_marking(sim);
        concurrent_end_cycle(sim);
    }
    return work;
}

const collector collector_cms = {
    .name = "cms",
    .rules = {&barrier_card, INQ_STACKS_TWICE, NEW_ARE_ROOTS, .precleanings = 3},
    .trigger = 70,
    .make_room = concurrent_make_room,
    .step = step,
};

const collector collector_g1 = {
    .name = "g1",
    .rules = {&barrier_satb, INQ_STACKS_ONCE, .new_objects = NEW_ARE_BLACK},
    .trigger = 45,
    .make_room = concurrent_make_room,
    .step = step,
};
