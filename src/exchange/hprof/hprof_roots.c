#include "exchange/hprof/hprof_roots.h"

#include "snapshot/snapshot.h"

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

/* The format has no reference from a loader to its classes. */
static void reach_from(search *self, heap_ref ref) {
    const live_heap *heap = self->heap;
    const live_object *object = &heap->objects[ref];
    if (!object->is_loader) {
        live_each_strong(heap, ref, reach, self);
        return;
    }
    reach(self, heap->classes[object->class_id].mirror);
    for (uint32_t slot = 0; slot < object->slot_count; slot++)
        reach(self, live_slots(heap, object)[slot]);
}

/* Any other class must not become a root, or it would seem to be what keeps a leaked loader. */
static bool is_class_of_jdk_loader(const live_heap *heap, const live_object *object) {
    if (!object->is_mirror)
        return false;
    heap_ref loader = heap->classes[object->mirrored].loader;
    return !loader ||
           is_jdk_loader(inq_trace_class(heap->trace, heap->objects[loader].class_id)->name);
}

static void add_root(void *data, const live_root *root) {
    search *self = data;
    g_array_append_vals(self->roots, root, 1);
    reach(self, root->ref);
    while (self->pending_count > 0)
        reach_from(self, self->pending[--self->pending_count]);
}

GArray *hprof_roots(const live_heap *heap) {
    g_autofree bool *is_reached = g_new0(bool, heap->ref_limit);
    g_autofree heap_ref *pending = g_new(heap_ref, heap->ref_limit);
    search self = {heap, g_array_new(FALSE, FALSE, sizeof(live_root)), is_reached, pending, 0};
    live_each_root(heap, add_root, &self);
    for (size_t i = 0; i < heap->count; i++) {
        heap_ref ref = heap->order[i];
        const live_object *object = &heap->objects[ref];
        if (!is_reached[ref] &&
            (live_is_awaited(heap, object) || is_class_of_jdk_loader(heap, object)))
            add_root(&self, &(live_root){ref, .kind = INQ_ROOT_VM});
    }
    return self.roots;
}
