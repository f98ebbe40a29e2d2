#include "heap/id_map.h"

#include "heap/huge_pages.h"

enum {
    FIRST_SIZE = 1 << 10
};

static id_entry *new_entries(size_t count) {
    id_entry *entries = g_aligned_alloc(count, sizeof *entries, CACHE_LINE);
    prefer_huge_pages(entries, count * sizeof *entries);
    return memset(entries, 0, count * sizeof *entries);
}

void id_map_init(id_map *map) {
    *map = (id_map){new_entries(FIRST_SIZE), .mask = FIRST_SIZE - 1};
}

void id_map_clear(id_map *map) {
    g_clear_pointer(&map->entries, g_aligned_free);
}

void id_map_grow(id_map *map) {
    id_entry *old = map->entries;
    size_t size = map->mask + 1;
    map->entries = new_entries(2 * size);
    map->mask = 2 * size - 1;
    for (size_t i = 0; i < size; i++) {
        if (old[i].id)
            *id_map_find(map, old[i].id) = old[i];
    }
    g_aligned_free(old);
}

static size_t probes_between(const id_map *map, size_t from, size_t to) {
    const uint64_t inverse = UINT64_C(0xFF00FF00FF00FF01);
    G_STATIC_ASSERT(UINT64_C(0xFF00FF00FF00FF01) * ID_MAP_STRIDE == 1);
    return (to - from) * inverse & map->mask;
}

uint64_t id_map_take(id_map *map, inq_object_id id) {
    id_entry *entry = id_map_find(map, id);
    uint64_t value = entry->value;
    if (!entry->id)
        return 0;
    /* Later entries close the hole, unless that would put them before their home. */
    size_t hole = (size_t)(entry - map->entries);
    for (size_t next = (hole + ID_MAP_STRIDE) & map->mask; map->entries[next].id;
         next = (next + ID_MAP_STRIDE) & map->mask) {
        size_t home = id_map_home(map, map->entries[next].id);
        if (probes_between(map, home, next) >= probes_between(map, hole, next)) {
            map->entries[hole] = map->entries[next];
            hole = next;
        }
    }
    map->entries[hole] = (id_entry){0};
    map->count--;
    return value;
}

GArray *id_map_drain(id_map *map) {
    GArray *drained = g_array_new(FALSE, FALSE, sizeof(id_entry));
    id_entry *out = (id_entry *)g_array_set_size(drained, (guint)map->count)->data;
    for (size_t i = 0; i <= map->mask; i++) {
        if (map->entries[i].id)
            *out++ = map->entries[i];
        map->entries[i] = (id_entry){0};
    }
    map->count = 0;
    return drained;
}
