#include "heap/replay.h"

#include "heap/mentions.h"

void replay_init(replay *heap, inq_trace *trace, id_set *chosen) {
    *heap = (replay){
        .trace = trace,
        .chosen = chosen,
        .introduced = id_set_new(),
        .objects = g_hash_table_new_full(g_direct_hash, g_direct_equal, NULL, g_free),
        .mirrored_classes = g_hash_table_new(g_direct_hash, g_direct_equal),
        .mirrors = g_hash_table_new(g_direct_hash, g_direct_equal),
        .statics = g_array_new(FALSE, TRUE, sizeof(replayed_slot)),
    };
    layouts_init(&heap->fields, trace);
    id_set_add(heap->introduced, 0);
}

void replay_clear(replay *heap) {
    id_set_free(heap->introduced);
    g_hash_table_unref(heap->objects);
    g_hash_table_unref(heap->mirrored_classes);
    g_hash_table_unref(heap->mirrors);
    layouts_clear(&heap->fields);
    g_array_unref(heap->statics);
}

replayed_object *replay_object(const replay *heap, inq_object_id id) {
    return id_set_has(heap->chosen, id) ? g_hash_table_lookup(heap->objects, GSIZE_TO_POINTER(id))
                                        : NULL;
}

replayed_slot *replay_static(replay *heap, inq_field_id field) {
    g_array_set_size(heap->statics, MAX(heap->statics->len, field + 1));
    return &g_array_index(heap->statics, replayed_slot, field);
}

inq_class_id replay_mirrored_class(const replay *heap, inq_object_id mirror) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(heap->mirrored_classes, GSIZE_TO_POINTER(mirror)));
}

inq_object_id replay_mirror(const replay *heap, inq_class_id class_id) {
    return GPOINTER_TO_SIZE(g_hash_table_lookup(heap->mirrors, GUINT_TO_POINTER(class_id)));
}

static bool require(bool holds, const inq_event *event, bad_events *otherwise) {
    if (G_UNLIKELY(!holds) && otherwise->count++ == 0)
        otherwise->first = event->number;
    return holds;
}

typedef struct naming {
    replay *heap;
    const inq_event *event;
} naming;

static inline void require_introduced(void *data, inq_object_id id) {
    const naming *self = data;
    require(id_set_has(self->heap->introduced, id), self->event, &self->heap->misordered);
}

static void set(const replay *heap, replayed_slot *slot, const inq_event *event,
                inq_object_id value) {
    *slot = (replayed_slot){value,          event->thread,     event->site,
                            event->context, heap->collections, event->kind};
}

static void introduce(replay *heap, const inq_event *event) {
    require(id_set_add(heap->introduced, event->object), event, &heap->misordered);
    if (!id_set_has(heap->chosen, event->object))
        return;
    uint32_t slot_count = inq_trace_class(heap->trace, event->class_id)->holds_references
                              ? event->length
                              : layouts_fields(&heap->fields, event->class_id, false)->len;
    replayed_object *object = g_malloc0(sizeof *object + slot_count * sizeof(replayed_slot));
    *object = (replayed_object){event->class_id, event->length, .slot_count = slot_count};
    set(heap, &object->introduction, event, 0);
    g_hash_table_insert(heap->objects, GSIZE_TO_POINTER(event->object), object);
}

static void set_field(replay *heap, const inq_event *event, inq_object_id value) {
    const inq_field *field = inq_trace_field(heap->trace, event->field);
    if (field->flags & INQ_STATIC) {
        inq_object_id mirror = replay_mirror(heap, field->class_id);
        if (require(!mirror || mirror == event->object, event, &heap->misplaced))
            set(heap, replay_static(heap, event->field), event, value);
        return;
    }
    replayed_object *object = replay_object(heap, event->object);
    if (!object)
        return;
    const GArray *fields = layouts_fields(&heap->fields, object->class_id, false);
    guint count = MIN(fields->len, object->slot_count);
    guint place = 0;
    while (place < count && g_array_index(fields, inq_field_id, place) != event->field)
        place++;
    if (require(place < count, event, &heap->misplaced))
        set(heap, &object->slots[place], event, value);
}

static void set_elements(replay *heap, const inq_event *event, inq_objects values) {
    replayed_object *array = replay_object(heap, event->object);
    bool fits = array && require(inq_trace_class(heap->trace, array->class_id)->holds_references &&
                                     (uint64_t)event->index + values.count <= array->slot_count,
                                 event, &heap->misplaced);
    for (uint32_t i = 0; fits && i < values.count; i++)
        set(heap, &array->slots[event->index + i], event, values.ids[i]);
}

void replay_apply(replay *heap, const inq_event *event) {
    each_mention(event, require_introduced, &(naming){heap, event});
    switch (event->kind) {
    case INQ_ALLOC:
    case INQ_ALLOC_ARRAY:
    case INQ_FOUND:
        introduce(heap, event);
        break;
    case INQ_STORE:
    case INQ_OBSERVE:
        set_field(heap, event, event->value);
        break;
    case INQ_REFERENT_CLEAR:
        set_field(heap, event, 0);
        break;
    case INQ_STORE_ELEMENT:
        set_elements(heap, event, (inq_objects){&event->value, 1});
        break;
    case INQ_COPY:
    case INQ_OBSERVE_ELEMENTS:
        set_elements(heap, event, event->values);
        break;
    case INQ_CLASS_LOAD:
        g_hash_table_insert(heap->mirrored_classes, GSIZE_TO_POINTER(event->object),
                            GUINT_TO_POINTER(event->class_id));
        g_hash_table_insert(heap->mirrors, GUINT_TO_POINTER(event->class_id),
                            GSIZE_TO_POINTER(event->object));
        break;
    case INQ_GC_END:
        heap->collections++;
        break;
    default:
        break;
    }
}
