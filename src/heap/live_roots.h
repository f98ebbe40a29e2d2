/* The roots of a replayed heap, and the classes that each loader keeps. A part of live.c. */
#ifndef INQUEST_HEAP_LIVE_ROOTS_H
#define INQUEST_HEAP_LIVE_ROOTS_H

#include "heap/live.h"
#include "heap/stacks.h"

typedef struct live_roots {
    live_heap *heap;
    stacks frames;        /* whose slots hold heap_refs */
    bool *has_frames;     /* by method */
    GHashTable *threads;  /* a GArray of what snapshots gave each thread; 0 has those of none */
    GHashTable *standing; /* how often each root was added, by its ref and kind */
    GHashTable *loaded;   /* for each loader, how often each of its classes was added */
    GArray *pinned;       /* the young objects that anything but a slot or a local has held */
    uint32_t snapshot;    /* how many have begun */
    uint32_t replaced_kinds;
} live_roots;

void live_roots_init(live_roots *roots, live_heap *heap);
/* For the same heap. */
live_roots live_roots_copy(const live_roots *roots);
void live_roots_clear(live_roots *roots);

/* Takes any event. */
void live_roots_apply(live_roots *roots, const inq_event *event);
void live_roots_pin(live_roots *roots, heap_ref ref);

void live_roots_each(const live_roots *roots, void (*visit)(void *data, const live_root *root),
                     void *data);
size_t live_roots_each_young(const live_roots *roots,
                             void (*visit)(void *data, const live_root *root), void *data);
void live_roots_each_class(const live_roots *roots, heap_ref loader,
                           void (*visit)(void *data, live_tie tie, heap_ref target), void *data);
void live_roots_sweep(live_roots *roots, const uint8_t *keeps);

/* Merlin's stamp: the object has just lost a reference, so it was alive until now. */
static inline void live_let_go(const live_heap *heap, heap_ref ref) {
    live_object *object = &heap->objects[ref];
    object->needed = MAX(object->needed, heap->now);
}

#endif
