#include "exchange/text/text_revision.h"

#include "exchange/text/text_names.h"

enum {
    LENGTH_BYTES = 4 /* what an array's header has beyond an instance's */
};

typedef struct revision {
    imported_classes *classes;
    object_layout layout;
    trace_writer *to;
    inq_field_id field_count;
} revision;

static imported_field *nth_field(const revision *self, const imported_class *class, guint n) {
    return imported_field_at(self->classes, g_array_index(class->fields, inq_field_id, n));
}

static const imported_class *first_of_name(const revision *self, const imported_class *class) {
    return class->namesake_of ? imported_class_at(self->classes, class->namesake_of) : class;
}

static bool has_field(const revision *self, const imported_class *class, const char *name,
                      const char *descriptor) {
    for (guint i = 0; i < class->fields->len; i++) {
        const imported_field *field = nth_field(self, class, i);
        if (g_str_equal(field->name, name) && g_str_equal(field->descriptor, descriptor))
            return true;
    }
    return false;
}

/* Only class.txt tells a subclass of SoftReference, and nothing one of PhantomReference. */
static inq_strength strength_of(const revision *self, const imported_class *class) {
    if (slice_is(class->name, "java/lang/ref/Finalizer"))
        return INQ_FINAL;
    if (slice_is(class->name, "java/lang/ref/PhantomReference"))
        return INQ_PHANTOM;
    if (slice_is(class->name, "java/lang/ref/SoftReference"))
        return INQ_SOFT;
    if (!class->is_reference && !slice_is(class->name, "java/lang/ref/WeakReference") &&
        !has_field(self, class, "discovered", "Ljava/lang/ref/Reference;"))
        return INQ_STRONG;
    bool has_clock =
        has_field(self, class, "clock", "J") && has_field(self, class, "timestamp", "J");
    return has_clock ? INQ_SOFT : INQ_WEAK;
}

static uint64_t instance_size(const revision *self, const imported_class *class) {
    if (class->size)
        return class->size;
    class = first_of_name(self, class);
    if (class->size || class->found_size)
        return class->size ? class->size : class->found_size;
    uint64_t size = MIN(self->layout.array_header - LENGTH_BYTES, 16);
    for (guint i = 0; i < class->fields->len; i++) {
        const imported_field *field = nth_field(self, class, i);
        size += field->is_static ? 0 : object_layout_width(self->layout, *field->descriptor);
    }
    return object_layout_align(self->layout, size);
}

/* 0 for a class that is no array's. */
static char element_type(const imported_class *class) {
    return slice_starts(class->name, "[") ? class->name.start[1] : (char)0;
}

static void define_fields(revision *self, inq_class_id id, inq_strength strength) {
    const imported_class *class = imported_class_at(self->classes, id);
    for (guint i = 0; i < class->fields->len; i++) {
        imported_field *field = nth_field(self, class, i);
        bool is_referent = strength != INQ_STRONG && g_str_equal(field->name, "referent");
        field->final_id = ++self->field_count;
        trace_write_field(self->to, &(inq_event){.field = field->final_id,
                                                 .class_id = id,
                                                 .name = field->name,
                                                 .descriptor = field->descriptor,
                                                 .flags = field->is_static ? INQ_STATIC
                                                          : is_referent    ? INQ_REFERENT
                                                                           : 0});
    }
}

static void define_class(revision *self, inq_class_id id) {
    const imported_class *class = imported_class_at(self->classes, id);
    char type = element_type(class);
    g_autofree char *name = text_class_file_name(class->name);
    g_autofree char *descriptor =
        type || id == IMPORTED_UNKNOWN_CLASS ? g_strdup(name) : g_strconcat("L", name, ";", NULL);
    inq_class_id top = id == IMPORTED_OBJECT_CLASS ? 0 : IMPORTED_OBJECT_CLASS;
    inq_event event = {
        .class_id = id,
        .super_id = class->namesake_of ? class->namesake_of : top,
        .descriptor = descriptor,
        .size = type ? object_layout_array_header(self->layout, type) : instance_size(self, class),
        .element_size = type ? object_layout_width(self->layout, type) : 0,
        .strength = strength_of(self, first_of_name(self, class)),
        .flags = imported_classes_is_application(self->classes, class->name) ? INQ_APPLICATION : 0,
    };
    trace_write_class(self->to, &event);
    define_fields(self, id, event.strength);
}

static void revise_found(const revision *self, const imported_objects *objects, inq_event *found) {
    const afterthought *thought = imported_objects_afterthought(objects, found->object);
    if (thought) {
        found->class_id = thought->class_id ? thought->class_id : found->class_id;
        found->length = thought->length;
    }
    const imported_class *class = imported_class_at(self->classes, found->class_id);
    char type = element_type(class);
    if (found->size == 0)
        found->size = type ? object_layout_array_size(self->layout, type, found->length)
                           : instance_size(self, class);
}

void text_revise(text_events *known, inq_trace *draft, trace_writer *to) {
    revision self = {&known->classes, object_layouts_best(known->classes.layouts), to, 0};
    g_autofree char *alignment = g_strdup_printf("%u", self.layout.alignment);
    trace_write_property(to, &(inq_event){.name = "alignment", .text = alignment});
    for (inq_class_id id = 1; id < self.classes->classes->len; id++)
        define_class(&self, id);

    for (const inq_event *event; !trace_writer_error(to) && (event = inq_trace_next(draft));) {
        if (event->kind == INQ_STORE || event->kind == INQ_OBSERVE || event->kind == INQ_FOUND) {
            inq_event revised = *event;
            if (event->kind == INQ_FOUND)
                revise_found(&self, &known->objects, &revised);
            else
                revised.field = imported_field_at(self.classes, event->field)->final_id;
            trace_write(to, &revised);
        } else if (event->kind != INQ_CLASS && event->kind != INQ_FIELD) {
            trace_write(to, event);
        }
    }
}
