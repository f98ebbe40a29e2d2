#include "exchange/hprof/hprof_export.h"
#include "exchange/class_words.h"
#include "exchange/hprof/hprof_format.h"
#include "exchange/hprof/hprof_roots.h"
#include "exchange/sink.h"

enum {
    ID = 8,       /* bytes */
    NO_TRACE = 1, /* the serial of an empty stack trace; threads' follow */
    SEGMENT_BYTES = 1 << 20,
    CLASS_HEAD = 1 + ID + 4 + 6 * ID + 4 + 3 * 2,
    INSTANCE_HEAD = 1 + ID + 4 + ID + 4,
    OBJECT_ARRAY_HEAD = 1 + ID + 4 + 4 + ID,
    PRIMITIVE_ARRAY_HEAD = 1 + ID + 4 + 4 + 1,
};

/* Objects keep their ids, so that `inquest why` knows them. Ids that are made up lie above. */
#define MADE_UP_CLASSES (UINT64_C(1) << 62)

typedef struct class_plan {
    uint64_t id; /* 0 if the dump leaves it out */
    heap_ref mirror;
    bool is_needed;
    uint32_t value_bytes; /* of an instance */
    hprof_type element;   /* of an array, or 0 */
} class_plan;

typedef struct dump {
    const live_heap *heap;
    const inq_trace *trace;
    class_plan *classes;
    inq_class_id class_limit;
    GHashTable *names;                     /* their ids */
    GHashTable *threads;                   /* their serials, by thread id */
    uint32_t reference_size, array_header; /* in the JVM */
    sink to;
} dump;

static inline void put(dump *self, uint64_t number, size_t size) {
    uint64_t big = GUINT64_TO_BE(number);
    sink_bytes(&self->to, (const char *)&big + sizeof big - size, size);
}

static void put_zeros(dump *self, uint64_t count) {
    static const char zeros[4096];
    for (; count > sizeof zeros; count -= sizeof zeros)
        sink_bytes(&self->to, zeros, sizeof zeros);
    sink_bytes(&self->to, zeros, count);
}

static inline void put_ref(dump *self, heap_ref ref) {
    put(self, self->heap->objects[ref].id, ID);
}

static void begin_record(dump *self, hprof_record tag, uint64_t length) {
    put(self, tag, 1);
    put(self, 0, 4);
    put(self, length, 4);
}

/* Writes a record for a new name, so all must have been asked for before the heap starts. */
static uint64_t name_id(dump *self, const char *name) {
    guint id = GPOINTER_TO_UINT(g_hash_table_lookup(self->names, name));
    if (!id) {
        id = g_hash_table_size(self->names) + 1;
        g_hash_table_insert(self->names, g_strdup(name), GUINT_TO_POINTER(id));
        begin_record(self, HPROF_UTF8, ID + strlen(name));
        put(self, id, ID);
        sink_text(&self->to, name);
    }
    return id;
}

static hprof_type type_of(bool is_reference, char letter) {
    static const char letters[] = HPROF_TYPE_LETTERS;
    const char *known = letter ? strchr(letters + HPROF_BOOLEAN, letter) : NULL;
    return is_reference ? HPROF_OBJECT : known ? (hprof_type)(known - letters) : HPROF_BYTE;
}

static hprof_type field_type(const inq_field *field) {
    return type_of(field->is_reference, field->descriptor[0]);
}

/* Its superclass has been planned. */
static void plan_class(dump *self, inq_class_id id) {
    class_plan *plan = &self->classes[id];
    const inq_class *class = inq_trace_class(self->trace, id);
    plan->id = plan->mirror ? self->heap->objects[plan->mirror].id : MADE_UP_CLASSES + id;
    if (class->element_size)
        plan->element = type_of(class->holds_references, class->descriptor[1]);
    if (class->super_id)
        plan->value_bytes = self->classes[class->super_id].value_bytes;
    for (uint32_t i = 0; i < class->field_count; i++) {
        const inq_field *field = inq_trace_field(self->trace, class->first_field + i);
        plan->value_bytes += field->flags & INQ_STATIC ? 0 : hprof_type_size(field_type(field), ID);
    }
}

static void plan_classes(dump *self) {
    const live_heap *heap = self->heap;
    for (size_t i = 0; i < heap->count; i++) {
        const live_object *object = &heap->objects[heap->order[i]];
        if (object->is_mirror && !self->classes[object->mirrored].mirror)
            self->classes[object->mirrored].mirror = heap->order[i];
        self->classes[object->class_id].is_needed = true;
    }
    for (inq_class_id id = self->class_limit; id--;) { /* a superclass has the smaller id */
        inq_class_id super = inq_trace_class(self->trace, id)->super_id;
        self->classes[id].is_needed |= self->classes[id].mirror != 0;
        self->classes[super].is_needed |= super && self->classes[id].is_needed;
    }
    for (inq_class_id id = 0; id < self->class_limit; id++) {
        const inq_class *class = inq_trace_class(self->trace, id);
        if (self->classes[id].is_needed)
            plan_class(self, id);
        if (class->holds_references)
            self->reference_size = class->element_size;
        if (class->element_size == 1)
            self->array_header = class->size;
    }
}

typedef struct member {
    uint64_t name;
    hprof_type type;
    uint64_t value;
} member;

/* Analysers read the sizes of headers and references from Unsafe's constants, which a trace's array
 * classes give away. */
static uint64_t constant_of(const dump *self, const inq_class *holder, const inq_field *field) {
    if (!g_str_equal(holder->name, "jdk.internal.misc.Unsafe") &&
        !g_str_equal(holder->name, "sun.misc.Unsafe"))
        return 0;
    if (g_str_equal(field->name, "ARRAY_OBJECT_INDEX_SCALE"))
        return self->reference_size;
    return g_str_equal(field->name, "ARRAY_BYTE_BASE_OFFSET") ? self->array_header : 0;
}

/* The format has no place for the fields of a java.lang.Class. They become statics in angle
 * brackets, like HotSpot's own <resolved_references>, so that what they hold stays reachable. */
static void add_mirror_fields(dump *self, const live_object *mirror, GArray *statics) {
    for (uint32_t slot = 0; slot < mirror->slot_count; slot++) {
        const inq_field *field =
            inq_trace_field(self->trace, live_slot_field(self->heap, mirror, slot));
        heap_ref value = live_slots(self->heap, mirror)[slot];
        if (value && !(field->flags & INQ_STATIC)) {
            g_autofree char *name = g_strdup_printf("<%s>", field->name);
            g_array_append_vals(
                statics,
                &(member){name_id(self, name), HPROF_OBJECT, self->heap->objects[value].id}, 1);
        }
    }
}

static GArray *members_of(dump *self, inq_class_id id, bool statics) {
    const inq_class *class = inq_trace_class(self->trace, id);
    const live_object *mirror = &self->heap->objects[self->classes[id].mirror];
    GArray *members = g_array_new(FALSE, FALSE, sizeof(member));
    for (inq_field_id i = class->first_field; i < class->first_field + class->field_count; i++) {
        const inq_field *field = inq_trace_field(self->trace, i);
        uint32_t slot = live_field_slot(self->heap, i);
        bool has_slot = statics && slot < mirror->slot_count;
        uint64_t value = has_slot ? self->heap->objects[live_slots(self->heap, mirror)[slot]].id
                                  : constant_of(self, class, field);
        if ((bool)(field->flags & INQ_STATIC) == statics)
            g_array_append_vals(members,
                                &(member){name_id(self, field->name), field_type(field), value}, 1);
    }
    if (statics)
        add_mirror_fields(self, mirror, members);
    return g_array_set_size(members, MIN(members->len, UINT16_MAX));
}

static void write_class_names(dump *self, inq_class_id id) {
    g_autofree char *name = internal_name(inq_trace_class(self->trace, id));
    uint64_t named = name_id(self, name);
    begin_record(self, HPROF_LOAD_CLASS, 4 + ID + 4 + ID);
    put(self, id + 1, 4);
    put(self, self->classes[id].id, ID);
    put(self, NO_TRACE, 4);
    put(self, named, ID);
    g_array_unref(members_of(self, id, true));
    g_array_unref(members_of(self, id, false));
}

static void put_members(dump *self, const GArray *members, bool with_values) {
    put(self, members->len, 2);
    for (guint i = 0; i < members->len; i++) {
        const member *each = &g_array_index(members, member, i);
        put(self, each->name, ID);
        put(self, each->type, 1);
        if (with_values)
            put(self, each->value, hprof_type_size(each->type, ID));
    }
}

/* Where Object has a size, VisualVM believes the sizes that a dump gives, and takes Object's for an
 * id and a reference. Otherwise it would guess them from strings that are blank here. */
static uint32_t instance_size(const dump *self, inq_class_id id) {
    const inq_class *class = inq_trace_class(self->trace, id);
    if (g_str_equal(class->name, "java.lang.Object"))
        return ID + self->reference_size;
    return class->element_size ? 0 : class->size;
}

static void write_class(dump *self, inq_class_id id) {
    g_autoptr(GArray) statics = members_of(self, id, true);
    g_autoptr(GArray) fields = members_of(self, id, false);
    uint64_t length = CLASS_HEAD + (statics->len + fields->len) * (ID + 1);
    for (guint i = 0; i < statics->len; i++)
        length += hprof_type_size(g_array_index(statics, member, i).type, ID);
    inq_class_id super = inq_trace_class(self->trace, id)->super_id;
    begin_record(self, HPROF_HEAP_SEGMENT, length);
    put(self, HPROF_CLASS, 1);
    put(self, self->classes[id].id, ID);
    put(self, NO_TRACE, 4);
    put(self, super ? self->classes[super].id : 0, ID);
    put_ref(self, self->heap->classes[id].loader);
    put_zeros(self, 4 * ID);
    put(self, instance_size(self, id), 4);
    put(self, 0, 2);
    put_members(self, statics, true);
    put_members(self, fields, false);
}

static uint32_t length_of(const live_object *array, hprof_type element) {
    return MIN(array->length, HPROF_LARGEST_ARRAY >> __builtin_ctz(hprof_type_size(element, ID)));
}

/* 0 for a java.lang.Class that has been written as a class. */
static uint64_t item_bytes(const dump *self, heap_ref ref) {
    const live_object *object = &self->heap->objects[ref];
    const class_plan *plan = &self->classes[object->class_id];
    if (object->is_mirror && self->classes[object->mirrored].mirror == ref)
        return 0;
    if (!plan->element)
        return INSTANCE_HEAD + plan->value_bytes;
    return (plan->element == HPROF_OBJECT ? OBJECT_ARRAY_HEAD : PRIMITIVE_ARRAY_HEAD) +
           (uint64_t)length_of(object, plan->element) * hprof_type_size(plan->element, ID);
}

static void put_fields(dump *self, const live_object *object) {
    for (inq_class_id id = object->class_id; id;) {
        const inq_class *class = inq_trace_class(self->trace, id);
        for (inq_field_id i = class->first_field; i < class->first_field + class->field_count;
             i++) {
            const inq_field *field = inq_trace_field(self->trace, i);
            uint32_t slot = live_field_slot(self->heap, i);
            if (field->flags & INQ_STATIC)
                continue;
            if (field->is_reference && slot < object->slot_count)
                put_ref(self, live_slots(self->heap, object)[slot]);
            else
                put_zeros(self, hprof_type_size(field_type(field), ID));
        }
        id = class->super_id;
    }
}

static void put_object(dump *self, const live_object *object) {
    const class_plan *plan = &self->classes[object->class_id];
    put(self,
        !plan->element                  ? HPROF_INSTANCE
        : plan->element == HPROF_OBJECT ? HPROF_OBJECT_ARRAY
                                        : HPROF_PRIMITIVE_ARRAY,
        1);
    put(self, object->id, ID);
    put(self, NO_TRACE, 4);
    if (!plan->element) {
        put(self, plan->id, ID);
        put(self, plan->value_bytes, 4);
        put_fields(self, object);
        return;
    }
    uint32_t length = length_of(object, plan->element);
    put(self, length, 4);
    if (plan->element == HPROF_OBJECT) {
        put(self, plan->id, ID);
        for (uint32_t i = 0; i < length; i++)
            put_ref(self, live_slots(self->heap, object)[i]);
    } else {
        put(self, plan->element, 1);
        put_zeros(self, (uint64_t)length * hprof_type_size(plan->element, ID));
    }
}

static void write_objects(dump *self) {
    const live_heap *heap = self->heap;
    for (size_t next = 0, end = 0; next < heap->count && !self->to.error;) {
        uint64_t length = 0;
        while (end < heap->count && length < SEGMENT_BYTES)
            length += item_bytes(self, heap->order[end++]);
        if (length > 0)
            begin_record(self, HPROF_HEAP_SEGMENT, length);
        for (; next < end; next++) {
            if (item_bytes(self, heap->order[next]) > 0)
                put_object(self, &heap->objects[heap->order[next]]);
        }
    }
}

static void write_trace(dump *self, uint32_t thread_serial) {
    begin_record(self, HPROF_TRACE, 3 * 4);
    put(self, NO_TRACE + thread_serial, 4);
    put(self, thread_serial, 4);
    put(self, 0, 4);
}

/* A thread can be a root twice: from its start, and in a snapshot. Only one is kept. */
static void number_threads(dump *self, GArray *roots) {
    for (guint i = 0; i < roots->len; i++) {
        live_root *root = &g_array_index(roots, live_root, i);
        if (root->kind != INQ_ROOT_THREAD)
            continue;
        if (!root->thread || g_hash_table_contains(self->threads, GSIZE_TO_POINTER(root->thread))) {
            root->kind = INQ_ROOT_VM;
            continue;
        }
        guint serial = g_hash_table_size(self->threads) + 1;
        g_hash_table_insert(self->threads, GSIZE_TO_POINTER(root->thread),
                            GUINT_TO_POINTER(serial));
        write_trace(self, serial);
    }
}

static hprof_item root_tag(const dump *self, const live_root *root, bool has_thread) {
    switch (root->kind) {
    case INQ_ROOT_THREAD:
        return HPROF_ROOT_THREAD;
    case INQ_ROOT_STACK:
        return has_thread ? HPROF_ROOT_JAVA_FRAME : HPROF_ROOT_UNKNOWN;
    case INQ_ROOT_JNI_LOCAL:
        return has_thread ? HPROF_ROOT_JNI_LOCAL : HPROF_ROOT_UNKNOWN;
    case INQ_ROOT_JNI_GLOBAL:
        return HPROF_ROOT_JNI_GLOBAL;
    case INQ_ROOT_MONITOR:
        return HPROF_ROOT_MONITOR;
    case INQ_ROOT_SYSTEM_CLASS:
        return self->heap->objects[root->ref].is_mirror ? HPROF_ROOT_STICKY_CLASS
                                                        : HPROF_ROOT_UNKNOWN;
    default:
        return HPROF_ROOT_UNKNOWN;
    }
}

static void write_root(dump *self, const live_root *root) {
    guint serial =
        GPOINTER_TO_UINT(g_hash_table_lookup(self->threads, GSIZE_TO_POINTER(root->thread)));
    hprof_item tag = root_tag(self, root, serial > 0);
    bool is_in_thread =
        tag == HPROF_ROOT_THREAD || tag == HPROF_ROOT_JAVA_FRAME || tag == HPROF_ROOT_JNI_LOCAL;
    begin_record(self, HPROF_HEAP_SEGMENT,
                 1 + ID + (is_in_thread || tag == HPROF_ROOT_JNI_GLOBAL ? 8 : 0));
    put(self, tag, 1);
    put_ref(self, root->ref);
    if (is_in_thread) {
        put(self, serial, 4);
        put(self, tag == HPROF_ROOT_THREAD ? NO_TRACE + serial : UINT32_MAX, 4);
    } else if (tag == HPROF_ROOT_JNI_GLOBAL) {
        put_zeros(self, ID);
    }
}

static void write_header(dump *self) {
    const char *started = inq_trace_property(self->trace, "started");
    g_autoptr(GDateTime) start = started ? g_date_time_new_from_iso8601(started, NULL) : NULL;
    sink_bytes(&self->to, HPROF_MAGIC, sizeof HPROF_MAGIC);
    put(self, ID, 4);
    put(self,
        (start ? (uint64_t)g_date_time_to_unix(start) * 1000 : 0) + self->heap->nanos / 1000000, 8);
}

int hprof_export(const live_heap *heap, FILE *out) {
    inq_class_id class_limit = inq_trace_limits(heap->trace).classes;
    g_autofree class_plan *classes = g_new0(class_plan, class_limit);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) threads = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) roots = hprof_roots(heap);
    dump self = {heap,    heap->trace,         classes,      class_limit, names,
                 threads, .reference_size = 4, .to.out = out};
    plan_classes(&self);

    write_header(&self);
    for (inq_class_id id = 0; id < class_limit; id++) {
        if (classes[id].id)
            write_class_names(&self, id);
    }
    write_trace(&self, 0);
    number_threads(&self, roots);
    for (inq_class_id id = 0; id < class_limit; id++) {
        if (classes[id].id)
            write_class(&self, id);
    }
    write_objects(&self);
    for (guint i = 0; i < roots->len; i++)
        write_root(&self, &g_array_index(roots, live_root, i));
    begin_record(&self, HPROF_HEAP_END, 0);
    sink_flush(&self.to);
    return self.to.error;
}
