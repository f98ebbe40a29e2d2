/*
 * The heap that a trace's events add up to: objects, their reference slots, and the roots.
 *
 * Nothing leaves it until someone sweeps, so it also serves a simulated collector. Every object
 * knows from birth when the trace will last name it (future.h). One that is `awaited` is therefore
 * alive, even if only an operand stack or the VM holds it.
 */
#ifndef INQUEST_HEAP_LIVE_H
#define INQUEST_HEAP_LIVE_H

#include "heap/future.h"

/* An object's place in live_heap.objects, which is reused once it has been swept. 0 is null. */
typedef uint32_t heap_ref;

typedef struct live_object {
    inq_object_id id;
    uint64_t born; /* the number of the event that introduced it */
    /* Its last mention in the whole trace, or the latest loss of a reference to it, if later. */
    uint64_t needed;
    uint64_t size : 60;
    bool is_found : 1;  /* older than the trace, or made by the VM */
    bool is_mirror : 1; /* a java.lang.Class: its class's statics follow its own slots */
    bool is_loader : 1;
    bool is_listed : 1; /* in the map of ids */
    size_t first_slot;
    uint32_t slot_count;
    inq_class_id class_id;
    union {
        uint32_t length;       /* of an array */
        inq_class_id mirrored; /* if is_mirror */
    };
    inq_site_id site, context; /* of its allocation */
    inq_site_id first_stored;  /* the context of the first store of it that had one */
} live_object;

enum {
    LIVE_NO_SLOT = INT32_MAX
};

typedef struct live_class {
    heap_ref mirror, loader;
    uint32_t slot_count;    /* of an instance */
    uint32_t referent_slot; /* LIVE_NO_SLOT unless it is a Reference */
    inq_strength strength;  /* of that slot */
    bool holds_references;  /* an array of them */
    bool is_class;          /* java.lang.Class */
} live_class;

typedef struct live_root {
    heap_ref ref;
    inq_root_kind kind;
    inq_thread_id thread; /* or 0 */
    inq_method_id method; /* of a frame, or 0 */
    inq_site_id site;     /* in that method, or 0 */
} live_root;

typedef struct live_heap {
    inq_trace *trace;
    uint64_t now; /* the number of the latest happening */
    uint64_t nanos;

    live_object *objects; /* by heap_ref; any event may move this array and the next */
    heap_ref *slots;
    live_class *classes; /* by id */
    heap_ref *order;     /* every object, the oldest first */
    size_t count;        /* of `order` */
    size_t ref_limit;    /* above every heap_ref: the size for a table beside `objects` */
    size_t slots_used;
    heap_ref newest;

    /* For sweeping only the young. Until something is marked, none of this costs anything. */
    uint8_t *marks;   /* by heap_ref: 1 for null and the old, and 0 for a new object */
    size_t old_count; /* the first of `order` */

    /* If set, called before any event changes or rewrites a slot, while it has its old value. */
    void (*before_store)(void *listener, const inq_event *event, heap_ref holder, uint32_t slot,
                         heap_ref value);
    void *listener;

    struct live_inside *inside;
} live_heap;

/* `trace` has been through future_scan(). Any number of heaps can share it and the future. */
live_heap *live_heap_new(inq_trace *trace, const future *known);
void live_heap_free(live_heap *heap);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(live_heap, live_heap_free)

/* Give it every event of the trace, from the start. */
void live_apply(live_heap *heap, const inq_event *event);

/* For feed_plan.warm_up, with a heap as its cache. */
void live_warm_up(const void *cache, const inq_object_id *ids, size_t count);

/* Finds an object that the current or a later event names; 0 if it has been swept. */
heap_ref live_find(const live_heap *heap, inq_object_id id);

static inline heap_ref *live_slots(const live_heap *heap, const live_object *object) {
    return heap->slots + object->first_slot;
}

/* For a loop that is at `refs[i]`, and reads each of the objects. */
static inline __attribute__((always_inline)) void
live_prefetch_ahead(const live_heap *heap, const heap_ref *refs, size_t i, size_t count) {
    const size_t ahead = 24;
    if (i + ahead < count)
        __builtin_prefetch(&heap->objects[refs[i + ahead]]);
}

static inline bool live_is_awaited(const live_heap *heap, const live_object *object) {
    return object->needed > heap->now;
}

/* The slot that does not keep its value alive, or LIVE_NO_SLOT. Soft and final referents are held
 * until the trace clears them. */
static inline uint32_t live_weak_slot(const live_heap *heap, const live_object *object) {
    const live_class *class = &heap->classes[object->class_id];
    bool is_weak = class->strength == INQ_WEAK || class->strength == INQ_PHANTOM;
    return is_weak ? class->referent_slot : LIVE_NO_SLOT;
}

/* The field that a slot is; 0 for an array's element. */
inq_field_id live_slot_field(const live_heap *heap, const live_object *object, uint32_t slot);
/* The slot of a reference field: in an instance, or for a static, in its class's mirror. */
uint32_t live_field_slot(const live_heap *heap, inq_field_id field);

/* The references that the VM keeps in no slot. Every object also keeps its class's mirror. */
typedef enum live_tie {
    TIE_LOADER,       /* from a mirror */
    TIE_SUPERCLASS,   /* from a mirror */
    TIE_LOADED_CLASS, /* from a loader */
} live_tie;
/* Only a mirror or a loader has any. */
void live_each_tie(const live_heap *heap, heap_ref ref,
                   void (*visit)(void *data, live_tie tie, heap_ref target), void *data);

/* The target may be null. */
typedef void live_visitor(void *data, heap_ref target);

typedef struct live_visit {
    live_visitor *visit;
    void *data;
} live_visit;

static inline void live_visit_tie(void *data, G_GNUC_UNUSED live_tie tie, heap_ref target) {
    const live_visit *call = data;
    call->visit(call->data, target);
}

/* All that an object keeps alive: its class's mirror, its slots but a weak one, and its ties. */
static inline __attribute__((always_inline)) void
live_each_strong(const live_heap *heap, heap_ref ref, live_visitor *visit, void *data) {
    const live_object *object = &heap->objects[ref];
    const heap_ref *slots = live_slots(heap, object);
    uint32_t weak = live_weak_slot(heap, object);
    visit(data, heap->classes[object->class_id].mirror);
    for (uint32_t slot = 0, count = object->slot_count; slot < count; slot++) {
        if (slot != weak)
            visit(data, slots[slot]);
    }
    if (G_UNLIKELY(object->is_mirror || object->is_loader))
        live_each_tie(heap, ref, live_visit_tie, &(live_visit){visit, data});
}

/* The recorded roots. A snapshot's last until the next, or the end of their thread. Those in a
 * method that has frame events give way to these. An object may come more than once. */
void live_each_root(const live_heap *heap, void (*visit)(void *data, const live_root *root),
                    void *data);

/* Removes every object whose entry in `keeps` is 0. Any slot or root that held one becomes null. */
void live_sweep(live_heap *heap, const uint8_t *keeps);

/* Visits each young object that an old one or a root may hold, and perhaps others. Returns how many
 * threads and frames it looked at. */
size_t live_each_young_root(const live_heap *heap, void (*visit)(void *data, const live_root *root),
                            void *data);
/* Removes the young objects that are not marked. The rest are then old. */
void live_sweep_young(live_heap *heap);

#endif
