/* Which objects an event names. To be named is a sign of life; a checkpoint or a census is none. */
#ifndef INQUEST_HEAP_MENTIONS_H
#define INQUEST_HEAP_MENTIONS_H

#include "inquest/events.h"

#include <stdbool.h>

static inline bool introduces_object(const inq_event *event) {
    return event->kind == INQ_ALLOC || event->kind == INQ_ALLOC_ARRAY || event->kind == INQ_FOUND;
}

/* Visits each id but the one that the event introduces. Some may be 0. */
static inline __attribute__((always_inline)) void
each_mention(const inq_event *event, void (*visit)(void *data, inq_object_id id), void *data) {
    switch (event->kind) {
    case INQ_STORE:
    case INQ_STORE_ELEMENT:
    case INQ_OBSERVE:
    case INQ_REFERENT_READ:
        visit(data, event->object);
        visit(data, event->value);
        break;
    case INQ_COPY:
    case INQ_OBSERVE_ELEMENTS:
        visit(data, event->object);
        for (uint32_t i = 0; i < event->values.count; i++)
            visit(data, event->values.ids[i]);
        break;
    case INQ_CLASS_LOAD:
    case INQ_ROOT_ADD:
    case INQ_ROOT_DELETE:
        visit(data, event->object);
        visit(data, event->loader);
        break;
    case INQ_REFERENT_CLEAR:
    case INQ_THREAD_START:
    case INQ_ROOT:
        visit(data, event->object);
        break;
    case INQ_PARAMETER:
    case INQ_LOCAL:
    case INQ_RETURN:
        visit(data, event->value);
        break;
    default:
        break;
    }
}

#endif
