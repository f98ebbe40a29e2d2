/*
 * A trace has no loads, and may have no locals, so it does not say all that the stacks hold. But an
 * object that it names later is alive, and if nothing known reaches that object, a stack must.
 *
 *     recorded root -> a -> b        b is named later, but is no root: a may be how it is found
 *                      c -> d        both are named later, and only c is inferred to be a root
 *     recorded root -> w ~> e        e is named later, and weakly held: see doubts.c
 *
 * Any root beyond these would hide losses: were b one, a collector that forgot a's slot would still
 * mark it. Any fewer would invent some, because a correct collector marks only what it can reach.
 */
#include "gc/reach.h"

#include <string.h>

typedef struct root_filter {
    const live_heap *heap;
    root_visitor *visit;
    void *data;
} root_filter;

/* A snapshot shows a stack at one instant, and the next may be many collections away. A local that
 * neither that one nor anything else names again has most likely gone long before. */
static void filter_root(void *data, const live_root *root) {
    const root_filter *filter = data;
    bool is_of_snapshot = root->kind == INQ_ROOT_STACK && root->site;
    if (!is_of_snapshot || is_awaited(filter->heap, root->ref))
        filter->visit(filter->data, root);
}

void reach_each_root(const live_heap *heap, root_visitor *visit, void *data) {
    live_each_root(heap, filter_root, &(root_filter){heap, visit, data});
}

static inline void reach_strongly(void *data, heap_ref ref) {
    reach *self = data;
    if (self->levels[ref] == REACH_STRONG)
        return;
    self->levels[ref] = REACH_STRONG;
    refs_push(&self->queue, ref);
}

/* This also demotes an earlier candidate for a root. */
static inline void reach_somehow(void *data, heap_ref ref) {
    reach *self = data;
    if (self->levels[ref] == REACH_NONE)
        refs_push(&self->queue, ref);
    if (self->levels[ref] != REACH_STRONG)
        self->levels[ref] = REACH_WEAK;
}

static void reach_root(void *data, const live_root *root) {
    reach_strongly(data, root->ref);
}

static void spread_strongly(reach *self) {
    for (size_t next = 0; next < self->queue.count; next++) {
        refs_fetch_ahead(&self->queue, next, self->heap);
        heap_ref ref = self->queue.refs[next], referent = weak_referent(self->heap, ref);
        live_each_strong(self->heap, ref, reach_strongly, self);
        if (referent)
            refs_push(&self->referents, referent);
    }
    self->queue.count = 0;
}

static void spread_somehow(reach *self) {
    for (size_t next = 0; next < self->queue.count; next++) {
        refs_fetch_ahead(&self->queue, next, self->heap);
        heap_ref ref = self->queue.refs[next];
        live_each_strong(self->heap, ref, reach_somehow, self);
        reach_somehow(self, weak_referent(self->heap, ref));
    }
    self->queue.count = 0;
}

/* A candidate that a later one reaches cannot reach that one, so each cycle keeps a root. */
static void infer_roots(reach *self) {
    const live_heap *heap = self->heap;
    ref_list *roots = &self->inferred;
    for (size_t i = 0; i < heap->count; i++) {
        heap_ref ref = heap->order[i], later = heap->order[MIN(i + FETCH_AHEAD, heap->count - 1)];
        __builtin_prefetch(&heap->objects[self->levels[later] == REACH_NONE ? later : 0].needed);
        if (self->levels[ref] != REACH_NONE || !is_awaited(heap, ref))
            continue;
        reach_somehow(self, ref);
        spread_somehow(self);
        self->levels[ref] = REACH_CANDIDATE;
        refs_push(roots, ref);
    }
    size_t candidates = roots->count;
    roots->count = 0;
    for (size_t i = 0; i < candidates; i++) {
        if (self->levels[roots->refs[i]] == REACH_CANDIDATE) {
            reach_strongly(self, roots->refs[i]);
            roots->refs[roots->count++] = roots->refs[i];
        }
    }
}

void reach_update(reach *self, const live_heap *heap) {
    if (self->is_known && self->now == heap->now)
        return;
    self->heap = heap;
    self->now = heap->now;
    self->is_known = heap->now > 0; /* it is 0 both before and after the first event */
    self->levels = g_realloc(self->levels, heap->ref_limit);
    memset(self->levels, REACH_NONE, heap->ref_limit);
    self->levels[0] = REACH_STRONG;
    self->inferred.count = self->referents.count = 0;

    reach_each_root(heap, reach_root, self);
    spread_strongly(self);
    while (self->referents.count)
        reach_somehow(self, refs_pop(&self->referents));
    spread_somehow(self);
    infer_roots(self);
    spread_strongly(self);
}

typedef struct sweep_check {
    reach *truth;
    const uint8_t *keeps;
} sweep_check;

/* That path may have been its only one. */
static inline void check_target(void *data, heap_ref target) {
    const sweep_check *check = data;
    check->truth->is_known &= !check->keeps[target] || check->truth->levels[target] != REACH_WEAK;
}

void reach_forget(reach *self, heap_ref ref, const uint8_t *keeps) {
    sweep_check check = {self, keeps};
    self->levels[ref] = REACH_NONE;
    live_each_strong(self->heap, ref, check_target, &check);
    check_target(&check, weak_referent(self->heap, ref));
}

void reach_clear(reach *self) {
    g_free(self->levels);
    refs_clear(&self->inferred);
    refs_clear(&self->queue);
    refs_clear(&self->referents);
}
