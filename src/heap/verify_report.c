#include "heap/verify_report.h"

#include <inttypes.h>

enum {
    FINDING_LIMIT = 5,
    ROW_LIMIT = 1000
};

static const char *class_name(const replay *heap, inq_class_id id) {
    return inq_trace_class(heap->trace, id)->name;
}

static char *slot_name(const replay *heap, const difference *each) {
    switch (each->what) {
    case DIFFERENT_FIELD:
        return g_strdup(inq_trace_field(heap->trace, each->position)->name);
    case DIFFERENT_ELEMENT:
        return g_strdup_printf("[%" PRIu32 "]", each->position);
    default:
        return g_strdup(each->what == DIFFERENT_CLASS ? "(class)" : "(length)");
    }
}

static char *value_name(const replay *heap, const difference *each, uint64_t value) {
    if (each->what == DIFFERENT_CLASS)
        return g_strdup(class_name(heap, value ? (inq_class_id)value : each->class_id));
    if (each->what == DIFFERENT_LENGTH)
        return g_strdup_printf("%" PRIu64, value);
    const replayed_object *object = replay_object(heap, value);
    if (!value)
        return g_strdup("null");
    return g_strdup_printf("%s #%" PRIu64, object ? class_name(heap, object->class_id) : "object",
                           value);
}

static report_value place_of(const replay *heap, inq_site_id id) {
    const inq_site *site = inq_trace_site(heap->trace, id);
    return report_place(id ? inq_trace_method(heap->trace, site->method)->name : NULL, site->line);
}

static void add_last_store(const replay *heap, const difference *each, report_finding *finding) {
    const replayed_slot *last = &each->recorded;
    if (!last->kind) {
        report_add_evidence(finding, "The trace has no store to it.");
        return;
    }
    g_autofree char *site = report_format(place_of(heap, last->site));
    g_autofree char *context = report_format(place_of(heap, last->context));
    bool has_caller = last->context && last->context != last->site;
    report_add_evidence(finding, "Last recorded: %s%s%s%s%s, on thread \"%s\".",
                        inq_kind_name(last->kind), last->site ? " at " : "", last->site ? site : "",
                        has_caller ? ", called from " : "", has_caller ? context : "",
                        last->thread ? inq_trace_thread(heap->trace, last->thread)->name
                                     : "Inquest");
    report_add_evidence(finding, "Collections since then: %" PRIu32 ".",
                        each->collections - last->collections);
}

static void add_finding(const replay *heap, const difference *each, report *out) {
    g_autofree char *slot = slot_name(heap, each);
    g_autofree char *recorded = value_name(heap, each, each->recorded.value);
    g_autofree char *actual = value_name(heap, each, each->actual);
    g_autofree char *time = report_format(report_nanos(each->nanos));
    report_finding *finding =
        report_add_finding(out, REPORT_ERROR, "mismatch", "%s of %s #%" PRIu64 " differs", slot,
                           class_name(heap, each->class_id), each->object);
    report_add_evidence(finding, "At checkpoint %" PRIu32 " (%s) the JVM has %s, and the trace %s.",
                        each->checkpoint, time, actual, recorded);
    add_last_store(heap, each, finding);
    if (each->recorded.kind && each->collections > each->recorded.collections)
        report_add_advice(
            finding,
            "Record again with another collector: if the difference goes away, suspect this one.");
    report_add_advice(
        finding,
        "`inquest summary` lists any code that was not recorded. Native code that writes to "
        "the heap without JNI is not recorded either.");
}

static void add_row(const replay *heap, const difference *each, report_table *table) {
    g_autofree char *slot = slot_name(heap, each);
    g_autofree char *recorded = value_name(heap, each, each->recorded.value);
    g_autofree char *actual = value_name(heap, each, each->actual);
    REPORT_ROW(table, report_id(each->object), report_name(class_name(heap, each->class_id)),
               report_name(slot), report_name(recorded), report_name(actual),
               place_of(heap, each->recorded.site),
               each->recorded.kind ? report_count(each->collections - each->recorded.collections)
                                   : report_none(),
               report_id(each->checkpoint));
}

static void add_misordered(const replay *heap, report *out) {
    report_finding *finding = report_add_finding(
        out, REPORT_ERROR, "misordered",
        "%" PRIu64 " events name an object that is not introduced exactly once before them",
        heap->misordered);
    report_add_evidence(finding, "The first is event %" PRIu64 ".", heap->first_misordered);
}

uint64_t verify_report(verification *result, report *out) {
    static const report_column columns[] = {
        {"object", "Object", REPORT_ID},
        {"class", "Class", REPORT_NAME},
        {"field", "Slot", REPORT_NAME},
        {"recorded", NULL, REPORT_NAME},
        {"actual", NULL, REPORT_NAME},
        {"last_store", "Last store", REPORT_PLACE},
        {"collections_since", "GCs since", REPORT_COUNT},
        {"checkpoint", NULL, REPORT_ID},
        {0},
    };
    const replay *heap = &result->heap;
    report_table *table = report_add_table(out, "differences", "Differences", columns);
    edge_counts edges = result->edges;
    uint64_t mismatches = 0;
    uint64_t in_flight = 0;
    for (guint i = 0; i < result->found.all->len; i++) {
        const difference *each = &g_array_index(result->found.all, difference, i);
        bool is_application = inq_trace_class(heap->trace, each->class_id)->flags & INQ_APPLICATION;
        if (each->is_in_flight) {
            in_flight += each->what == UNSEEN_OBJECT ? each->actual : 1;
        } else if (each->what == UNSEEN_OBJECT) {
            edges.vm_owned += each->actual;
            edges.vm_owned_in_application += is_application ? each->actual : 0;
        } else if (mismatches++ < ROW_LIMIT) {
            add_row(heap, each, table);
            if (mismatches <= FINDING_LIMIT)
                add_finding(heap, each, out);
        }
    }
    if (mismatches > ROW_LIMIT)
        report_add_note(out, "Only the first %d differences are listed.", ROW_LIMIT);
    if (heap->misordered)
        add_misordered(heap, out);
    mismatches += heap->misordered;
    if (!mismatches)
        report_add_finding(out, REPORT_INFO, "agrees",
                           "The replayed heap is the JVM's own at every checkpoint");
    if (result->void_checkpoints)
        report_add_note(
            out,
            "%" PRIu32
            " checkpoints were left out: the trace says that stores were lost just before "
            "them, or it ends too soon after them.",
            result->void_checkpoints);

    report_add_fact(out, "mismatches", "Mismatches", report_count(mismatches));
    report_add_fact(out, "edges_checked", "Edges checked", report_count(edges.checked));
    report_add_fact(out, "checkpoints", "Checkpoints", report_count(result->checkpoints));
    report_add_fact(out, "void_checkpoints", NULL, report_count(result->void_checkpoints));
    report_add_fact(out, "in_flight", "In flight", report_count(in_flight));
    report_add_fact(out, "vm_owned", "Kept by the VM", report_count(edges.vm_owned));
    report_add_fact(out, "vm_owned_in_application", NULL,
                    report_count(edges.vm_owned_in_application));
    return mismatches;
}
