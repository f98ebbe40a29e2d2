/* A trace has three clocks: events, time and allocated bytes. This converts from the first. */
#ifndef INQUEST_HEAP_TIMELINE_H
#define INQUEST_HEAP_TIMELINE_H

#include <stddef.h>
#include <stdint.h>

enum {
    TIMELINE_TICK_LIMIT = 1 << 17
};

typedef struct timeline_tick {
    uint64_t nanos, allocated;
} timeline_tick;

/* Tick i is the state before event i << shift, and the last is the state at the end. */
typedef struct timeline {
    uint64_t events;
    unsigned shift;
    size_t count;
    timeline_tick ticks[TIMELINE_TICK_LIMIT + 1];
} timeline;

/* Call this before each event for which timeline_wants() holds, and once more at the end. */
void timeline_add(timeline *line, uint64_t number, timeline_tick tick);

static inline int timeline_wants(const timeline *line, uint64_t number) {
    return number == (uint64_t)line->count << line->shift;
}

/* Between two ticks, the clocks are taken to run evenly. */
timeline_tick timeline_at(const timeline *line, uint64_t number);

#endif
