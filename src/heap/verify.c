#include "heap/verify.h"

#include "heap/verify_report.h"

/* A trace that was cut off may lack the records that would excuse its last checkpoint. */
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

static void compare(verification *v, const inq_event *check, difference slot) {
    if (slot.actual == 0 && slot.recorded.value == 0)
        return;
    v->edges.checked++;
    if (slot.actual == slot.recorded.value)
        return;
    const inq_field *field =
        inq_trace_field(v->heap.trace, slot.what == DIFFERENT_FIELD ? slot.position : 0);
    if (!((field->flags | (slot.what == DIFFERENT_ELEMENT ? check->flags : 0)) & INQ_VM_OWNED)) {
        add_difference(v, check, slot);
        return;
    }
    v->edges.vm_owned++;
    inq_class_id holder = slot.what == DIFFERENT_FIELD ? field->class_id : slot.class_id;
    v->edges.vm_owned_in_application +=
        !!(inq_trace_class(v->heap.trace, holder)->flags & INQ_APPLICATION);
}

static void note_unseen(verification *v, const inq_event *check, inq_class_id class_id) {
    uint64_t edges = 0;
    for (uint32_t i = 0; i < check->values.count; i++)
        edges += check->values.ids[i] != 0;
    v->edges.checked += edges;
    if (edges)
        add_difference(v, check,
                       (difference){UNSEEN_OBJECT, .class_id = class_id, .actual = edges});
}

static void check_slots(verification *v, const inq_event *check, inq_class_id class_id,
                        const replayed_object *object) {
    bool is_array = object && inq_trace_class(v->heap.trace, class_id)->element_size;
    const GArray *fields = replay_fields(&v->heap, class_id, !object);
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

static void check_object(verification *v, const inq_event *check) {
    if (check->flags & INQ_STATIC) {
        inq_class_id holder = replay_mirrored_class(&v->heap, check->object);
        if (holder)
            check_slots(v, check, holder, NULL);
        else
            note_unseen(v, check, 0);
        return;
    }
    const replayed_object *object = replay_object(&v->heap, check->object);
    inq_class_id class_id = replay_mirrored_class(&v->heap, check->mirror);
    if (!object)
        note_unseen(v, check, class_id);
    else if (class_id && class_id != object->class_id)
        add_difference(
            v, check,
            (difference){DIFFERENT_CLASS, .class_id = object->class_id, .actual = class_id});
    else if (check->length != object->length)
        add_difference(v, check,
                       (difference){DIFFERENT_LENGTH, .class_id = object->class_id,
                                    .recorded.value = object->length, .actual = check->length});
    else
        check_slots(v, check, object->class_id, object);
}

static void withdraw_checkpoint(verification *v) {
    differences_withdraw(&v->found);
    v->edges = v->edges_before;
    v->checkpoints--;
    v->void_checkpoints++;
}

verdict heap_verify(inq_trace *trace, const char *path, report *out) {
    g_autoptr(id_set) chosen = checked_objects(path);
    verification v = {0};
    replay_init(&v.heap, trace, chosen);
    differences_init(&v.found, trace);
    bool is_void = true;
    uint64_t checked_at = 0;
    uint64_t last_nanos = 0;
    for (const inq_event *event; (event = inq_trace_next(trace));) {
        replay_apply(&v.heap, event);
        differences_follow(&v.found, event);
        if (event->kind == INQ_CHECK_OBJECT && !is_void) {
            check_object(&v, event);
        } else if (event->kind == INQ_CHECKPOINT) {
            v.checkpoints++;
            v.edges_before = v.edges;
            is_void = false;
        } else if (event->kind == INQ_GAP && event->gap == INQ_GAP_SNAPSHOT &&
                   v.found.is_in_checkpoint && !is_void) {
            withdraw_checkpoint(&v);
            is_void = true;
        } else if (event->kind == INQ_TIME) {
            last_nanos = event->nanos;
            checked_at = v.found.is_in_checkpoint ? last_nanos : checked_at;
        }
    }
    if (!is_void && inq_trace_status(trace) != INQ_COMPLETE &&
        last_nanos - checked_at < nanos_to_excuse)
        withdraw_checkpoint(&v);

    uint64_t mismatches = verify_report(&v, out);
    differences_clear(&v.found);
    replay_clear(&v.heap);
    return mismatches ? VERIFY_DIFFERS : v.checkpoints ? VERIFY_AGREES : VERIFY_NOTHING_TO_CHECK;
}
