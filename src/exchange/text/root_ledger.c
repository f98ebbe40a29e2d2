#include "exchange/text/root_ledger.h"

#include <xxhash.h>

static guint hash_key(const void *key) {
    return (guint)XXH3_64bits(key, sizeof(root_key));
}

static gboolean same_key(const void *one, const void *other) {
    return memcmp(one, other, sizeof(root_key)) == 0;
}

GHashTable *root_ledger_new(void) {
    return g_hash_table_new_full(hash_key, same_key, g_free, (GDestroyNotify)g_array_unref);
}

void root_ledger_add(GHashTable *ledger, root_key key, root_entry entry) {
    GArray *entries = g_hash_table_lookup(ledger, &key);
    if (!entries) {
        entries = g_array_new(FALSE, FALSE, sizeof entry);
        g_hash_table_insert(ledger, g_memdup2(&key, sizeof key), entries);
    }
    g_array_append_val(entries, entry);
}

bool root_ledger_take(GHashTable *ledger, root_key key, root_entry *entry) {
    GArray *entries = g_hash_table_lookup(ledger, &key);
    if (!entries)
        return false;
    *entry = g_array_index(entries, root_entry, entries->len - 1);
    if (g_array_set_size(entries, entries->len - 1)->len == 0)
        g_hash_table_remove(ledger, &key);
    return true;
}
