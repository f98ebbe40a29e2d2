#include "exchange/hprof/hprof_classes.h"

#include "snapshot/values.h"
#include "trace/dictionary.h"

#include <string.h>

enum {
    DEEPEST_HIERARCHY = 1 << 10 /* a damaged one may be a circle */
};

static void free_class(void *data) {
    dumped_class *class = data;
    g_clear_pointer(&class->fields, g_array_unref);
    g_clear_pointer(&class->statics, g_array_unref);
    g_clear_pointer(&class->reference_offsets, g_array_unref);
    g_free(class);
}

void dumped_classes_init(dumped_classes *self, snapshot *heap, unsigned id_size) {
    *self = (dumped_classes){heap, id_size, g_string_chunk_new(1 << 16),
                             .all = g_ptr_array_new_with_free_func(free_class)};
    id_map_init(&self->symbols);
    id_map_init(&self->by_id);
    id_map_init(&self->by_serial);
}

void dumped_classes_clear(dumped_classes *self) {
    g_string_chunk_free(self->text);
    id_map_clear(&self->symbols);
    id_map_clear(&self->by_id);
    id_map_clear(&self->by_serial);
    g_ptr_array_unref(self->all);
}

void dumped_symbol_add(dumped_classes *self, uint64_t id, const uint8_t *bytes, uint32_t length) {
    if (id)
        *id_map_place(&self->symbols, id) =
            (uintptr_t)g_string_chunk_insert_len(self->text, (const char *)bytes, length);
}

const char *dumped_symbol(const dumped_classes *self, uint64_t id) {
    const char *text = (const char *)id_map_find(&self->symbols, id)->value;
    return text ? text : "?";
}

dumped_class *dumped_class_get(dumped_classes *self, uint64_t id) {
    dumped_class *class = dumped_class_find(self, id);
    if (class)
        return class;
    class = g_new(dumped_class, 1);
    *class = (dumped_class){id, .name = "?"};
    g_ptr_array_add(self->all, class);
    if (id)
        *id_map_place(&self->by_id, id) = (uintptr_t) class;
    return class;
}

/* HotSpot writes java/util/Map, [B and a/B$$Lambda+0x1f; other writers use Java's own names. */
static const char *java_name(const char *dumped) {
    if (*dumped != '[' && !strchr(dumped, '/') && !strstr(dumped, "+0x"))
        return snapshot_intern(dumped);
    g_autoptr(GString) descriptor = g_string_new(*dumped == '[' ? "" : "L");
    g_string_replace(g_string_append(descriptor, dumped), "+0x", ".0x", 0);
    g_autofree char *name = dictionary_type_name(descriptor->str);
    return snapshot_intern(name);
}

static const char *const primitive_array_names[HPROF_TYPE_LIMIT] = {
    [HPROF_BOOLEAN] = "boolean[]", [HPROF_CHAR] = "char[]", [HPROF_FLOAT] = "float[]",
    [HPROF_DOUBLE] = "double[]",   [HPROF_BYTE] = "byte[]", [HPROF_SHORT] = "short[]",
    [HPROF_INT] = "int[]",         [HPROF_LONG] = "long[]",
};

void dumped_class_name(dumped_classes *self, uint64_t id, uint32_t serial, uint64_t symbol) {
    dumped_class *class = dumped_class_get(self, id);
    class->name = java_name(dumped_symbol(self, symbol));
    *id_map_place(&self->by_serial, serial + UINT64_C(1)) = (uintptr_t) class->name;
    for (hprof_type type = HPROF_BOOLEAN; type < HPROF_TYPE_LIMIT; type++) {
        if (g_str_equal(class->name, primitive_array_names[type]))
            self->primitive_arrays[type] = class;
    }
    if (g_str_equal(class->name, "java.lang.Object"))
        self->object_class = class;
    if (g_str_equal(class->name, "java.lang.Class"))
        self->class_class = class;
    if (g_str_equal(class->name, "jdk.internal.misc.Unsafe") ||
        (!self->unsafe && g_str_equal(class->name, "sun.misc.Unsafe")))
        self->unsafe = class;
}

const char *dumped_class_name_of(const dumped_classes *self, uint32_t serial) {
    const char *name = (const char *)id_map_find(&self->by_serial, serial + UINT64_C(1))->value;
    return name ? name : "?";
}

bool dumped_class_measure(const dumped_classes *self, dumped_class *class) {
    const dumped_class *each = class;
    class->record_size = 0;
    for (int depth = 0; each && each->fields && depth < DEEPEST_HIERARCHY; depth++) {
        class->record_size += each->field_bytes;
        class->is_measured = !each->super_id;
        each = dumped_class_find(self, each->super_id);
    }
    return class->is_measured;
}

static inq_strength strength_of(const dumped_classes *self, const dumped_class *class) {
    static const char *const names[] = {
        [INQ_SOFT] = "java.lang.ref.SoftReference",
        [INQ_WEAK] = "java.lang.ref.WeakReference",
        [INQ_FINAL] = "java.lang.ref.FinalReference",
        [INQ_PHANTOM] = "java.lang.ref.PhantomReference",
    };
    for (; class; class = dumped_class_find(self, class->super_id)) {
        for (inq_strength strength = INQ_PHANTOM; strength != INQ_STRONG; strength--) {
            if (g_str_equal(class->name, names[strength]))
                return strength;
        }
    }
    return INQ_STRONG;
}

static void define_value(dumped_classes *self, uint32_t shape, const dumped_field *field,
                         uint32_t offset) {
    values_define(
        self->heap->values, shape,
        (value_field){snapshot_intern(field->name), HPROF_TYPE_LETTERS[field->type], offset});
}

static bool is_field(const dumped_class *declarer, const dumped_field *field,
                     const char *class_name, const char *name) {
    return g_str_equal(field->name, name) && g_str_equal(declarer->name, class_name);
}

static void add_field(dumped_classes *self, dumped_class *class, const dumped_class *declarer,
                      const dumped_field *field, uint32_t offset) {
    if (field->type == HPROF_INT &&
        is_field(declarer, field, "jdk.internal.vm.StackChunk", "size")) {
        self->stack_class = class;
        self->stack_length_offset = offset;
    }
    if (field->type != HPROF_OBJECT) {
        define_value(self, class->shape, field, offset);
        return;
    }
    snapshot_shape *shape = &g_array_index(self->heap->shapes, snapshot_shape, class->shape);
    if (is_field(declarer, field, "java.lang.ref.Reference", "referent")) {
        shape->strength = strength_of(self, class);
        shape->referent_edge =
            shape->strength == INQ_STRONG ? SNAPSHOT_NO_EDGE : shape->labels->len;
    }
    g_array_append_val(class->reference_offsets, offset);
    snapshot_add_label(self->heap, class->shape, (edge_label){EDGE_FIELD, .name = field->name});
}

void dumped_class_shape_instances(dumped_classes *self, dumped_class *class) {
    class->shape = snapshot_add_shape(self->heap, class->name, NULL);
    class->reference_offsets = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    uint32_t offset = 0;
    for (const dumped_class *each = class; each; each = dumped_class_find(self, each->super_id)) {
        for (guint i = 0; i < each->fields->len; i++) {
            const dumped_field *field = &g_array_index(each->fields, dumped_field, i);
            add_field(self, class, each, field, offset);
            offset += hprof_type_size(field->type, self->id_size);
        }
    }
}

dumped_class *dumped_class_of_array(dumped_classes *self, uint64_t id, hprof_type element) {
    dumped_class *class = self->primitive_arrays[element];
    if (!class)
        class = dumped_class_get(self, id);
    if (class->shape)
        return class;
    if (element != HPROF_OBJECT) {
        self->primitive_arrays[element] = class;
        class->name = primitive_array_names[element];
    }
    class->element = element;
    class->shape = snapshot_add_shape(self->heap, class->name, NULL);
    g_array_index(self->heap->shapes, snapshot_shape, class->shape).is_array = true;
    if (element != HPROF_OBJECT)
        define_value(self, class->shape, &(dumped_field){.type = element}, 0);
    return class;
}

uint32_t dumped_class_shape_mirror(dumped_classes *self, const dumped_class *class) {
    static const char *const ties[] = {[MIRROR_SUPERCLASS] = "<superclass>",
                                       [MIRROR_LOADER] = "<loader>",
                                       [MIRROR_SIGNERS] = "<signers>",
                                       [MIRROR_DOMAIN] = "<protection domain>"};
    uint32_t shape = snapshot_add_shape(self->heap, "java.lang.Class", class->name);
    for (int edge = MIRROR_SUPERCLASS; edge < MIRROR_FIRST_STATIC; edge++)
        snapshot_add_label(self->heap, shape, (edge_label){EDGE_TIE, .name = ties[edge]});
    for (guint i = 0; i < class->statics->len; i++) {
        const dumped_field *field = &g_array_index(class->statics, dumped_field, i);
        edge_kind kind = *field->name == '<' ? EDGE_TIE : EDGE_STATIC; /* <resolved_references> */
        if (field->type == HPROF_OBJECT)
            snapshot_add_label(self->heap, shape, (edge_label){kind, .name = field->name});
        else /* the reader keeps each static in 8 bytes */
            define_value(self, shape, field, (i + 1) * 8 - hprof_type_size(field->type, 0));
    }
    return shape;
}
