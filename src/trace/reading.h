/* Shorthands for those who read a trace. */
#ifndef INQUEST_TRACE_READING_H
#define INQUEST_TRACE_READING_H

#include "inquest/trace.h"

#include <glib.h>

/* As inq_trace_next(), but it passes over definitions. */
static inline const inq_event *next_happening(inq_trace *trace) {
    const inq_event *event;
    do
        event = inq_trace_next(trace);
    while (event && (int)event->kind < INQ_FIRST_HAPPENING);
    return event;
}

/* If not, some locals are known only at snapshots of the roots. */
static inline bool has_every_local(const inq_trace *trace) {
    return g_strcmp0(inq_trace_property(trace, "level"), "frames") == 0 &&
           g_strcmp0(inq_trace_property(trace, "frames"), "some") != 0;
}

#endif
