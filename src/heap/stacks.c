#include "heap/stacks.h"

static void free_stack(void *data) {
    thread_stack *stack = data;
    g_free(stack->frames);
    g_free(stack->slots);
    g_free(stack);
}

void stacks_init(stacks *all, const inq_trace *trace) {
    *all = (stacks){
        .trace = trace,
        .threads = g_hash_table_new_full(g_direct_hash, g_direct_equal, NULL, free_stack),
    };
}

stacks stacks_copy(const stacks *all) {
    stacks copy = *all;
    copy.current = NULL;
    copy.threads = g_hash_table_new_similar(all->threads);
    GHashTableIter each;
    void *key, *value;
    for (g_hash_table_iter_init(&each, all->threads);
         g_hash_table_iter_next(&each, &key, &value);) {
        thread_stack *stack = g_memdup2(value, sizeof *stack);
        stack->frames = g_memdup2(stack->frames, stack->frame_capacity * sizeof *stack->frames);
        stack->slots = g_memdup2(stack->slots, stack->slot_capacity * sizeof *stack->slots);
        g_hash_table_insert(copy.threads, key, stack);
    }
    return copy;
}

void stacks_clear(stacks *all) {
    g_hash_table_unref(all->threads);
}

const thread_stack *stacks_of(const stacks *all, inq_thread_id thread) {
    return g_hash_table_lookup(all->threads, GSIZE_TO_POINTER(thread));
}

static thread_stack *switch_to(stacks *all, inq_thread_id thread) {
    if (G_LIKELY(all->current && all->current->thread == thread))
        return all->current;
    all->current = g_hash_table_lookup(all->threads, GSIZE_TO_POINTER(thread));
    if (!all->current) {
        all->current = g_new0(thread_stack, 1);
        all->current->thread = thread;
        g_hash_table_insert(all->threads, GSIZE_TO_POINTER(thread), all->current);
    }
    return all->current;
}

static void push(thread_stack *stack, inq_method_id method) {
    if (G_UNLIKELY(stack->depth == stack->frame_capacity)) {
        stack->frame_capacity = 2 * stack->depth + 8;
        stack->frames = g_renew(stack_frame, stack->frames, stack->frame_capacity);
    }
    size_t first = stack->depth ? stack_top(stack)->first_slot + stack_top(stack)->slot_count : 0;
    stack->popped = 0;
    stack->frames[stack->depth++] = (stack_frame){.method = method, .first_slot = first};
}

static void pop_to_depth(const stacks *all, thread_stack *stack, size_t depth) {
    for (; stack->depth > depth; stack->depth--, stack->popped++) {
        if (all->before_pop)
            all->before_pop(all->listener, stack);
    }
}

/* The stack's depth with the method's nearest frame on top; 0 if it has none. */
static size_t depth_of(const thread_stack *stack, inq_method_id method) {
    size_t depth = stack->depth;
    while (depth && stack->frames[depth - 1].method != method)
        depth--;
    return depth;
}

static inq_object_id set_slot(thread_stack *stack, uint32_t slot, inq_object_id value) {
    stack_frame *top = stack_top(stack);
    stack->popped = 0;
    inq_object_id old = stack_slot(stack, top, slot);
    if (old == value || slot >= STACK_SLOT_LIMIT)
        return old;
    if (G_UNLIKELY(top->first_slot + slot >= stack->slot_capacity)) {
        stack->slot_capacity = 2 * (top->first_slot + slot) + 16;
        stack->slots = g_renew(inq_object_id, stack->slots, stack->slot_capacity);
    }
    inq_object_id *slots = stack->slots + top->first_slot;
    while (top->slot_count <= slot)
        slots[top->slot_count++] = 0;
    slots[slot] = value;
    return old;
}

static inq_method_id method_of(const stacks *all, const inq_event *event) {
    return inq_trace_site(all->trace, event->site)->method;
}

inq_object_id stacks_store(stacks *all, const inq_event *event, inq_object_id value) {
    thread_stack *stack = switch_to(all, event->thread);
    inq_method_id method = method_of(all, event);
    size_t depth = depth_of(stack, method);
    if (depth)
        pop_to_depth(all, stack, depth);
    else
        push(stack, method);
    return set_slot(stack, event->index, value);
}

static void leave(stacks *all, const inq_event *event) {
    thread_stack *stack = switch_to(all, event->thread);
    size_t depth = depth_of(stack, method_of(all, event));
    if (depth)
        pop_to_depth(all, stack, depth - 1);
}

static void end_thread(stacks *all, inq_thread_id thread) {
    pop_to_depth(all, switch_to(all, thread), 0);
    g_hash_table_remove(all->threads, GSIZE_TO_POINTER(thread));
    all->current = NULL;
}

inq_object_id stacks_apply(stacks *all, const inq_event *event) {
    switch (event->kind) {
    case INQ_ENTER:
        push(switch_to(all, event->thread), method_of(all, event));
        return 0;
    case INQ_PARAMETER:
    case INQ_LOCAL:
        return stacks_store(all, event, event->value);
    case INQ_EXIT:
    case INQ_RETURN:
    case INQ_UNWIND:
        leave(all, event);
        return 0;
    case INQ_THREAD_END:
        end_thread(all, event->thread);
        return 0;
    default:
        return 0;
    }
}
