/* The items of a heap dump record: roots, classes, instances and arrays. */
#include "exchange/hprof/hprof_parser.h"
#include "snapshot/values.h"

#include <inttypes.h>

enum {
    ELEMENTS_AT_ONCE = 1 << 12,
    LARGEST_INSTANCE = 1 << 24 /* bytes */
};

static bool read_root(hprof_parser *self, hprof_item tag) {
    static const struct {
        inq_root_kind kind;
        uint8_t ids, numbers;
    } forms[] = {
        [0] = {INQ_ROOT_VM, 1, 0},
        [HPROF_ROOT_JNI_GLOBAL] = {INQ_ROOT_JNI_GLOBAL, 2, 0},
        [HPROF_ROOT_JNI_LOCAL] = {INQ_ROOT_JNI_LOCAL, 1, 2},
        [HPROF_ROOT_JAVA_FRAME] = {INQ_ROOT_STACK, 1, 2},
        [HPROF_ROOT_NATIVE_STACK] = {INQ_ROOT_JNI_LOCAL, 1, 1},
        [HPROF_ROOT_STICKY_CLASS] = {INQ_ROOT_SYSTEM_CLASS, 1, 0},
        [HPROF_ROOT_THREAD_BLOCK] = {INQ_ROOT_STACK, 1, 1},
        [HPROF_ROOT_MONITOR] = {INQ_ROOT_MONITOR, 1, 0},
        [HPROF_ROOT_THREAD] = {INQ_ROOT_THREAD, 1, 2},
    };
    unsigned form = tag == HPROF_ROOT_UNKNOWN ? 0 : tag;
    unsigned numbers = forms[form].numbers;
    const uint8_t *bytes = hprof_take(self, forms[form].ids * self->id_size + numbers * 4);
    if (!bytes)
        return false;
    bool has_depth = numbers == 2 && tag != HPROF_ROOT_THREAD;
    dumped_root root = {hprof_id(bytes, self->id_size), forms[form].kind,
                        numbers ? hprof_u4(bytes + self->id_size) : 0,
                        has_depth ? hprof_u4(bytes + self->id_size + 4) : UINT32_MAX};
    g_array_append_val(self->threads.roots, root);
    return true;
}

static bool read_number(hprof_parser *self, unsigned size, uint64_t *number) {
    const uint8_t *bytes = hprof_take(self, size);
    *number = 0;
    for (unsigned i = 0; bytes && i < size; i++)
        *number = *number << 8 | bytes[i];
    return bytes != NULL;
}

/* A class's constants, statics or fields. Only the last have no values. */
static bool read_fields(hprof_parser *self, unsigned name_size, bool has_values, GArray *fields) {
    uint64_t count, name, type, value = 0;
    if (!read_number(self, 2, &count))
        return false;
    while (count-- > 0) {
        if (!read_number(self, name_size, &name) || !read_number(self, 1, &type))
            return false;
        if (!hprof_type_size(type, self->id_size))
            return hprof_damaged(self, "a class has a field of unknown type %" PRIu64, type);
        if (has_values && !read_number(self, hprof_type_size(type, self->id_size), &value))
            return false;
        dumped_field field = {dumped_symbol(&self->classes, name), type, value};
        if (fields)
            g_array_append_val(fields, field);
    }
    return true;
}

static bool has_room(hprof_parser *self, uint64_t edges) {
    return G_LIKELY(self->nodes.edge_count + edges < DUMPED_LIMIT) ||
           hprof_damaged(self, "Inquest reads no more than 4 billion objects and references");
}

static void add_mirror(hprof_parser *self, dumped_class *class, const uint64_t *ties) {
    uint64_t *targets = dumped_nodes_room(&self->nodes, MIRROR_FIRST_STATIC + class->statics->len);
    memcpy(targets, ties, MIRROR_FIRST_STATIC * sizeof *ties);
    size_t edges = MIRROR_FIRST_STATIC;
    g_autofree uint64_t *values = g_new(uint64_t, class->statics->len + 1);
    for (guint i = 0; i < class->statics->len; i++) {
        const dumped_field *field = &g_array_index(class->statics, dumped_field, i);
        values[i] = GUINT64_TO_BE(field->value);
        if (field->type == HPROF_OBJECT)
            targets[edges++] = field->value;
    }
    class->mirror = dumped_nodes_add(&self->nodes, class->id,
                                     dumped_class_shape_mirror(&self->classes, class), 0, edges);
    if (self->keeps_values)
        values_keep(self->nodes.heap->values, class->mirror, (const uint8_t *)values,
                    class->statics->len * sizeof *values, false);
}

static bool read_class(hprof_parser *self) {
    unsigned id_size = self->id_size;
    const uint8_t *head = hprof_take(self, 7 * id_size + 8);
    if (!head)
        return false;
    dumped_class *class = dumped_class_get(&self->classes, hprof_id(head, id_size));
    uint64_t ties[MIRROR_FIRST_STATIC] = {self->classes.class_class ? self->classes.class_class->id
                                                                    : 0};
    for (unsigned edge = MIRROR_SUPERCLASS; edge < MIRROR_FIRST_STATIC; edge++)
        ties[edge] = hprof_id(head + 4 + edge * id_size, id_size);
    uint32_t stated_size = hprof_u4(head + 7 * id_size + 4);

    g_autoptr(GArray) statics = g_array_new(FALSE, FALSE, sizeof(dumped_field));
    g_autoptr(GArray) fields = g_array_new(FALSE, FALSE, sizeof(dumped_field));
    if (!read_fields(self, 2, true, NULL) || !read_fields(self, id_size, true, statics) ||
        !read_fields(self, id_size, false, fields) ||
        !has_room(self, MIRROR_FIRST_STATIC + statics->len))
        return false;
    if (class->fields) /* JDK 8 dumps some twice */
        return true;
    class->stated_size = stated_size;
    class->super_id = ties[MIRROR_SUPERCLASS];
    class->statics = g_steal_pointer(&statics);
    for (guint i = 0; i < fields->len; i++)
        class->field_bytes += hprof_type_size(g_array_index(fields, dumped_field, i).type, id_size);
    class->fields = g_steal_pointer(&fields);
    add_mirror(self, class, ties);
    return true;
}

/* A shape has a label for each inherited field, so none is made before an instance shows them. */
static inline bool add_instance(hprof_parser *self, uint64_t id, dumped_class *class,
                                const uint8_t *values) {
    if (G_UNLIKELY(!class->shape))
        dumped_class_shape_instances(&self->classes, class);
    const uint32_t *offsets = (const uint32_t *)class->reference_offsets->data;
    size_t count = class->reference_offsets->len;
    if (!has_room(self, SNAPSHOT_FIRST_SLOT + count))
        return false;
    uint64_t *targets = dumped_nodes_room(&self->nodes, SNAPSHOT_FIRST_SLOT + count);
    *targets++ = class->id;
    for (size_t i = 0; i < count; i++)
        targets[i] = hprof_id(values + offsets[i], self->id_size);
    uint32_t length = class == self->classes.stack_class
                          ? hprof_u4(values + self->classes.stack_length_offset)
                          : 0;
    snapshot_node node =
        dumped_nodes_add(&self->nodes, id, class->shape, length, SNAPSHOT_FIRST_SLOT + count);
    if (G_UNLIKELY(self->keeps_values) && class->record_size > count * self->id_size)
        values_keep(self->nodes.heap->values, node, values, class->record_size, false);
    return true;
}

typedef struct early_instance {
    uint64_t id, class_id;
    uint32_t size;
    uint8_t values[];
} early_instance;

static bool put_off(hprof_parser *self, uint64_t id, uint64_t class_id, uint32_t size) {
    const uint8_t *values = hprof_take(self, size);
    if (!values)
        return false;
    early_instance *kept = g_malloc(sizeof *kept + size);
    *kept = (early_instance){id, class_id, size};
    memcpy(kept->values, values, size);
    g_ptr_array_add(self->early, kept);
    return true;
}

static inline dumped_class *class_of_instance(hprof_parser *self, uint64_t id) {
    dumped_class *class = dumped_class_find(&self->classes, id);
    if (!class || class->element)
        return NULL;
    return G_LIKELY(class->is_measured) || dumped_class_measure(&self->classes, class) ? class
                                                                                       : NULL;
}

static inline bool read_instance(hprof_parser *self) {
    unsigned id_size = self->id_size;
    const uint8_t *head = hprof_take(self, 2 * id_size + 8);
    if (!head)
        return false;
    uint64_t id = hprof_id(head, id_size), class_id = hprof_id(head + id_size + 4, id_size);
    uint32_t size = hprof_u4(head + 2 * id_size + 4);
    if (G_UNLIKELY(size > LARGEST_INSTANCE))
        return hprof_damaged(self, "an instance claims to have %" PRIu32 " bytes", size);
    dumped_class *class = class_of_instance(self, class_id);
    if (G_UNLIKELY(!class))
        return put_off(self, id, class_id, size);
    if (G_UNLIKELY(size != class->record_size))
        return hprof_damaged(self, "an instance of %s has %" PRIu32 " bytes, not %" PRIu32,
                             class->name, size, class->record_size);
    const uint8_t *values = hprof_take(self, size);
    return values && add_instance(self, id, class, values);
}

size_t hprof_add_early_instances(hprof_parser *self) {
    size_t left_out = 0;
    for (guint i = 0; i < self->early->len; i++) {
        const early_instance *each = self->early->pdata[i];
        dumped_class *class = class_of_instance(self, each->class_id);
        left_out += !class || class->record_size != each->size ||
                    !add_instance(self, each->id, class, each->values);
    }
    return left_out;
}

static const dumped_class *class_of_array(hprof_parser *self, uint64_t id, hprof_type element) {
    const dumped_class *class = dumped_class_of_array(&self->classes, id, element);
    if (class->element == element)
        return class;
    hprof_damaged(self, "this array's class, %s, has other contents elsewhere", class->name);
    return NULL;
}

/* The nulls at an array's end get no edges: a table that is far too large is a common way to run
 * out of memory. */
static bool read_elements(hprof_parser *self, uint32_t length, size_t *edges) {
    unsigned id_size = self->id_size;
    for (uint64_t done = 0; done < length; done += ELEMENTS_AT_ONCE) {
        uint32_t count = MIN(length - done, ELEMENTS_AT_ONCE);
        const uint8_t *ids = hprof_bytes_take(self->in, count * id_size);
        if (!ids)
            return false;
        while (count && !hprof_id(ids + (count - 1) * id_size, id_size))
            count--;
        if (!count)
            continue;
        size_t first = SNAPSHOT_FIRST_SLOT + done, end = first + count;
        if (!has_room(self, end) || !hprof_spend(self, (end - *edges) * HPROF_SLOT_COST))
            return false;
        uint64_t *targets = dumped_nodes_room(&self->nodes, end);
        memset(targets + *edges, 0, (first - *edges) * sizeof *targets);
        for (uint32_t i = 0; i < count; i++)
            targets[first + i] = hprof_id(ids + i * id_size, id_size);
        *edges = end;
    }
    return true;
}

static bool read_object_array(hprof_parser *self) {
    unsigned id_size = self->id_size;
    const uint8_t *head = hprof_take(self, 2 * id_size + 8);
    if (!head)
        return false;
    uint64_t id = hprof_id(head, id_size), class_id = hprof_id(head + id_size + 8, id_size);
    uint32_t length = hprof_u4(head + id_size + 4);
    const dumped_class *class = class_of_array(self, class_id, HPROF_OBJECT);
    size_t edges = SNAPSHOT_FIRST_SLOT;
    if (!class || !hprof_claim(self, (uint64_t)length * id_size) || !has_room(self, edges))
        return false;
    *dumped_nodes_room(&self->nodes, edges) = class_id;
    if (!read_elements(self, length, &edges))
        return false;
    self->cut_arrays += (uint64_t)length * id_size >= HPROF_LARGEST_ARRAY;
    dumped_nodes_add(&self->nodes, id, class->shape, length, edges);
    return true;
}

static bool read_primitive_array(hprof_parser *self) {
    const uint8_t *head = hprof_take(self, self->id_size + 9);
    if (!head)
        return false;
    uint64_t id = hprof_id(head, self->id_size);
    uint32_t length = hprof_u4(head + self->id_size + 4);
    hprof_type type = head[self->id_size + 8];
    unsigned width = hprof_type_size(type, 0);
    if (!width)
        return hprof_damaged(self, "an array has elements of unknown type %u", type);
    const dumped_class *class = class_of_array(self, 0, type);
    if (!class)
        return false;
    uint64_t size = (uint64_t)length * width;
    self->cut_arrays += size >= HPROF_LARGEST_ARRAY;
    uint32_t shown = MIN(size, VALUES_ARRAY_BYTES);
    const uint8_t *start = hprof_claim(self, size) ? hprof_bytes_take(self->in, shown) : NULL;
    if (!start || !has_room(self, SNAPSHOT_FIRST_SLOT))
        return false;
    snapshot *heap = self->nodes.heap;
    bool is_text = type == HPROF_BYTE || type == HPROF_CHAR;
    if (self->keeps_values || (is_text && is_stock_thread_name(start, shown, width)))
        values_keep(heap->values, heap->node_limit, start, shown, shown < size);
    if (shown < size && !hprof_bytes_skip(self->in, size - shown))
        return false;
    *dumped_nodes_room(&self->nodes, SNAPSHOT_FIRST_SLOT) = class->id;
    dumped_nodes_add(&self->nodes, id, class->shape, length, SNAPSHOT_FIRST_SLOT);
    return true;
}

static inline bool read_item(hprof_parser *self, hprof_item tag) {
    switch (tag) {
    case HPROF_INSTANCE:
        return read_instance(self);
    case HPROF_PRIMITIVE_ARRAY:
        return read_primitive_array(self);
    case HPROF_OBJECT_ARRAY:
        return read_object_array(self);
    case HPROF_CLASS:
        return read_class(self);
    default:
        if (tag == HPROF_ROOT_UNKNOWN || (tag >= HPROF_ROOT_JNI_GLOBAL && tag <= HPROF_ROOT_THREAD))
            return read_root(self, tag);
        return hprof_damaged(self, "the heap has an item of unknown kind 0x%02x", tag);
    }
}

bool hprof_read_items(hprof_parser *self) {
    while (self->left) {
        self->start = hprof_bytes_offset(self->in);
        const uint8_t *tag = hprof_take(self, 1);
        if (!tag || !hprof_spend(self, HPROF_ITEM_COST) || !read_item(self, *tag))
            return false;
    }
    return true;
}
