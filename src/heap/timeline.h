/* A trace has three clocks: events, time and allocated bytes. This converts from the first. */
#ifndef INQUEST_HEAP_TIMELINE_H
#define INQUEST_HEAP_TIMELINE_H

#include <stdbool.h>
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

static inline bool timeline_wants(const timeline *line, uint64_t number) {
    return number == (uint64_t)line->count << line->shift;
}

/* Call this before each event that the timeline wants, and the next at the end. */
void timeline_add(timeline *line, timeline_tick tick);
void timeline_end(timeline *line, uint64_t events, timeline_tick tick);

/* The state before an event. Between two ticks, the clocks are taken to run evenly. */
static inline timeline_tick timeline_at(const timeline *line, uint64_t number) {
    size_t tick = number >> line->shift;
    if (number >= line->events)
        return line->ticks[line->count - 1];
    timeline_tick from = line->ticks[tick], to = line->ticks[tick + 1];
    uint64_t part = number - ((uint64_t)tick << line->shift);
    return (timeline_tick){from.nanos + ((to.nanos - from.nanos) * part >> line->shift),
                           from.allocated +
                               ((to.allocated - from.allocated) * part >> line->shift)};
}

#endif
