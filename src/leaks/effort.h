/* How much of its own work a program did, apart from the JDK's warm-up and the recorder's. */
#ifndef INQUEST_LEAKS_EFFORT_H
#define INQUEST_LEAKS_EFFORT_H

#include "heap/timeline.h"
#include "inquest/trace.h"

typedef struct effort {
    double *bytes;     /* for each tick, those allocated before it. The caller frees them */
    size_t last_phase; /* the tick at which a busy line fell silent and others went on, or 0 */
} effort;

/* The trace must be at its start, and is left there. */
effort effort_measure(inq_trace *trace, const timeline *line);

#endif
