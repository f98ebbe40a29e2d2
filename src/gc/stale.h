/* References that a faulty compare-and-swap left pointing to an object's old place. */
#ifndef INQUEST_GC_STALE_H
#define INQUEST_GC_STALE_H

#include "gc/regions.h"
#include "gc/scenes.h"

typedef struct gc_stale {
    gc_object object; /* its id is 0 if there is nothing to tell */
    gc_slot slot;
    uint32_t from, to; /* compressed references */
    uint64_t cycle;
    uint64_t failed_at, freed_at; /* events */

    enum {
        STALE_UNUSED,
        STALE_USED_BY_PROGRAM,
        STALE_USED_BY_MARKER
    } fate;
    gc_scene use;       /* the marker's has only a number */
    gc_object occupant; /* what lay at the old place by then */
    uint64_t offset;    /* how far into that */
} gc_stale;

/* Follows such references, one for each object, until the first is used. */
typedef struct stale_watch {
    const regions *space;
    GHashTable *by_object;
    gc_stale *first_use;
} stale_watch;

void stale_init(stale_watch *self, const regions *space, gc_stale *first_use);
void stale_clear(stale_watch *self);

/* The slot still holds `old_offset`. */
void stale_add(stale_watch *self, heap_ref holder, uint32_t slot, uint64_t old_offset,
               uint64_t cycle);
/* The program has the object's new address, so its next use of it proves nothing. */
void stale_excuse(stale_watch *self, heap_ref object);
/* Each of these returns whether there is more to follow. */
bool stale_free_regions(stale_watch *self);
bool stale_follow(stale_watch *self, const inq_event *event);
/* Before a sweep, which ends the following. */
void stale_end_marking(stale_watch *self, const uint8_t *colours);

#endif
