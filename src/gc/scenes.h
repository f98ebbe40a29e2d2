/* Objects and events, kept so that they can be told of once their heap is gone. */
#ifndef INQUEST_GC_SCENES_H
#define INQUEST_GC_SCENES_H

#include "heap/live.h"

typedef struct gc_object {
    inq_object_id id; /* 0 for null */
    inq_class_id class_id;
    bool is_mirror; /* then `class_id` is the class that it stands for */
    inq_site_id site, context;
} gc_object;

typedef struct gc_slot {
    gc_object holder;
    inq_field_id field; /* 0 for an element */
    uint32_t index;
} gc_slot;

typedef struct gc_scene {
    inq_kind kind; /* 0 if there was no such event */
    uint64_t number;
    inq_thread_id thread;
    inq_site_id site, context;
    gc_slot slot; /* these three are of a store */
    gc_object old, value;
} gc_scene;

gc_object scene_object(const live_heap *heap, heap_ref ref);
gc_slot scene_slot(const live_heap *heap, heap_ref holder, uint32_t slot);
gc_scene scene_of_event(const inq_event *event);
/* Before the store is made. */
gc_scene scene_of_store(const live_heap *heap, const inq_event *event, heap_ref holder,
                        uint32_t slot, heap_ref value);

/* Words for them, which last as long as the `telling`. */
typedef struct telling {
    const inq_trace *trace;
    GPtrArray *texts;
} telling;

telling telling_new(const inq_trace *trace);
void telling_clear(telling *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(telling, telling_clear)

const char *tell(telling *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *tell_count(telling *self, uint64_t count);
const char *tell_bytes(telling *self, uint64_t bytes);
/* "1 object", "1,234 objects" */
const char *tell_many(telling *self, uint64_t count, const char *noun);
/* HashMap$Node#12, class Shop, null */
const char *tell_object(telling *self, gc_object object);
/* .next, [3] */
const char *tell_field(telling *self, gc_slot slot);
/* HashMap$Node#12.next */
const char *tell_slot(telling *self, gc_slot slot);
/* java.util.HashMap.put:612, called from shop.Shop.add:10 */
const char *tell_place(telling *self, inq_site_id site, inq_site_id context);
/* thread "main" at PLACE */
const char *tell_author(telling *self, const gc_scene *scene);
/* How an event uses an object: "stores it" */
const char *tell_use(const gc_scene *scene, inq_object_id object);

#endif
