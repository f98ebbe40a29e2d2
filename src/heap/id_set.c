#include "heap/id_set.h"

id_set *id_set_new(void) {
    id_set *set = g_new0(id_set, 1);
    set->pages = g_hash_table_new_full(g_direct_hash, g_direct_equal, NULL, g_free);
    return set;
}

void id_set_free(id_set *set) {
    g_hash_table_unref(set->pages);
    g_free(set);
}

uint64_t *id_set_page(id_set *set, uint64_t key, bool creates) {
    uint64_t *bits = g_hash_table_lookup(set->pages, GSIZE_TO_POINTER(key));
    if (!bits && creates) {
        bits = g_new0(uint64_t, (1 << ID_PAGE_BITS) / 64);
        g_hash_table_insert(set->pages, GSIZE_TO_POINTER(key), bits);
    }
    set->cache[key % ID_PAGE_CACHE] = (struct cached_page){key, bits};
    return bits;
}
