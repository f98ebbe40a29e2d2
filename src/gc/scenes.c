#include "gc/scenes.h"

#include "gc/refs.h"
#include "heap/places.h"

#include <inttypes.h>
#include <string.h>

gc_object scene_object(const live_heap *heap, heap_ref ref) {
    const live_object *object = &heap->objects[ref];
    return (gc_object){object->id, object->is_mirror ? object->mirrored : object->class_id,
                       object->is_mirror, object->site, object->context};
}

gc_slot scene_slot(const live_heap *heap, heap_ref holder, uint32_t slot) {
    return (gc_slot){scene_object(heap, holder),
                     live_slot_field(heap, &heap->objects[holder], slot), slot};
}

gc_scene scene_of_event(const inq_event *event) {
    bool is_frame =
        event->kind == INQ_LOCAL || event->kind == INQ_PARAMETER || event->kind == INQ_RETURN;
    bool has_context = event->kind >= INQ_STORE && event->kind <= INQ_REFERENT_CLEAR;
    return (gc_scene){
        .kind = event->kind,
        .number = event->number,
        .thread = event->kind == INQ_ROOT ? event->subject : event->thread,
        .site = has_context || is_frame || event->kind == INQ_ROOT ? event->site : 0,
        .context = has_context ? event->context : 0,
        .slot.holder.id = has_context ? event->object : 0,
    };
}

gc_scene scene_of_store(const live_heap *heap, const inq_event *event, heap_ref holder,
                        uint32_t slot, heap_ref value) {
    gc_scene scene = scene_of_event(event);
    scene.slot = scene_slot(heap, holder, slot);
    scene.old = scene_object(heap, slot_value(heap, holder, slot));
    scene.value = scene_object(heap, value);
    return scene;
}

telling telling_new(const inq_trace *trace) {
    return (telling){trace, g_ptr_array_new_with_free_func(g_free)};
}

void telling_clear(telling *self) {
    g_ptr_array_unref(self->texts);
}

/* Takes over the text. */
static const char *tell_owned(telling *self, char *text) {
    g_ptr_array_add(self->texts, text);
    return text;
}

const char *tell(telling *self, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return tell_owned(self, text);
}

const char *tell_count(telling *self, uint64_t count) {
    return tell_owned(self, report_format(report_count(count)));
}

const char *tell_bytes(telling *self, uint64_t bytes) {
    return tell_owned(self, report_format(report_bytes(bytes)));
}

const char *tell_many(telling *self, uint64_t count, const char *noun) {
    return tell(self, "%s %s%s", tell_count(self, count), noun, count == 1 ? "" : "s");
}

const char *tell_object(telling *self, gc_object object) {
    const char *name = inq_trace_class(self->trace, object.class_id)->name;
    const char *dot = strrchr(name, '.');
    name = dot ? dot + 1 : name;
    if (object.is_mirror)
        return tell(self, "class %s", name);
    return object.id ? tell(self, "%s#%" PRIu64, name, object.id) : "null";
}

const char *tell_field(telling *self, gc_slot slot) {
    return slot.field ? tell(self, ".%s", inq_trace_field(self->trace, slot.field)->name)
                      : tell(self, "[%" PRIu32 "]", slot.index);
}

const char *tell_slot(telling *self, gc_slot slot) {
    return tell(self, "%s%s", tell_object(self, slot.holder), tell_field(self, slot));
}

static const char *tell_site(telling *self, inq_site_id id) {
    return tell_owned(self, report_format(place_of_site(self->trace, id)));
}

const char *tell_place(telling *self, inq_site_id site, inq_site_id context) {
    if (!context || context == site)
        return tell_site(self, site);
    return tell(self, "%s (under %s)", tell_site(self, site), tell_site(self, context));
}

const char *tell_author(telling *self, const gc_scene *scene) {
    const char *thread = scene->thread ? tell(self, "thread \"%s\"",
                                              inq_trace_thread(self->trace, scene->thread)->name)
                                       : "the VM";
    return scene->site
               ? tell(self, "%s at %s", thread, tell_place(self, scene->site, scene->context))
               : thread;
}

const char *tell_use(const gc_scene *scene, inq_object_id object) {
    bool is_holder = scene->slot.holder.id == object;
    switch (scene->kind) {
    case INQ_STORE:
    case INQ_STORE_ELEMENT:
    case INQ_COPY:
        return is_holder ? "stores into" : "stores a reference to";
    case INQ_REFERENT_READ:
        return is_holder ? "reads the referent of" : "reads a reference whose referent is";
    case INQ_LOCAL:
        return "sets a local to";
    case INQ_PARAMETER:
        return "is passed";
    case INQ_RETURN:
        return "returns";
    case INQ_ROOT:
    case INQ_ROOT_ADD:
        return "has a root for";
    default:
        return "uses";
    }
}
