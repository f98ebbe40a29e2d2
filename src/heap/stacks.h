/*
 * The stacks that a trace's frame events add up to: each thread's frames, and their locals.
 *
 * A window can open in the middle of methods, frames can be limited to packages, and a stack
 * overflow can lose an exit. One rule covers all three. An event in a method that is not the top
 * frame's pops down to the nearest frame of that method. If there is none, an exit is ignored, and
 * a store to a local first pushes a frame.
 */
#ifndef INQUEST_HEAP_STACKS_H
#define INQUEST_HEAP_STACKS_H

#include "inquest/trace.h"

#include <glib.h>

enum {
    STACK_SLOT_LIMIT = 1 << 16 /* the JVM's own; a store to a later slot is ignored */
};

typedef struct stack_frame {
    inq_method_id method;
    uint32_t slot_count; /* up to the last one that has held a reference */
    size_t first_slot;
} stack_frame;

typedef struct thread_stack {
    inq_thread_id thread;
    size_t depth;
    size_t popped; /* frames above the top that can still be read: none after a push or a store */
    stack_frame *frames; /* the oldest first */
    inq_object_id *slots;
    size_t frame_capacity, slot_capacity;
} thread_stack;

typedef struct stacks {
    const inq_trace *trace;
    GHashTable *threads; /* thread_stack by thread id, until the thread ends */
    thread_stack *current;
    /* If set, called for each frame that is about to be popped, while it is still the top one. */
    void (*before_pop)(void *listener, const thread_stack *stack);
    void *listener;
} stacks;

void stacks_init(stacks *all, const inq_trace *trace);
stacks stacks_copy(const stacks *all);
void stacks_clear(stacks *all);

/* Takes any event. For a local or a parameter, returns what its slot held before; otherwise 0. */
inq_object_id stacks_apply(stacks *all, const inq_event *event);

/* The same for a local or a parameter, but the slot takes `value`, which stands for the object. */
inq_object_id stacks_store(stacks *all, const inq_event *event, inq_object_id value);

/* NULL if the thread has had no frames, or has ended. */
const thread_stack *stacks_of(const stacks *all, inq_thread_id thread);

/* The stack must not be empty. */
static inline stack_frame *stack_top(const thread_stack *stack) {
    return &stack->frames[stack->depth - 1];
}

static inline inq_object_id stack_slot(const thread_stack *stack, const stack_frame *frame,
                                       uint32_t slot) {
    return slot < frame->slot_count ? stack->slots[frame->first_slot + slot] : 0;
}

#endif
