#include "heap/verify_report.h"

#include "heap/places.h"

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
    case DIFFERENT_CLASS:
        return g_strdup("(class)");
    case DIFFERENT_LENGTH:
        return g_strdup("(length)");
    default:
        return g_strdup("(identity)");
    }
}

static char *value_name(const replay *heap, const difference *each, uint64_t value) {
    const replayed_object *object = replay_object(heap, value);
    switch (each->what) {
    case DIFFERENT_CLASS:
        return g_strdup(value ? class_name(heap, (inq_class_id)value) : "an unknown class");
    case DIFFERENT_LENGTH:
        return g_strdup_printf("%" PRIu64, value);
    case SHARED_ID:
        return g_strdup(value ? "two such objects" : "one");
    case UNSEEN_CLASS:
        return g_strdup(value ? "its statics" : "no such class");
    case UNSEEN_OBJECT:
        return g_strdup(value ? "this object" : "no such object");
    default:
        return value
                   ? g_strdup_printf("%s #%" PRIu64,
                                     object ? class_name(heap, object->class_id) : "object", value)
                   : g_strdup("null");
    }
}

static bool is_about_slot(const difference *each) {
    return each->what == DIFFERENT_FIELD || each->what == DIFFERENT_ELEMENT;
}

static void add_last_store(const replay *heap, const difference *each, report_finding *finding) {
    const replayed_slot *last = &each->recorded;
    if (!last->kind) {
        report_add_evidence(finding, "The trace has no store to it.");
        return;
    }
    g_autofree char *site = report_format(place_of_site(heap->trace, last->site));
    g_autofree char *context = report_format(place_of_site(heap->trace, last->context));
    bool has_caller = last->context && last->context != last->site;
    report_add_evidence(finding, "Last recorded: %s%s%s%s%s, on thread \"%s\".",
                        inq_kind_name(last->kind), last->site ? " at " : "", last->site ? site : "",
                        has_caller ? ", called from " : "", has_caller ? context : "",
                        last->thread ? inq_trace_thread(heap->trace, last->thread)->name
                                     : "Inquest");
    report_add_evidence(finding, "Collections since then: %" PRIu32 ".",
                        each->collections - last->collections);
}

static void add_finding(const replay *heap, const difference *each, bool is_sure, report *out) {
    g_autofree char *slot = slot_name(heap, each);
    g_autofree char *recorded = value_name(heap, each, each->recorded.value);
    g_autofree char *actual = value_name(heap, each, each->actual);
    g_autofree char *time = report_format(report_nanos(each->nanos));
    report_finding *finding = report_add_finding(
        out, is_sure ? REPORT_ERROR : REPORT_WARNING, is_sure ? "mismatch" : "unconfirmed",
        "%s of %s #%" PRIu64 " differs", slot, class_name(heap, each->class_id), each->object);
    report_add_evidence(finding, "At checkpoint %" PRIu32 " (%s) the JVM has %s, and the trace %s.",
                        each->checkpoint, time, actual, recorded);
    if (is_about_slot(each) || each->recorded.kind)
        add_last_store(heap, each, finding);
    if (!is_sure)
        report_add_evidence(finding, "The trace ends too soon to show whether a thread was just "
                                     "about to record it.");
    if (each->recorded.kind && each->collections > each->recorded.collections)
        report_add_advice(
            finding,
            "Record again with another collector: if the difference goes away, suspect this one.");
    report_add_advice(
        finding,
        "`inquest summary` lists any code that was not recorded. Native code that writes to "
        "the heap without JNI is not recorded either.");
}

static void add_row(const replay *heap, const difference *each, bool is_sure, report_table *table) {
    g_autofree char *slot = slot_name(heap, each);
    g_autofree char *recorded = value_name(heap, each, each->recorded.value);
    g_autofree char *actual = value_name(heap, each, each->actual);
    REPORT_ROW(table, report_id(each->object), report_name(class_name(heap, each->class_id)),
               report_name(slot), report_name(recorded), report_name(actual),
               place_of_site(heap->trace, each->recorded.site),
               each->recorded.kind ? report_count(each->collections - each->recorded.collections)
                                   : report_none(),
               report_id(each->checkpoint), report_flag(is_sure));
}

static void add_bad_events(bad_events events, const char *kind, const char *fault, report *out) {
    if (events.count == 0)
        return;
    report_finding *finding =
        report_add_finding(out, REPORT_ERROR, kind, "Events %s: %" PRIu64, fault, events.count);
    report_add_evidence(finding, "The first is event %" PRIu64 ".", events.first);
}

static uint64_t edges_of(const difference *each) {
    return is_unseen(each) ? each->actual : 1;
}

static bool is_confirmed(const verification *result, const difference *each) {
    bool may_be_in_flight = is_about_slot(each) || is_unseen(each);
    return each->checkpoint < result->first_unsettled || !may_be_in_flight;
}

/* Lists the unexplained differences that are confirmed, or those that are not, and counts them. */
static uint64_t add_unexplained(const verification *result, bool confirmed, report_table *table,
                                report *out) {
    uint64_t count = 0;
    for (guint i = 0; i < result->found.all->len; i++) {
        const difference *each = &g_array_index(result->found.all, difference, i);
        if (each->explanation != UNEXPLAINED || is_confirmed(result, each) != confirmed)
            continue;
        if (count < ROW_LIMIT)
            add_row(&result->heap, each, confirmed, table);
        if (count < FINDING_LIMIT)
            add_finding(&result->heap, each, confirmed, out);
        count++;
    }
    if (count > ROW_LIMIT)
        report_add_note(out, "Only the first %d %s are listed.", ROW_LIMIT,
                        confirmed ? "mismatches" : "unconfirmed differences");
    return count;
}

/* Returns the number of mismatches. */
static uint64_t add_locals(const verification *result, report *out) {
    const replay *heap = &result->heap;
    uint64_t count = 0;
    for (guint i = 0; i < result->locals.differences->len; i++) {
        const reported_local *local = &g_array_index(result->locals.differences, reported_local, i);
        if (local->is_in_flight || local->checkpoint >= result->first_unsettled ||
            count++ >= FINDING_LIMIT)
            continue;
        const difference slot = {.what = DIFFERENT_FIELD};
        g_autofree char *place = report_format(place_of_site(heap->trace, local->site));
        g_autofree char *actual = value_name(heap, &slot, local->actual);
        g_autofree char *recorded = value_name(heap, &slot, local->recorded);
        report_finding *finding =
            report_add_finding(out, REPORT_ERROR, "local_mismatch",
                               "Local %" PRIu32 " at %s differs, on thread \"%s\"", local->slot,
                               place, inq_trace_thread(heap->trace, local->thread)->name);
        report_add_evidence(finding, "At checkpoint %" PRIu32 " the JVM has %s, and the trace %s.",
                            local->checkpoint, actual, recorded);
    }
    return count;
}

static uint64_t count_in_flight(const GArray *all) {
    uint64_t edges = 0;
    for (guint i = 0; i < all->len; i++) {
        const difference *each = &g_array_index(all, difference, i);
        edges += each->explanation == IN_FLIGHT ? edges_of(each) : 0;
    }
    return edges;
}

typedef struct kept_slot {
    inq_class_id class_id;
    const char *field;
    uint64_t edges;
} kept_slot;

static void tally_kept(const inq_trace *trace, const difference *each, GArray *kept) {
    kept_slot slot = {each->class_id, each->what == UNSEEN_OBJECT ? "(whole object)" : "(elements)",
                      edges_of(each)};
    if (each->what == DIFFERENT_FIELD) {
        const inq_field *field = inq_trace_field(trace, each->position);
        slot = (kept_slot){field->class_id, field->name, 1};
    }
    for (guint i = 0; i < kept->len; i++) {
        kept_slot *known = &g_array_index(kept, kept_slot, i);
        if (known->class_id == slot.class_id && g_str_equal(known->field, slot.field)) {
            known->edges += slot.edges;
            return;
        }
    }
    g_array_append_val(kept, slot);
}

static int most_edges_first(const void *a, const void *b) {
    uint64_t first = ((const kept_slot *)a)->edges;
    uint64_t second = ((const kept_slot *)b)->edges;
    return (first < second) - (first > second);
}

static void add_kept(const verification *result, report *out) {
    static const report_column columns[] = {
        {"edges", "Edges", REPORT_COUNT},
        {"class", "Class", REPORT_NAME},
        {"field", "Slot", REPORT_NAME},
        {0},
    };
    const inq_trace *trace = result->heap.trace;
    g_autoptr(GArray) kept = g_array_new(FALSE, FALSE, sizeof(kept_slot));
    for (guint i = 0; i < result->found.all->len; i++) {
        const difference *each = &g_array_index(result->found.all, difference, i);
        if (each->explanation == KEPT_BY_VM)
            tally_kept(trace, each, kept);
    }
    g_array_sort(kept, most_edges_first);

    report_table *table = report_add_table(out, "kept_by_vm", "Kept by the VM", columns);
    uint64_t edges = 0;
    uint64_t in_application = 0;
    for (guint i = 0; i < kept->len; i++) {
        const kept_slot *slot = &g_array_index(kept, kept_slot, i);
        const inq_class *holder = inq_trace_class(trace, slot->class_id);
        REPORT_ROW(table, report_count(slot->edges), report_name(holder->name),
                   report_name(slot->field));
        edges += slot->edges;
        in_application += holder->flags & INQ_APPLICATION ? slot->edges : 0;
    }
    report_add_fact(out, "vm_owned", "Kept by the VM", report_count(edges));
    report_add_fact(out, "vm_owned_in_application", NULL, report_count(in_application));
}

uint64_t verify_report(const verification *result, report *out) {
    static const report_column columns[] = {
        {"object", "Object", REPORT_ID},
        {"class", "Class", REPORT_NAME},
        {"field", "Slot", REPORT_NAME},
        {"recorded", NULL, REPORT_NAME},
        {"actual", NULL, REPORT_NAME},
        {"last_store", "Last store", REPORT_PLACE},
        {"collections_since", "GCs since", REPORT_COUNT},
        {"checkpoint", NULL, REPORT_ID},
        {"confirmed", NULL, REPORT_FLAG},
        {0},
    };
    const replay *heap = &result->heap;
    report_table *table = report_add_table(out, "differences", "Differences", columns);
    uint64_t mismatches = add_unexplained(result, true, table, out);
    uint64_t unconfirmed = add_unexplained(result, false, table, out);
    add_bad_events(heap->misordered, "misordered",
                   "that name an object which is not introduced exactly once before them", out);
    add_bad_events(heap->misplaced, "misplaced", "that set a slot which their object does not have",
                   out);
    mismatches += heap->misordered.count + heap->misplaced.count + add_locals(result, out);
    if (!mismatches && !unconfirmed && result->edges)
        report_add_finding(out, REPORT_INFO, "agrees",
                           "The replayed heap is the JVM's own at every checkpoint");
    if (result->void_checkpoints)
        report_add_note(out,
                        "Checkpoints left out: %" PRIu32 ". The trace says that stores were lost "
                        "just before them, or it ends inside one.",
                        result->void_checkpoints);

    report_add_fact(out, "mismatches", "Mismatches", report_count(mismatches));
    report_add_fact(out, "unconfirmed", unconfirmed ? "Unconfirmed" : NULL,
                    report_count(unconfirmed));
    report_add_fact(out, "edges_checked", "Edges checked", report_count(result->edges));
    report_add_fact(out, "locals_checked", result->locals.checked ? "Locals checked" : NULL,
                    report_count(result->locals.checked));
    report_add_fact(out, "checkpoints", "Checkpoints", report_count(result->checkpoints));
    report_add_fact(out, "void_checkpoints", NULL, report_count(result->void_checkpoints));
    report_add_fact(out, "in_flight", "In flight",
                    report_count(count_in_flight(result->found.all) + result->locals.in_flight));
    add_kept(result, out);
    return mismatches;
}
