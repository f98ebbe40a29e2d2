#include "classfile/pool.h"

#include <xxhash.h>

struct added_constant {
    uint32_t index, start, size;
};

static size_t size_after_tag(cursor *in, uint32_t tag) {
    static const uint8_t sizes[] = {
        [3] = 4,  [4] = 4,  [5] = 8,  [6] = 8,  [7] = 2,  [8] = 2,  [9] = 4,  [10] = 4,
        [11] = 4, [12] = 4, [15] = 3, [16] = 2, [17] = 4, [18] = 4, [19] = 2, [20] = 2};
    if (tag == CONSTANT_UTF8)
        return read_u2(in);
    if (tag >= sizeof sizes || sizes[tag] == 0)
        arena_fail(in->memory, "its constant pool has an unknown tag");
    return sizes[tag];
}

void pool_read(constant_pool *pool, cursor *in) {
    uint32_t count = read_u2(in);
    *pool = (constant_pool){
        .memory = in->memory,
        .original = in->rest,
        .entries = ARENA_ARRAY(in->memory, const uint8_t *, count),
        .original_count = count,
        .count = count,
        .added = {.memory = in->memory},
    };
    for (uint32_t index = 1; index < count; index++) {
        pool->entries[index] = in->rest.bytes;
        uint32_t tag = read_u1(in);
        read_span(in, size_after_tag(in, tag));
        index += tag == CONSTANT_LONG || tag == CONSTANT_DOUBLE;
    }
    pool->original.size -= in->rest.size;
}

void pool_write(const constant_pool *pool, buffer *out) {
    put_u2(out, pool->count);
    put_span(out, pool->original);
    put_span(out, buffer_span(&pool->added));
}

static const uint8_t *entry_of(const constant_pool *pool, uint32_t index, uint32_t tags) {
    const uint8_t *entry = index < pool->original_count ? pool->entries[index] : NULL;
    if (!entry || !(tags >> *entry & 1))
        arena_fail(pool->memory, "it names a constant of the wrong kind");
    return entry + 1;
}

span pool_utf8(const constant_pool *pool, uint32_t index) {
    const uint8_t *entry = entry_of(pool, index, 1 << CONSTANT_UTF8);
    return (span){entry + 2, u2_at(entry)};
}

span pool_class_name(const constant_pool *pool, uint32_t index) {
    return pool_utf8(pool, u2_at(entry_of(pool, index, 1 << CONSTANT_CLASS)));
}

member pool_member(const constant_pool *pool, uint32_t index) {
    const uint8_t *entry = entry_of(pool, index, 7 << CONSTANT_FIELD | 1 << CONSTANT_DYNAMIC_CALL);
    const uint8_t *signature = entry_of(pool, u2_at(entry + 2), 1 << CONSTANT_NAME_AND_TYPE);
    member named = {.owner = span_of(""),
                    .name = pool_utf8(pool, u2_at(signature)),
                    .descriptor = pool_utf8(pool, u2_at(signature + 2))};
    if (entry[-1] != CONSTANT_DYNAMIC_CALL) {
        named.owner_index = u2_at(entry);
        named.owner = pool_class_name(pool, named.owner_index);
    }
    return named;
}

bool pool_names_class(const constant_pool *pool, const char *name) {
    for (uint32_t index = 1; index < pool->original_count; index++) {
        const uint8_t *entry = pool->entries[index];
        if (entry && *entry == CONSTANT_CLASS && span_is(pool_class_name(pool, index), name))
            return true;
    }
    return false;
}

static struct added_constant *place_of(const constant_pool *pool, uint32_t start, uint32_t size) {
    span sought = {pool->added.bytes + start, size};
    for (uint64_t place = XXH3_64bits(sought.bytes, size);; place++) {
        struct added_constant *known = &pool->index[place & (pool->index_size - 1)];
        if (!known->index ||
            span_equals(sought, (span){pool->added.bytes + known->start, known->size}))
            return known;
    }
}

static void grow_index(constant_pool *pool) {
    const struct added_constant *old = pool->index;
    uint32_t old_size = pool->index_size;
    pool->index_size = old_size ? 4 * old_size : 256;
    pool->index = ARENA_ARRAY(pool->memory, struct added_constant, pool->index_size);
    for (uint32_t i = 0; i < old_size; i++) {
        if (old[i].index)
            *place_of(pool, old[i].start, old[i].size) = old[i];
    }
}

/* Keeps the entry that was just put at `start`, unless we have added its like before. */
static uint32_t finish_entry(constant_pool *pool, size_t start) {
    if (2 * (pool->count - pool->original_count) >= pool->index_size)
        grow_index(pool);
    uint32_t size = (uint32_t)(pool->added.size - start);
    struct added_constant *known = place_of(pool, (uint32_t)start, size);
    if (known->index) {
        pool->added.size = start;
        return known->index;
    }
    if (pool->count == UINT16_MAX)
        arena_fail(pool->memory, "its constant pool is full");
    *known = (struct added_constant){pool->count, (uint32_t)start, size};
    return pool->count++;
}

static size_t start_entry(constant_pool *pool, constant_tag tag) {
    put_u1(&pool->added, tag);
    return pool->added.size - 1;
}

static uint32_t add_word(constant_pool *pool, constant_tag tag, uint32_t word) {
    size_t start = start_entry(pool, tag);
    put_u4(&pool->added, word);
    return finish_entry(pool, start);
}

uint32_t pool_add_utf8(constant_pool *pool, span text) {
    size_t start = start_entry(pool, CONSTANT_UTF8);
    put_u2(&pool->added, (uint32_t)text.size);
    put_span(&pool->added, text);
    return finish_entry(pool, start);
}

uint32_t pool_add_class(constant_pool *pool, span name) {
    uint32_t text = pool_add_utf8(pool, name);
    size_t start = start_entry(pool, CONSTANT_CLASS);
    put_u2(&pool->added, text);
    return finish_entry(pool, start);
}

uint32_t pool_add_integer(constant_pool *pool, uint32_t value) {
    return add_word(pool, CONSTANT_INTEGER, value);
}

uint32_t pool_add_member(constant_pool *pool, constant_tag tag, const char *owner, const char *name,
                         const char *descriptor) {
    uint32_t owner_index = pool_add_class(pool, span_of(owner));
    uint32_t name_index = pool_add_utf8(pool, span_of(name));
    uint32_t descriptor_index = pool_add_utf8(pool, span_of(descriptor));
    uint32_t signature =
        add_word(pool, CONSTANT_NAME_AND_TYPE, name_index << 16 | descriptor_index);
    return add_word(pool, tag, owner_index << 16 | signature);
}
