/* Mark and sweep, with the program stopped, whenever the heap is full. */
#include "gc/simulation.h"

static void open_heap(simulation *sim) {
    sim->threshold = sim->setup.heap_bytes;
}

static bool make_room(simulation *sim, uint64_t size) {
    simulation_collect_all(sim);
    return simulation_has_room(sim, sim->setup.heap_bytes, size);
}

const collector collector_stw = {"stw", .open = open_heap, .make_room = make_room};
