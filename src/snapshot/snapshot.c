#include "snapshot/snapshot.h"

#include "snapshot/values.h"

#include <string.h>

/* Not g_intern_string(), which drops its table each time that it grows. */
const char *snapshot_intern(const char *text) {
    static GStringChunk *names;
    names = names ? names : g_string_chunk_new(1 << 16);
    return text ? g_string_chunk_insert_const(names, text) : NULL;
}

static void clear_shape(void *shape) {
    g_array_unref(((snapshot_shape *)shape)->labels);
}

snapshot *snapshot_new(void) {
    snapshot *self = g_new0(snapshot, 1);
    self->shapes = g_array_new(FALSE, FALSE, sizeof(snapshot_shape));
    g_array_set_clear_func(self->shapes, clear_shape);
    self->roots = g_array_new(FALSE, FALSE, sizeof(snapshot_root));
    snapshot_add_shape(self, "?", NULL);
    return self;
}

void snapshot_free(snapshot *self) {
    g_free(self->ids);
    g_free(self->sizes);
    g_free(self->shape_of);
    g_free(self->first_edge);
    g_free(self->edges);
    g_array_unref(self->shapes);
    g_array_unref(self->roots);
    g_free(self->refs);
    g_free(self->node_of_ref);
    g_clear_pointer(&self->values, values_free);
    g_free(self);
}

uint32_t snapshot_add_shape(snapshot *self, const char *class_name, const char *mirrored) {
    g_autofree char *title = mirrored ? g_strconcat("class ", mirrored, NULL) : NULL;
    snapshot_shape shape = {
        .class_name = snapshot_intern(class_name),
        .title = snapshot_intern(title ? title : class_name),
        .labels = g_array_new(FALSE, FALSE, sizeof(edge_label)),
        .is_array = g_str_has_suffix(class_name, "[]"),
        .referent_edge = SNAPSHOT_NO_EDGE,
    };
    uint32_t index = self->shapes->len;
    g_array_append_val(self->shapes, shape);
    snapshot_add_label(self, index, (edge_label){EDGE_TIE, .name = "<class>"});
    return index;
}

void snapshot_add_label(snapshot *self, uint32_t shape, edge_label label) {
    label.name = snapshot_intern(label.name);
    g_array_append_val(g_array_index(self->shapes, snapshot_shape, shape).labels, label);
}

const edge_label *shape_label(const snapshot_shape *shape, uint32_t edge) {
    static const edge_label element = {EDGE_ELEMENT, .name = "[]"};
    static const edge_label loaded_class = {EDGE_TIE, .name = "<loaded class>"};
    if (edge < shape->labels->len)
        return &g_array_index(shape->labels, edge_label, edge);
    return shape->is_array ? &element : &loaded_class;
}

snapshot_node snapshot_follow(const snapshot *self, snapshot_node node, const char *field) {
    const GArray *labels = snapshot_shape_of(self, node)->labels;
    for (uint32_t edge = 0; edge < MIN(labels->len, snapshot_edge_count(self, node)); edge++) {
        if (g_str_equal(g_array_index(labels, edge_label, edge).name, field))
            return snapshot_edges(self, node)[edge];
    }
    return 0;
}

snapshot_node snapshot_find(const snapshot *self, uint64_t id) {
    for (snapshot_node node = 1; node < self->node_limit; node++) {
        if (self->ids[node] == id)
            return node;
    }
    return 0;
}

bool is_jdk_loader(const char *class_name) {
    return g_str_has_prefix(class_name, "jdk.internal.loader.ClassLoaders$") ||
           g_str_has_prefix(class_name, "sun.misc.Launcher$");
}

void snapshot_root_lasting_class(snapshot *self, snapshot_node mirror, snapshot_node loader) {
    bool is_built_in = !loader || is_jdk_loader(snapshot_shape_of(self, loader)->class_name);
    const char *title = snapshot_shape_of(self, mirror)->title;
    bool is_hidden =
        strchr(title, '/') || strstr(title, "$$Lambda") || strstr(title, "LambdaForm$");
    if (is_built_in && !is_hidden)
        g_array_append_val(self->roots, ((snapshot_root){mirror, .kind = INQ_ROOT_CLASS_LOADER}));
}

/* False if `start` was marked already. */
static bool mark_from(const snapshot *self, snapshot_node start, bool *marks,
                      snapshot_node *stack) {
    if (marks[start])
        return false;
    marks[start] = true;
    stack[0] = start;
    for (size_t depth = 1; depth > 0;) {
        snapshot_node node = stack[--depth];
        uint32_t ignored = snapshot_ignored_edge(self, node);
        const snapshot_node *targets = snapshot_edges(self, node);
        for (uint32_t edge = snapshot_edge_count(self, node); edge-- > 0;) {
            if (edge != ignored && !marks[targets[edge]]) {
                marks[targets[edge]] = true;
                stack[depth++] = targets[edge];
            }
        }
    }
    return true;
}

/* No start of a marking is reachable from an earlier start. So, taken again from the last to the
 * first, those that are still unmarked are exactly the ones that nothing else can reach. */
void snapshot_infer_roots(snapshot *self) {
    g_autofree bool *marks = g_new0(bool, self->node_limit);
    g_autofree snapshot_node *stack = g_new(snapshot_node, self->node_limit);
    marks[0] = true;
    for (uint32_t i = 0; i < self->roots->len; i++)
        mark_from(self, snapshot_root_at(self, i)->node, marks, stack);

    g_autofree bool *rooted = g_memdup2(marks, self->node_limit);
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(snapshot_node));
    for (snapshot_node node = 1; node < self->node_limit; node++) {
        if (mark_from(self, node, marks, stack))
            g_array_append_val(starts, node);
    }
    for (guint i = starts->len; i-- > 0;) {
        snapshot_root root = {g_array_index(starts, snapshot_node, i), INQ_ROOT_VM,
                              .is_inferred = true};
        if (mark_from(self, root.node, rooted, stack))
            g_array_append_val(self->roots, root);
    }
}
