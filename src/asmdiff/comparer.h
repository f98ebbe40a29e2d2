/* Whether two functions, and the places that they refer to, are the same. */
#ifndef INQUEST_ASMDIFF_COMPARER_H
#define INQUEST_ASMDIFF_COMPARER_H

#include "asmdiff/alignment.h"

typedef struct comparer {
    edition *before, *after;
    bool opcodes_only, is_filtered;
    spellings *spellings;
    const routine *user;      /* the earlier of the two being compared */
    const alignment *current; /* theirs, or NULL */
} comparer;

/* A quick test, which nearly all unchanged functions pass, and no changed one does. */
bool comparer_is_plainly_same(comparer *self, const routine *before, const routine *after);

/* The full test: every line that differs is left unmatched. Threads may run it at once, each with a
 * comparer and spellings of its own. They take turns to match places, which adds to the editions.
 */
alignment comparer_align(comparer *self, routine *before, routine *after);

#endif
