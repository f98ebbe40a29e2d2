/* A record for each line and class. This keeps up with the reader: finding one costs an array
 * lookup, and a hash table sees only what the array missed. */
#ifndef INQUEST_HEAP_TALLIES_H
#define INQUEST_HEAP_TALLIES_H

#include "inquest/events.h"

#include <glib.h>
#include <string.h>

enum {
    TALLIES_RECENT_BITS = 14
};

/* A record starts with its key. What does not matter to it is 0. */
typedef struct tally_key {
    inq_site_id site, context, first_stored;
    inq_class_id class_id;
} tally_key;

typedef struct tallies {
    size_t record_size;
    GPtrArray *records; /* in order of appearance */
    GHashTable *by_key;
    tally_key *recent[1 << TALLIES_RECENT_BITS]; /* by the top bits of their hash */
} tallies;

tallies *tallies_new(size_t record_size);
void tallies_free(tallies *all);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tallies, tallies_free)

void *tallies_look_up(tallies *all, tally_key key);

static inline guint tally_hash(const void *tally) {
    const tally_key *key = tally;
    return key->site * 0x9e3779b1U + key->context * 0x85ebca77U + key->first_stored * 0x27d4eb2fU +
           key->class_id * 0xc2b2ae3dU;
}

/* A new record is zero but for its key. */
static inline void *tallies_at(tallies *all, tally_key key) {
    tally_key **recent = &all->recent[tally_hash(&key) >> (32 - TALLIES_RECENT_BITS)];
    if (G_UNLIKELY(!*recent || memcmp(*recent, &key, sizeof key) != 0))
        *recent = tallies_look_up(all, key);
    return *recent;
}

#endif
