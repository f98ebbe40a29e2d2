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

/* Rewinds the trace, which until feed_stop() may be asked only for names, and for those only if it
 * has been read to its end before. A listener hears of every event, definitions too, on the other
 * thread. */
void feed_start(feed *self, inq_trace *trace, event_listener *listener, void *data);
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
