/* A record for each line and class. This keeps up with the reader: finding one costs an array
 * lookup, and a hash table sees only what the array missed. */
#ifndef INQUEST_HEAP_TALLIES_H
#define INQUEST_HEAP_TALLIES_H

#include "inquest/events.h"

#include <glib.h>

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
    uint64_t places = key->site | (uint64_t)key->context << 24 | (uint64_t)key->first_stored << 44;
    return (guint)((places ^ (uint64_t)key->class_id << 36) * UINT64_C(0x9E3779B97F4A7C15) >> 32);
}

static inline gboolean tally_keys_match(const void *one, const void *other) {
    const tally_key *a = one, *b = other;
    return a->site == b->site && a->context == b->context && a->first_stored == b->first_stored &&
           a->class_id == b->class_id;
}

/* A new record is zero but for its key. */
static inline void *tallies_at(tallies *all, tally_key key) {
    tally_key **recent = &all->recent[tally_hash(&key) >> (32 - TALLIES_RECENT_BITS)];
    if (G_UNLIKELY(!*recent || !tally_keys_match(*recent, &key)))
        *recent = tallies_look_up(all, key);
    return *recent;
}

#endif
