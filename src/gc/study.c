#include "gc/study.h"

#include "gc/study_inside.h"
#include "heap/moment.h"

#include <math.h>

enum {
    CYCLES_WANTED = 4,
    NURSERY_SHARE = 3, /* HotSpot's NewRatio of 2 */
    LEAST_HEAP = 32,
    GLANCE_STATES = 20000, /* of a search that nobody asked for, and so must not be noticed */
};

static bool needs_peak(const GArray *sizes) {
    bool is_relative = false;
    for (guint i = 0; i < sizes->len; i++)
        is_relative |= !g_array_index(sizes, gc_size, i).bytes;
    return is_relative;
}

static uint64_t find_peak(const study *self) {
    announce(self, "Finding", "the peak");
    return heap_find_peak(self->trace, self->known).bytes;
}

/* Up to a size that the report shows exactly, so that it can be given again. */
static uint64_t round_size(double bytes) {
    double step = 1;
    for (int shift = 10; bytes >= ldexp(1, shift); shift += 10)
        step = ldexp(1, shift) / 10;
    return (uint64_t)llround(ceil(MAX(bytes, 1) / step) * step);
}

static uint64_t resolve(const study *self, gc_size size) {
    return size.bytes ? size.bytes : round_size(size.times_live * (double)self->peak_live);
}

static uint64_t choose_heap(const study *self) {
    double live = (double)self->peak_live, all = (double)allocated_bytes(self);
    double wanted = live + (all - live) / CYCLES_WANTED;
    return round_size(MAX(CLAMP(wanted, 1.25 * live, 4 * live), LEAST_HEAP));
}

static gc_setup set_up(const gc_request *request, const collector *chosen) {
    gc_setup setup = {
        .collector = chosen,
        .rules = collector_rules(chosen, request->barrier),
        .trigger = request->trigger ? request->trigger : chosen->trigger,
        .pace = request->pace,
        .has_faulty_cas = request->has_faulty_cas,
    };
    setup.rules.skips_weak_reads = request->skips_weak_reads;
    if (request->skips_rescan && setup.rules.stacks == INQ_STACKS_TWICE)
        setup.rules.stacks = INQ_STACKS_ONCE;
    return setup;
}

static gc_result simulate(const study *self, const gc_setup *setup) {
    announce(self, "Simulating", setup->collector->name);
    g_autoptr(simulation) sim = simulation_new(self->trace, self->known, setup);
    simulation_run(sim);
    return (gc_result){*setup,     sim->marker.counts,    sim->marker.loss,
                       sim->stale, sim->is_out_of_memory, .last_event = sim->heap->now};
}

static int compare_sizes(const void *a, const void *b) {
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

/* Ascending, and each only once. */
static GArray *resolve_all(const study *self, const GArray *sizes) {
    GArray *all = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (guint i = 0; i < sizes->len; i++) {
        uint64_t bytes = resolve(self, g_array_index(sizes, gc_size, i));
        if (!g_array_binary_search(all, &bytes, compare_sizes, NULL))
            g_array_sort(g_array_append_val(all, bytes), compare_sizes);
    }
    return all;
}

static void simulate_sizes(study *self, gc_setup setup, const GArray *heaps,
                           const GArray *nurseries) {
    bool has_nursery = setup.collector->collect_young != NULL;
    for (guint i = 0; i < heaps->len; i++) {
        setup.heap_bytes = g_array_index(heaps, uint64_t, i);
        for (guint j = 0; j < (has_nursery ? MAX(nurseries->len, 1) : 1); j++) {
            if (has_nursery)
                setup.nursery_bytes = nurseries->len ? g_array_index(nurseries, uint64_t, j)
                                                     : MAX(setup.heap_bytes / NURSERY_SHARE, 1);
            if (setup.nursery_bytes && setup.nursery_bytes >= setup.heap_bytes && nurseries->len)
                continue;
            gc_result result = simulate(self, &setup);
            g_array_append_val(self->results, result);
        }
    }
}

static bool any_out_of_memory(const GArray *results) {
    bool is_any = false;
    for (EACH_RESULT(it, results)) {
        is_any |= it->is_out_of_memory;
    }
    return is_any;
}

/* The peak is known only to within a tick of the timeline, so a chosen heap may have to grow. */
static bool simulate_all(study *self, GError **error) {
    const gc_request *request = self->request;
    g_autoptr(GArray) heaps = resolve_all(self, request->heaps);
    g_autoptr(GArray) nurseries = resolve_all(self, request->nurseries);
    if (!request->heaps->len) {
        uint64_t heap = choose_heap(self);
        heap += nurseries->len ? g_array_index(nurseries, uint64_t, nurseries->len - 1) : 0;
        g_array_append_val(heaps, heap);
    }
    uint64_t *largest = &g_array_index(heaps, uint64_t, heaps->len - 1);
    if (nurseries->len && g_array_index(nurseries, uint64_t, nurseries->len - 1) >= *largest) {
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                    "the nursery is part of the heap, so --nursery must be less than --heap");
        return false;
    }
    for (;; *largest = round_size(1.5 * (double)*largest)) {
        g_array_set_size(self->results, 0);
        for (guint i = 0; i < request->collectors->len; i++)
            simulate_sizes(self, set_up(request, request->collectors->pdata[i]), heaps, nurseries);
        if (request->heaps->len || !any_out_of_memory(self->results))
            return true;
    }
}

static bool explore_all(study *self, GError **error) {
    for (guint i = 0; i < self->request->collectors->len; i++) {
        gc_result result = {.setup = set_up(self->request, self->request->collectors->pdata[i])};
        announce(self, "Exploring", result.setup.collector->name);
        exploration found = explore(self->trace, self->known, &result.setup, EXPLORE_STATE_LIMIT);
        result.setup.script = found.shortest;
        if (found.shortest)
            result = simulate(self, &result.setup);
        result.explored = found;
        result.counts.cycles = found.markings;
        g_array_append_val(self->results, result);
        if (found.is_given_up && !found.shortest) {
            g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
                        "gave up on %s after %d states, with no loss so far: explore a trace with "
                        "fewer objects",
                        result.setup.collector->name, EXPLORE_STATE_LIMIT);
            return false;
        }
    }
    return true;
}

static bool has_lost(const study *self, const collector *chosen) {
    for (EACH_RESULT(it, self->results)) {
        if (it->setup.collector == chosen && it->counts.lost_objects)
            return true;
    }
    return false;
}

/* On a few events, the paced schedule all but never hits the window in which a barrier fails. */
static void try_other_schedules(study *self, const collector *chosen) {
    gc_setup setup = set_up(self->request, chosen);
    setup.has_faulty_cas = false;
    exploration found = explore(self->trace, self->known, &setup, GLANCE_STATES);
    if (!found.shortest)
        return;
    setup.script = found.shortest;
    gc_result other = simulate(self, &setup);
    other.explored = found;
    g_array_append_val(self->others, other);
    for (guint i = 0; i < self->results->len; i++) {
        gc_result *paced = &g_array_index(self->results, gc_result, i);
        if (paced->setup.collector != chosen)
            continue;
        paced->loses_on_other_schedule = true;
        paced->counts.lost_objects = other.counts.lost_objects;
        paced->counts.lost_bytes = other.counts.lost_bytes;
    }
}

static void clear_result(void *result) {
    g_clear_pointer(&((gc_result *)result)->explored.shortest, g_array_unref);
}

static GArray *new_results(void) {
    GArray *results = g_array_new(FALSE, FALSE, sizeof(gc_result));
    g_array_set_clear_func(results, clear_result);
    return results;
}

bool gc_study(inq_trace *trace, const future *known, const gc_request *request, report *into,
              GError **error) {
    g_autoptr(GArray) results = new_results();
    g_autoptr(GArray) others = new_results();
    inq_trace_rewind(trace);
    g_autofree char *excess = explore_excess(trace);
    study self = {trace, known, request, .is_small = !excess, .results = results, others};
    self.has_peak = !request->explores && (!request->heaps->len || needs_peak(request->heaps) ||
                                           needs_peak(request->nurseries));
    self.peak_live = self.has_peak ? find_peak(&self) : 0;
    if (request->explores ? !explore_all(&self, error) : !simulate_all(&self, error))
        return false;
    for (guint i = 0; self.is_small && !request->explores && i < request->collectors->len; i++) {
        const collector *chosen = request->collectors->pdata[i];
        if (chosen->step && !has_lost(&self, chosen))
            try_other_schedules(&self, chosen);
    }
    study_report(&self, into);
    return true;
}
