/* Lists of objects, and shorthands for the replayed heap. */
#ifndef INQUEST_GC_REFS_H
#define INQUEST_GC_REFS_H

#include "heap/live.h"

enum {
    FETCH_AHEAD = 24 /* objects */
};

/* Also holds other 32-bit numbers. */
typedef struct ref_list {
    heap_ref *refs;
    size_t count, capacity;
} ref_list;

static inline void refs_push(ref_list *list, heap_ref ref) {
    if (G_UNLIKELY(list->count == list->capacity)) {
        list->capacity = 2 * list->capacity + 4;
        list->refs = g_renew(heap_ref, list->refs, list->capacity);
    }
    list->refs[list->count++] = ref;
}

static inline heap_ref refs_pop(ref_list *list) {
    return list->refs[--list->count];
}

/* For going through a list of objects in order: fetches those that come a little later. Unless it
 * is inlined, GCC takes it for a function with no effect. */
static inline __attribute__((always_inline)) void
refs_fetch_ahead(const ref_list *list, size_t next, const live_heap *heap) {
    if (next + FETCH_AHEAD < list->count) {
        const live_object *object = &heap->objects[list->refs[next + FETCH_AHEAD]];
        __builtin_prefetch(&object->needed);
        __builtin_prefetch(&object->class_id);
    }
    if (next + FETCH_AHEAD / 3 < list->count)
        __builtin_prefetch(live_slots(heap, &heap->objects[list->refs[next + FETCH_AHEAD / 3]]));
}

static inline void refs_clear(ref_list *list) {
    g_free(list->refs);
    *list = (ref_list){0};
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ref_list, refs_clear)

static inline heap_ref weak_referent(const live_heap *heap, heap_ref ref) {
    const live_object *object = &heap->objects[ref];
    uint32_t weak = live_weak_slot(heap, object);
    return weak < object->slot_count ? live_slots(heap, object)[weak] : 0;
}

static inline heap_ref slot_value(const live_heap *heap, heap_ref holder, uint32_t slot) {
    return live_slots(heap, &heap->objects[holder])[slot];
}

static inline bool is_awaited(const live_heap *heap, heap_ref ref) {
    return live_is_awaited(heap, &heap->objects[ref]);
}

#endif
