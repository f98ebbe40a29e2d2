#include "jit/index.h"

#include <string.h>
#include <xxhash.h>

static guint hash_key(gconstpointer key) {
    return (guint)XXH3_64bits(key, sizeof(jit_key));
}

static gboolean equal_keys(gconstpointer a, gconstpointer b) {
    return memcmp(a, b, sizeof(jit_key)) == 0;
}

GHashTable *jit_index_new(void) {
    return g_hash_table_new_full(hash_key, equal_keys, g_free, NULL);
}

void *jit_index_find(GHashTable *index, jit_key key) {
    return g_hash_table_lookup(index, &key);
}

void *jit_index_add(GHashTable *index, jit_key key, void *value) {
    g_hash_table_insert(index, g_memdup2(&key, sizeof key), value);
    return value;
}
