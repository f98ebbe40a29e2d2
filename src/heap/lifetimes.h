/* When each object of a replayed heap died. */
#ifndef INQUEST_HEAP_LIFETIMES_H
#define INQUEST_HEAP_LIFETIMES_H

#include "heap/live.h"

/* The object was alive until event number `died`, and dead after it. */
typedef void death_listener(void *data, const live_object *object, uint64_t died);

typedef struct lifetimes {
    live_heap *heap;
    death_listener *on_death; /* or NULL */
    void *data;
    size_t collect_at, collect_all_at; /* weights, which start as 0 */
} lifetimes;

/* Reports and sweeps all that is dead by now, in no particular order. Each died since the last
 * call. The heap then holds exactly the live objects. */
void lifetimes_collect(lifetimes *self);

/* Collects only the youngest objects, unless the heap has grown much. */
void lifetimes_collect_some(lifetimes *self);

/* The memory that a heap takes, in objects. */
static inline size_t lifetimes_weight(const live_heap *heap) {
    return heap->count + heap->slots_used / (sizeof(live_object) / sizeof(heap_ref));
}

static inline bool lifetimes_are_due(const lifetimes *self) {
    return G_UNLIKELY(lifetimes_weight(self->heap) > self->collect_at);
}

/* Applies an event, and collects often enough for memory to follow the live heap. */
static inline void lifetimes_apply(lifetimes *self, const inq_event *event) {
    live_apply(self->heap, event);
    if (lifetimes_are_due(self))
        lifetimes_collect_some(self);
}

#endif
