/* What came of simulations, as tables and findings. */
#ifndef INQUEST_GC_RESULTS_H
#define INQUEST_GC_RESULTS_H

#include "gc/explore.h"
#include "process/each.h"

typedef struct gc_result {
    gc_setup setup;
    gc_counts counts;
    gc_loss loss;
    gc_stale stale;
    bool is_out_of_memory;
    bool loses_on_other_schedule; /* then that is what its lost objects and bytes count */
    uint64_t last_event;
    exploration explored; /* all 0 for an ordinary run */
} gc_result;

#define EACH_RESULT(it, results) EACH_ITEM(gc_result, it, results)

/* Each takes an array of gc_result. */
void results_for_scripts(const GArray *results, bool is_approximate, report *into);
void results_for_people(const GArray *results, bool is_approximate, report *into);
void results_of_exploring(const GArray *results, report *into);
/* Sorted by collector, then by heap size. */
void results_of_sweep(const GArray *results, report *into);

/* "g1", or "g1 with no barrier" */
const char *results_tell_setup(telling *words, const gc_setup *setup);

/* Replays the trace for a witness. */
void results_report_loss(const gc_result *result, inq_trace *trace, const future *known,
                         report *into);
void results_report_stale(const gc_result *result, const inq_trace *trace, report *into);

#endif
