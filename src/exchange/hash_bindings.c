#include "exchange/hash_bindings.h"

#include <glib.h>

/* Exported ids count up, so each run of them is kept together, and steps over other runs whole. */
enum {
    RUN = 16,
    STEP = RUN + 1,
    FIRST_CAPACITY = 256,
};

typedef struct binding_shard shard;

static uint64_t mix(uint64_t hash) {
    uint64_t mixed = hash / RUN * UINT64_C(0x9E3779B97F4A7C15);
    return (mixed ^ mixed >> 32) * UINT64_C(0xC2B2AE3D27D4EB4F);
}

static shard *shard_of(hash_bindings *all, uint64_t hash) {
    return &all->shards[mix(hash) >> (64 - BINDING_SHARD_BITS)];
}

static uint64_t home_of(uint64_t hash) {
    return (mix(hash) >> 24) + hash % RUN;
}

/* The first entry from `place` on that is free or has this hash. */
static binding *probe(const shard *in, uint64_t place, uint64_t hash) {
    for (;; place += STEP) {
        binding *entry = &in->entries[place & (in->capacity - 1)];
        if (entry->hash == hash || entry->hash == 0)
            return entry;
    }
}

static void grow(shard *in) {
    shard old = *in;
    in->capacity = MAX(2 * old.capacity, FIRST_CAPACITY);
    in->entries = g_new0(binding, in->capacity);
    for (uint64_t i = 0; i < old.capacity; i++) {
        if (old.entries[i].hash)
            *probe(in, home_of(old.entries[i].hash), 0) = old.entries[i];
    }
    g_free(old.entries);
}

binding *hash_bindings_next(hash_bindings *all, uint64_t hash, const binding *after) {
    const shard *in = shard_of(all, hash);
    if (in->count == 0)
        return NULL;
    binding *entry =
        probe(in, after ? (uint64_t)(after - in->entries) + STEP : home_of(hash), hash);
    return entry->hash ? entry : NULL;
}

binding *hash_bindings_add(hash_bindings *all, uint64_t hash) {
    shard *in = shard_of(all, hash);
    if (++in->count > in->capacity / 4 * 3)
        grow(in);
    binding *entry = probe(in, home_of(hash), 0);
    entry->hash = hash;
    return entry;
}

void hash_bindings_clear(hash_bindings *all) {
    for (size_t i = 0; i < G_N_ELEMENTS(all->shards); i++)
        g_free(all->shards[i].entries);
}
