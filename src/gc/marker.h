/*
 * The tri-colour marker that every collector uses. White is not yet seen, grey is seen but not
 * scanned, and black is scanned. An object is scanned all at once.
 *
 * The program runs between any two calls. mutator.h tells the marker what it does meanwhile.
 */
#ifndef INQUEST_GC_MARKER_H
#define INQUEST_GC_MARKER_H

#include "gc/cards.h"
#include "gc/counts.h"
#include "gc/queues.h"
#include "gc/reach.h"
#include "inquest/barrier.h"

typedef struct marker_rules {
    const inq_barrier *barrier; /* NULL if the program never runs during marking */
    inq_stack_policy stacks;
    enum {
        NEW_ARE_BLACK,
        NEW_ARE_ROOTS, /* grey, but scanned only in the last pause */
        NEW_ARE_YOUNG, /* white, while old objects stay black and the barrier is always on */
    } new_objects;
    unsigned precleanings, flushes; /* at most: rounds over the dirty cards, or unfilled buffers */
    bool skips_weak_reads;
} marker_rules;

enum marker_flag {
    IS_NEW = 1 << 0,
    IS_QUEUED = 1 << 1,
    IS_LOST = 1 << 2, /* at some time */
    /* For these four see doubts.c. The others imply the first. */
    IS_UNSEEN = 1 << 3,
    IS_DOUBTFUL = 1 << 4,
    IS_CLEARED = 1 << 5,
    IS_SUSPECT = 1 << 6,
};

/* One lost object, as a run first meets it. witness.h tells how it came about. */
typedef struct gc_loss {
    inq_object_id object; /* 0 if there is none */
    inq_object_id holder; /* a marked object that points to it; 0 if only a root does */
    uint32_t slot;
    bool is_awaited;
    uint64_t cycle; /* counting from 1 */
    uint64_t ended; /* the last event before that cycle's marking ended */
} gc_loss;

typedef struct marker {
    inq_marker services; /* first, so that they can find the rest */
    live_heap *heap;
    marker_rules rules;
    gc_counts counts;
    gc_loss loss;

    uint8_t *colours, *flags; /* by heap_ref */
    size_t capacity;
    ref_list grey;     /* may also hold some that have turned black */
    ref_list batch;    /* taken from those, for the next few steps */
    ref_list *drained; /* if set, gains each object that marker_drain() scans */
    ref_list flood;
    queues queued;
    cards table;
    ref_list precleaning; /* cards */
    unsigned precleanings, flushes;
    GArray *black_stacks; /* threads, while has_grey_stacks */
    reach truth;

    bool is_marking, has_grey_stacks;
    uint64_t judged_cycle, judged_at;

    inq_thread_id thread; /* these three are of the barrier that is running */
    heap_ref storing;
    enum {
        TOOK_SLOW_PATH = 1,
        PROTECTED_WHITE = 2
    } outcome;
} marker;

/* The marker must not move. */
void marker_init(marker *self, live_heap *heap, marker_rules rules);
void marker_clear(marker *self);

/* The first pause: whitens everything, and scans the roots. */
void marker_start(marker *self);
/* Does the next piece of concurrent work and returns its size, or 0 if none is left. */
uint64_t marker_step(marker *self);
/* The last pause, and the verdict. A lost object is counted and then marked, so that the replay can
 * go on. All that is still white may be swept. */
void marker_finish(marker *self);
/* Both pauses as one, which is no remark. */
void marker_mark_all(marker *self);
/* The same, but black objects stay black. */
void marker_mark_young(marker *self);
/* The same for the cost of the young objects alone. It trusts the barrier, and finds no loss. */
void marker_mark_young_quickly(marker *self, const ref_list *young);

/* Adds to the counts those of the objects that the last verdict found marked but dead. */
void marker_count_floating(marker *self, const heap_ref *refs, size_t count);

/* After a verdict: frees what is white, and returns its bytes. */
uint64_t marker_sweep(marker *self);

/* The pieces that marker_step() chooses among, for whoever wants another order. */
uint64_t marker_scan(marker *self, heap_ref grey);
void marker_dequeue(marker *self, heap_ref queued);
uint64_t marker_clean_card(marker *self, uint32_t card);
/* Thread 0 stands for all the stacks that are still grey, and for the inferred roots. */
uint64_t marker_scan_stack(marker *self, inq_thread_id thread);
bool marker_stack_is_grey(const marker *self, inq_thread_id thread);

/* Scans all that is grey, breadth first. */
void marker_drain(marker *self);

static inline void marker_shade(marker *self, heap_ref ref) {
    if (self->colours[ref] != INQ_WHITE)
        return;
    self->colours[ref] = INQ_GREY;
    refs_push(&self->grey, ref);
    __builtin_prefetch(&self->heap->objects[ref].first_slot);
}

/* The same as a live_visitor. */
static inline void marker_visit(void *self, heap_ref ref) {
    marker_shade(self, ref);
}

#endif
