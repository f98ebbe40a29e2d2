#include "exchange/hprof_roots.h"

typedef struct search {
    const live_heap *heap;
    GArray *roots;
    bool *is_reached;
    heap_ref *pending;
    size_t pending_count;
} search;

static void reach(void *data, heap_ref ref) {
    search *self = data;
    if (ref && !self->is_reached[ref]) {
        self->is_reached[ref] = true;
        self->pending[self->pending_count++] = ref;
    }
}

static void add_root(void *data, const live_root *root) {
    search *self = data;
    g_array_append_vals(self->roots, root, 1);
    reach(self, root->ref);
    while (self->pending_count > 0)
        live_each_strong(self->heap, self->pending[--self->pending_count], reach, self);
}

GArray *hprof_roots(const live_heap *heap) {
    g_autofree bool *is_reached = g_new0(bool, heap->ref_limit);
    g_autofree heap_ref *pending = g_new(heap_ref, heap->ref_limit);
    search self = {heap, g_array_new(FALSE, FALSE, sizeof(live_root)), is_reached, pending, 0};
    live_each_root(heap, add_root, &self);
    for (size_t i = 0; i < heap->count; i++) {
        heap_ref ref = heap->order[i];
        if (!is_reached[ref] && live_is_awaited(heap, &heap->objects[ref]))
            add_root(&self, &(live_root){ref, .kind = INQ_ROOT_VM});
    }
    return self.roots;
}
