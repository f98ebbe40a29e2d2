/* The counting behind a summary, on ids alone: names wait until the trace has been read. */
#ifndef INQUEST_HEAP_SUMMARY_COUNTS_H
#define INQUEST_HEAP_SUMMARY_COUNTS_H

#include "heap/survival.h"
#include "heap/tallies.h"

typedef struct summary_amount {
    uint64_t count, bytes;
} summary_amount;

/* Sums over some objects. The life of one that outlasts the trace counts up to its end. */
typedef struct summary_lives {
    double nanos, byte_nanos;
    double age_bytes; /* what was allocated during each life */
    uint64_t survivors;
} summary_lives;

/* The allocations, or the stored slots, that have a site, a context and a class in common. */
typedef struct summary_tally {
    tally_key key; /* with no class for stores */
    summary_amount amount;
    summary_lives lives;
} summary_tally;

typedef struct summary_thread {
    inq_thread_id id;
    summary_amount allocated;
} summary_thread;

typedef struct summary_gap {
    inq_gap kind;
    char *text;
    uint64_t count;
} summary_gap;

typedef struct summary_counts {
    uint64_t by_kind[INQ_KIND_LIMIT];
    uint64_t nanos;
    uint64_t longest_pause_nanos, longest_checkpoint_nanos;
    uint64_t only_found;
    tallies *stores;     /* of summary_tally */
    GHashTable *threads; /* a set of summary_thread */
    GPtrArray *gaps;     /* of summary_gap, all different, in order of appearance */
    GArray *memory;      /* of summary_memory */
    /* These come from the deaths, on another thread than the above. */
    survival survival;
    occupancy live;
    tallies *allocations; /* of summary_tally */
} summary_counts;

typedef struct summary_memory {
    uint64_t nanos, resident, limit, heap, metaspace, direct, threads;
} summary_memory;

summary_counts summary_count(inq_trace *trace, const future *known);
void summary_counts_clear(summary_counts *counts);

#endif
