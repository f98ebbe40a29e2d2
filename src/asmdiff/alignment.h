/* The instructions of two functions, side by side. */
#ifndef INQUEST_ASMDIFF_ALIGNMENT_H
#define INQUEST_ASMDIFF_ALIGNMENT_H

#include "asmdiff/place.h"
#include "asmdiff/sequences.h"
#include "asmdiff/spelling.h"

typedef struct line {
    const instruction *code;
    place *places[MAX_REFERENCES]; /* then NULL */
    const spelling *spelling;      /* see line_spelling() */
} line;

typedef struct aligned_side {
    routine *routine;
    spellings *spellings;
    scan code;
    place *own_places; /* those within the function */
    line *lines;       /* without what only the layout decides, such as padding */
    uint32_t count;
    /* Of uint64_t: the offset of each line that is aligned. Two offsets are the same place if they
     * have as many anchors before them. */
    GArray *anchors;
} aligned_side;

/* With no anchors yet. */
aligned_side aligned_side_of(routine *owner, spellings *known);
void aligned_side_clear(aligned_side *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(aligned_side, aligned_side_clear)

/* Most lines are never disassembled. */
static inline const spelling *line_spelling(const aligned_side *side, uint32_t index) {
    line *each = &side->lines[index];
    if (!each->spelling)
        each->spelling = spelling_of(side->spellings, side->routine->code->member->set, each->code);
    return each->spelling;
}

typedef struct alignment {
    aligned_side before, after;
    /* For each line before, the one after with the same text but for its places, or UNMATCHED. */
    uint32_t *matches;
    bool opcodes_differ;
} alignment;

alignment alignment_of(routine *before, routine *after, spellings *known, bool opcodes_only);
void alignment_clear(alignment *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(alignment, alignment_clear)

static inline bool alignment_next_gap(const alignment *self, stretch *gap) {
    return sequences_next_gap(self->matches, self->before.count, self->after.count, gap);
}

#endif
