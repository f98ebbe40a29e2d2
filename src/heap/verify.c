#include "heap/verify.h"

#include "heap/verify_report.h"

#include <string.h>

/* A trace that was cut off may lack the records that would excuse its last checkpoints. */
static const uint64_t nanos_to_excuse = 1000000000;

static id_set *checked_objects(const char *path) {
    id_set *objects = id_set_new();
    inq_trace *trace = inq_trace_open(path);
    inq_trace_want(trace, INQ_KIND_BIT(INQ_CHECK_OBJECT));
    for (const inq_event *event; (event = inq_trace_next(trace));) {
        if (event->kind == INQ_CHECK_OBJECT)
            id_set_add(objects, event->object);
    }
    inq_trace_close(trace);
    return objects;
}

static void add_difference(verification *v, const inq_event *check, difference found) {
    found.object = check->object;
    found.nanos = check->nanos;
    found.collections = v->heap.collections;
    differences_add(&v->found, found);
}

static const replayed_object *backtrace_of(verification *v, inq_object_id id) {
    const replayed_object *error = replay_object(&v->heap, id);
    const GArray *fields = layouts_fields(&v->heap.fields, error ? error->class_id : 0, false);
    for (guint i = 0; error && i < MIN(fields->len, error->slot_count); i++) {
        inq_field_id field = g_array_index(fields, inq_field_id, i);
        if (g_str_equal(inq_trace_field(v->heap.trace, field)->name, "backtrace"))
            return replay_object(&v->heap, error->slots[i].value);
    }
    return NULL;
}

/* The VM lists the classes on the stack in a spare OutOfMemoryError as it throws it. We hear of
 * that in the handler, but to find a handler the thread may first load classes. */
static bool is_backtrace_entry(verification *v, const inq_event *check, const difference *slot) {
    if (slot->recorded.value || !replay_mirrored_class(&v->heap, slot->actual))
        return false;
    for (guint i = 0; i < v->spare_errors->len; i++) {
        const replayed_object *parts =
            backtrace_of(v, g_array_index(v->spare_errors, inq_object_id, i));
        for (uint32_t part = 0; parts && part < parts->slot_count; part++) {
            if (parts->slots[part].value == check->object)
                return true;
        }
    }
    return false;
}

static bool is_kept_by_vm(verification *v, const inq_event *check, const difference *slot) {
    const inq_trace *trace = v->heap.trace;
    const char *holder = inq_trace_class(trace, slot->class_id)->descriptor;
    bool is_vm_root = check->flags & INQ_VM_OWNED;
    if (slot->what == DIFFERENT_FIELD)
        return (inq_trace_field(trace, slot->position)->flags & INQ_VM_OWNED) ||
               (is_vm_root && g_str_equal(holder, "Ljava/lang/ExceptionInInitializerError;"));
    return g_str_equal(holder, "[Ljava/lang/OutOfMemoryError;") ||
           (g_str_equal(holder, "[Ljava/lang/Object;") &&
            (is_vm_root || is_backtrace_entry(v, check, slot)));
}

static void compare(verification *v, const inq_event *check, difference slot) {
    if (slot.actual == 0 && slot.recorded.value == 0)
        return;
    v->edges++;
    if (slot.actual == slot.recorded.value)
        return;
    slot.explanation = is_kept_by_vm(v, check, &slot) ? KEPT_BY_VM : UNEXPLAINED;
    add_difference(v, check, slot);
}

/* The VM makes strings, mirrors, backtraces and the like without running a constructor. */
static bool may_be_made_by_vm(const inq_class *class) {
    const char *element = class->descriptor + strspn(class->descriptor, "[");
    return g_str_has_prefix(element, "Ljava/lang/") ||
           g_str_has_prefix(element, "Ljava/security/") ||
           g_str_has_prefix(element, "Ljdk/internal/") || (class->element_size && *element != 'L');
}

/* One without edges may be between `new` and its constructor for any length of time. */
static void note_unseen(verification *v, const inq_event *check, inq_class_id class_id) {
    uint64_t edges = 0;
    for (uint32_t i = 0; i < check->values.count; i++)
        edges += check->values.ids[i] != 0;
    if (edges == 0)
        return;
    v->edges += edges;
    difference unseen = {check->flags & INQ_STATIC ? UNSEEN_CLASS : UNSEEN_OBJECT,
                         .class_id = class_id, .actual = edges};
    /* An array class is unknown until the trace has an instance. */
    if (unseen.what == UNSEEN_OBJECT &&
        (class_id ? may_be_made_by_vm(inq_trace_class(v->heap.trace, class_id))
                  : check->length > 0))
        unseen.explanation = KEPT_BY_VM;
    add_difference(v, check, unseen);
}

static void check_slots(verification *v, const inq_event *check, inq_class_id class_id,
                        const replayed_object *object) {
    bool is_array = object && inq_trace_class(v->heap.trace, class_id)->element_size;
    const GArray *fields = layouts_fields(&v->heap.fields, class_id, !object);
    uint64_t slot_count = object ? object->slot_count : fields->len;
    if ((uint64_t)check->index + check->values.count > slot_count) {
        add_difference(v, check,
                       (difference){DIFFERENT_LENGTH, .class_id = class_id,
                                    .recorded.value = slot_count,
                                    .actual = (uint64_t)check->index + check->values.count});
        return;
    }
    for (uint32_t i = 0; i < check->values.count; i++) {
        uint32_t index = check->index + i;
        uint32_t position = is_array ? index : g_array_index(fields, inq_field_id, index);
        compare(v, check,
                (difference){is_array ? DIFFERENT_ELEMENT : DIFFERENT_FIELD, .class_id = class_id,
                             .position = position, .actual = check->values.ids[i],
                             .recorded = object ? object->slots[index]
                                                : *replay_static(&v->heap, position)});
    }
}

static void check_statics(verification *v, const inq_event *check) {
    inq_class_id holder = replay_mirrored_class(&v->heap, check->object);
    if (holder)
        check_slots(v, check, holder, NULL);
    else
        note_unseen(v, check, replay_mirrored_class(&v->heap, check->mirror));
}

static void check_object(verification *v, const inq_event *check) {
    replayed_object *object = replay_object(&v->heap, check->object);
    inq_class_id class_id = replay_mirrored_class(&v->heap, check->mirror);
    if (!object) {
        note_unseen(v, check, class_id);
        return;
    }
    difference whole = {.class_id = object->class_id, .recorded = object->introduction};
    /* An array class's loading may be recorded after its first use. */
    bool knows_class = class_id || replay_mirror(&v->heap, object->class_id);
    if (check->index == 0 && object->checked_at == v->found.checkpoint) {
        whole.what = SHARED_ID;
        whole.actual = check->object;
    } else if (knows_class && class_id != object->class_id) {
        whole.what = DIFFERENT_CLASS;
        whole.recorded.value = object->class_id;
        whole.actual = class_id;
    } else if (check->length != object->length) {
        whole.what = DIFFERENT_LENGTH;
        whole.recorded.value = object->length;
        whole.actual = check->length;
    }
    object->checked_at = v->found.checkpoint;
    if (!whole.what)
        check_slots(v, check, object->class_id, object);
    else if (check->index == 0) /* a long array comes in pieces */
        add_difference(v, check, whole);
}

static void withdraw_checkpoint(verification *v) {
    differences_withdraw(&v->found);
    local_checks_withdraw(&v->locals);
    v->edges = v->edges_before;
    v->checkpoints--;
    v->void_checkpoints++;
}

/* `ends` has the time at which each checkpoint ended. */
static uint32_t first_unsettled(const GArray *ends, uint64_t cut_at) {
    guint settled = 0;
    while (settled < ends->len &&
           cut_at - g_array_index(ends, uint64_t, settled) >= nanos_to_excuse)
        settled++;
    return settled + 1;
}

static void follow(verification *v, inq_trace *trace) {
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    bool is_checking = false;
    uint64_t last_nanos = 0;
    for (const inq_event *event; (event = inq_trace_next(trace));) {
        replay_apply(&v->heap, event);
        differences_follow(&v->found, event);
        local_checks_follow(&v->locals, event);
        if (event->kind == INQ_CHECK_OBJECT && is_checking) {
            (event->flags & INQ_STATIC ? check_statics : check_object)(v, event);
        } else if (event->kind == INQ_CHECKPOINT) {
            v->checkpoints++;
            v->edges_before = v->edges;
            is_checking = true;
        } else if (event->kind == INQ_GAP && event->gap == INQ_GAP_SNAPSHOT && is_checking) {
            withdraw_checkpoint(v);
            is_checking = false;
        } else if (event->kind == INQ_CHECKPOINT_END) {
            g_array_append_val(ends, last_nanos);
            is_checking = false;
        } else if (event->kind == INQ_TIME) {
            last_nanos = event->nanos;
        } else if (event->kind == INQ_FOUND &&
                   g_str_equal(inq_trace_class(trace, event->class_id)->name,
                               "java.lang.OutOfMemoryError")) {
            g_array_append_vals(v->spare_errors, &event->object, 1);
        }
    }
    if (is_checking) /* only its end would have said whether it is void */
        withdraw_checkpoint(v);
    if (inq_trace_status(trace) != INQ_COMPLETE)
        v->first_unsettled = first_unsettled(ends, last_nanos);
}

verdict heap_verify(inq_trace *trace, const char *path, report *out) {
    g_autoptr(id_set) chosen = checked_objects(path);
    g_autoptr(GArray) spare_errors = g_array_new(FALSE, FALSE, sizeof(inq_object_id));
    verification v = {.spare_errors = spare_errors, .first_unsettled = UINT32_MAX};
    replay_init(&v.heap, trace, chosen);
    differences_init(&v.found, trace);
    local_checks_init(&v.locals, trace);
    follow(&v, trace);
    uint64_t mismatches = verify_report(&v, out);
    differences_clear(&v.found);
    local_checks_clear(&v.locals);
    replay_clear(&v.heap);
    return mismatches ? VERIFY_DIFFERS : v.edges ? VERIFY_AGREES : VERIFY_NOTHING_TO_CHECK;
}
