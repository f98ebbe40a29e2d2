/* The `gc` command: which simulations to run, and the report on them. */
#ifndef INQUEST_GC_STUDY_H
#define INQUEST_GC_STUDY_H

#include "gc/simulation.h"
#include "report/report.h"

/* One of the two is 0. */
typedef struct gc_size {
    uint64_t bytes;
    double times_live; /* a multiple of the peak of live bytes */
} gc_size;

typedef struct gc_request {
    GPtrArray *collectors;
    const inq_barrier *barrier; /* NULL for each collector's own */
    bool skips_weak_reads, skips_rescan, has_faulty_cas;
    GArray *heaps, *nurseries; /* gc_size; empty to have one chosen */
    unsigned trigger;          /* 0 for each collector's own */
    double pace;
    bool explores;
    /* Told of each pass over the trace. The text lasts. */
    void (*announce)(const char *activity, const inq_trace *trace);
} gc_request;

extern const char *const gc_finding_kinds[];

bool gc_study(inq_trace *trace, const future *known, const gc_request *request, report *into,
              GError **error);

#endif
