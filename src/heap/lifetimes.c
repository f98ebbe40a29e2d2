/*
 * Merlin's algorithm (Hertz et al., TOPLAS 2006), with the future known.
 *
 * An object is alive while a root, or an object that the trace has yet to name, strongly reaches
 * it. So it dies at one of three times: when it is last named, when it last loses a reference, or
 * when the last object that refers to it dies. The replay keeps the later of the first two in
 * `needed`. Nothing stores into a dead object, so at any later time the references among the dead
 * are still those that they died with, and the third time can wait for a collection:
 *
 *     a (needed 90) -> b (needed 20) -> c (needed 95)        a and b died at 90, and c at 95
 *
 * Each dead object takes the greatest stamp among the dead that reach it. Spreading the greatest
 * stamps first changes each object at most once.
 *
 * All of this is bound by memory, so the newest few thousand objects are collected by themselves
 * while they are in the cache. Whatever an old object holds then counts as alive. It may be dead,
 * but it is dated no less exactly later, since the young dead leave their stamps on it.
 */
#include "heap/lifetimes.h"

enum {
    SMALL_HEAP = 1 << 20,   /* objects; a larger heap grows by only half between collections */
    LEAST_GROWTH = 1 << 16, /* objects */
    NURSERY = 1 << 12,      /* objects */
    DIGIT_BITS = 8,
    SLOTS_AHEAD = 8,
};

typedef struct seed {
    uint64_t stamp;
    heap_ref ref;
} seed;

typedef struct collection {
    live_heap *heap;
    uint8_t *marks;
    size_t first;    /* of the heap's `order` */
    heap_ref *stack; /* no object is on it twice at once */
    size_t depth;
    uint64_t stamp; /* the one being spread */
} collection;

static inline void mark(void *data, heap_ref ref) {
    collection *self = data;
    if (self->marks[ref])
        return;
    self->marks[ref] = 1;
    self->stack[self->depth++] = ref;
}

static void mark_root(void *data, const live_root *root) {
    mark(data, root->ref);
}

/* The stack serves as a queue, so that each object can be fetched before its turn comes. */
static void mark_living(collection *self) {
    const live_heap *heap = self->heap;
    for (size_t i = self->first;; i++) {
        for (size_t next = 0; next < self->depth; next++) {
            live_prefetch_ahead(heap, self->stack, next, self->depth);
            if (next + SLOTS_AHEAD < self->depth)
                __builtin_prefetch(
                    live_slots(heap, &heap->objects[self->stack[next + SLOTS_AHEAD]]));
            live_each_strong(heap, self->stack[next], mark, self);
        }
        self->depth = 0;
        if (i == heap->count)
            return;
        live_prefetch_ahead(heap, heap->order, i, heap->count);
        heap_ref ref = heap->order[i];
        if (!self->marks[ref] && live_is_awaited(heap, &heap->objects[ref]))
            mark(self, ref);
    }
}

/* Without a branch, which would be a coin toss. */
static inline void raise_stamp(void *data, heap_ref ref) {
    collection *self = data;
    uint64_t *needed = &self->heap->objects[ref].needed;
    self->stack[self->depth] = ref;
    self->depth += (*needed < self->stamp) & !self->marks[ref];
    *needed = MAX(*needed, self->stamp);
}

/* A radix sort, earliest first. Returns whichever of the two arrays has the result. */
static seed *sort_seeds(seed *seeds, seed *spare, size_t count) {
    uint64_t least = UINT64_MAX, most = 0;
    for (size_t i = 0; i < count; i++) {
        least = MIN(least, seeds[i].stamp);
        most = MAX(most, seeds[i].stamp);
    }
    for (int shift = 0; count && shift < 64 && (most - least) >> shift; shift += DIGIT_BITS) {
        uint32_t starts[(1 << DIGIT_BITS) + 1] = {0};
        for (size_t i = 0; i < count; i++)
            starts[((seeds[i].stamp - least) >> shift) % (1 << DIGIT_BITS) + 1]++;
        for (size_t digit = 1; digit < G_N_ELEMENTS(starts); digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; i++)
            spare[starts[((seeds[i].stamp - least) >> shift) % (1 << DIGIT_BITS)]++] = seeds[i];
        seed *sorted = spare;
        spare = seeds;
        seeds = sorted;
    }
    return seeds;
}

static void tell_deaths(const lifetimes *self, collection state) {
    const live_heap *heap = self->heap;
    g_autofree seed *seeds = g_new(seed, heap->count - state.first);
    size_t count = 0;
    for (size_t i = state.first; i < heap->count; i++) {
        live_prefetch_ahead(heap, heap->order, i, heap->count);
        heap_ref ref = heap->order[i];
        if (!heap->marks[ref])
            seeds[count++] = (seed){heap->objects[ref].needed, ref};
    }
    g_autofree seed *spare = g_new(seed, count);
    const seed *sorted = sort_seeds(seeds, spare, count);
    while (count-- > 0) {
        if (count >= 2 * SLOTS_AHEAD) {
            __builtin_prefetch(&heap->objects[sorted[count - 2 * SLOTS_AHEAD].ref]);
            __builtin_prefetch(live_slots(heap, &heap->objects[sorted[count - SLOTS_AHEAD].ref]));
        }
        state.stamp = sorted[count].stamp;
        state.stack[0] = sorted[count].ref;
        state.depth = heap->objects[sorted[count].ref].needed == state.stamp;
        while (state.depth) {
            heap_ref ref = state.stack[--state.depth];
            self->on_death(self->data, &heap->objects[ref], state.stamp);
            live_each_strong(heap, ref, raise_stamp, &state);
        }
    }
}

/* The roots have been marked. */
static void find_dead(const lifetimes *self, collection *state) {
    mark_living(state);
    if (self->on_death)
        tell_deaths(self, *state);
}

void lifetimes_collect(lifetimes *self) {
    live_heap *heap = self->heap;
    g_autofree heap_ref *stack = g_new(heap_ref, heap->count + 1);
    collection state = {heap, heap->marks, .stack = stack};
    memset(heap->marks + 1, 0, heap->ref_limit - 1);
    live_each_root(heap, mark_root, &state);
    find_dead(self, &state);
    live_sweep(heap, heap->marks);

    size_t weight = lifetimes_weight(heap);
    size_t growth = CLAMP(weight, LEAST_GROWTH, SMALL_HEAP);
    self->collect_at = weight + NURSERY;
    self->collect_all_at = weight + MAX(growth, weight / 2);
}

void lifetimes_collect_some(lifetimes *self) {
    live_heap *heap = self->heap;
    if (lifetimes_weight(heap) > self->collect_all_at) {
        lifetimes_collect(self);
        return;
    }
    g_autofree heap_ref *stack = g_new(heap_ref, heap->count - heap->old_count + 1);
    collection state = {heap, heap->marks, heap->old_count, .stack = stack};
    size_t frames = live_each_young_root(heap, mark_root, &state);
    find_dead(self, &state);
    live_sweep_young(heap);
    self->collect_at = lifetimes_weight(heap) + NURSERY + frames;
}
