/* Finds the point in a history where the failure begins. A history is a line, or has merges. */
#ifndef INQUEST_BISECT_BOUNDARY_H
#define INQUEST_BISECT_BOUNDARY_H

#include "bisect/search.h"

/* Points are numbered so that parents come first. Point 0 is the good end and everyone's ancestor.
 * The last is everyone's descendant, and has been seen to fail. */
typedef struct bisect_history {
    unsigned count;
    /* Point i's parents are parents[first_parent[i]] up to parents[first_parent[i + 1]]. If these
     * are NULL, it has the one parent i - 1. */
    const unsigned *first_parent, *parents;
    /* Fills in a zeroed trial. Its runs follow at once, before any other point is described. */
    void (*describe)(unsigned point, bisect_trial *trial, void *context);
    void *context;
    unsigned skip_limit; /* give up after this many skips in a row; 0 for never */
    const char *noun;    /* for the progress line: "commits". Or NULL */
} bisect_history;

typedef struct bisect_boundary {
    /* The first point that fails, and then, latest first, those before it that skips have left in
     * doubt. Just point 0 if the good end fails. NULL if the search was stopped, or if the verdicts
     * fit no single point. The caller frees it. */
    GArray *suspects;
    double probability; /* that the failure begins among them */
} bisect_boundary;

bisect_boundary bisect_find_boundary(bisect_search *search, const bisect_history *history);

#endif
