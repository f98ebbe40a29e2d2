/* The part of a replayed heap that only live.c and bookmark.c see. */
#ifndef INQUEST_HEAP_LIVE_INSIDE_H
#define INQUEST_HEAP_LIVE_INSIDE_H

#include "heap/id_map.h"
#include "heap/layouts.h"
#include "heap/live_roots.h"

enum {
    WINDOW_SIZE = 1 << 17
};

/* Most objects are named only briefly. Those are found by their id's low bits, and need no map. */
typedef struct window_entry {
    inq_object_id id;
    heap_ref ref;
    uint32_t needed; /* the low half */
} window_entry;

struct live_inside {
    const future *known;
    future_cursor cursor;
    layouts fields;
    uint32_t *field_slots;
    uint32_t mirror_slots; /* before a mirror's statics */
    live_roots roots;
    size_t capacity, slot_capacity;
    heap_ref *vacant;
    size_t vacant_count;
    GArray *remembered; /* of size_t: the slots of old objects that have held young ones */
    id_map listed;
    window_entry *window;
};

#endif
