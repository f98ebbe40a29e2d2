#include "exchange/text/hash_bindings.h"

#include <glib.h>
#include <sys/mman.h>

enum {
    RUN = 4, /* exported ids count up, so this many share a cache line */
    RUNS_PREFETCHED = 3,
    FIRST_CAPACITY = 256,
    HUGE_PAGE = 2 << 20,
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
    for (;; place++) {
        binding *entry = &in->entries[place & (in->capacity - 1)];
        if (entry->hash == hash || entry->hash == 0)
            return entry;
    }
}

/* Real hashes are random, so with small pages nearly every allocation would miss the TLB. */
static binding *new_entries(uint64_t capacity) {
    size_t size = capacity * sizeof(binding);
    binding *entries = g_aligned_alloc(1, size, MIN(size, HUGE_PAGE));
    if (size >= HUGE_PAGE)
        madvise(entries, size, MADV_HUGEPAGE);
    return memset(entries, 0, size);
}

static void grow(shard *in) {
    shard old = *in;
    in->capacity = MAX(2 * old.capacity, FIRST_CAPACITY);
    in->entries = new_entries(in->capacity);
    for (uint64_t i = 0; i < old.capacity; i++) {
        if (old.entries[i].hash)
            *probe(in, home_of(old.entries[i].hash), 0) = old.entries[i];
    }
    g_aligned_free(old.entries);
}

binding *hash_bindings_next(hash_bindings *all, uint64_t hash, const binding *after) {
    const shard *in = shard_of(all, hash);
    if (in->count == 0)
        return NULL;
    binding *entry = probe(in, after ? (uint64_t)(after - in->entries) + 1 : home_of(hash), hash);
    return entry->hash ? entry : NULL;
}

void hash_bindings_prefetch(hash_bindings *all, uint64_t hash) {
    const shard *in = shard_of(all, hash);
    for (uint64_t step = 0; in->count && step < RUNS_PREFETCHED; step++)
        __builtin_prefetch(&in->entries[(home_of(hash) + step * RUN) & (in->capacity - 1)]);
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
        g_aligned_free(all->shards[i].entries);
}
