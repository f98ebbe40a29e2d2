/* What a replay must know ahead: when the trace last names each object, and how its clocks run. */
#ifndef INQUEST_HEAP_FUTURE_H
#define INQUEST_HEAP_FUTURE_H

#include "heap/timeline.h"
#include "inquest/trace.h"

#include <glib.h>

typedef struct future future;

/* Reads the trace to its end or its damage, and rewinds it. What it learns goes to a temporary
 * file, and if that fails it returns NULL with the error set. */
future *future_scan(inq_trace *trace, GError **error);
void future_free(future *known);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(future, future_free)

const timeline *future_timeline(const future *known);
/* 0 unless the object is at some time a loaded class's java.lang.Class. */
inq_class_id future_mirrored_class(const future *known, inq_object_id mirror);
/* The number of the last event that introduces an instance. */
uint64_t future_last_instance(const future *known, inq_class_id class_id);

typedef struct future_cursor {
    const future *known;
    guint epoch, index;        /* of the next object */
    GArray *spans, *overrides; /* of that epoch */
    guint override;
} future_cursor;

void future_cursor_init(future_cursor *cursor, const future *known);
future_cursor future_cursor_copy(const future_cursor *cursor);
void future_cursor_clear(future_cursor *cursor);
/* The number of the last event that names the next object, which event `born` introduces. Ask once
 * for each alloc, alloc_array and found, in order. */
uint64_t future_last_mention(future_cursor *cursor, uint64_t born);

#endif
