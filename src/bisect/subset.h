/* Finds the few things among many that together bring the failure, or together cure it. */
#ifndef INQUEST_BISECT_SUBSET_H
#define INQUEST_BISECT_SUBSET_H

#include "bisect/search.h"

typedef struct bisect_things {
    unsigned count; /* put the likeliest, or the most welcome, first */
    /* Fills in a zeroed trial in which thing i is present if chosen[i]. Its runs follow at once,
     * before any other is described. It may be asked for the same choice again. */
    void (*describe)(const bool *chosen, bisect_trial *trial, void *context);
    void *context;
} bisect_things;

typedef struct bisect_subset {
    /* The things' numbers, as unsigned, in order. Empty if the verdict holds with none of them, and
     * NULL if it does not hold with all of them, or the search was stopped. The caller frees it. */
    GArray *members;
    bool is_minimal; /* none can be spared; false if skips hid that */
} bisect_subset;

/* `wanted` is BISECT_FAILS for culprits, and BISECT_PASSES for a cure. The subset has that verdict,
 * to the stated confidence. If all things together are skipped, it leaves out those to blame. It
 * takes about log2(count) trials for each member. */
bisect_subset bisect_find_subset(bisect_search *search, const bisect_things *things,
                                 bisect_verdict wanted);

#endif
