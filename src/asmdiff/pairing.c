#include "asmdiff/pairing.h"

/* Those with one key. */
typedef struct queue {
    routine *first;
    size_t before_count, after_count;
} queue;

void pair_by_key(routines before, routines after, uint64_t (*key_of)(const routine *each),
                 unsigned rules) {
    g_autoptr(GHashTable) by_key = g_hash_table_new(NULL, NULL);
    g_autofree queue *queues = g_new0(queue, before.count);
    g_autofree routine **next = g_new(routine *, before.count);
    g_autofree queue **wanted = g_new0(queue *, after.count);
    for (size_t i = before.count; i-- > 0;) {
        void *key = before.all[i].partner ? NULL : GSIZE_TO_POINTER(key_of(&before.all[i]));
        if (!key)
            continue;
        queue *found = g_hash_table_lookup(by_key, key);
        if (!found)
            g_hash_table_insert(by_key, key, found = &queues[i]);
        next[i] = found->first;
        found->first = &before.all[i];
        found->before_count++;
    }
    for (size_t i = 0; i < after.count; i++) {
        if (!after.all[i].partner &&
            (wanted[i] = g_hash_table_lookup(by_key, GSIZE_TO_POINTER(key_of(&after.all[i])))))
            wanted[i]->after_count++;
    }
    for (size_t i = 0; i < after.count; i++) {
        queue *found = wanted[i];
        if (!found || !found->first ||
            (rules & PAIR_UNIQUE && found->before_count + found->after_count > 2))
            continue;
        routine *first = found->first;
        found->first = next[first - before.all];
        if (!(rules & PAIR_NAMELESS) || pair_has_nameless(first, &after.all[i]))
            pair_up(first, &after.all[i]);
    }
}

static uint64_t by_name(const routine *each) {
    return each->name;
}

static uint64_t by_name_and_shape(const routine *each) {
    return each->name ? hash_mix(each->name, each->shape) : 0;
}

static uint64_t by_origin(const routine *each) {
    return each->name ? hash_mix(each->name, each->origin) : 0;
}

static uint64_t by_origin_and_shape(const routine *each) {
    return each->name ? hash_mix(by_origin(each), each->shape) : 0;
}

static uint64_t by_origin_and_number(const routine *each) {
    return each->name ? hash_mix(by_origin(each), text_hash(each->code->name)) : 0;
}

/* f.isra.0 may have become f.constprop.0, or plain f. */
static uint64_t by_stem(const routine *each) {
    if (!each->name)
        return 0;
    const char *name = each->code->name;
    g_autofree char *stem = g_strndup(name, strcspn(name, "."));
    return text_hash(stem) + (strstr(name, ".cold") != NULL);
}

static void *key_of_symbol(const routine *each, size_t index) {
    return GSIZE_TO_POINTER(index ? name_hash(each->code->symbols[index]->name) : each->name);
}

static void pair_by_alias(routines one, routines other) {
    g_autoptr(GHashTable) lonely = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < one.count; i++) {
        routine *each = &one.all[i];
        for (size_t j = 0; !each->partner && j < each->code->symbol_count; j++)
            g_hash_table_insert(lonely, key_of_symbol(each, j), each);
    }
    for (size_t i = 0; g_hash_table_size(lonely) && i < other.count; i++) {
        routine *each = &other.all[i];
        for (size_t j = 0; j < each->code->symbol_count; j++) {
            routine *found = g_hash_table_lookup(lonely, key_of_symbol(each, j));
            if (!found || found->partner ||
                each->code->symbol_count + found->code->symbol_count == 2)
                continue;
            found->partner = each;
            each->partner = each->partner ? each->partner : found;
        }
    }
}

void pair_by_name(routines before, routines after) {
    static uint64_t (*const keys[])(const routine *) = {by_origin_and_shape, by_origin_and_number,
                                                        by_origin, by_name_and_shape, by_name};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        pair_by_key(before, after, keys[i], 0);
    pair_by_alias(before, after);
    pair_by_alias(after, before);
    pair_by_key(before, after, by_stem, PAIR_UNIQUE);
}

/* Namesakes are told apart by what they hold. */
static uint64_t by_origin_and_contents(const routine *each) {
    uint64_t hash = by_origin_and_shape(each);
    for (uint32_t i = 0; hash && i < each->place_count; i++)
        hash = hash_mix(hash, routine_places(each)[i]->hint);
    return hash;
}

static uint64_t by_name_or_order(const routine *each) {
    return each->name ? each->name : 1;
}

void pair_tables(routines before, routines after) {
    pair_by_key(before, after, by_origin_and_contents, 0);
    pair_by_key(before, after, by_origin, 0);
    pair_by_key(before, after, by_name_or_order, 0);
}
