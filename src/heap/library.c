/* The public face of the replayed heap. */
#include "inquest/heap.h"

#include "heap/lifetimes.h"

struct inq_heap {
    future *known;
    lifetimes replay;
    inq_death_listener *listener;
    void *data;
};

static inq_object describe(const live_heap *heap, const live_object *object) {
    return (inq_object){
        .id = object->id,
        .class_id = object->class_id,
        .site = object->site,
        .context = object->context,
        .length = object->is_mirror ? 0 : object->length,
        .size = object->size,
        .born = object->born,
        .is_found = object->is_found,
        .place = (heap_ref)(object - heap->objects),
    };
}

inq_heap *inq_heap_new(inq_trace *trace) {
    future *known = future_scan(trace, NULL);
    if (!known)
        return NULL;
    inq_heap *heap = g_new(inq_heap, 1);
    *heap = (inq_heap){known, .replay = {live_heap_new(trace, known), .data = heap}};
    return heap;
}

void inq_heap_free(inq_heap *heap) {
    if (!heap)
        return;
    live_heap_free(heap->replay.heap);
    future_free(heap->known);
    g_free(heap);
}

/* Collects before the event, so that all that it names can still be found after it. */
const inq_event *inq_heap_next(inq_heap *heap) {
    if (lifetimes_are_due(&heap->replay))
        lifetimes_collect_some(&heap->replay);
    const inq_event *event = inq_trace_next(heap->replay.heap->trace);
    if (event)
        live_apply(heap->replay.heap, event);
    return event;
}

static void tell_death(void *data, const live_object *object, uint64_t died) {
    const inq_heap *heap = data;
    inq_object dead = describe(heap->replay.heap, object);
    heap->listener(heap->data, &dead, died);
}

void inq_heap_on_death(inq_heap *heap, inq_death_listener *listener, void *data) {
    heap->replay.on_death = listener ? tell_death : NULL;
    heap->listener = listener;
    heap->data = data;
}

void inq_heap_collect(inq_heap *heap) {
    lifetimes_collect(&heap->replay);
}

bool inq_heap_find(const inq_heap *heap, inq_object_id id, inq_object *found) {
    const live_heap *live = heap->replay.heap;
    heap_ref ref = live_find(live, id);
    if (ref)
        *found = describe(live, &live->objects[ref]);
    return ref != 0;
}

void inq_heap_each_object(const inq_heap *heap, void (*visit)(void *data, const inq_object *object),
                          void *data) {
    const live_heap *live = heap->replay.heap;
    for (size_t i = 0; i < live->count; i++) {
        inq_object object = describe(live, &live->objects[live->order[i]]);
        visit(data, &object);
    }
}

void inq_heap_each_reference(const inq_heap *heap, const inq_object *holder,
                             void (*visit)(void *data, const inq_reference *reference),
                             void *data) {
    const live_heap *live = heap->replay.heap;
    const live_object *object = &live->objects[holder->place];
    const live_class *class = &live->classes[object->class_id];
    for (uint32_t slot = 0; slot < object->slot_count; slot++) {
        heap_ref target = live_slots(live, object)[slot];
        if (target)
            visit(data, &(inq_reference){
                            .target = describe(live, &live->objects[target]),
                            .field = live_slot_field(live, object, slot),
                            .index = class->holds_references ? slot : 0,
                            .strength = slot == class->referent_slot ? class->strength : INQ_STRONG,
                        });
    }
}

typedef struct root_visit {
    const live_heap *heap;
    void (*visit)(void *data, const inq_root *root);
    void *data;
} root_visit;

static void visit_root(void *data, const live_root *root) {
    const root_visit *to = data;
    to->visit(to->data, &(inq_root){describe(to->heap, &to->heap->objects[root->ref]), root->kind,
                                    root->thread, root->method});
}

void inq_heap_each_root(const inq_heap *heap, void (*visit)(void *data, const inq_root *root),
                        void *data) {
    live_each_root(heap->replay.heap, visit_root, &(root_visit){heap->replay.heap, visit, data});
}

uint64_t inq_heap_nanos_at(const inq_heap *heap, uint64_t number) {
    return timeline_at(future_timeline(heap->known), number + 1).nanos;
}
