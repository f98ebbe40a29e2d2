/* What a simulation measures. Work is in references visited, an object's class being one. */
#ifndef INQUEST_GC_COUNTS_H
#define INQUEST_GC_COUNTS_H

#include <stdint.h>

typedef struct gc_counts {
    uint64_t cycles, young_cycles, full_cycles; /* the first includes the others */
    uint64_t stalls, peak_bytes;
    uint64_t lost_objects, lost_bytes, divergences;
    uint64_t floating_bytes, floating_samples;

    uint64_t barriers;           /* at any time */
    uint64_t active_barriers;    /* while marking */
    uint64_t redundant_barriers; /* of those, the ones that protected no white object */
    uint64_t slow_paths, redundant_slow_paths;

    uint64_t queued, buffers, cards_scanned, precleanings;
    uint64_t mark_work, remark_work, longest_remark;
    uint64_t promoted_bytes, copied_bytes, copied_by_program;
    uint64_t updated_references, stale_references;
} gc_counts;

#endif
