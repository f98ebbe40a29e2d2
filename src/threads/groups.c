#include "threads/groups.h"

static int largest_first(const void *one, const void *other) {
    guint a = (*(GPtrArray *const *)one)->len;
    guint b = (*(GPtrArray *const *)other)->len;
    return (a < b) - (a > b);
}

GPtrArray *groups_by(const GPtrArray *threads, const void *(*key)(const dump_thread *thread)) {
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_key = g_hash_table_new(NULL, NULL);
    for (EACH_THREAD(thread, threads)) {
        const void *its = key(thread);
        GPtrArray *group = g_hash_table_lookup(by_key, its);
        if (its && !group) {
            group = g_ptr_array_new();
            g_hash_table_insert(by_key, (void *)its, group);
            g_ptr_array_add(groups, group);
        }
        if (group)
            g_ptr_array_add(group, thread);
    }
    g_ptr_array_sort(groups, largest_first);
    return groups;
}

static const void *key_of_stack(const dump_thread *thread) {
    return thread->stack;
}

GPtrArray *groups_by_stack(const GPtrArray *threads) {
    return groups_by(threads, key_of_stack);
}

GPtrArray *groups_commonest(const GPtrArray *threads) {
    g_autoptr(GPtrArray) groups = groups_by_stack(threads);
    return g_ptr_array_ref(groups->pdata[0]);
}

/* A run of digits, or a word of hex digits. */
static size_t number_length(const char *at, const char *name) {
    size_t hex = at == name || !g_ascii_isalnum(at[-1]) ? strspn(at, "0123456789abcdef") : 0;
    bool is_hex = hex >= 4 && !g_ascii_isalnum(at[hex]) && strspn(at, "abcdef") < hex;
    return is_hex ? hex : strspn(at, "0123456789");
}

void groups_mask_name(const char *name, GString *pool, GString *family) {
    const char *last = NULL;
    size_t last_length = 0;
    g_string_truncate(family, 0);
    for (const char *at = name; *at;) {
        size_t length = number_length(at, name);
        g_string_append_c(family, length ? '*' : *at);
        if (length) {
            last = at;
            last_length = length;
        }
        at += MAX(length, 1);
    }
    g_string_assign(pool, name);
    if (last)
        g_string_insert_c(g_string_erase(pool, last - name, (gssize)last_length), last - name, '*');
}

void groups_name_threads(stack_store *store, const thread_dump *dump) {
    g_autoptr(GString) pool = g_string_new(NULL);
    g_autoptr(GString) family = g_string_new(NULL);
    for (EACH_THREAD(thread, dump->threads)) {
        groups_mask_name(thread->name, pool, family);
        thread->family = stack_store_text(store, slice_of(family->str));
        thread->pool = stack_store_text(store, slice_of(pool->str));
    }
}
