#include "gc/simulation.h"

#include "gc/mutator.h"
#include "heap/feed.h"
#include "heap/mentions.h"

enum {
    LEAST_FREE_PERCENT = 2 /* as for HotSpot's GC overhead limit */
};

const collector *const collectors[] = {&collector_stw, &collector_generational, &collector_cms,
                                       &collector_g1,  &collector_shenandoah,   NULL};

marker_rules collector_rules(const collector *self, const inq_barrier *barrier) {
    marker_rules rules = self->rules;
    if (barrier && rules.barrier) {
        rules.barrier = barrier;
        rules.stacks = barrier->stacks ? barrier->stacks : rules.stacks;
    }
    return rules;
}

static void before_store(void *listener, const inq_event *event, heap_ref holder, uint32_t slot,
                         heap_ref value) {
    simulation *sim = listener;
    mutator_store(&sim->marker, event, holder, slot, value);
    if (!sim->is_busy)
        return;
    sim->credit += sim->setup.pace;
    if (sim->setup.collector->store)
        sim->setup.collector->store(sim, holder, slot, value);
}

simulation *simulation_new(inq_trace *trace, const future *known, const gc_setup *setup) {
    inq_trace_rewind(trace);
    simulation *sim = g_new(simulation, 1);
    *sim = (simulation){*setup, .heap = live_heap_new(trace, known)};
    sim->heap->before_store = before_store;
    sim->heap->listener = sim;
    marker_init(&sim->marker, sim->heap, setup->rules);
    mutator_attach(&sim->marker);
    sim->marker.table.are_private = setup->script != NULL;
    if (setup->collector->open)
        setup->collector->open(sim);
    return sim;
}

void simulation_free(simulation *sim) {
    if (sim->setup.collector->close)
        sim->setup.collector->close(sim);
    marker_clear(&sim->marker);
    live_heap_free(sim->heap);
    g_free(sim);
}

void simulation_collect_all(simulation *sim) {
    marker_mark_all(&sim->marker);
    marker_sweep(&sim->marker);
    sim->used = 0;
    for (size_t i = 0; i < sim->heap->count; i++)
        sim->used += sim->heap->objects[sim->heap->order[i]].size;
    sim->marker.counts.cycles++;
    sim->marker.counts.full_cycles++;
    if (sim->setup.collector->compact)
        sim->setup.collector->compact(sim);
}

bool simulation_has_room(const simulation *sim, uint64_t capacity, uint64_t size) {
    return sim->used + MAX(size, capacity / 100 * LEAST_FREE_PERCENT) <= capacity;
}

void simulation_move(simulation *sim, const gc_move *move) {
    if (move->kind == MOVE_COLLECT_YOUNG)
        sim->setup.collector->collect_young(sim);
    else if (move->kind == MOVE_COLLECT_ALL)
        simulation_collect_all(sim);
    else
        moves_make(&sim->marker, move);
    sim->marker.counts.cycles += move->kind == MOVE_FINISH;
}

/* The snapshot that opens a trace is not the program's doing, so it starts no collection. */
static bool makes_room(simulation *sim, uint64_t size) {
    if (sim->setup.script || (sim->is_in_snapshot && sim->used + size <= sim->setup.heap_bytes))
        return true;
    sim->is_at_safepoint = true;
    sim->is_out_of_memory = !sim->setup.collector->make_room(sim, size);
    sim->is_at_safepoint = false;
    return !sim->is_out_of_memory;
}

static inline void allocate(simulation *sim, const inq_event *event) {
    if (G_UNLIKELY(sim->used + event->size > sim->threshold) && !makes_room(sim, event->size))
        return;
    live_apply(sim->heap, event);
    sim->used += event->size;
    sim->marker.counts.peak_bytes = MAX(sim->marker.counts.peak_bytes, sim->used);
    mutator_admit(&sim->marker);
    if (sim->setup.collector->admit)
        sim->setup.collector->admit(sim, sim->heap->newest);
    if (sim->is_busy)
        sim->credit += sim->setup.pace;
}

static inline void apply(simulation *sim, const inq_event *event) {
    static const uint64_t rare_kinds =
        MUTATOR_KINDS | INQ_KIND_BIT(INQ_SNAPSHOT) | INQ_KIND_BIT(INQ_SNAPSHOT_END);
    if (G_UNLIKELY(sim->is_following))
        sim->setup.collector->follow(sim, event);
    if (introduces_object(event))
        allocate(sim, event);
    else
        live_apply(sim->heap, event);
    if (G_UNLIKELY(rare_kinds & INQ_KIND_BIT(event->kind))) {
        mutator_apply(&sim->marker, event);
        if (event->kind == INQ_SNAPSHOT || event->kind == INQ_SNAPSHOT_END)
            sim->is_in_snapshot = event->kind == INQ_SNAPSHOT;
    }
    while (sim->is_busy && sim->credit > 0)
        sim->credit -= (double)sim->setup.collector->step(sim);
}

void simulation_apply(simulation *sim, const inq_event *event) {
    if (sim->is_out_of_memory || (int)event->kind < INQ_FIRST_HAPPENING)
        return;
    apply(sim, event);
    const GArray *script = sim->setup.script;
    while (script && sim->next_move < script->len &&
           g_array_index(script, gc_move, sim->next_move).after == event->number)
        simulation_move(sim, &g_array_index(script, gc_move, sim->next_move++));
}

void simulation_run(simulation *sim) {
    feed source;
    feed_start(&source, sim->heap->trace, (feed_plan){.warm_up = live_warm_up, .cache = sim->heap});
    for (const inq_event *event; !sim->is_out_of_memory && (event = feed_next(&source));)
        simulation_apply(sim, event);
    feed_stop(&source);
    sim->is_at_safepoint = true;
    while (sim->is_busy)
        sim->setup.collector->step(sim);
}
