#include "gc/marker.h"

#include "gc/doubts.h"

#include <string.h>

enum {
    FEW_DIRTY_CARDS = 1000,    /* CMS stops precleaning below this */
    STACKS_SCANNED_ALONE = 64, /* the rest go together: each scan goes through all the roots */
};

void marker_init(marker *self, live_heap *heap, marker_rules rules) {
    *self = (marker){
        .heap = heap,
        .rules = rules,
        .capacity = 1,
        .colours = g_new(uint8_t, 1),
        .flags = g_new0(uint8_t, 1),
        .black_stacks = g_array_new(FALSE, FALSE, sizeof(inq_thread_id)),
    };
    self->colours[0] = INQ_BLACK;
    queues_init(&self->queued);
    cards_init(&self->table, heap);
}

void marker_clear(marker *self) {
    g_free(self->colours);
    g_free(self->flags);
    refs_clear(&self->grey);
    refs_clear(&self->batch);
    refs_clear(&self->flood);
    refs_clear(&self->precleaning);
    queues_clear(&self->queued);
    cards_clear(&self->table);
    reach_clear(&self->truth);
    g_array_unref(self->black_stacks);
}

uint64_t marker_scan(marker *self, heap_ref grey) {
    self->colours[grey] = INQ_BLACK;
    live_each_strong(self->heap, grey, marker_visit, self);
    uint64_t work = 1 + (uint64_t)self->heap->objects[grey].slot_count;
    self->counts.mark_work += work;
    return work;
}

void marker_dequeue(marker *self, heap_ref queued) {
    self->flags[queued] &= ~IS_QUEUED;
    self->counts.mark_work++;
    marker_shade(self, queued);
}

uint64_t marker_clean_card(marker *self, uint32_t card) {
    if (!self->table.is_dirty->data[card])
        return 1;
    self->table.is_dirty->data[card] = false;
    uint64_t work = 1 + cards_visit(&self->table, card, self->colours, marker_visit, self);
    self->counts.cards_scanned++;
    self->counts.mark_work += work;
    return work;
}

void marker_drain(marker *self) {
    for (size_t next = 0; next < self->grey.count; next++) {
        refs_fetch_ahead(&self->grey, next, self->heap);
        heap_ref ref = self->grey.refs[next];
        if (self->colours[ref] != INQ_GREY)
            continue;
        marker_scan(self, ref);
        if (self->drained)
            refs_push(self->drained, ref);
    }
    self->grey.count = 0;
}

static void scan_root(marker *self, heap_ref ref) {
    self->counts.mark_work++;
    marker_shade(self, ref);
    if (self->has_grey_stacks)
        doubts_lift(self, ref);
}

static void scan_any_root(void *self, const live_root *root) {
    scan_root(self, root->ref);
}

static void scan_all_roots(marker *self) {
    reach_update(&self->truth, self->heap);
    doubts_raise(self, REACH_WEAK);
    reach_each_root(self->heap, scan_any_root, self);
    for (size_t i = 0; i < self->truth.inferred.count; i++)
        scan_root(self, self->truth.inferred.refs[i]);
}

static void scan_global_root(void *self, const live_root *root) {
    if (!root->thread)
        scan_root(self, root->ref);
}

static void scan_global_roots(marker *self) {
    reach_update(&self->truth, self->heap);
    doubts_raise(self, REACH_STRONG);
    self->has_grey_stacks = true;
    reach_each_root(self->heap, scan_global_root, self);
}

bool marker_stack_is_grey(const marker *self, inq_thread_id thread) {
    for (guint i = 0; self->has_grey_stacks && i < self->black_stacks->len; i++) {
        if (g_array_index(self->black_stacks, inq_thread_id, i) == thread)
            return false;
    }
    return self->has_grey_stacks;
}

typedef struct stack_search {
    marker *marker;
    inq_thread_id thread;
} stack_search;

static void find_grey_stack(void *data, const live_root *root) {
    stack_search *search = data;
    if (!search->thread && marker_stack_is_grey(search->marker, root->thread))
        search->thread = root->thread;
}

/* Some thread that has recorded roots and a grey stack, or 0. */
static inq_thread_id marker_grey_stack(const marker *self) {
    stack_search search = {(marker *)self, 0};
    reach_each_root(self->heap, find_grey_stack, &search);
    return search.thread;
}

static void scan_root_of_stack(void *data, const live_root *root) {
    const stack_search *search = data;
    if (search->thread ? root->thread == search->thread
                       : root->thread && marker_stack_is_grey(search->marker, root->thread))
        scan_root(search->marker, root->ref);
}

uint64_t marker_scan_stack(marker *self, inq_thread_id thread) {
    uint64_t before = self->counts.mark_work++;
    reach_each_root(self->heap, scan_root_of_stack, &(stack_search){self, thread});
    g_array_append_val(self->black_stacks, thread);
    if (thread)
        return self->counts.mark_work - before;
    /* An inferred root that has been seen came from the heap, perhaps onto a black stack. */
    reach_update(&self->truth, self->heap);
    for (size_t i = 0; i < self->truth.inferred.count; i++) {
        if (self->flags[self->truth.inferred.refs[i]] & IS_UNSEEN)
            scan_root(self, self->truth.inferred.refs[i]);
    }
    self->has_grey_stacks = false;
    g_array_set_size(self->black_stacks, 0);
    return self->counts.mark_work - before;
}

static void whiten_all(marker *self) {
    size_t limit = self->heap->ref_limit;
    memset(self->colours + 1, INQ_WHITE, limit - 1);
    for (size_t ref = 0; ref < limit; ref++)
        self->flags[ref] &= ~(IS_NEW | IS_QUEUED);
    queues_hand_over_all(&self->queued);
    self->grey.count = self->queued.handed_over.count = self->precleanings = self->flushes = 0;
    cards_reset(&self->table);
}

void marker_start(marker *self) {
    whiten_all(self);
    self->is_marking = true;
    if (self->rules.stacks == INQ_STACKS_ONE_BY_ONE)
        scan_global_roots(self);
    else
        scan_all_roots(self);
}

static bool starts_precleaning(marker *self) {
    size_t dirty = self->table.dirty.count;
    if (self->precleanings == self->rules.precleanings ||
        dirty < (self->precleanings ? FEW_DIRTY_CARDS : 1))
        return false;
    self->precleanings++;
    self->counts.precleanings++;
    ref_list empty = self->precleaning;
    self->precleaning = self->table.dirty;
    self->table.dirty = empty;
    return true;
}

/* Strictly depth first, each object would be needed just after it was asked for. */
static bool take_batch(marker *self) {
    while (self->grey.count && self->batch.count < FETCH_AHEAD) {
        heap_ref ref = refs_pop(&self->grey);
        __builtin_prefetch(live_slots(self->heap, &self->heap->objects[ref]));
        refs_push(&self->batch, ref);
    }
    return self->batch.count > 0;
}

uint64_t marker_step(marker *self) {
    while (self->batch.count || take_batch(self)) {
        heap_ref ref = refs_pop(&self->batch);
        if (self->colours[ref] == INQ_GREY)
            return marker_scan(self, ref);
    }
    if (!self->queued.handed_over.count && self->flushes < self->rules.flushes) {
        self->flushes++;
        queues_hand_over_all(&self->queued);
    }
    if (self->queued.handed_over.count) {
        marker_dequeue(self, refs_pop(&self->queued.handed_over));
        return 1;
    }
    if (self->has_grey_stacks)
        return marker_scan_stack(
            self, self->black_stacks->len < STACKS_SCANNED_ALONE ? marker_grey_stack(self) : 0);
    if (self->precleaning.count || starts_precleaning(self))
        return marker_clean_card(self, refs_pop(&self->precleaning));
    return 0;
}

static void catch_up_with_barrier(marker *self) {
    queues_hand_over_all(&self->queued);
    while (self->queued.handed_over.count)
        marker_dequeue(self, refs_pop(&self->queued.handed_over));
    while (self->precleaning.count)
        marker_clean_card(self, refs_pop(&self->precleaning));
    while (self->table.dirty.count)
        marker_clean_card(self, refs_pop(&self->table.dirty));
    marker_drain(self);
}

static void scan_new_objects(marker *self) {
    const live_heap *heap = self->heap;
    for (size_t i = heap->count; i-- > 0 && self->flags[heap->order[i]] & IS_NEW;)
        marker_scan(self, heap->order[i]);
}

void marker_finish(marker *self) {
    uint64_t before = self->counts.mark_work;
    if (self->has_grey_stacks)
        marker_scan_stack(self, 0);
    if (self->rules.stacks == INQ_STACKS_TWICE)
        scan_all_roots(self);
    if (self->rules.new_objects == NEW_ARE_ROOTS)
        scan_new_objects(self);
    catch_up_with_barrier(self);
    uint64_t work = self->counts.mark_work - before;
    self->counts.remark_work += work;
    self->counts.longest_remark = MAX(self->counts.longest_remark, work);
    self->is_marking = false;
    doubts_judge(self);
}

void marker_mark_young(marker *self) {
    scan_all_roots(self);
    catch_up_with_barrier(self);
    doubts_judge(self);
}

void marker_mark_all(marker *self) {
    whiten_all(self);
    marker_mark_young(self);
}

/* With every card in order, an awaited object is marked whether or not it counts as a root. */
void marker_mark_young_quickly(marker *self, const ref_list *young) {
    reach_each_root(self->heap, scan_any_root, self);
    for (size_t i = 0; i < young->count; i++) {
        if (is_awaited(self->heap, young->refs[i]))
            marker_shade(self, young->refs[i]);
    }
    catch_up_with_barrier(self);
}

void marker_count_floating(marker *self, const heap_ref *refs, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (self->colours[refs[i]] != INQ_WHITE && self->truth.levels[refs[i]] == REACH_NONE)
            self->counts.floating_bytes += self->heap->objects[refs[i]].size;
    }
    self->counts.floating_samples++;
}

uint64_t marker_sweep(marker *self) {
    live_heap *heap = self->heap;
    uint64_t freed = 0;
    for (size_t i = 0; i < heap->count; i++) {
        heap_ref ref = heap->order[i];
        if (self->colours[ref] != INQ_WHITE)
            continue;
        freed += heap->objects[ref].size;
        if (self->truth.levels[ref] == REACH_WEAK)
            reach_forget(&self->truth, ref, self->colours);
    }
    live_sweep(heap, self->colours);
    return freed;
}
