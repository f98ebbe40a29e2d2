#include "leaks/findings.h"

#include "leaks/outside.h"
#include "report/shell.h"
#include "snapshot/chain.h"
#include "snapshot/naming.h"
#include "snapshot/why.h"

#include <inttypes.h>

enum {
    MOST_FINDINGS = 5,
    WRAPPER_DEPTH = 3,
};

static const uint64_t second = 1000000000;
static const uint64_t long_enough = 5 * second;

typedef struct writer {
    const leak_case *found;
    const inq_trace *trace;
    report *into;
    report_table *suspects, *released;
    GArray *chains; /* of chain_request */
    size_t leak_count;
    bool explains[OUTSIDE_AREA_COUNT];
    GPtrArray *words; /* which last as long as the writer */
} writer;

static const char *keep(const writer *self, char *text) {
    g_ptr_array_add(self->words, text);
    return text;
}

static const char *say(const writer *self, report_value value) {
    return keep(self, report_format(value));
}

static uint64_t nanos_at(const writer *self, int stage) {
    return stage_nanos(&self->found->cohorts->stages, stage);
}

static report_value bytes_per_second(const writer *self, const suspect *each) {
    trend growth = each->cohort->growth;
    uint64_t until = MIN(nanos_at(self, growth.to), self->found->paths->heap->nanos);
    uint64_t from = nanos_at(self, growth.from);
    return until > from
               ? report_bytes((uint64_t)((double)each->bytes * 1e9 / (double)(until - from)))
               : report_none();
}

/* "a.B.m:12 (in java.util.HashMap.put:618)" */
static const char *say_line(const writer *self, inq_site_id context, inq_site_id site) {
    const char *own = say(self, place_of_site(self->trace, context ? context : site));
    return !context || !site || site == context
               ? own
               : keep(self, g_strdup_printf("%s, through %s", own,
                                            keep(self, name_site(self->trace, site))));
}

static void add_resources(writer *self, const suspect *each, report_finding *finding) {
    static const struct {
        const char *words;
        outside_area area;
    } kinds[RESOURCE_COUNT] = {
        [RESOURCE_THREAD] = {"threads, each with a stack outside the heap", OUTSIDE_THREADS},
        [RESOURCE_DIRECT_BUFFER] = {"direct buffers, whose memory is outside the heap",
                                    OUTSIDE_DIRECT},
        [RESOURCE_LOADER] = {"class loaders, whose classes fill metaspace", OUTSIDE_METASPACE},
    };
    for (resource kind = 0; kind < RESOURCE_COUNT; kind++) {
        if (each->resources[kind] < 2)
            continue;
        self->explains[kinds[kind].area] = true;
        report_add_evidence(finding, "It keeps %s %s.",
                            say(self, report_count(each->resources[kind])), kinds[kind].words);
    }
    const GArray *samples = self->found->outside;
    if (each->resources[RESOURCE_DIRECT_BUFFER] >= 2 && samples->len) {
        const outside_sample *last = &g_array_index(samples, outside_sample, samples->len - 1);
        report_add_evidence(finding, "At %s, all direct buffers together took %s.",
                            say(self, report_nanos(last->nanos)),
                            say(self, report_bytes((uint64_t)last->amounts[OUTSIDE_DIRECT])));
    }
}

static void add_growth(const writer *self, const cohort *own, report *under) {
    static const report_column counted[] = {
        {"nanos", "Time", REPORT_NANOS}, {"objects", "Objects", REPORT_COUNT}, {0}};
    static const report_column weighed[] = {
        {"nanos", "Time", REPORT_NANOS}, {"bytes", "Bytes", REPORT_BYTES}, {0}};
    const char *title =
        keep(self, g_strdup_printf("Live %s from that line",
                                   inq_trace_class(self->trace, own->key.class_id)->name));
    report_table *series =
        report_add_series(under, NULL, title, own->is_one_array ? weighed : counted);
    for (int stage = 0; stage <= own->growth.to; stage++)
        REPORT_ROW(series, report_nanos(nanos_at(self, stage)),
                   own->is_one_array ? report_bytes((uint64_t)own->bytes[stage])
                                     : report_count((uint64_t)own->objects[stage]));
}

static report_finding *start_finding(const writer *self, const suspect *each) {
    const payload *what = suspect_payload(each);
    inq_site_id line = each->stored_by ? each->stored_by : each->stored_site;
    const char *culprit = line ? say(self, place_of_site(self->trace, line)) : "The VM";
    const char *bytes = say(self, report_bytes(each->bytes));
    if (each->is_prelude)
        return report_add_finding(
            self->into, REPORT_WARNING, "leak", "%s filled a table, or leaked, until %s: %s",
            culprit, say(self, report_nanos(nanos_at(self, each->cohort->growth.to))), bytes);
    if (each->cohort->is_one_array)
        return report_add_finding(self->into, REPORT_ERROR, "leak", "%s keeps enlarging a %s: %s",
                                  culprit, what->class_name, bytes);
    return report_add_finding(self->into, REPORT_ERROR, "leak", "%s leaks %s: %s objects, %s",
                              culprit, what->class_name, say(self, report_count(what->objects)),
                              bytes);
}

/* The node itself, or one at most `depth` below it on the paths, that is of the class; else 0. */
static snapshot_node find_below(const root_paths *paths, snapshot_node node, const char *class_name,
                                int depth) {
    if (g_str_equal(snapshot_shape_of(paths->heap, node)->class_name, class_name))
        return node;
    snapshot_node found = 0;
    for (uint32_t i = 0; depth && !found && i < snapshot_edge_count(paths->heap, node); i++) {
        snapshot_node target = snapshot_edges(paths->heap, node)[i];
        if (target && paths->parent[target] == node && paths->edge[target] == i)
            found = find_below(paths, target, class_name, depth - 1);
    }
    return found;
}

/* The blame may rest on a map's key or on a wrapper, but the chain should end at what leaks. */
static snapshot_node shown_object(const writer *self, const suspect *each) {
    const root_paths *paths = self->found->paths;
    const char *class_name = suspect_payload(each)->class_name;
    snapshot_node holder = paths->parent[each->example];
    snapshot_node found = find_below(paths, each->example, class_name, WRAPPER_DEPTH);
    if (!found && holder)
        found = find_below(paths, holder, class_name, 1);
    return found ? found : each->example;
}

static void add_finding(writer *self, const suspect *each) {
    const payload *what = suspect_payload(each);
    const snapshot *graph = self->found->paths->heap;
    snapshot_node shown = shown_object(self, each);
    trend growth = each->cohort->growth;
    report_finding *finding = start_finding(self, each);
    report_add_detail(finding, "class", report_name(what->class_name));
    report_add_detail(finding, "stored_by", place_of_site(self->trace, each->stored_by));
    report_value rate = bytes_per_second(self, each);
    if (rate.type != REPORT_NONE)
        report_add_evidence(finding, "It grew by %s a second from %s on, and %s.", say(self, rate),
                            say(self, report_nanos(nanos_at(self, growth.from))),
                            growth.is_released ? "was let go only as the program ended"
                                               : "nothing let it go");
    if (what->site)
        report_add_evidence(finding, "Allocated at %s.", say_line(self, what->context, what->site));
    if (each->stored_site && (each->stored_site != what->site || each->stored_by != what->context))
        report_add_evidence(finding, "Attached at %s.",
                            say_line(self, each->stored_by, each->stored_site));
    if (each->also_stored_by)
        report_add_evidence(finding, "Many of them were attached at %s instead.",
                            say_line(self, each->also_stored_by, 0));
    add_resources(self, each, finding);
    why_explain_sort(graph, self->found->paths->sort[shown], finding);

    if (!each->stored_by)
        report_add_advice(finding, "`inquest record --app PACKAGE`: no line of the application was "
                                   "on the stack, or the recorder took it for a library's");
    report_add_command(finding, "inquest why %" PRIu64 " --at %" PRIu64 " %s", graph->ids[shown],
                       graph->now, keep(self, shell_word(self->found->path)));
    report *under = report_under_finding(finding);
    add_growth(self, each->cohort, under);
    g_array_append_vals(self->chains, &(chain_request){under, .node = shown}, 1);
}

static const report_column suspect_columns[] = {
    {"bytes", "Retained", REPORT_BYTES},
    {"bytes_per_second", "Per second", REPORT_BYTES},
    {"objects", "Objects", REPORT_COUNT},
    {"class", "Class", REPORT_NAME},
    {"stored_by", "Stored by", REPORT_PLACE},
    {"store_site", NULL, REPORT_PLACE},
    {"allocated_by", NULL, REPORT_PLACE},
    {"allocation_site", NULL, REPORT_PLACE},
    {"since_nanos", NULL, REPORT_NANOS},
    {"threads", NULL, REPORT_COUNT},
    {"direct_buffers", NULL, REPORT_COUNT},
    {"class_loaders", NULL, REPORT_COUNT},
    {0},
};

static void add_row(const writer *self, report_table *table, const suspect *each) {
    const payload *what = suspect_payload(each);
    REPORT_ROW(table, report_bytes(each->bytes), bytes_per_second(self, each),
               report_count(what->objects), report_name(what->class_name),
               place_of_site(self->trace, each->stored_by),
               place_of_site(self->trace, each->stored_site),
               place_of_site(self->trace, what->context), place_of_site(self->trace, what->site),
               report_nanos(nanos_at(self, each->cohort->growth.from)),
               report_count(each->resources[RESOURCE_THREAD]),
               report_count(each->resources[RESOURCE_DIRECT_BUFFER]),
               report_count(each->resources[RESOURCE_LOADER]));
}

static void add_suspect(writer *self, const suspect *each) {
    if (each->is_working_data) {
        add_row(self, self->released, each);
        return;
    }
    add_row(self, self->suspects, each);
    g_array_append_vals(
        self->chains,
        &(chain_request){report_under_row(self->suspects), shown_object(self, each), true}, 1);
    if (self->leak_count++ < MOST_FINDINGS)
        add_finding(self, each);
}

static void add_verdict(const writer *self, uint64_t duration) {
    uint64_t minutes = duration / second / 60;
    const char *time = minutes < 2 ? say(self, report_nanos(duration))
                                   : keep(self, g_strdup_printf("%" PRIu64 " minutes", minutes));
    bool has_grown = self->found->suspects->len > 0;
    report_add_fact(self->into, "verdict", NULL,
                    report_text(self->leak_count         ? "leak"
                                : duration < long_enough ? "too_short"
                                                         : "no_growth"));
    if (self->leak_count && duration < long_enough) {
        report_add_note(self->into,
                        "The trace covers only %s. A table or cache that is still filling when it "
                        "ends looks the same as a leak.",
                        time);
    } else if (duration < long_enough) {
        report_finding *finding = report_add_finding(self->into, REPORT_INFO, "too_short",
                                                     "The trace is too short to tell: %s", time);
        report_add_evidence(finding, "Nothing in it looks like a leak.");
        report_add_advice(finding, "a recording of a few minutes, under steady load");
    } else if (!self->leak_count) {
        report_add_finding(self->into, REPORT_INFO, "no_growth", "No heap growth in %s%s", time,
                           has_grown ? ", but for data that the program used and then freed" : "");
    }
}

void findings_report(const leak_case *found, report *into) {
    g_autoptr(GArray) chains = g_array_new(FALSE, FALSE, sizeof(chain_request));
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    writer self = {found, found->cohorts->trace, into, .chains = chains, .words = words};
    const timeline *line = found->live->line;
    uint64_t duration = line->ticks[line->count - 1].nanos;
    report_add_fact(into, "main", "Program", report_text(inq_trace_property(self.trace, "main")));
    report_add_fact(into, "duration_nanos", "Duration", report_nanos(duration));
    report_add_fact(into, "events", NULL, report_count(line->events));
    report_add_fact(into, "examined.nanos", NULL, report_nanos(found->paths->heap->nanos));
    report_add_fact(into, "examined.event", NULL, report_id(found->paths->heap->now));

    self.suspects = report_add_table(into, "suspects", "Suspects", suspect_columns);
    self.released = report_add_table(into, "working_data", "Grew, but was in use and then freed",
                                     suspect_columns);
    for (guint i = 0; i < found->suspects->len; i++)
        add_suspect(&self, found->suspects->pdata[i]);
    chains_report(found->paths, (const chain_request *)chains->data, chains->len);
    add_verdict(&self, duration);
    outside_report(found->outside, self.explains, into);
    occupancy_report(found->live, into);
}
