/* A trace's happenings, decoded ahead by another thread. */
#ifndef INQUEST_HEAP_FEED_H
#define INQUEST_HEAP_FEED_H

#include "inquest/trace.h"

#include <glib.h>

/* The common events, which must be small to cross between cores quickly. */
typedef struct packed_event {
    uint32_t kind : 8; /* 0 for any other, which the batch has whole */
    uint32_t site : 24;
    uint32_t context, detail, length;
    uint64_t object, value;
} packed_event;

typedef struct feed {
    const packed_event *next, *end;
    inq_event event;
    struct feed_inside *inside;
} feed;

typedef void event_listener(void *data, const inq_event *event);

/* Any member may be left out. */
typedef struct feed_plan {
    uint64_t from, before; /* the numbers of the first event, and of the first that is not wanted */

    /* These run on the other thread. The listener hears of every event, and of the definitions too
     * if they start from 0. */
    event_listener *listener;
    bool (*wants)(void *data, const inq_event *event);
    void *data;

    /* Told of the objects that the next few thousand events name, and the last few thousand did
     * not, so that it can fetch them into the cache all at once. */
    void (*warm_up)(const void *cache, const inq_object_id *ids, size_t count);
    const void *cache;
} feed_plan;

/* Rewinds the trace, which until feed_stop() may be asked only for names, and for those only if it
 * has been read to its end before. */
void feed_start(feed *self, inq_trace *trace, feed_plan plan);
void feed_stop(feed *self);

const inq_event *feed_next_slowly(feed *self);

/* As inq_trace_next(), but without definitions. */
static inline const inq_event *feed_next(feed *self) {
    if (G_UNLIKELY(self->next == self->end || !self->next->kind))
        return feed_next_slowly(self);
    const packed_event *packed = self->next++;
    inq_event *event = &self->event;
    event->kind = packed->kind;
    event->number++;
    event->site = packed->site;
    event->context = packed->context;
    event->class_id = event->field = event->index = packed->detail;
    event->length = packed->length;
    event->object = packed->object;
    event->value = event->size = packed->value;
    return event;
}

#endif
