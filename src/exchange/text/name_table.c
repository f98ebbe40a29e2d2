#include "exchange/text/name_table.h"

#include <xxhash.h>

typedef struct entry {
    uint64_t scope;
    slice name;
    uint32_t number;
    char text[];
} entry;

static guint hash_entry(const void *key) {
    const entry *e = key;
    return (guint)XXH3_64bits_withSeed(e->name.start, e->name.length, e->scope);
}

static gboolean same_entry(const void *one, const void *other) {
    const entry *a = one;
    const entry *b = other;
    return a->scope == b->scope && slice_equal(a->name, b->name);
}

GHashTable *name_table_new(void) {
    return g_hash_table_new_full(hash_entry, same_entry, g_free, NULL);
}

uint32_t name_table_find(GHashTable *table, uint64_t scope, slice name) {
    const entry *found = g_hash_table_lookup(table, &(entry){.scope = scope, .name = name});
    return found ? found->number : 0;
}

slice name_table_add(GHashTable *table, uint64_t scope, slice name, uint32_t number) {
    entry *added = g_malloc0(sizeof *added + name.length + 1);
    *added = (entry){scope, {added->text, name.length}, number};
    memcpy(added->text, name.start, name.length);
    g_hash_table_add(table, added);
    return added->name;
}

static gboolean is_longer(void *key, G_GNUC_UNUSED void *value, void *wanted) {
    const entry *each = key;
    const entry *start = wanted;
    return each->scope == start->scope && slice_has_prefix(each->name, start->name);
}

bool name_table_has_only_longer(GHashTable *table, uint64_t scope, slice name) {
    return !name_table_find(table, scope, name) &&
           g_hash_table_find(table, is_longer, &(entry){.scope = scope, .name = name});
}
