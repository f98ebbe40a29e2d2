/*
 * Makes reused ids distinct. A census lists the ids that survive it. Any other id that appears
 * afterwards names a new object, and the reader puts the number of censuses so far in its high
 * half.
 */
#ifndef INQUEST_TRACE_GENERATIONS_H
#define INQUEST_TRACE_GENERATIONS_H

#include "inquest/events.h"

#include <glib.h>

typedef struct generations {
    uint64_t current;     /* the high half of new ids */
    GArray *listed;       /* survivors of the census under way, with their high halves */
    inq_object_id *table; /* survivors of the last census: an open hash table by the low half */
    uint64_t mask;
    uint64_t *occupied; /* a bit for each run of 64 low halves that has a survivor */
} generations;

void generations_clear(generations *ages);
void generations_add_survivors(generations *ages, inq_objects survivors);
void generations_finish_census(generations *ages);
inq_object_id generations_look_up(const generations *ages, uint32_t id);

static inline inq_object_id generations_widen(const generations *ages, uint64_t id) {
    if (G_LIKELY(ages->current == 0) || id == 0)
        return id;
    uint32_t low = (uint32_t)id;
    if (ages->occupied[low >> 12] >> (low >> 6 & 63) & 1)
        return generations_look_up(ages, low);
    return ages->current | low;
}

#endif
