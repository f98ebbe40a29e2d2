/* The findings, facts and notes on all the runs of a study. */
#include "gc/study_inside.h"
#include "trace/reading.h"

const char *const gc_finding_kinds[] = {"lost_object", "stale_reference", "out_of_memory", "stalls",
                                        NULL};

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

/* One witness for each collector will do. In a sweep, too small a heap is an answer. */
static void report_findings(const study *self, bool is_sweep, report *into) {
    g_auto(telling) words = telling_new(self->trace);
    const char *has_loss = "", *has_stale = "";
    for (EACH_RESULT(it, self->results)) {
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
    for (EACH_RESULT(it, self->others)) {
        results_report_loss(it, self->trace, self->known, into);
        report_add_note(
            into, "%s loses nothing at this pace: what it is shown to lose is on another schedule.",
            it->setup.collector->name);
    }
}

/* Where there is a grave finding, that is the answer. */
static void report_verdict(const study *self, report *into) {
    bool is_settled = !report_has_finding(into, "warning");
    for (EACH_RESULT(it, self->results)) {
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
        for (EACH_RESULT(it, self->results)) {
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
    for (EACH_RESULT(it, self->results)) {
        any_is_spared |= it->setup.rules.barrier && !it->loss.object;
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

void study_report(const study *self, report *into) {
    const gc_request *request = self->request;
    bool is_sweep = request->heaps->len > 1;
    bool is_approximate = !has_every_local(self->trace);
    report_findings(self, is_sweep, into);
    report_verdict(self, into);
    report_add_fact(into, "events", "Events", report_count(future_timeline(self->known)->events));
    if (!request->explores) {
        report_add_fact(into, "allocated_bytes", "Allocated", report_bytes(allocated_bytes(self)));
        report_add_fact(into, "peak_live_bytes", self->has_peak ? "Most alive at once" : NULL,
                        self->has_peak ? report_bytes(self->peak_live) : report_none());
        report_add_fact(into, "pace", "Pace", report_real(request->pace));
    }
    results_for_scripts(self->results, is_approximate, into);
    if (is_sweep)
        results_of_sweep(self->results, into);
    if (request->explores)
        results_of_exploring(self->results, into);
    else
        results_for_people(self->results, is_approximate, into);
    report_notes(self, is_approximate, into);
}
