/* Replaying a trace's heap: its objects, their references, the roots, and each object's death. */
#ifndef INQUEST_HEAP_H
#define INQUEST_HEAP_H

#include "inquest/trace.h"

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif

typedef struct inq_heap inq_heap;

/* A copy. It can be passed back to the heap until the next event or collection. */
typedef struct inq_object {
    inq_object_id id;
    inq_class_id class_id;
    inq_site_id site, context; /* of its allocation */
    uint32_t length;           /* of an array */
    uint64_t size;
    uint64_t born; /* the number of the event that introduced it */
    bool is_found; /* older than the trace, or made by the VM */
    uint32_t place;
} inq_object;

typedef struct inq_reference {
    inq_object target;
    inq_field_id field; /* 0 for an element. A java.lang.Class also has its class's statics */
    uint32_t index;     /* of an element */
    inq_strength strength;
} inq_reference;

typedef struct inq_root {
    inq_object target;
    inq_root_kind kind;
    inq_thread_id thread; /* or 0 */
    inq_method_id method; /* of a frame, or 0 */
} inq_root;

/* Reads the whole trace once, to learn when each object is last named, and rewinds it. The trace
 * must outlive the heap. NULL if no temporary file can be written in $TMPDIR. */
inq_heap *inq_heap_new(inq_trace *trace);
void inq_heap_free(inq_heap *heap);

/* The next event, already applied; NULL when there is none. Use it in place of inq_trace_next(). */
const inq_event *inq_heap_next(inq_heap *heap);

/* Call this before the first event. The object was alive until event number `died`, and dead after
 * it. Deaths are told some time later, in batches and in no order. The listener may call only
 * inq_heap_nanos_at() on the heap. */
typedef void inq_death_listener(void *data, const inq_object *object, uint64_t died);
void inq_heap_on_death(inq_heap *heap, inq_death_listener *listener, void *data);

/* Tells of all deaths so far, and leaves exactly the live objects. It walks the whole heap. */
void inq_heap_collect(inq_heap *heap);

/* Finds an object that the latest event, or a later one, names. */
bool inq_heap_find(const inq_heap *heap, inq_object_id id, inq_object *found);

/* The oldest first. Some may be dead, unless you have just collected. */
void inq_heap_each_object(const inq_heap *heap, void (*visit)(void *data, const inq_object *object),
                          void *data);
/* Each slot that is not null. */
void inq_heap_each_reference(const inq_heap *heap, const inq_object *holder,
                             void (*visit)(void *data, const inq_reference *reference), void *data);
void inq_heap_each_root(const inq_heap *heap, void (*visit)(void *data, const inq_root *root),
                        void *data);

/* The time of any event, interpolated in a trace of over 131,072. */
uint64_t inq_heap_nanos_at(const inq_heap *heap, uint64_t number);

#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop

#endif
