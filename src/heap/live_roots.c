#include "heap/live_roots.h"

typedef struct held_root {
    live_root root;
    uint32_t snapshot; /* which one gave it, or UNTIL_THREAD_ENDS */
} held_root;

#define UNTIL_THREAD_ENDS UINT32_MAX

static void let_frame_go(void *heap, const thread_stack *stack) {
    const stack_frame *top = stack_top(stack);
    for (uint32_t slot = 0; slot < top->slot_count; slot++)
        live_let_go(heap, (heap_ref)stack_slot(stack, top, slot));
}

void live_roots_init(live_roots *roots, live_heap *heap) {
    *roots = (live_roots){
        .heap = heap,
        .has_frames = g_new0(bool, inq_trace_limits(heap->trace).methods),
        .threads = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
        .pinned = g_array_new(FALSE, FALSE, sizeof(heap_ref)),
        .standing = g_hash_table_new(NULL, NULL),
        .loaded = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref),
    };
    stacks_init(&roots->frames, heap->trace);
    roots->frames.before_pop = let_frame_go;
    roots->frames.listener = heap;
}

static GHashTable *copy_table(GHashTable *table, void *(*copy_value)(void *value)) {
    GHashTable *copy = g_hash_table_new_similar(table);
    GHashTableIter each;
    void *key, *value;
    for (g_hash_table_iter_init(&each, table); g_hash_table_iter_next(&each, &key, &value);)
        g_hash_table_insert(copy, key, copy_value ? copy_value(value) : value);
    return copy;
}

static void *copy_held(void *held) {
    return g_array_copy(held);
}

static void *copy_counts(void *counts) {
    return copy_table(counts, NULL);
}

live_roots live_roots_copy(const live_roots *roots) {
    live_roots copy = *roots;
    copy.frames = stacks_copy(&roots->frames);
    copy.has_frames =
        g_memdup2(roots->has_frames, inq_trace_limits(roots->heap->trace).methods * sizeof(bool));
    copy.threads = copy_table(roots->threads, copy_held);
    copy.standing = copy_counts(roots->standing);
    copy.loaded = copy_table(roots->loaded, copy_counts);
    copy.pinned = g_array_copy(roots->pinned);
    return copy;
}

void live_roots_clear(live_roots *roots) {
    stacks_clear(&roots->frames);
    g_free(roots->has_frames);
    g_hash_table_unref(roots->threads);
    g_hash_table_unref(roots->standing);
    g_hash_table_unref(roots->loaded);
    g_array_unref(roots->pinned);
}

void live_roots_pin(live_roots *roots, heap_ref ref) {
    if (!roots->heap->marks[ref])
        g_array_append_val(roots->pinned, ref);
}

static void hold(live_roots *roots, live_root root, uint32_t snapshot) {
    GArray *held = g_hash_table_lookup(roots->threads, GSIZE_TO_POINTER(root.thread));
    if (!held) {
        held = g_array_new(FALSE, FALSE, sizeof(held_root));
        g_hash_table_insert(roots->threads, GSIZE_TO_POINTER(root.thread), held);
    }
    g_array_append_vals(held, &(held_root){root, snapshot}, 1);
    live_roots_pin(roots, root.ref);
}

static void add_to_snapshot(live_roots *roots, const inq_event *event) {
    const live_heap *heap = roots->heap;
    inq_method_id method = inq_trace_site(heap->trace, event->site)->method;
    if (event->root_kind != INQ_ROOT_STACK || !roots->has_frames[method])
        hold(roots,
             (live_root){live_find(heap, event->object), event->root_kind, event->subject, method,
                         event->site},
             roots->snapshot);
}

/* The old roots go only now, so that a trace that is cut within a snapshot still has some. */
static gboolean drop_replaced(G_GNUC_UNUSED void *thread, void *value, void *data) {
    const live_roots *roots = data;
    GArray *held = value;
    guint count = 0;
    for (guint i = 0; i < held->len; i++) {
        held_root each = g_array_index(held, held_root, i);
        if (each.snapshot < roots->snapshot && roots->replaced_kinds >> each.root.kind & 1)
            live_let_go(roots->heap, each.root.ref);
        else
            g_array_index(held, held_root, count++) = each;
    }
    return g_array_set_size(held, count)->len == 0;
}

static void end_thread(live_roots *roots, inq_thread_id thread) {
    const GArray *held = g_hash_table_lookup(roots->threads, GSIZE_TO_POINTER(thread));
    if (!held || !thread)
        return;
    for (guint i = 0; i < held->len; i++)
        live_let_go(roots->heap, g_array_index(held, held_root, i).root.ref);
    g_hash_table_remove(roots->threads, GSIZE_TO_POINTER(thread));
}

static heap_ref ref_in(const void *key) {
    return (heap_ref)GPOINTER_TO_SIZE(key);
}

static GHashTable *classes_of(live_roots *roots, heap_ref loader) {
    GHashTable *classes = g_hash_table_lookup(roots->loaded, GUINT_TO_POINTER(loader));
    if (!classes) {
        classes = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(roots->loaded, GUINT_TO_POINTER(loader), classes);
        roots->heap->objects[loader].is_loader = true;
    }
    return classes;
}

/* A deletion names its object, which therefore needs no stamp. */
static void count_standing(live_roots *roots, const inq_event *event, int change) {
    heap_ref ref = live_find(roots->heap, event->object);
    bool is_class = event->root_kind == INQ_ROOT_CLASS_LOADER;
    heap_ref loader = is_class ? live_find(roots->heap, event->loader) : 0;
    uint64_t kind = is_class ? INQ_ROOT_SYSTEM_CLASS : event->root_kind;
    GHashTable *counts = loader ? classes_of(roots, loader) : roots->standing;
    void *key = GSIZE_TO_POINTER(kind << 32 | ref);
    int count = GPOINTER_TO_INT(g_hash_table_lookup(counts, key)) + change;
    if (count > 0 && ref)
        g_hash_table_insert(counts, key, GINT_TO_POINTER(count));
    else
        g_hash_table_remove(counts, key);
    live_roots_pin(roots, ref);
    live_roots_pin(roots, loader);
}

void live_roots_apply(live_roots *roots, const inq_event *event) {
    live_heap *heap = roots->heap;
    switch (event->kind) {
    case INQ_PARAMETER:
    case INQ_LOCAL:
        live_let_go(heap,
                    (heap_ref)stacks_store(&roots->frames, event, live_find(heap, event->value)));
        return;
    case INQ_ENTER:
        roots->has_frames[inq_trace_site(heap->trace, event->site)->method] = true;
        break;
    case INQ_ROOTS:
        roots->snapshot++;
        roots->replaced_kinds = event->root_kinds;
        break;
    case INQ_ROOT:
        add_to_snapshot(roots, event);
        break;
    case INQ_ROOTS_END:
        g_hash_table_foreach_remove(roots->threads, drop_replaced, roots);
        roots->replaced_kinds = 0;
        break;
    case INQ_ROOT_ADD:
    case INQ_ROOT_DELETE:
        count_standing(roots, event, event->kind == INQ_ROOT_ADD ? 1 : -1);
        break;
    case INQ_THREAD_START:
        hold(roots,
             (live_root){live_find(heap, event->object), INQ_ROOT_THREAD, .thread = event->thread},
             UNTIL_THREAD_ENDS);
        break;
    case INQ_THREAD_END:
        end_thread(roots, event->thread);
        break;
    default:
        break;
    }
    stacks_apply(&roots->frames, event);
}

/* Returns how many threads and frames there are. */
static size_t each_local(const live_roots *roots, void (*visit)(void *data, const live_root *root),
                         void *data) {
    size_t count = 0;
    GHashTableIter each;
    void *value;
    for (g_hash_table_iter_init(&each, roots->frames.threads);
         g_hash_table_iter_next(&each, NULL, &value);) {
        const thread_stack *stack = value;
        count += 1 + stack->depth;
        for (size_t depth = 0; depth < stack->depth; depth++) {
            const stack_frame *frame = &stack->frames[depth];
            for (uint32_t slot = 0; slot < frame->slot_count; slot++) {
                live_root root = {(heap_ref)stack_slot(stack, frame, slot), INQ_ROOT_STACK,
                                  stack->thread, .method = frame->method};
                if (root.ref)
                    visit(data, &root);
            }
        }
    }
    return count;
}

size_t live_roots_each_young(const live_roots *roots,
                             void (*visit)(void *data, const live_root *root), void *data) {
    for (guint i = 0; i < roots->pinned->len; i++)
        visit(data, &(live_root){.ref = g_array_index(roots->pinned, heap_ref, i)});
    return each_local(roots, visit, data);
}

void live_roots_each(const live_roots *roots, void (*visit)(void *data, const live_root *root),
                     void *data) {
    GHashTableIter each;
    void *key, *value;
    for (g_hash_table_iter_init(&each, roots->standing); g_hash_table_iter_next(&each, &key, NULL);)
        visit(data, &(live_root){ref_in(key), .kind = GPOINTER_TO_SIZE(key) >> 32});
    for (g_hash_table_iter_init(&each, roots->threads);
         g_hash_table_iter_next(&each, NULL, &value);) {
        const GArray *held = value;
        for (guint i = 0; i < held->len; i++) {
            if (g_array_index(held, held_root, i).root.ref)
                visit(data, &g_array_index(held, held_root, i).root);
        }
    }
    each_local(roots, visit, data);
}

void live_roots_each_class(const live_roots *roots, heap_ref loader,
                           void (*visit)(void *data, live_tie tie, heap_ref target), void *data) {
    GHashTableIter each;
    void *key;
    g_hash_table_iter_init(&each, g_hash_table_lookup(roots->loaded, GUINT_TO_POINTER(loader)));
    while (g_hash_table_iter_next(&each, &key, NULL))
        visit(data, TIE_LOADED_CLASS, ref_in(key));
}

static gboolean is_swept(void *key, G_GNUC_UNUSED void *count, void *keeps) {
    return !((const uint8_t *)keeps)[ref_in(key)];
}

static gboolean sweep_loader(void *loader, void *classes, void *keeps) {
    g_hash_table_foreach_remove(classes, is_swept, keeps);
    return is_swept(loader, NULL, keeps);
}

static void sweep_held(G_GNUC_UNUSED void *thread, void *value, void *keeps) {
    GArray *held = value;
    for (guint i = 0; i < held->len; i++) {
        heap_ref *ref = &g_array_index(held, held_root, i).root.ref;
        *ref = ((const uint8_t *)keeps)[*ref] ? *ref : 0;
    }
}

static void sweep_locals(G_GNUC_UNUSED void *thread, void *value, void *keeps) {
    thread_stack *stack = value;
    size_t count = stack->depth ? stack_top(stack)->first_slot + stack_top(stack)->slot_count : 0;
    for (size_t i = 0; i < count; i++)
        stack->slots[i] = ((const uint8_t *)keeps)[stack->slots[i]] ? stack->slots[i] : 0;
}

void live_roots_sweep(live_roots *roots, const uint8_t *keeps) {
    g_hash_table_foreach_remove(roots->standing, is_swept, (void *)keeps);
    g_hash_table_foreach_remove(roots->loaded, sweep_loader, (void *)keeps);
    g_hash_table_foreach(roots->threads, sweep_held, (void *)keeps);
    g_hash_table_foreach(roots->frames.threads, sweep_locals, (void *)keeps);
}
