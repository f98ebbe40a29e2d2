/* The instructions of two functions, side by side. */
#ifndef INQUEST_ASMDIFF_ALIGNMENT_H
#define INQUEST_ASMDIFF_ALIGNMENT_H

#include "asmdiff/place.h"
#include "asmdiff/sequences.h"
#include "asmdiff/spelling.h"

typedef struct line {
    const spelling *spelling;
    place *places[MAX_REFERENCES]; /* then NULL */
    uint32_t offset;
} line;

typedef struct aligned_side {
    routine *routine;
    line *lines; /* without what only the layout decides, such as padding */
    uint32_t count;
    /* Of uint64_t: the offset of each line that is aligned. Two offsets are the same place if they
     * have as many anchors before them. */
    GArray *anchors;
} aligned_side;

typedef struct alignment {
    aligned_side before, after;
    /* For each line before, the one after with the same text but for its places, or UNMATCHED. */
    uint32_t *matches;
} alignment;

alignment alignment_of(routine *before, routine *after, GHashTable *spellings, bool opcodes_only);
void alignment_clear(alignment *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(alignment, alignment_clear)

static inline bool alignment_next_gap(const alignment *self, stretch *gap) {
    return sequences_next_gap(self->matches, self->before.count, self->after.count, gap);
}

#endif
