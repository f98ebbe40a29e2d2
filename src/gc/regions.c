#include "gc/regions.h"

enum {
    REGIONS_WANTED = 2048,
    LEAST_SHIFT = 7,
    GARBAGE_PERCENT = 25, /* ShenandoahGarbageThreshold */
};

void regions_init(regions *self, const live_heap *heap, uint64_t heap_bytes) {
    *self = (regions){
        .heap = heap,
        .shift = MAX(LEAST_SHIFT, g_bit_storage(heap_bytes / REGIONS_WANTED)),
        .all = g_array_new(FALSE, TRUE, sizeof(region)),
    };
    /* Bit 31 of a compressed reference is set in the upper half of the heap. */
    uint64_t middle = UINT64_C(1) << (31 + 3);
    self->base = middle - MIN(middle, heap_bytes / 2 >> self->shift << self->shift);
}

void regions_clear(regions *self) {
    g_array_unref(self->all);
    refs_clear(&self->free);
    g_free(self->offsets);
}

void regions_reset(regions *self) {
    g_array_set_size(self->all, 0);
    self->free.count = self->open = 0;
}

static region *region_at(const regions *self, uint32_t index) {
    return &g_array_index(self->all, region, index);
}

static uint32_t take_region(regions *self) {
    if (self->free.count)
        return refs_pop(&self->free);
    return g_array_set_size(self->all, self->all->len + 1)->len - 1;
}

void regions_place(regions *self, heap_ref ref) {
    if (G_UNLIKELY(ref >= self->capacity)) {
        self->capacity = self->heap->ref_limit + self->heap->ref_limit / 2;
        self->offsets = g_renew(uint64_t, self->offsets, self->capacity);
    }
    uint64_t size = self->heap->objects[ref].size, region_size = UINT64_C(1) << self->shift;
    uint32_t index = self->open - 1;
    if (!self->open || region_at(self, index)->used + MAX(size, 1) > region_size) {
        index = take_region(self);
        self->open = size < region_size ? index + 1 : self->open;
    }
    self->offsets[ref] = index * region_size + region_at(self, index)->used;
    region_at(self, index)->used += size;
}

uint64_t regions_free_condemned(regions *self) {
    uint64_t freed = 0;
    self->free.count = 0;
    for (uint32_t index = self->all->len; index-- > 0;) {
        region *each = region_at(self, index);
        if (each->is_condemned) {
            freed += each->used;
            *each = (region){0};
        }
        if (!each->used && index + 1 != self->open)
            refs_push(&self->free, index);
    }
    return freed;
}

uint64_t regions_free_empty(regions *self) {
    const live_heap *heap = self->heap;
    self->open = 0;
    for (uint32_t index = 0; index < self->all->len; index++)
        region_at(self, index)->live = 0;
    for (size_t i = 0; i < heap->count; i++)
        region_of(self, heap->order[i])->live += heap->objects[heap->order[i]].size;
    for (uint32_t index = 0; index < self->all->len; index++)
        region_at(self, index)->is_condemned = region_at(self, index)->live == 0;
    return regions_free_condemned(self);
}

static int compare_garbage(const void *a, const void *b) {
    const region *left = *(region *const *)a, *right = *(region *const *)b;
    uint64_t first = left->used - left->live, second = right->used - right->live;
    return (first < second) - (first > second);
}

uint64_t regions_condemn(regions *self, uint64_t room) {
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    for (uint32_t index = 0; index < self->all->len; index++) {
        region *each = region_at(self, index);
        if ((each->used - each->live) * 100 > each->used * GARBAGE_PERCENT)
            g_ptr_array_add(candidates, each);
    }
    g_ptr_array_sort(candidates, compare_garbage);
    uint64_t live = 0;
    for (guint i = 0; i < candidates->len; i++) {
        region *each = candidates->pdata[i];
        each->is_condemned = live + each->live <= room;
        live += each->is_condemned ? each->live : 0;
    }
    return live;
}
