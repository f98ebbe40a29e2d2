#include "exchange/text/imported_frames.h"

#include "heap/stacks.h"

/* A log can drop locals that it never added, and each such line searches this far in vain. */
enum {
    FRAMES_SEARCHED = 256
};

typedef struct imported_frame {
    inq_site_id site, context;
    uint32_t slot_count, filled;
    size_t first_slot;
} frame;

void imported_frames_clear(imported_frames *stack) {
    g_free(stack->frames);
    g_free(stack->slots);
}

static frame *top_of(const imported_frames *stack) {
    return &stack->frames[stack->depth - 1];
}

inq_site_id imported_frames_context(const imported_frames *stack, imported_site site) {
    return site.is_application ? site.id : stack->depth ? top_of(stack)->context : 0;
}

static void push(imported_frames *stack, imported_site site) {
    frame pushed = {site.id, imported_frames_context(stack, site), .first_slot = 0};
    if (stack->depth)
        pushed.first_slot = top_of(stack)->first_slot + top_of(stack)->slot_count;
    if (G_UNLIKELY(stack->depth == stack->frame_capacity)) {
        stack->frame_capacity = 2 * stack->depth + 4;
        stack->frames = g_renew(frame, stack->frames, stack->frame_capacity);
    }
    stack->frames[stack->depth++] = pushed;
    inq_event event;
    event.site = site.id;
    trace_write_enter(stack->draft, &event);
}

static void pop(imported_frames *stack) {
    inq_event event;
    event.site = stack->frames[--stack->depth].site;
    trace_write_exit(stack->draft, &event);
}

/* In the top frame, if that is the site's and has room, or else in a new one. */
static uint32_t take_free_slot(imported_frames *stack, imported_site site, bool needs_frame) {
    if (needs_frame || !stack->depth || top_of(stack)->site != site.id ||
        top_of(stack)->filled == STACK_SLOT_LIMIT)
        push(stack, site);
    frame *top = top_of(stack);
    uint32_t slot = top->slot_count;
    if (top->filled++ < top->slot_count) {
        while (stack->slots[top->first_slot + --slot])
            continue;
        return slot;
    }
    if (G_UNLIKELY(top->first_slot + slot == stack->slot_capacity)) {
        stack->slot_capacity = 2 * stack->slot_capacity + 8;
        stack->slots = g_renew(uint64_t, stack->slots, stack->slot_capacity);
    }
    return top->slot_count++;
}

static void set_slot(imported_frames *stack, uint32_t slot, binding value) {
    frame *top = top_of(stack);
    stack->slots[top->first_slot + slot] = value.hash;
    inq_event event;
    event.site = top->site;
    event.index = slot;
    event.value = value.object;
    (stack->takes_parameters ? trace_write_parameter : trace_write_local)(stack->draft, &event);
    if (value.hash)
        return;
    while (top->slot_count && !stack->slots[top->first_slot + top->slot_count - 1])
        top->slot_count--;
    if (--top->filled == 0)
        pop(stack);
}

void imported_frames_add_parameter(imported_frames *stack, imported_site site, binding value) {
    if (!value.hash)
        return;
    uint32_t slot = take_free_slot(stack, site, !stack->takes_parameters);
    stack->takes_parameters = true;
    set_slot(stack, slot, value);
}

/* A method that is running has no frames above it: they went without a line to say so. */
static bool uncover(imported_frames *stack, inq_site_id site, uint64_t hash, uint32_t *slot) {
    for (size_t depth = stack->depth; depth && stack->depth - depth < FRAMES_SEARCHED; depth--) {
        const frame *each = &stack->frames[depth - 1];
        for (*slot = each->site == site ? each->slot_count : 0; (*slot)--;) {
            if (stack->slots[each->first_slot + *slot] != hash)
                continue;
            while (stack->depth > depth)
                pop(stack);
            return true;
        }
    }
    return false;
}

bool imported_frames_replace(imported_frames *stack, imported_site site, uint64_t old,
                             binding value) {
    stack->takes_parameters = false;
    uint32_t slot;
    bool was_held = old && uncover(stack, site.id, old, &slot);
    if (was_held || value.hash)
        set_slot(stack, was_held ? slot : take_free_slot(stack, site, false), value);
    return was_held || !old;
}

/* The line does not say which method returns, so a frame of no method does. */
void imported_frames_return(imported_frames *stack, inq_object_id value) {
    stack->takes_parameters = false;
    inq_event event;
    event.site = 0;
    event.value = value;
    trace_write_enter(stack->draft, &event);
    trace_write_return(stack->draft, &event);
}
