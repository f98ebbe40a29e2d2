#include "gc/study.h"

#include "gc/results.h"
#include "heap/moment.h"

#include <math.h>

enum {
    CYCLES_WANTED = 4,
    NURSERY_SHARE = 3, /* HotSpot's NewRatio of 2 */
    LEAST_HEAP = 32,
    GLANCE_STATES = 20000, /* of a search that nobody asked for, and so must not be noticed */
};

const char *const gc_finding_kinds[] = {"lost_object", "stale_reference", "out_of_memory", "stalls",
                                        NULL};

typedef struct study {
    inq_trace *trace;
    const future *known;
    const gc_request *request;
    uint64_t peak_live; /* 0 if no size depends on it */
    bool is_small;      /* enough to explore */
    GArray *results;
} study;

static void announce(const study *self, const char *activity, const char *subject) {
    g_autofree char *text = g_strjoin(" ", activity, subject, NULL);
    self->request->announce(g_intern_string(text), self->trace);
}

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

static uint64_t allocated_bytes(const study *self) {
    const timeline *line = future_timeline(self->known);
    return timeline_at(line, line->events).allocated;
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
    EACH_RESULT(it, results) {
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

static void report_pressure(const gc_result *it, telling *words, report *into) {
    const char *name = it->setup.collector->name, *heap = tell_bytes(words, it->setup.heap_bytes);
    report_finding *finding = NULL;
    if (it->is_out_of_memory) {
        finding = report_add_finding(into, REPORT_WARNING, "out_of_memory",
                                     "%s runs out of memory in %s, at event %s.", name, heap,
                                     tell_count(words, it->last_event + 1));
    } else if (it->counts.stalls) {
        finding = report_add_finding(into, REPORT_INFO, "stalls",
                                     "%s stalls the program %s in %s, in %s.", name,
                                     tell_many(words, it->counts.stalls, "time"),
                                     tell_many(words, it->counts.cycles, "cycle"), heap);
    }
    if (finding) {
        report_add_detail(finding, "collector", report_name(name));
        report_add_advice(finding, "`--sweep` finds the heap that it needs.");
    }
}

/* On a few events, the paced schedule all but never hits the window in which a barrier fails. */
static void report_other_schedule(const study *self, const collector *chosen, report *into) {
    gc_setup setup = set_up(self->request, chosen);
    setup.has_faulty_cas = false;
    g_autoptr(GArray) script = explore(self->trace, self->known, &setup, GLANCE_STATES).shortest;
    if (!script)
        return;
    setup.script = script;
    gc_result result = simulate(self, &setup);
    results_report_loss(&result, self->trace, self->known, into);
    report_add_note(into, "%s loses nothing at this pace: its loss is on another schedule.",
                    chosen->name);
}

static bool has_lost(const study *self, const collector *chosen) {
    EACH_RESULT(it, self->results) {
        if (it->setup.collector == chosen && it->counts.lost_objects)
            return true;
    }
    return false;
}

/* One witness for each collector will do. In a sweep, too small a heap is an answer. */
static void report_findings(const study *self, bool is_sweep, report *into) {
    g_auto(telling) words = telling_new(self->trace);
    const char *has_loss = "", *has_stale = "";
    EACH_RESULT(it, self->results) {
        const char *name = it->setup.collector->name;
        if (it->loss.object && !g_str_equal(has_loss, name)) {
            has_loss = name;
            announce(self, "Finding a witness for", name);
            results_report_loss(it, self->trace, self->known, into);
        }
        if (it->counts.stale_references && !g_str_equal(has_stale, name)) {
            has_stale = name;
            results_report_stale(it, self->trace, into);
        }
        if (!is_sweep)
            report_pressure(it, &words, into);
        if (it->explored.is_given_up)
            report_add_note(into, "The search for %s hit its limit: there may be a shorter loss.",
                            name);
    }
    for (guint i = 0;
         self->is_small && !self->request->explores && i < self->request->collectors->len; i++) {
        const collector *chosen = self->request->collectors->pdata[i];
        if (chosen->step && !has_lost(self, chosen))
            report_other_schedule(self, chosen, into);
    }
}

/* Where there is a grave finding, that is the answer. */
static void report_verdict(const study *self, report *into) {
    bool is_settled = !report_has_finding(into, "warning");
    EACH_RESULT(it, self->results) {
        is_settled &= !it->explored.is_given_up && !it->is_out_of_memory;
    }
    if (is_settled)
        report_add_fact(into, NULL, "Verdict",
                        report_text(self->request->explores ? "No schedule loses an object"
                                                            : "No object was lost in these runs"));
}

/* A row of zeros is no verdict on a collector. */
static void note_idle(const study *self, report *into) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (const collector *const *each = collectors; *each; each++) {
        bool was_tried = false, has_run = false;
        EACH_RESULT(it, self->results) {
            was_tried |= it->setup.collector == *each;
            has_run |= it->setup.collector == *each && (it->counts.cycles || it->is_out_of_memory);
        }
        if (was_tried && !has_run)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", (*each)->name);
    }
    if (names->len)
        report_add_note(into, "The heap never got full enough to start %s: %s.", names->str,
                        self->request->heaps->len || self->request->nurseries->len
                            ? "try a smaller one"
                            : "the trace makes too little garbage");
}

static void report_notes(const study *self, bool is_approximate, report *into) {
    gc_counts sum = {0};
    bool any_is_spared = false;
    EACH_RESULT(it, self->results) {
        any_is_spared |= it->setup.rules.barrier && !it->counts.lost_objects;
        sum.stale_references += it->counts.stale_references;
        sum.divergences = MAX(sum.divergences, it->counts.divergences);
    }
    g_auto(telling) words = telling_new(self->trace);
    if (is_approximate)
        report_add_note(into, "This trace does not have every local, so part of each stack is "
                              "inferred. Record with `--level frames` for the real ones.");
    if (self->request->explores)
        return;
    note_idle(self, into);
    if (sum.divergences)
        report_add_note(into,
                        "In one run, %s got a referent that the model would have cleared. Such a "
                        "divergence is no loss, and the referent is kept.",
                        tell_many(&words, sum.divergences, "weak read"));
    if (self->request->has_faulty_cas && !sum.stale_references)
        report_add_note(into, "The fault did no harm: nothing was moved out of the heap's upper "
                              "half, where references have bit 31 set. Try a smaller --heap.");
    if (self->is_small && any_is_spared)
        report_add_note(into, "That is one schedule of many. This trace is small enough for "
                              "`--explore`, which tries them all.");
    else if (self->request->barrier && any_is_spared)
        report_add_note(into, "One schedule with no loss does not prove a barrier sound. A smaller "
                              "--heap or a slower --pace gives it more chances to fail.");
}

static void clear_result(void *result) {
    g_clear_pointer(&((gc_result *)result)->explored.shortest, g_array_unref);
}

bool gc_study(inq_trace *trace, const future *known, const gc_request *request, report *into,
              GError **error) {
    g_autoptr(GArray) results = g_array_new(FALSE, FALSE, sizeof(gc_result));
    g_array_set_clear_func(results, clear_result);
    inq_trace_rewind(trace);
    g_autofree char *excess = explore_excess(trace);
    study self = {trace, known, request, .is_small = !excess, .results = results};
    bool has_peak = !request->explores && (!request->heaps->len || needs_peak(request->heaps) ||
                                           needs_peak(request->nurseries));
    self.peak_live = has_peak ? find_peak(&self) : 0;
    if (request->explores ? !explore_all(&self, error) : !simulate_all(&self, error))
        return false;

    bool is_sweep = request->heaps->len > 1;
    bool is_approximate = g_strcmp0(inq_trace_property(trace, "level"), "frames") != 0;
    report_findings(&self, is_sweep, into);
    report_verdict(&self, into);
    report_add_fact(into, "events", "Events", report_count(future_timeline(known)->events));
    if (!request->explores) {
        report_add_fact(into, "allocated_bytes", "Allocated", report_bytes(allocated_bytes(&self)));
        report_add_fact(into, "peak_live_bytes", has_peak ? "Most alive at once" : NULL,
                        has_peak ? report_bytes(self.peak_live) : report_none());
        report_add_fact(into, "pace", "Pace", report_real(request->pace));
    }
    results_for_scripts(results, is_approximate, into);
    if (is_sweep)
        results_of_sweep(results, into);
    if (request->explores)
        results_of_exploring(results, into);
    else
        results_for_people(results, is_approximate, into);
    report_notes(&self, is_approximate, into);
    return true;
}
