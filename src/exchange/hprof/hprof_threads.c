#include "exchange/hprof/hprof_threads.h"

#include "snapshot/values.h"

#include <inttypes.h>

enum {
    LONGEST_SERIAL = 6 /* digits in a thread's name */
};

void dumped_threads_init(dumped_threads *self) {
    self->roots = g_array_new(FALSE, FALSE, sizeof(dumped_root));
    self->frames = g_array_new(FALSE, FALSE, sizeof(dumped_frame));
    id_map_init(&self->frame_numbers);
    self->stacks = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
}

void dumped_threads_clear(dumped_threads *self) {
    g_array_unref(self->roots);
    g_array_unref(self->frames);
    id_map_clear(&self->frame_numbers);
    g_hash_table_unref(self->stacks);
}

void dumped_threads_add_frame(dumped_threads *self, uint64_t id, dumped_frame frame) {
    if (id)
        *id_map_place(&self->frame_numbers, id) = g_array_append_val(self->frames, frame)->len;
}

/* In the pattern, # is a number. */
static bool matches(const char *pattern, const uint8_t *text, const uint8_t *end, unsigned width) {
    for (; *pattern; pattern++) {
        int taken = 0;
        for (; text < end && taken < (*pattern == '#' ? LONGEST_SERIAL : 1); taken++) {
            unsigned character = width == 1 ? text[0] : (unsigned)text[0] << 8 | text[1];
            if (*pattern == '#' ? character - '0' > 9 : character != (unsigned)*pattern)
                break;
            text += width;
        }
        if (!taken)
            return false;
    }
    return text == end;
}

bool is_stock_thread_name(const uint8_t *text, uint32_t size, unsigned width) {
    static const char *const patterns[] = {
        "main",
        "Thread-#",
        "pool-#-thread-#",
        "ForkJoinPool-#-worker-#",
        "ForkJoinPool.commonPool-worker-#",
        "Timer-#",
        "Finalizer",
        "Reference Handler",
        "Common-Cleaner",
        "Signal Dispatcher",
        "Attach Listener",
        "Notification Thread",
        "DestroyJavaVM",
        "http-nio-#-exec-#",
        "qtp#-#",
    };
    for (size_t i = 0; size >= width && i < G_N_ELEMENTS(patterns); i++) {
        if (text[width - 1] == (uint8_t)*patterns[i] &&
            matches(patterns[i], text, text + size, width))
            return true;
    }
    return false;
}

static const dumped_frame *frame_at(const dumped_threads *self, const GArray *stack,
                                    uint32_t depth) {
    if (!stack || depth >= stack->len)
        return NULL;
    uint64_t number =
        id_map_find(&self->frame_numbers, g_array_index(stack, uint64_t, depth))->value;
    return number ? &g_array_index(self->frames, dumped_frame, number - 1) : NULL;
}

static const char *thread_name(const snapshot *heap, snapshot_node thread, uint32_t serial) {
    /* A subclass may have a `name` of its own; Thread's comes last. */
    snapshot_node name = 0;
    for (uint32_t edge = 0; edge < snapshot_edge_count(heap, thread); edge++) {
        if (g_str_equal(snapshot_label(heap, thread, edge)->name, "name"))
            name = snapshot_edges(heap, thread)[edge];
    }
    g_autofree char *text = values_text(heap, name);
    g_autofree char *number = g_strdup_printf("#%" PRIu32, serial);
    return snapshot_intern(text && *text ? text : number);
}

/* By serial number. */
static GHashTable *name_threads(const GArray *roots, const dumped_nodes *nodes) {
    GHashTable *names = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < roots->len; i++) {
        const dumped_root *root = &g_array_index(roots, dumped_root, i);
        if (root->kind == INQ_ROOT_THREAD && root->thread)
            g_hash_table_insert(
                names, GUINT_TO_POINTER(root->thread),
                (void *)thread_name(nodes->heap, dumped_nodes_find(nodes, root->id), root->thread));
    }
    return names;
}

static void place_in_frame(snapshot_root *root, const dumped_frame *frame,
                           const dumped_classes *classes) {
    g_autofree char *method = g_strconcat(dumped_class_name_of(classes, frame->class_serial), ".",
                                          dumped_symbol(classes, frame->method), NULL);
    root->method = snapshot_intern(method);
    root->line = MAX(frame->line, 0);
}

/* Of an object's roots of one kind, a path takes only the first, and a deep stack has many. */
void dumped_threads_root(const dumped_threads *self, const dumped_classes *classes,
                         const dumped_nodes *nodes) {
    snapshot *heap = nodes->heap;
    g_autoptr(GHashTable) names = name_threads(self->roots, nodes);
    g_autofree uint8_t *kinds = g_new0(uint8_t, heap->node_limit);
    G_STATIC_ASSERT(INQ_ROOT_KIND_COUNT <= CHAR_BIT);
    for (guint i = 0; i < self->roots->len; i++) {
        const dumped_root *each = &g_array_index(self->roots, dumped_root, i);
        snapshot_node node = dumped_nodes_find(nodes, each->id);
        if (!node || kinds[node] >> each->kind & 1)
            continue;
        kinds[node] |= 1 << each->kind;
        void *serial = GUINT_TO_POINTER(each->thread);
        snapshot_root root = {node, each->kind, .thread = g_hash_table_lookup(names, serial)};
        const dumped_frame *frame =
            frame_at(self, g_hash_table_lookup(self->stacks, serial), each->depth);
        if (frame)
            place_in_frame(&root, frame, classes);
        g_array_append_val(heap->roots, root);
    }
}

const char *dumped_threads_main_class(const dumped_threads *self, const dumped_classes *classes) {
    GHashTableIter each;
    void *stack;
    for (g_hash_table_iter_init(&each, self->stacks);
         g_hash_table_iter_next(&each, NULL, &stack);) {
        const dumped_frame *bottom = frame_at(self, stack, ((GArray *)stack)->len - 1);
        if (bottom && g_str_equal(dumped_symbol(classes, bottom->method), "main"))
            return dumped_class_name_of(classes, bottom->class_serial);
    }
    return NULL;
}
