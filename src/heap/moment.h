/* The live heap at one moment of a trace. */
#ifndef INQUEST_HEAP_MOMENT_H
#define INQUEST_HEAP_MOMENT_H

#include "heap/feed.h"
#include "heap/lifetimes.h"

typedef struct moment {
    enum {
        MOMENT_END,
        MOMENT_PEAK,  /* of live bytes */
        MOMENT_EVENT, /* just after the event with this number */
        MOMENT_TIME,  /* after the last event at or before this many nanoseconds */
    } kind;
    uint64_t value;
} moment;

/* Rewinds the trace and replays it up to the moment, or its end if that comes first. The heap holds
 * exactly the live objects, and its `now` and `nanos` say where it stopped. */
live_heap *heap_at(inq_trace *trace, const future *known, moment when);

typedef struct heap_peak {
    moment when;
    uint64_t bytes;
} heap_peak;

/* It takes a whole replay. */
heap_peak heap_find_peak(inq_trace *trace, const future *known);

/* Either may be NULL. `on_event` runs on another thread, some way ahead of the replay. */
typedef struct replay_listener {
    event_listener *on_event;
    death_listener *on_death;
    void *data;
} replay_listener;

/* The same for any moment but the peak. */
live_heap *heap_replay(inq_trace *trace, const future *known, moment when,
                       replay_listener listener);

/* A replay in parts: applies the events from `from`, which must be the next, up to `before`. It
 * leaves some of the dead uncollected. `on_event` is as above, and gets the replay's data. */
void heap_advance(lifetimes *replay, uint64_t from, uint64_t before, event_listener *on_event);

#endif
