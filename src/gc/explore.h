/* Every way in which one marking can interleave with a small trace. */
#ifndef INQUEST_GC_EXPLORE_H
#define INQUEST_GC_EXPLORE_H

#include "gc/scenes.h"
#include "gc/simulation.h"
#include "report/report.h"

enum {
    EXPLORE_OBJECT_LIMIT = 16,
    EXPLORE_ELEMENT_LIMIT = 256, /* of all arrays of references together */
    EXPLORE_THREAD_LIMIT = 8,
    EXPLORE_EVENT_LIMIT = 256,
    EXPLORE_STATE_LIMIT = 10000000,
};

/* Reads no further than the first limit. Returns what the trace has too much of, or NULL. */
char *explore_excess(inq_trace *trace);

typedef struct exploration {
    GArray *shortest; /* gc_move; NULL if no schedule loses an object. The caller frees it */
    uint64_t states, markings;
    bool is_given_up; /* at the limit of states */
} exploration;

exploration explore(inq_trace *trace, const future *known, const gc_setup *setup,
                    uint64_t state_limit);

/* Tells the setup's script step by step, with a picture of the whole heap. */
void explore_draw(inq_trace *trace, const future *known, const gc_setup *setup, telling *words,
                  report_finding *finding);

#endif
