/* A map from object ids to numbers, for hot paths. Neighbouring ids lie side by side. */
#ifndef INQUEST_HEAP_ID_MAP_H
#define INQUEST_HEAP_ID_MAP_H

#include "inquest/events.h"

#include <glib.h>

enum {
    /* So many neighbours share a page, whose translation costs more than the fetch itself. */
    ID_MAP_RUN = 256,
    ID_MAP_STRIDE = ID_MAP_RUN + 1, /* clears a run; odd, so that probing reaches every place */
};

typedef struct id_entry {
    inq_object_id id; /* 0 in an empty place */
    uint64_t value;
} id_entry;

typedef struct id_map {
    id_entry *entries;
    size_t mask, count;
} id_map;

void id_map_init(id_map *map);
void id_map_clear(id_map *map);
void id_map_grow(id_map *map);
/* Removes the id, and returns its value; 0 if it had none. */
uint64_t id_map_take(id_map *map, inq_object_id id);
/* Empties the map into an array of `id_entry`. */
GArray *id_map_drain(id_map *map);

static inline size_t id_map_home(const id_map *map, inq_object_id id) {
    uint64_t hash = id / ID_MAP_RUN * UINT64_C(0x9E3779B97F4A7C15);
    return ((hash >> __builtin_clzll(map->mask)) + id % ID_MAP_RUN) & map->mask;
}

/* The first two probes. Unless it is inlined early, GCC drops it, as having no effect. */
static inline __attribute__((always_inline)) void id_map_prefetch(const id_map *map,
                                                                  inq_object_id id) {
    size_t home = id_map_home(map, id);
    __builtin_prefetch(&map->entries[home]);
    __builtin_prefetch(&map->entries[(home + ID_MAP_STRIDE) & map->mask]);
}

/* The id's entry, or the empty one where it would go, whose value is 0. */
static inline id_entry *id_map_find(const id_map *map, inq_object_id id) {
    size_t place = id_map_home(map, id);
    while (map->entries[place].id != id && map->entries[place].id)
        place = (place + ID_MAP_STRIDE) & map->mask;
    return &map->entries[place];
}

/* The value of an id other than 0, which starts as 0. Valid until the map next changes. */
static inline uint64_t *id_map_place(id_map *map, inq_object_id id) {
    if (G_UNLIKELY(map->count > map->mask / 2))
        id_map_grow(map);
    id_entry *entry = id_map_find(map, id);
    map->count += !entry->id;
    entry->id = id;
    return &entry->value;
}

#endif
