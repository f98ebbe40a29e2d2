/*
 * Myers, "An O(ND) difference algorithm and its variations" (1986). Round d records how far d edits
 * can reach along each diagonal k = x - y. The cost is quadratic in the edits, so after MAX_EDITS
 * the path that has come furthest is taken, and the search starts anew from its end.
 */
#include "asmdiff/sequences.h"

#include <glib.h>

enum {
    MAX_EDITS = 1024
};

typedef struct search {
    const uint64_t *before, *after;
    int width, height;
    int *reaches; /* round after round; -1 where a diagonal is out of reach */
} search;

static int *reach(const search *self, int round, int diagonal) {
    return &self->reaches[round * (round + 1) / 2 + (diagonal + round) / 2];
}

/* The x at which the round's one edit lands on the diagonal, and the diagonal that it comes from.
 */
static inline int landing(const search *self, int round, int diagonal, int *from) {
    if (!round)
        return 0;
    int added = diagonal < round ? *reach(self, round - 1, diagonal + 1) : -1;
    int removed = diagonal > -round ? *reach(self, round - 1, diagonal - 1) : -1;
    added = added - diagonal <= self->height ? added : -1;
    removed = removed >= 0 && removed < self->width ? removed + 1 : -1;
    *from = added >= removed ? diagonal + 1 : diagonal - 1;
    return MAX(added, removed);
}

/* Returns the last round, and the best diagonal in it. */
static int advance(const search *self, int *best) {
    for (int round = 0;; round++) {
        int furthest = -1, from;
        for (int diagonal = -round; diagonal <= round; diagonal += 2) {
            int x = landing(self, round, diagonal, &from);
            while (x >= 0 && x < self->width && x - diagonal < self->height &&
                   self->before[x] == self->after[x - diagonal])
                x++;
            *reach(self, round, diagonal) = x;
            if (x >= 0 && 2 * x - diagonal > furthest) {
                furthest = 2 * x - diagonal;
                *best = diagonal;
            }
        }
        if (furthest == self->width + self->height || round == MAX_EDITS)
            return round;
    }
}

void sequences_match(const uint64_t *before, const uint64_t *after, stretch within,
                     uint32_t *matches) {
    g_autofree int *reaches = NULL;
    while (within.before_start < within.before_end && within.after_start < within.after_end) {
        search each = {before + within.before_start, after + within.after_start,
                       (int)(within.before_end - within.before_start),
                       (int)(within.after_end - within.after_start), NULL};
        size_t rounds = MIN(each.width + each.height, MAX_EDITS) + 1;
        each.reaches = reaches = reaches ? reaches : g_new(int, rounds *(rounds + 1) / 2);
        int best = 0, last = advance(&each, &best);
        for (int round = last, diagonal = best, from = 0; round >= 0; round--, diagonal = from) {
            for (int x = landing(&each, round, diagonal, &from); x < *reach(&each, round, diagonal);
                 x++)
                matches[within.before_start + x] = within.after_start + x - diagonal;
        }
        within.before_start += *reach(&each, last, best);
        within.after_start += *reach(&each, last, best) - best;
    }
}

bool sequences_next_gap(const uint32_t *matches, uint32_t before_count, uint32_t after_count,
                        stretch *gap) {
    uint32_t i = gap->before_end, j = gap->after_end;
    for (; i < before_count && matches[i] == j; i++)
        j++;
    *gap = (stretch){i, i, j, j};
    while (gap->before_end < before_count && matches[gap->before_end] == UNMATCHED)
        gap->before_end++;
    gap->after_end = gap->before_end < before_count ? matches[gap->before_end] : after_count;
    return gap->before_end > i || gap->after_end > j;
}
