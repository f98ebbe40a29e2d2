#include "heap/live.h"

#include "heap/huge_pages.h"
#include "heap/live_inside.h"

#include <string.h>

enum {
    BRIEF_SPAN = 1 << 18, /* events */
    FIRST_CAPACITY = 1 << 8,
    PREFETCH_AHEAD = 8,
    WARM_UP_RUN = 128,
};

static void number_slots(live_heap *heap, inq_class_id id, bool statics) {
    const GArray *fields = layouts_fields(&heap->inside->fields, id, statics);
    for (uint32_t i = 0; i < fields->len; i++) {
        inq_field_id field = g_array_index(fields, inq_field_id, i);
        heap->inside->field_slots[field] = statics ? heap->inside->mirror_slots + i : i;
        if (!statics && inq_trace_field(heap->trace, field)->flags & INQ_REFERENT)
            heap->classes[id].referent_slot = i;
    }
}

static void lay_out_classes(live_heap *heap) {
    struct live_inside *in = heap->inside;
    inq_limits limits = inq_trace_limits(heap->trace);
    heap->classes = g_new(live_class, limits.classes);
    in->field_slots = g_new(uint32_t, limits.fields);
    for (inq_field_id id = 0; id < limits.fields; id++)
        in->field_slots[id] = LIVE_NO_SLOT;
    for (inq_class_id id = 0; id < limits.classes; id++) {
        const inq_class *class = inq_trace_class(heap->trace, id);
        heap->classes[id] = (live_class){
            .slot_count = layouts_fields(&in->fields, id, false)->len,
            .referent_slot = LIVE_NO_SLOT,
            .strength = class->strength,
            .holds_references = class->holds_references,
            .is_class = g_str_equal(class->name, "java.lang.Class"),
        };
        number_slots(heap, id, false);
        if (heap->classes[id].is_class)
            in->mirror_slots = MAX(in->mirror_slots, heap->classes[id].slot_count);
    }
    for (inq_class_id id = 0; id < limits.classes; id++)
        number_slots(heap, id, true);
}

/* By mmap, since each object must fill one line of the cache and not straddle two. */
static void grow_objects(live_heap *heap) {
    G_STATIC_ASSERT(sizeof(live_object) == CACHE_LINE);
    struct live_inside *in = heap->inside;
    size_t old_size = in->capacity * sizeof(live_object);
    in->capacity = MAX(FIRST_CAPACITY, in->capacity + in->capacity / 2);
    g_assert(in->capacity < UINT32_MAX); /* which would take 300 GB */
    heap->objects = pages_resize(heap->objects, old_size, in->capacity * sizeof(live_object));
    heap->order = g_renew(heap_ref, heap->order, in->capacity);
    heap->marks = g_renew(uint8_t, heap->marks, in->capacity);
    in->vacant = g_renew(heap_ref, in->vacant, in->capacity);
}

static void grow_slots(live_heap *heap) {
    heap->inside->slot_capacity = heap->slots_used + heap->slots_used / 2 + FIRST_CAPACITY;
    heap->slots = g_renew(heap_ref, heap->slots, heap->inside->slot_capacity);
    prefer_huge_pages(heap->slots, heap->inside->slot_capacity * sizeof(heap_ref));
}

live_heap *live_heap_new(inq_trace *trace, const future *known) {
    live_heap *heap = g_new(live_heap, 1);
    *heap = (live_heap){trace, .ref_limit = 1, .inside = g_new0(struct live_inside, 1)};
    struct live_inside *in = heap->inside;
    in->known = known;
    in->window = pages_resize(NULL, 0, WINDOW_SIZE * sizeof(window_entry));
    future_cursor_init(&in->cursor, known);
    layouts_init(&in->fields, trace);
    live_roots_init(&in->roots, heap);
    id_map_init(&in->listed);
    in->remembered = g_array_new(FALSE, FALSE, sizeof(size_t));
    lay_out_classes(heap);
    grow_objects(heap);
    grow_slots(heap);
    heap->objects[0] = (live_object){0}; /* null has no slots, and takes any stamp */
    heap->marks[0] = 1;
    return heap;
}

void live_heap_free(live_heap *heap) {
    struct live_inside *in = heap->inside;
    future_cursor_clear(&in->cursor);
    layouts_clear(&in->fields);
    live_roots_clear(&in->roots);
    id_map_clear(&in->listed);
    g_free(in->field_slots);
    g_free(in->vacant);
    g_array_unref(in->remembered);
    pages_free(heap->objects, in->capacity * sizeof(live_object));
    pages_free(in->window, WINDOW_SIZE * sizeof(window_entry));
    g_free(in);
    g_free(heap->slots);
    g_free(heap->classes);
    g_free(heap->order);
    g_free(heap->marks);
    g_free(heap);
}

/* The object may have been swept since. */
static inline heap_ref look_up(const live_heap *heap, inq_object_id id) {
    const window_entry *entry = &heap->inside->window[id % WINDOW_SIZE];
    return entry->id == id ? entry->ref : (heap_ref)id_map_find(&heap->inside->listed, id)->value;
}

static inline heap_ref find(const live_heap *heap, inq_object_id id) {
    heap_ref ref = id ? look_up(heap, id) : 0;
    return heap->objects[ref].id == id ? ref : 0;
}

heap_ref live_find(const live_heap *heap, inq_object_id id) {
    return find(heap, id);
}

/* The second loop needs what the first has fetched. */
void live_warm_up(const void *cache, const inq_object_id *ids, size_t count) {
    const live_heap *heap = cache;
    const struct live_inside *in = heap->inside;
    heap_ref refs[WARM_UP_RUN];
    for (size_t run; (run = MIN(count, WARM_UP_RUN)); ids += run, count -= run) {
        for (size_t i = 0; i < run; i++) {
            __builtin_prefetch(&in->window[ids[i] % WINDOW_SIZE]);
            id_map_prefetch(&in->listed, ids[i]);
        }
        for (size_t i = 0; i < run; i++) {
            refs[i] = look_up(heap, ids[i]);
            __builtin_prefetch(&heap->objects[refs[i]]);
            __builtin_prefetch(&heap->marks[refs[i]]);
        }
    }
}

static void list_object(live_heap *heap, heap_ref ref) {
    live_object *object = &heap->objects[ref];
    if (!object->id)
        return;
    *id_map_place(&heap->inside->listed, object->id) = ref;
    object->is_listed = true;
}

static inline void make_findable(live_heap *heap, heap_ref ref) {
    const live_object *object = &heap->objects[ref];
    if (object->needed - object->born > BRIEF_SPAN) {
        list_object(heap, ref);
        return;
    }
    window_entry *entry = &heap->inside->window[object->id % WINDOW_SIZE];
    if (G_UNLIKELY(entry->needed - (uint32_t)heap->now <= BRIEF_SPAN) &&
        heap->objects[entry->ref].id == entry->id)
        list_object(heap, entry->ref);
    *entry = (window_entry){object->id, ref, (uint32_t)object->needed};
}

/* To make an instance, a program must hold the class. */
static void make_mirror(live_heap *heap, heap_ref ref) {
    struct live_inside *in = heap->inside;
    live_object *object = &heap->objects[ref];
    inq_class_id mirrored = future_mirrored_class(in->known, object->id);
    if (!mirrored)
        return;
    object->is_mirror = true;
    object->mirrored = mirrored;
    object->slot_count = in->mirror_slots + layouts_fields(&in->fields, mirrored, true)->len;
    object->needed = MAX(object->needed, future_last_instance(in->known, mirrored));
}

static void introduce(live_heap *heap, const inq_event *event) {
    struct live_inside *in = heap->inside;
    if (G_UNLIKELY(!in->vacant_count && heap->ref_limit == in->capacity))
        grow_objects(heap);
    heap_ref ref = in->vacant_count ? in->vacant[--in->vacant_count] : (heap_ref)heap->ref_limit++;
    heap->newest = heap->order[heap->count++] = ref;
    heap->marks[ref] = 0;
    if (in->vacant_count >= PREFETCH_AHEAD)
        __builtin_prefetch(&heap->objects[in->vacant[in->vacant_count - PREFETCH_AHEAD]], 1);

    const live_class *class = &heap->classes[event->class_id];
    bool is_found = event->kind == INQ_FOUND;
    live_object *object = &heap->objects[ref];
    *object = (live_object){
        .id = event->object,
        .born = heap->now,
        .needed = future_last_mention(&in->cursor, heap->now),
        .size = event->size,
        .is_found = is_found,
        .first_slot = heap->slots_used,
        .slot_count = class->holds_references ? event->length : class->slot_count,
        .class_id = event->class_id,
        .length = event->length,
        .site = is_found ? 0 : event->site,
        .context = is_found ? 0 : event->context,
    };
    if (G_UNLIKELY(class->is_class))
        make_mirror(heap, ref);
    make_findable(heap, ref);

    heap->slots_used += object->slot_count;
    if (G_UNLIKELY(heap->slots_used > in->slot_capacity))
        grow_slots(heap);
    memset(live_slots(heap, object), 0, object->slot_count * sizeof(heap_ref));
}

static inline __attribute__((always_inline)) void set_slot(live_heap *heap, const inq_event *event,
                                                           heap_ref holder, uint64_t slot,
                                                           inq_object_id id) {
    const live_object *object = &heap->objects[holder];
    if (slot >= object->slot_count)
        return;
    heap_ref value = find(heap, id);
    if (heap->before_store)
        heap->before_store(heap->listener, event, holder, (uint32_t)slot, value);
    heap_ref *place = &live_slots(heap, object)[slot];
    if (*place && slot != live_weak_slot(heap, object))
        live_let_go(heap, *place);
    if (heap->marks[holder] > heap->marks[value] && heap->marks[*place])
        g_array_append_vals(heap->inside->remembered, &(size_t){object->first_slot + slot}, 1);
    *place = value;
    if (!heap->objects[value].first_stored)
        heap->objects[value].first_stored = event->context;
}

static void set_elements(live_heap *heap, const inq_event *event) {
    heap_ref array = find(heap, event->object);
    for (uint32_t i = 0; i < event->values.count; i++)
        set_slot(heap, event, array, (uint64_t)event->index + i, event->values.ids[i]);
}

static void load_class(live_heap *heap, const inq_event *event) {
    heap_ref mirror = find(heap, event->object);
    live_class *class = &heap->classes[event->class_id];
    if (class->mirror || !heap->objects[mirror].is_mirror)
        return;
    class->mirror = mirror;
    class->loader = find(heap, event->loader);
    live_roots_pin(&heap->inside->roots, mirror);
    live_roots_pin(&heap->inside->roots, class->loader);
}

void live_apply(live_heap *heap, const inq_event *event) {
    if (G_UNLIKELY((int)event->kind < INQ_FIRST_HAPPENING))
        return;
    heap->now = event->number;
    heap->nanos = event->nanos;
    switch (event->kind) {
    case INQ_ALLOC:
    case INQ_ALLOC_ARRAY:
    case INQ_FOUND:
        introduce(heap, event);
        break;
    case INQ_STORE:
    case INQ_OBSERVE:
    case INQ_REFERENT_CLEAR:
        set_slot(heap, event, find(heap, event->object), heap->inside->field_slots[event->field],
                 event->kind == INQ_REFERENT_CLEAR ? 0 : event->value);
        break;
    case INQ_STORE_ELEMENT:
        set_slot(heap, event, find(heap, event->object), event->index, event->value);
        break;
    case INQ_COPY:
    case INQ_OBSERVE_ELEMENTS:
        set_elements(heap, event);
        break;
    case INQ_CLASS_LOAD:
        load_class(heap, event);
        break;
    default:
        live_roots_apply(&heap->inside->roots, event);
    }
}

inq_field_id live_slot_field(const live_heap *heap, const live_object *object, uint32_t slot) {
    const struct live_inside *in = heap->inside;
    bool is_static = object->is_mirror && slot >= in->mirror_slots;
    const GArray *fields =
        layouts_fields(&in->fields, is_static ? object->mirrored : object->class_id, is_static);
    slot -= is_static ? in->mirror_slots : 0;
    return slot < fields->len ? g_array_index(fields, inq_field_id, slot) : 0;
}

uint32_t live_field_slot(const live_heap *heap, inq_field_id field) {
    return heap->inside->field_slots[field];
}

void live_each_tie(const live_heap *heap, heap_ref ref,
                   void (*visit)(void *data, live_tie tie, heap_ref target), void *data) {
    const live_object *object = &heap->objects[ref];
    if (object->is_mirror) {
        heap_ref loader = heap->classes[object->mirrored].loader;
        inq_class_id super = inq_trace_class(heap->trace, object->mirrored)->super_id;
        if (loader)
            visit(data, TIE_LOADER, loader);
        if (super && heap->classes[super].mirror)
            visit(data, TIE_SUPERCLASS, heap->classes[super].mirror);
    }
    if (object->is_loader)
        live_roots_each_class(&heap->inside->roots, ref, visit, data);
}

void live_each_root(const live_heap *heap, void (*visit)(void *data, const live_root *root),
                    void *data) {
    live_roots_each(&heap->inside->roots, visit, data);
}

size_t live_each_young_root(const live_heap *heap, void (*visit)(void *data, const live_root *root),
                            void *data) {
    const GArray *remembered = heap->inside->remembered;
    for (guint i = 0; i < remembered->len; i++)
        visit(data, &(live_root){.ref = heap->slots[g_array_index(remembered, size_t, i)]});
    return live_roots_each_young(&heap->inside->roots, visit, data);
}

static inline void vacate(live_heap *heap, heap_ref ref) {
    struct live_inside *in = heap->inside;
    live_object *object = &heap->objects[ref];
    if (object->is_listed)
        id_map_take(&in->listed, object->id);
    object->id = 0;
    in->vacant[in->vacant_count++] = ref;
}

/* Slots lie in the order of their objects' births, so they can slide down in place. */
static void slide(live_heap *heap, live_object *object, const uint8_t *keeps) {
    const heap_ref *from = live_slots(heap, object);
    object->first_slot = heap->slots_used;
    heap->slots_used += object->slot_count;
    heap_ref *to = live_slots(heap, object);
    for (uint32_t slot = 0, count = object->slot_count; slot < count; slot++)
        to[slot] = keeps[from[slot]] ? from[slot] : 0;
}

static void sweep_from(live_heap *heap, size_t first, const uint8_t *keeps) {
    size_t count = heap->count;
    if (first < count)
        heap->slots_used = heap->objects[heap->order[first]].first_slot;
    heap->count = first;
    for (size_t i = first; i < count; i++) {
        live_prefetch_ahead(heap, heap->order, i, count);
        heap_ref ref = heap->order[i];
        if (keeps[ref]) {
            heap->order[heap->count++] = ref;
            slide(heap, &heap->objects[ref], keeps);
        } else {
            vacate(heap, ref);
        }
    }
    heap->old_count = heap->count;
    g_array_set_size(heap->inside->remembered, 0);
    g_array_set_size(heap->inside->roots.pinned, 0);
}

void live_sweep_young(live_heap *heap) {
    sweep_from(heap, heap->old_count, heap->marks);
}

void live_sweep(live_heap *heap, const uint8_t *keeps) {
    sweep_from(heap, 0, keeps);
    for (size_t id = inq_trace_limits(heap->trace).classes; id-- > 0;) {
        live_class *class = &heap->classes[id];
        class->mirror = keeps[class->mirror] ? class->mirror : 0;
        class->loader = keeps[class->loader] ? class->loader : 0;
    }
    live_roots_sweep(&heap->inside->roots, keeps);
}
