/*
 * The layout comes from Unsafe's constants, which every JVM has set. Fields then give an instance's
 * size, but for those that the VM injects and the padding that it adds. Ids are addresses, and most
 * collectors dump in their order, so the distance to the next object corrects that.
 */
#include "exchange/hprof/hprof_sizes.h"

enum {
    LEAST_ALIGNMENT = 8,
    GREATEST_ALIGNMENT = 256,
    MOST_INJECTED = 56,      /* bytes; a longer gap may be a hole, unless it is usual */
    GREATEST_PADDED = 1024,  /* the size of an object with @Contended fields */
    INJECTED_IN_MIRROR = 36, /* bytes, if no mirror of a primitive type shows how many */
};

static uint64_t static_value(const dumped_class *class, const char *name) {
    for (guint i = 0; class && class->statics && i < class->statics->len; i++) {
        if (g_str_equal(g_array_index(class->statics, dumped_field, i).name, name))
            return g_array_index(class->statics, dumped_field, i).value;
    }
    return 0;
}

static object_layout find_layout(const dumped_classes *classes) {
    uint64_t header = static_value(classes->unsafe, "ARRAY_BYTE_BASE_OFFSET");
    uint64_t reference = static_value(classes->unsafe, "ARRAY_OBJECT_INDEX_SCALE");
    if (header < 12 || header > 24 || (reference != 4 && reference != 8))
        return (object_layout){classes->id_size == 4 ? 12 : 16, 4, LEAST_ALIGNMENT};
    uint64_t bits = GREATEST_ALIGNMENT;
    for (snapshot_node node = 1; node < classes->heap->node_limit; node++)
        bits |= classes->heap->ids[node];
    return (object_layout){header, reference, MAX(bits & -bits, LEAST_ALIGNMENT)};
}

static uint64_t size_of_fields(const GArray *fields, object_layout layout) {
    uint64_t size = 0;
    for (guint i = 0; fields && i < fields->len; i++) {
        const dumped_field *field = &g_array_index(fields, dumped_field, i);
        if (*field->name != '<')
            size += object_layout_width(layout, HPROF_TYPE_LETTERS[field->type]);
    }
    return size;
}

typedef struct shape_size {
    char element;  /* as in a descriptor; 0 unless an array */
    uint64_t size; /* without any stack */
    uint64_t least_gap, times_seen, instances;
} shape_size;

/* An exported trace states the JVM's own sizes. HotSpot states none, and so 0 for Object. */
static bool states_sizes(const dumped_classes *classes) {
    return classes->object_class && classes->object_class->stated_size;
}

static shape_size size_by_fields(const dumped_classes *classes, const dumped_class *class,
                                 object_layout layout) {
    if (class->element)
        return (shape_size){.element = HPROF_TYPE_LETTERS[class->element]};
    uint64_t size = MIN(layout.array_header - 4, 16); /* an array's header, less its length */
    for (const dumped_class *each = class; each; each = dumped_class_find(classes, each->super_id))
        size += size_of_fields(each->fields, layout);
    if (states_sizes(classes) && class != classes->object_class)
        size = MAX(size, class->stated_size);
    return (shape_size){.size = object_layout_align(layout, size), .least_gap = UINT64_MAX};
}

/* Mirrors lie among the other objects, but are dumped apart. */
static uint64_t gap_before_mirror(const dumped_classes *classes, uint64_t id, uint64_t size,
                                  uint64_t gap) {
    for (; size < MIN(gap, GREATEST_PADDED); size += LEAST_ALIGNMENT) {
        if (dumped_class_find(classes, id + size))
            return size;
    }
    return gap;
}

static void note_gap(const dumped_classes *classes, shape_size *shape, uint64_t id, uint64_t gap) {
    shape->instances++;
    if (gap != shape->least_gap && shape->least_gap > shape->size)
        gap = gap_before_mirror(classes, id, shape->size, gap);
    shape->times_seen = gap < shape->least_gap ? 1 : shape->times_seen + (gap == shape->least_gap);
    shape->least_gap = MIN(shape->least_gap, gap);
}

/* A StackChunk's frames follow its fields, and then a bit for each place that a reference can have.
 */
static uint64_t size_of_stack(uint64_t words, unsigned word_size, object_layout layout) {
    uint64_t bits = words * word_size / layout.reference, word_bits = word_size * CHAR_BIT;
    return (words + (bits + word_bits - 1) / word_bits) * word_size;
}

/* Leaves in the snapshot's sizes only what differs within a class: all of an array, and a stack.
 * Returns whether the objects lie one after another, as far as the arrays show. */
static bool measure_gaps(const dumped_classes *classes, shape_size *shapes, object_layout layout) {
    snapshot *heap = classes->heap;
    uint64_t arrays = 0, snug_arrays = 0;
    for (snapshot_node node = 1; node < heap->node_limit; node++) {
        shape_size *shape = &shapes[heap->shape_of[node]];
        uint64_t gap = node + 1 < heap->node_limit ? heap->ids[node + 1] - heap->ids[node] : 0;
        if (shape->element) {
            heap->sizes[node] = object_layout_array_size(layout, shape->element, heap->sizes[node]);
            arrays++;
            snug_arrays += gap == heap->sizes[node];
            continue;
        }
        uint64_t stack =
            heap->sizes[node] ? size_of_stack(heap->sizes[node], classes->id_size, layout) : 0;
        heap->sizes[node] = stack;
        if (gap >= shape->size + stack && shape->size)
            note_gap(classes, shape, heap->ids[node] + stack, gap - stack);
    }
    return snug_arrays > arrays / 4 * 3;
}

static void correct_by_gaps(shape_size *shape) {
    bool is_usual = shape->times_seen > 1 && 2 * shape->times_seen > shape->instances;
    if (shape->times_seen && (shape->least_gap - shape->size <= MOST_INJECTED ||
                              (is_usual && shape->least_gap < GREATEST_PADDED)))
        shape->size = shape->least_gap;
}

object_layout hprof_measure(const dumped_classes *classes) {
    snapshot *heap = classes->heap;
    object_layout layout = find_layout(classes);
    g_autofree shape_size *shapes = g_new0(shape_size, heap->shapes->len);
    for (guint i = 0; i < classes->all->len; i++) {
        const dumped_class *class = classes->all->pdata[i];
        if (class->shape)
            shapes[class->shape] = size_by_fields(classes, class, layout);
    }
    bool is_in_order = measure_gaps(classes, shapes, layout);
    for (guint i = 0; is_in_order && i < heap->shapes->len; i++)
        correct_by_gaps(&shapes[i]);

    const dumped_class *class_class = classes->class_class;
    uint64_t mirror_size = class_class ? shapes[class_class->shape].size : 0;
    if (class_class && states_sizes(classes))
        mirror_size = class_class->stated_size;
    else if (class_class && !(is_in_order && shapes[class_class->shape].times_seen))
        mirror_size += INJECTED_IN_MIRROR;
    for (guint i = 0; i < classes->all->len; i++) {
        const dumped_class *class = classes->all->pdata[i];
        if (class->mirror)
            shapes[heap->shape_of[class->mirror]].size =
                object_layout_align(layout, mirror_size + size_of_fields(class->statics, layout));
    }
    for (snapshot_node node = 1; node < heap->node_limit; node++)
        heap->sizes[node] =
            object_layout_align(layout, heap->sizes[node] + shapes[heap->shape_of[node]].size);
    return layout;
}
