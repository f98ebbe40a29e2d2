/* A card table over objects that lie end to end. As in HotSpot, a store to a field dirties the card
 * of the object's header, and a store to an element the element's own. */
#ifndef INQUEST_GC_CARDS_H
#define INQUEST_GC_CARDS_H

#include "gc/refs.h"

enum {
    CARD_BYTES = 512
};

typedef struct cards {
    const live_heap *heap;
    bool are_private; /* no two objects share one */
    uint64_t top;
    uint64_t *addresses; /* by heap_ref */
    size_t address_capacity;
    ref_list placed;      /* by address */
    ref_list first;       /* by card: the first of `placed` that lies on it */
    GByteArray *is_dirty; /* by card */
    ref_list dirty;       /* each card that is, perhaps among some that have been cleaned */
} cards;

void cards_init(cards *self, const live_heap *heap);
void cards_clear(cards *self);
/* Forgets every address. */
void cards_reset(cards *self);
void cards_place(cards *self, heap_ref ref);
/* For a table that has all objects, the oldest first: places those that it lacks. */
void cards_place_all(cards *self);

/* The holder must have been placed. */
uint32_t cards_of_slot(const cards *self, heap_ref holder, uint32_t slot);
/* False if it was dirty already. */
bool cards_dirty(cards *self, uint32_t card);

/* Visits what the card's objects strongly hold, but only for holders that are black in `colours`.
 * Returns how many slots that was. */
uint64_t cards_visit(const cards *self, uint32_t card, const uint8_t *colours, live_visitor *visit,
                     void *data);

#endif
