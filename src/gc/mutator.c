/*
 * Only the program's own stores and reads test a barrier. What the VM writes comes into the trace
 * late or never, and a real VM has barriers for it, so here it gets one that cannot fail and is not
 * counted. The same goes for the references that lie in no slot, such as an object's to its class.
 */
#include "gc/mutator.h"

#include "gc/doubts.h"

static bool has_generations(const marker *self) {
    return self->rules.new_objects == NEW_ARE_YOUNG;
}

static bool barrier_is_on(const marker *self) {
    return self->is_marking || has_generations(self);
}

/* A plugin may pass any number. */
static heap_ref checked(const marker *self, inq_ref ref) {
    return ref < self->heap->ref_limit && self->heap->objects[ref].id ? ref : 0;
}

static inq_colour colour(const inq_marker *services, inq_ref object) {
    const marker *self = (const marker *)services;
    return self->colours[object < self->heap->ref_limit ? object : 0];
}

static void shade(inq_marker *services, inq_ref object) {
    marker *self = (marker *)services;
    if (colour(services, object) != INQ_WHITE)
        return;
    self->outcome |= TOOK_SLOW_PATH | PROTECTED_WHITE;
    marker_shade(self, checked(self, object));
}

static void enqueue(inq_marker *services, inq_ref object) {
    marker *self = (marker *)services;
    if (!checked(self, object))
        return;
    bool is_white = self->colours[object] == INQ_WHITE;
    self->outcome |= TOOK_SLOW_PATH | (is_white ? PROTECTED_WHITE : 0);
    self->flags[object] |= is_white ? IS_QUEUED : 0;
    self->counts.queued++;
    self->counts.buffers += queues_add(&self->queued, self->thread, object);
}

/* A young object is scanned anyway, so its card is of no account. */
static bool is_on_cards(const marker *self, heap_ref ref) {
    if (has_generations(self))
        return self->colours[ref] == INQ_BLACK;
    return self->rules.new_objects != NEW_ARE_ROOTS || !(self->flags[ref] & IS_NEW);
}

static void dirty_card(inq_marker *services, inq_ref holder, uint32_t slot) {
    marker *self = (marker *)services;
    const live_heap *heap = self->heap;
    if (!checked(self, holder) || !is_on_cards(self, holder) ||
        slot >= heap->objects[holder].slot_count)
        return;
    if (!has_generations(self)) /* only now, since most barriers need no addresses */
        cards_place_all(&self->table);
    if (cards_dirty(&self->table, cards_of_slot(&self->table, holder, slot)))
        self->outcome |= TOOK_SLOW_PATH;
    if (self->colours[holder] == INQ_BLACK && self->colours[self->storing] == INQ_WHITE)
        self->outcome |= PROTECTED_WHITE;
}

void mutator_attach(marker *self) {
    self->services = (inq_marker){colour, shade, enqueue, dirty_card};
}

static void enter_barrier(marker *self, const inq_event *event, heap_ref storing) {
    self->thread = event->thread;
    self->storing = storing;
    self->outcome = 0;
}

static void leave_barrier(marker *self) {
    self->counts.active_barriers++;
    self->counts.redundant_barriers += !(self->outcome & PROTECTED_WHITE);
    self->counts.slow_paths += self->outcome & TOOK_SLOW_PATH;
    self->counts.redundant_slow_paths += self->outcome == TOOK_SLOW_PATH;
}

static void store_for_vm(marker *self, heap_ref holder, uint32_t slot, heap_ref value) {
    heap_ref old = slot_value(self->heap, holder, slot);
    if (old == value || slot == live_weak_slot(self->heap, &self->heap->objects[holder]))
        return;
    if (has_generations(self)) {
        dirty_card(&self->services, holder, slot);
    } else if (self->is_marking) {
        marker_shade(self, old);
        marker_shade(self, value);
    }
}

void mutator_store(marker *self, const inq_event *event, heap_ref holder, uint32_t slot,
                   heap_ref value) {
    bool is_copy = event->kind == INQ_COPY;
    if (G_UNLIKELY(event->kind != INQ_STORE && event->kind != INQ_STORE_ELEMENT && !is_copy)) {
        store_for_vm(self, holder, slot, value);
        return;
    }
    bool stack_is_grey = self->has_grey_stacks && marker_stack_is_grey(self, event->thread);
    if (G_UNLIKELY(self->flags[value] & IS_UNSEEN))
        doubts_notice(self, value, false, stack_is_grey);
    if (G_UNLIKELY(self->flags[holder] & IS_UNSEEN))
        doubts_notice(self, holder, true, stack_is_grey);

    const inq_barrier *barrier = self->rules.barrier;
    if (!barrier || !barrier->write)
        return;
    self->counts.barriers++;
    if (!barrier_is_on(self))
        return;
    enter_barrier(self, event, value);
    barrier->write(&self->services,
                   &(inq_write){holder, slot_value(self->heap, holder, slot), value, slot, is_copy,
                                self->flags[holder] & IS_NEW, stack_is_grey});
    leave_barrier(self);
}

static void read_referent(marker *self, const inq_event *event) {
    heap_ref referent = live_find(self->heap, event->value);
    self->counts.divergences += (self->flags[referent] & IS_CLEARED) != 0;
    doubts_lift(self, referent);

    const inq_barrier *barrier = self->rules.barrier;
    if (!barrier || !barrier->weak_read || self->rules.skips_weak_reads)
        return;
    self->counts.barriers++;
    if (!barrier_is_on(self))
        return;
    enter_barrier(self, event, 0);
    barrier->weak_read(&self->services, referent);
    leave_barrier(self);
}

void mutator_admit(marker *self) {
    const live_heap *heap = self->heap;
    heap_ref ref = heap->newest;
    if (G_UNLIKELY(ref >= self->capacity)) {
        self->capacity = heap->ref_limit + heap->ref_limit / 2;
        self->colours = g_realloc(self->colours, self->capacity);
        self->flags = g_realloc(self->flags, self->capacity);
    }
    self->colours[ref] = INQ_WHITE;
    self->flags[ref] = 0;
    if (!self->is_marking)
        return;
    self->colours[ref] = self->rules.new_objects == NEW_ARE_ROOTS ? INQ_GREY : INQ_BLACK;
    self->flags[ref] = IS_NEW;
    marker_shade(self, heap->classes[heap->objects[ref].class_id].mirror);
}

static void keep_class(marker *self, const inq_event *event) {
    heap_ref mirror = live_find(self->heap, event->object);
    marker_shade(self, mirror);
    marker_shade(self, live_find(self->heap, event->loader));
    if (event->kind == INQ_CLASS_LOAD && mirror)
        live_each_tie(self->heap, mirror, live_visit_tie, &(live_visit){marker_visit, self});
}

void mutator_apply(marker *self, const inq_event *event) {
    bool is_root = event->kind == INQ_ROOT_ADD || event->kind == INQ_ROOT_DELETE;
    bool is_class = event->kind == INQ_CLASS_LOAD ||
                    (is_root && event->root_kind == INQ_ROOT_CLASS_LOADER && event->loader);
    if (event->kind == INQ_REFERENT_READ)
        read_referent(self, event);
    else if (event->kind == INQ_THREAD_END)
        queues_end_thread(&self->queued, event->thread);
    else if (is_class && barrier_is_on(self))
        keep_class(self, event);
}
