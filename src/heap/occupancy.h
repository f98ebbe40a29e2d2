/* How many bytes are alive at each tick of a timeline. */
#ifndef INQUEST_HEAP_OCCUPANCY_H
#define INQUEST_HEAP_OCCUPANCY_H

#include "heap/live.h"
#include "report/report.h"

typedef struct occupancy_level {
    uint64_t objects, bytes;
} occupancy_level;

typedef struct occupancy {
    const timeline *line;
    /* By tick; until occupancy_finish(), the changes since the one before. */
    occupancy_level *levels;
    size_t peak; /* the first tick with the most bytes */
} occupancy;

void occupancy_init(occupancy *self, const timeline *line);
void occupancy_clear(occupancy *self);

static inline void occupancy_add_death(occupancy *self, const live_object *object, uint64_t died) {
    occupancy_level *first = &self->levels[(object->born >> self->line->shift) + 1];
    occupancy_level *after = &self->levels[(died >> self->line->shift) + 1];
    if (first == after)
        return;
    *first = (occupancy_level){first->objects + 1, first->bytes + object->size};
    *after = (occupancy_level){after->objects - 1, after->bytes - object->size};
}

/* `heap` holds the objects that are alive at the end. */
void occupancy_finish(occupancy *self, const live_heap *heap);

/* The number of the event that comes just before a tick. */
uint64_t occupancy_event_at(const occupancy *self, size_t tick);

/* Adds the series `live`. */
void occupancy_report(const occupancy *self, report *into);

#endif
