/*
 * An object is lost if it is white when marking ends, yet reachable or named later. One case is not
 * that simple. Say that, when the stacks are scanned, only a weak reference is known to reach x,
 * and the trace names x later. Either a stack holds x too, or the program will get it by reading
 * the reference. Calling x a root would hide a missing weak-read barrier, and calling it none would
 * lose every key of a WeakHashMap that lives in a local. So the question waits for the program's
 * answer:
 *
 *     DOUBTFUL --- the reference is read ------> an ordinary object, which the barrier must keep
 *         |    --- x is used without a read ---> it was on a stack: shade it now
 *         |    --- marking ends ---------------> CLEARED: kept, and a later read is a divergence
 *
 * If the reference was read and x is still white and only weakly held at the end, it is SUSPECT: a
 * use without another read proves that a stack held it, and that it was lost.
 *
 * The same serves when stacks are scanned one by one. Whatever no scanned root reaches is doubtful,
 * since any thread may hold it, until a thread with a grey stack stores it.
 *
 * UNSEEN is on all of these and on the objects between them, and bounds the lifting of a doubt.
 */
#include "gc/doubts.h"

enum {
    ANY_DOUBT = IS_UNSEEN | IS_DOUBTFUL | IS_CLEARED | IS_SUSPECT
};

void doubts_raise(marker *self, reach_level level) {
    const live_heap *heap = self->heap;
    for (heap_ref ref = 1; ref < heap->ref_limit; ref++) {
        reach_level its = self->truth.levels[ref];
        self->flags[ref] &= its == REACH_WEAK ? ~IS_DOUBTFUL : ~ANY_DOUBT;
        if (its != REACH_NONE && its <= level)
            self->flags[ref] |= IS_UNSEEN | (is_awaited(heap, ref) ? IS_DOUBTFUL : 0);
    }
}

static inline void lift_one(void *data, heap_ref ref) {
    marker *self = data;
    if (!(self->flags[ref] & IS_UNSEEN))
        return;
    self->flags[ref] &= ~ANY_DOUBT;
    refs_push(&self->flood, ref);
}

void doubts_lift(marker *self, heap_ref ref) {
    for (lift_one(self, ref); self->flood.count;)
        live_each_strong(self->heap, refs_pop(&self->flood), lift_one, self);
}

/* One that the program goes on to use makes the best witness. */
static void offer_loss(marker *self, heap_ref lost, heap_ref holder, uint32_t slot, bool is_used) {
    const live_object *objects = self->heap->objects;
    if (!self->loss.object || (is_used && !self->loss.is_awaited))
        self->loss = (gc_loss){objects[lost].id, objects[holder].id, slot,
                               is_used,          self->judged_cycle, self->judged_at};
}

static void count_loss(marker *self, heap_ref lost) {
    self->flags[lost] |= IS_LOST;
    self->counts.lost_objects++;
    self->counts.lost_bytes += self->heap->objects[lost].size;
}

void doubts_notice(marker *self, heap_ref ref, bool is_holder, bool stack_is_grey) {
    if (self->flags[ref] & IS_SUSPECT) {
        count_loss(self, ref);
        offer_loss(self, ref, 0, 0, true);
    }
    if (stack_is_grey && is_holder)
        return;
    if (self->is_marking && !stack_is_grey)
        marker_shade(self, ref);
    doubts_lift(self, ref);
}

static bool is_lost(const marker *self, heap_ref ref) {
    return self->colours[ref] == INQ_WHITE && self->truth.levels[ref] == REACH_STRONG;
}

static void offer_root(void *data, const live_root *root) {
    marker *self = data;
    if (is_lost(self, root->ref))
        offer_loss(self, root->ref, 0, 0, is_awaited(self->heap, root->ref));
}

/* On the path from a root to any lost object, the first that is white was missed by itself. */
static void choose_loss(marker *self) {
    const live_heap *heap = self->heap;
    for (size_t i = 0; i < heap->count && !self->loss.is_awaited; i++) {
        heap_ref holder = heap->order[i];
        const live_object *object = &heap->objects[holder];
        if (self->colours[holder] == INQ_WHITE || self->truth.levels[holder] != REACH_STRONG)
            continue;
        for (uint32_t slot = 0; slot < object->slot_count; slot++) {
            heap_ref held = live_slots(heap, object)[slot];
            if (is_lost(self, held) && slot != live_weak_slot(heap, object))
                offer_loss(self, held, holder, slot, is_awaited(heap, held));
        }
    }
    reach_each_root(heap, offer_root, self);
    for (size_t i = 0; i < self->truth.inferred.count; i++)
        offer_root(self, &(live_root){.ref = self->truth.inferred.refs[i]});
}

static void excuse_doubtful(marker *self, const ref_list *white) {
    for (size_t i = 0; i < white->count; i++) {
        heap_ref ref = white->refs[i];
        bool is_weak = self->truth.levels[ref] == REACH_WEAK;
        if (is_weak)
            self->flags[ref] |= IS_UNSEEN | IS_CLEARED;
        if (self->flags[ref] & IS_DOUBTFUL && (!is_weak || is_awaited(self->heap, ref)))
            marker_shade(self, ref);
    }
    marker_drain(self);
}

void doubts_judge(marker *self) {
    const live_heap *heap = self->heap;
    uint64_t work = self->counts.mark_work, lost_before = self->counts.lost_objects;
    self->judged_cycle = self->counts.cycles + 1;
    self->judged_at = heap->now;
    reach_update(&self->truth, heap);
    g_auto(ref_list) white = {0};
    for (heap_ref ref = 1; ref < heap->ref_limit; ref++) {
        if (self->colours[ref] == INQ_WHITE && self->truth.levels[ref] != REACH_NONE)
            refs_push(&white, ref);
    }
    excuse_doubtful(self, &white);

    for (size_t i = 0; i < white.count; i++) {
        if (is_lost(self, white.refs[i]))
            count_loss(self, white.refs[i]);
    }
    if (self->counts.lost_objects > lost_before)
        choose_loss(self);
    for (size_t i = 0; i < white.count; i++) {
        heap_ref ref = white.refs[i];
        bool is_suspect =
            self->colours[ref] == INQ_WHITE && !is_lost(self, ref) && is_awaited(heap, ref);
        self->flags[ref] |= is_suspect ? IS_SUSPECT : 0;
        if (is_suspect || is_lost(self, ref))
            marker_shade(self, ref);
    }
    marker_drain(self);
    self->counts.mark_work = work; /* no collector did that */
}
