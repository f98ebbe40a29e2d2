#include "trace/generations.h"

static uint64_t *occupied_word(const generations *ages, inq_object_id id) {
    return &ages->occupied[(uint32_t)id >> 12];
}

/* In a time that follows the survivors, since a trace can hold a census in a byte. */
static void forget_survivors(generations *ages) {
    for (uint64_t i = 0; ages->table && i <= ages->mask; i++)
        *occupied_word(ages, ages->table[i]) = 0;
    g_clear_pointer(&ages->table, g_free);
}

void generations_clear(generations *ages) {
    g_clear_pointer(&ages->table, g_free);
    g_clear_pointer(&ages->occupied, g_free);
    g_clear_pointer(&ages->listed, g_array_unref);
}

void generations_add_survivors(generations *ages, inq_objects survivors) {
    if (!ages->listed)
        ages->listed = g_array_new(FALSE, FALSE, sizeof(inq_object_id));
    g_array_append_vals(ages->listed, survivors.ids, survivors.count);
}

static inq_object_id *place_of(const generations *ages, uint32_t id) {
    uint64_t place = (id * UINT64_C(0x9E3779B97F4A7C15)) >> 32 & ages->mask;
    while (ages->table[place] && (uint32_t)ages->table[place] != id)
        place = (place + 1) & ages->mask;
    return &ages->table[place];
}

void generations_finish_census(generations *ages) {
    generations_add_survivors(ages, (inq_objects){NULL, 0});
    forget_survivors(ages);
    ages->mask = (UINT64_C(2) << g_bit_storage(ages->listed->len)) - 1;
    ages->table = g_new0(inq_object_id, ages->mask + 1);
    if (!ages->occupied)
        ages->occupied = g_new0(uint64_t, 1 << 20);
    for (guint i = 0; i < ages->listed->len; i++) {
        inq_object_id id = g_array_index(ages->listed, inq_object_id, i);
        uint32_t low = (uint32_t)id;
        *place_of(ages, low) = id;
        *occupied_word(ages, id) |= UINT64_C(1) << (low >> 6 & 63);
    }
    g_clear_pointer(&ages->listed, g_array_unref);
    ages->current += UINT64_C(1) << 32;
}

inq_object_id generations_look_up(const generations *ages, uint32_t id) {
    inq_object_id survivor = *place_of(ages, id);
    return survivor ? survivor : ages->current | id;
}
