#include "gc/queues.h"

static void free_buffer(void *buffer) {
    refs_clear(buffer);
    g_free(buffer);
}

void queues_init(queues *self) {
    *self = (queues){.buffers = g_hash_table_new_full(NULL, NULL, NULL, free_buffer)};
}

void queues_clear(queues *self) {
    g_hash_table_unref(self->buffers);
    refs_clear(&self->handed_over);
}

static void hand_over(G_GNUC_UNUSED void *thread, void *value, void *data) {
    queues *self = data;
    for (ref_list *buffer = value; buffer->count;)
        refs_push(&self->handed_over, refs_pop(buffer));
}

bool queues_add(queues *self, inq_thread_id thread, heap_ref ref) {
    if (self->thread != thread || !self->current) {
        self->thread = thread;
        self->current = g_hash_table_lookup(self->buffers, GSIZE_TO_POINTER(thread));
    }
    if (!self->current) {
        self->current = g_new0(ref_list, 1);
        g_hash_table_insert(self->buffers, GSIZE_TO_POINTER(thread), self->current);
    }
    refs_push(self->current, ref);
    bool is_full = self->current->count == QUEUE_BUFFER_ENTRIES;
    if (is_full)
        hand_over(NULL, self->current, self);
    return is_full;
}

void queues_end_thread(queues *self, inq_thread_id thread) {
    ref_list *buffer = g_hash_table_lookup(self->buffers, GSIZE_TO_POINTER(thread));
    if (buffer)
        hand_over(NULL, buffer, self);
    g_hash_table_remove(self->buffers, GSIZE_TO_POINTER(thread));
    self->current = NULL;
}

void queues_hand_over_all(queues *self) {
    g_hash_table_foreach(self->buffers, hand_over, self);
}
