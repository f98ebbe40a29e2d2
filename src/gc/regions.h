/* A heap of regions, each filled from its start and freed as a whole. */
#ifndef INQUEST_GC_REGIONS_H
#define INQUEST_GC_REGIONS_H

#include "gc/refs.h"

typedef struct region {
    uint64_t used, live; /* an object that is larger than a region has one to itself */
    bool is_condemned;   /* in the collection set */
} region;

typedef struct regions {
    const live_heap *heap;
    unsigned shift;
    uint64_t base;
    GArray *all;
    ref_list free;     /* the lowest last */
    uint32_t open;     /* the one being filled, plus 1 */
    uint64_t *offsets; /* by heap_ref, from the heap's start */
    size_t capacity;
} regions;

void regions_init(regions *self, const live_heap *heap, uint64_t heap_bytes);
void regions_clear(regions *self);
/* Frees every region. */
void regions_reset(regions *self);
/* Gives the object an address, or a new one. */
void regions_place(regions *self, heap_ref ref);

/* With only live objects in the heap: frees the regions that have none, and returns their bytes. */
uint64_t regions_free_empty(regions *self);
/* Then condemns those with the most garbage, while their live bytes, which it returns, fit. */
uint64_t regions_condemn(regions *self, uint64_t room);
/* Returns their bytes. */
uint64_t regions_free_condemned(regions *self);

static inline region *region_of(const regions *self, heap_ref ref) {
    return &g_array_index(self->all, region, self->offsets[ref] >> self->shift);
}

static inline uint32_t regions_compress(const regions *self, uint64_t offset) {
    return (uint32_t)((self->base + offset) >> 3);
}

#endif
