/*
 * Which object an identity hash stands for. Hashes repeat, so one may have several bindings.
 *
 * A log has one for nearly every object that it ever allocated, so this is an open hash table of
 * 16-byte entries. It is cut into shards, so that growing never needs twice the memory.
 */
#ifndef INQUEST_EXCHANGE_TEXT_HASH_BINDINGS_H
#define INQUEST_EXCHANGE_TEXT_HASH_BINDINGS_H

#include <stdint.h>

enum {
    BINDING_SHARD_BITS = 4
};

typedef struct binding {
    uint64_t hash; /* 0 in a free entry */
    uint64_t object : 39;
    uint64_t is_adopted : 1;
    uint64_t class_id : 24;
} binding;

/* Starts as all zero. */
typedef struct hash_bindings {
    struct binding_shard {
        binding *entries;
        uint64_t capacity, count;
    } shards[1 << BINDING_SHARD_BITS];
} hash_bindings;

void hash_bindings_clear(hash_bindings *all);

/* The hash's first binding if `after` is NULL, otherwise its next; NULL when there are no more. */
binding *hash_bindings_next(hash_bindings *all, uint64_t hash, const binding *after);
void hash_bindings_prefetch(hash_bindings *all, uint64_t hash);
/* Adds one, for the caller to fill in. This may move the others. */
binding *hash_bindings_add(hash_bindings *all, uint64_t hash);

#endif
