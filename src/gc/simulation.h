/* One collector, with one heap size, over one trace. */
#ifndef INQUEST_GC_SIMULATION_H
#define INQUEST_GC_SIMULATION_H

#include "gc/marker.h"
#include "gc/moves.h"
#include "gc/stale.h"

typedef struct simulation simulation;

/* To add one, define it in a file of its own, and list it here and in simulation.c. */
typedef struct collector {
    const char *name;
    marker_rules rules;
    unsigned trigger; /* the occupancy, in percent, at which a concurrent cycle starts */

    /* Each of these may be NULL. */
    void (*open)(simulation *sim);
    void (*close)(simulation *sim);
    /* Before an allocation that would pass the threshold. False if the heap cannot take it. */
    bool (*make_room)(simulation *sim, uint64_t size);
    void (*admit)(simulation *sim, heap_ref ref);
    /* While it is busy: one piece of work, whose size it returns; and news of each store. */
    uint64_t (*step)(simulation *sim);
    void (*store)(simulation *sim, heap_ref holder, uint32_t slot, heap_ref value);
    void (*collect_young)(simulation *sim);
    /* After a full collection. */
    void (*compact)(simulation *sim);
    /* Before each event, while the simulation `is_following`. */
    void (*follow)(simulation *sim, const inq_event *event);
} collector;

extern const collector collector_stw, collector_generational, collector_cms, collector_g1,
    collector_shenandoah;
/* Ends with NULL. */
extern const collector *const collectors[];

typedef struct gc_setup {
    const collector *collector;
    marker_rules rules;
    uint64_t heap_bytes, nursery_bytes;
    unsigned trigger;
    double pace; /* references that the collector visits for each allocation or store */
    bool has_faulty_cas;
    /* gc_move, in order. If set, the collector does these and nothing else. */
    const GArray *script;
} gc_setup;

/* The collector's own rules, with another barrier if that is not NULL. */
marker_rules collector_rules(const collector *self, const inq_barrier *barrier);

struct simulation {
    gc_setup setup;
    live_heap *heap;
    marker marker;
    void *state; /* the collector's */
    uint64_t used, threshold;
    double credit;
    bool is_busy;         /* with a concurrent cycle */
    bool is_at_safepoint; /* making room, or past the last event */
    bool is_in_snapshot, is_following;
    bool is_out_of_memory; /* after which it ignores all events */
    guint next_move;
    gc_stale stale;
};

/* Rewinds the trace. */
simulation *simulation_new(inq_trace *trace, const future *known, const gc_setup *setup);
void simulation_free(simulation *sim);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(simulation, simulation_free)

void simulation_apply(simulation *sim, const inq_event *event);
/* Applies the whole trace to a new simulation, and ends any cycle that is under way. */
void simulation_run(simulation *sim);
void simulation_move(simulation *sim, const gc_move *move);

/* For collectors. */

void simulation_collect_all(simulation *sim);
/* After a full collection: whether that left enough of `capacity` for it to be worth going on. */
bool simulation_has_room(const simulation *sim, uint64_t capacity, uint64_t size);

#endif
