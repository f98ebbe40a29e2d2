#include "heap/tallies.h"

tallies *tallies_new(size_t record_size) {
    tallies *all = g_new0(tallies, 1);
    all->record_size = record_size;
    all->records = g_ptr_array_new_with_free_func(g_free);
    all->by_key = g_hash_table_new(tally_hash, tally_keys_match);
    return all;
}

void tallies_free(tallies *all) {
    g_hash_table_unref(all->by_key);
    g_ptr_array_unref(all->records);
    g_free(all);
}

void *tallies_look_up(tallies *all, tally_key key) {
    tally_key *record = g_hash_table_lookup(all->by_key, &key);
    if (!record) {
        record = g_malloc0(all->record_size);
        *record = key;
        g_hash_table_add(all->by_key, record);
        g_ptr_array_add(all->records, record);
    }
    return record;
}
