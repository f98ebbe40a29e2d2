/* A set of object ids, as bitmaps: ids come in long, dense runs. */
#ifndef INQUEST_HEAP_ID_SET_H
#define INQUEST_HEAP_ID_SET_H

#include "inquest/events.h"

#include <glib.h>
#include <stdbool.h>

enum {
    ID_PAGE_BITS = 16,
    ID_PAGE_CACHE = 4096
};

typedef struct id_set {
    GHashTable *pages;
    struct cached_page {
        uint64_t key; /* the page's number plus one */
        uint64_t *bits;
    } cache[ID_PAGE_CACHE];
} id_set;

id_set *id_set_new(void);
void id_set_free(id_set *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(id_set, id_set_free)

/* NULL for a page that has no ids, unless `creates`. */
uint64_t *id_set_page(id_set *set, uint64_t key, bool creates);

static inline uint64_t *id_set_word(id_set *set, inq_object_id id, bool creates) {
    uint64_t key = (id >> ID_PAGE_BITS) + 1;
    const struct cached_page *cached = &set->cache[key % ID_PAGE_CACHE];
    uint64_t *bits = cached->key == key && (cached->bits || !creates)
                         ? cached->bits
                         : id_set_page(set, key, creates);
    return bits ? &bits[id % (1 << ID_PAGE_BITS) / 64] : NULL;
}

static inline bool id_set_has(id_set *set, inq_object_id id) {
    const uint64_t *word = id_set_word(set, id, false);
    return word && *word >> id % 64 & 1;
}

/* False if it was there already. */
static inline bool id_set_add(id_set *set, inq_object_id id) {
    uint64_t *word = id_set_word(set, id, true);
    bool is_new = !(*word >> id % 64 & 1);
    *word |= UINT64_C(1) << id % 64;
    return is_new;
}

#endif
