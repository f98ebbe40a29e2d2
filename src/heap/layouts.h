/* The reference fields of each class of a trace, in the order of their slots. */
#ifndef INQUEST_HEAP_LAYOUTS_H
#define INQUEST_HEAP_LAYOUTS_H

#include "inquest/trace.h"

#include <glib.h>

typedef struct layouts {
    const inq_trace *trace;
    GPtrArray *lists; /* two for each class, made on demand */
} layouts;

void layouts_init(layouts *all, const inq_trace *trace);
void layouts_clear(layouts *all);

/* The ids of a class's own statics, or of all the fields of an instance, from Object's down, each
 * class's in declared order. */
const GArray *layouts_fields(const layouts *all, inq_class_id class_id, bool statics);

#endif
