/* The snapshot of a replayed heap. */
#include "snapshot/snapshot.h"

typedef struct copier {
    const live_heap *heap;
    snapshot *copy;
    GArray *shape_of_class; /* 0 until its first instance */
    GArray *ties;           /* of the current node */
} copier;

static uint32_t new_shape(copier *self, const live_object *object) {
    const inq_trace *trace = self->heap->trace;
    const char *mirrored =
        object->is_mirror ? inq_trace_class(trace, object->mirrored)->name : NULL;
    uint32_t index =
        snapshot_add_shape(self->copy, inq_trace_class(trace, object->class_id)->name, mirrored);
    snapshot_shape *shape = &g_array_index(self->copy->shapes, snapshot_shape, index);
    const live_class *class = &self->heap->classes[object->class_id];
    if (class->referent_slot != LIVE_NO_SLOT) {
        shape->referent_edge = SNAPSHOT_FIRST_SLOT + class->referent_slot;
        shape->strength = class->strength;
    }
    for (uint32_t slot = 0; !shape->is_array && slot < object->slot_count; slot++) {
        inq_field_id id = live_slot_field(self->heap, object, slot);
        const inq_field *field = inq_trace_field(trace, id);
        edge_kind kind = field->flags & INQ_STATIC ? EDGE_STATIC : EDGE_FIELD;
        snapshot_add_label(self->copy, index, (edge_label){kind, id, field->name});
    }
    return index;
}

static uint32_t shape_for(copier *self, const live_object *object) {
    if (object->is_mirror)
        return new_shape(self, object);
    if (object->class_id >= self->shape_of_class->len)
        g_array_set_size(self->shape_of_class, object->class_id + 1);
    uint32_t *known = &g_array_index(self->shape_of_class, uint32_t, object->class_id);
    if (!*known)
        *known = new_shape(self, object);
    return *known;
}

typedef struct found_tie {
    live_tie tie;
    heap_ref target;
} found_tie;

static void note_tie(void *ties, live_tie tie, heap_ref target) {
    g_array_append_val((GArray *)ties, ((found_tie){tie, target}));
}

static void list_ties(copier *self, heap_ref ref) {
    const live_object *object = &self->heap->objects[ref];
    if (self->ties->len)
        g_array_set_size(self->ties, 0);
    if (object->is_mirror || object->is_loader)
        live_each_tie(self->heap, ref, note_tie, self->ties);
}

static void copy_node(copier *self, snapshot_node node) {
    snapshot *copy = self->copy;
    heap_ref ref = self->heap->order[node - 1];
    const live_object *object = &self->heap->objects[ref];
    copy->refs[node] = ref;
    copy->node_of_ref[ref] = node;
    copy->ids[node] = object->id;
    copy->sizes[node] = object->size;
    copy->shape_of[node] = shape_for(self, object);
    list_ties(self, ref);
    copy->first_edge[node + 1] =
        copy->first_edge[node] + SNAPSHOT_FIRST_SLOT + object->slot_count + self->ties->len;
}

static void copy_edges(copier *self, snapshot_node node) {
    static const char *const tie_names[] = {[TIE_LOADER] = "<loader>",
                                            [TIE_SUPERCLASS] = "<superclass>",
                                            [TIE_LOADED_CLASS] = "<loaded class>"};
    snapshot *copy = self->copy;
    const live_object *object = &self->heap->objects[copy->refs[node]];
    snapshot_node *edge = copy->edges + copy->first_edge[node];
    *edge++ = copy->node_of_ref[self->heap->classes[object->class_id].mirror];
    const heap_ref *slots = live_slots(self->heap, object);
    for (uint32_t slot = 0; slot < object->slot_count; slot++)
        *edge++ = copy->node_of_ref[slots[slot]];
    list_ties(self, copy->refs[node]);
    for (guint i = 0; i < self->ties->len; i++) {
        const found_tie *each = &g_array_index(self->ties, found_tie, i);
        *edge++ = copy->node_of_ref[each->target];
        if (object->is_mirror)
            snapshot_add_label(copy, copy->shape_of[node],
                               (edge_label){EDGE_TIE, .name = tie_names[each->tie]});
    }
    if (object->is_mirror)
        snapshot_root_lasting_class(
            copy, node, copy->node_of_ref[self->heap->classes[object->mirrored].loader]);
}

static void copy_root(void *data, const live_root *root) {
    snapshot *copy = data;
    const inq_site *site = inq_trace_site(copy->trace, root->site);
    inq_method_id method = root->method ? root->method : site->method;
    snapshot_root copied = {
        .node = copy->node_of_ref[root->ref],
        .kind = root->kind,
        .thread = root->thread ? inq_trace_thread(copy->trace, root->thread)->name : NULL,
        .method = method ? snapshot_intern(inq_trace_method(copy->trace, method)->name) : NULL,
        .line = site->line,
    };
    if (copied.node)
        g_array_append_val(copy->roots, copied);
}

snapshot *snapshot_of_heap(const live_heap *heap) {
    snapshot *copy = snapshot_new();
    uint32_t limit = copy->node_limit = (uint32_t)heap->count + 1;
    copy->trace = heap->trace;
    copy->now = heap->now;
    copy->nanos = heap->nanos;
    copy->ids = g_new0(uint64_t, limit);
    copy->sizes = g_new0(uint64_t, limit);
    copy->shape_of = g_new0(uint32_t, limit);
    copy->first_edge = g_new0(uint32_t, limit + 1);
    copy->refs = g_new0(heap_ref, limit);
    copy->node_of_ref = g_new0(snapshot_node, heap->ref_limit + 1);

    g_autoptr(GArray) shape_of_class = g_array_new(FALSE, TRUE, sizeof(uint32_t));
    g_autoptr(GArray) ties = g_array_new(FALSE, FALSE, sizeof(found_tie));
    copier self = {heap, copy, shape_of_class, ties};
    for (snapshot_node node = 1; node < limit; node++)
        copy_node(&self, node);
    copy->edges = g_new(snapshot_node, (size_t)copy->first_edge[limit] + 1);
    for (snapshot_node node = 1; node < limit; node++)
        copy_edges(&self, node);
    live_each_root(heap, copy_root, copy);
    snapshot_infer_roots(copy);
    return copy;
}
