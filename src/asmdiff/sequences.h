/* The longest common subsequence of two lists of hashes. */
#ifndef INQUEST_ASMDIFF_SEQUENCES_H
#define INQUEST_ASMDIFF_SEQUENCES_H

#include <stdbool.h>
#include <stdint.h>

#define UNMATCHED UINT32_MAX

/* Indices from `start` up to `end` in one list, and likewise in the other. */
typedef struct stretch {
    uint32_t before_start, before_end, after_start, after_end;
} stretch;

/* Sets matches[i] = j for each before[i] within the stretch that is kept as after[j]. */
void sequences_match(const uint64_t *before, const uint64_t *after, stretch within,
                     uint32_t *matches);

/* Steps `gap`, which starts as {0}, to the next stretch in which nothing is matched. */
bool sequences_next_gap(const uint32_t *matches, uint32_t before_count, uint32_t after_count,
                        stretch *gap);

#endif
