/*
 * A trace has no loads, so it cannot show one from a stale slot. But every slot that pointed to the
 * object's old place failed alike. So if no root and no later store has its new address, then the
 * next time that the program names the object, it can only have come by a stale reference.
 */
#include "gc/stale.h"

#include "gc/reach.h"
#include "heap/mentions.h"

typedef struct followed {
    gc_stale story;
    heap_ref holder, object;
    uint64_t old_offset;
    bool is_excused;
} followed;

void stale_init(stale_watch *self, const regions *space, gc_stale *first_use) {
    *self = (stale_watch){space, g_hash_table_new_full(NULL, NULL, NULL, g_free), first_use};
}

void stale_clear(stale_watch *self) {
    g_hash_table_unref(self->by_object);
}

static followed *find(const stale_watch *self, heap_ref object) {
    return g_hash_table_lookup(self->by_object, GUINT_TO_POINTER(object));
}

static bool has_more(const stale_watch *self) {
    return self->first_use->fate != STALE_USED_BY_PROGRAM && g_hash_table_size(self->by_object);
}

void stale_add(stale_watch *self, heap_ref holder, uint32_t slot, uint64_t old_offset,
               uint64_t cycle) {
    const live_heap *heap = self->space->heap;
    heap_ref object = slot_value(heap, holder, slot);
    if (self->first_use->fate != STALE_UNUSED || find(self, object))
        return;
    followed added = {
        .story = {scene_object(heap, object), scene_slot(heap, holder, slot),
                  regions_compress(self->space, old_offset),
                  regions_compress(self->space, self->space->offsets[object]), cycle,
                  .failed_at = heap->now},
        .holder = holder,
        .object = object,
        .old_offset = old_offset,
    };
    g_hash_table_insert(self->by_object, GUINT_TO_POINTER(object), g_memdup2(&added, sizeof added));
    if (!self->first_use->object.id)
        *self->first_use = added.story;
}

void stale_excuse(stale_watch *self, heap_ref object) {
    followed *each = find(self, object);
    if (each)
        each->is_excused = true;
}

static void excuse_root(void *self, const live_root *root) {
    stale_excuse(self, root->ref);
}

static void note_freeing(G_GNUC_UNUSED void *object, void *each, void *heap) {
    ((followed *)each)->story.freed_at = ((const live_heap *)heap)->now;
}

bool stale_free_regions(stale_watch *self) {
    const live_heap *heap = self->space->heap;
    if (!has_more(self))
        return false;
    reach_each_root(heap, excuse_root, self);
    g_hash_table_foreach(self->by_object, note_freeing, (void *)heap);
    return true;
}

static bool is_still_stale(const stale_watch *self, const followed *each) {
    return slot_value(self->space->heap, each->holder, each->story.slot.index) == each->object;
}

static void tell_of(stale_watch *self, const followed *each, int fate, gc_scene use) {
    const live_heap *heap = self->space->heap;
    gc_stale *story = self->first_use;
    *story = each->story;
    story->fate = fate;
    story->use = use;
    for (size_t i = 0; i < heap->count; i++) {
        heap_ref ref = heap->order[i];
        uint64_t offset = each->old_offset - self->space->offsets[ref];
        if (offset < MIN((uint64_t)heap->objects[ref].size, UINT64_C(1) << self->space->shift)) {
            story->occupant = scene_object(heap, ref);
            story->offset = offset;
        }
    }
}

typedef struct event_check {
    stale_watch *watch;
    const inq_event *event;
} event_check;

static void check_mention(void *data, inq_object_id id) {
    const event_check *check = data;
    stale_watch *self = check->watch;
    followed *each = find(self, live_find(self->space->heap, id));
    if (!each || each->is_excused || !has_more(self))
        return;
    gc_scene use = scene_of_event(check->event);
    if (use.site && use.kind != INQ_ROOT && is_still_stale(self, each))
        tell_of(self, each, STALE_USED_BY_PROGRAM, use);
    each->is_excused = true;
}

bool stale_follow(stale_watch *self, const inq_event *event) {
    each_mention(event, check_mention, &(event_check){self, event});
    return has_more(self);
}

void stale_end_marking(stale_watch *self, const uint8_t *colours) {
    GHashTableIter iterator;
    void *value;
    g_hash_table_iter_init(&iterator, self->by_object);
    while (self->first_use->fate == STALE_UNUSED &&
           g_hash_table_iter_next(&iterator, NULL, &value)) {
        const followed *each = value;
        if (colours && colours[each->holder] && is_still_stale(self, each))
            tell_of(self, each, STALE_USED_BY_MARKER, (gc_scene){.number = self->space->heap->now});
    }
    g_hash_table_remove_all(self->by_object);
}
