#include "classfile/bytes.h"

#include <stdlib.h>
#include <string.h>

enum {
    ARENA_BLOCK_SIZE = 64 << 10
};

struct arena_block {
    struct arena_block *next;
    uint8_t bytes[];
};

void arena_fail(arena *memory, const char *cause) {
    memory->failure = cause;
    longjmp(memory->on_failure, 1);
}

void *arena_take(arena *memory, size_t size) {
    size = (size + 7) & ~(size_t)7;
    if (!memory->blocks || size > (size_t)(memory->end - memory->free)) {
        size_t capacity = size > ARENA_BLOCK_SIZE ? size : ARENA_BLOCK_SIZE;
        struct arena_block *block = malloc(sizeof *block + capacity);
        if (!block)
            arena_fail(memory, "memory ran out");
        block->next = memory->blocks;
        memory->blocks = block;
        memory->free = block->bytes;
        memory->end = block->bytes + capacity;
    }
    memory->free += size;
    return memset(memory->free - size, 0, size);
}

void arena_free(arena *memory) {
    while (memory->blocks) {
        struct arena_block *block = memory->blocks;
        memory->blocks = block->next;
        free(block);
    }
}

span span_of(const char *text) {
    return (span){(const uint8_t *)text, strlen(text)};
}

bool span_equals(span a, span b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.bytes, b.bytes, a.size) == 0);
}

bool span_is(span text, const char *expected) {
    return span_equals(text, span_of(expected));
}

bool span_starts(span text, const char *prefix) {
    size_t size = strlen(prefix);
    return text.size >= size && span_is((span){text.bytes, size}, prefix);
}

bool span_has(span text, const char *part) {
    return memmem(text.bytes, text.size, part, strlen(part)) != NULL;
}

span read_span(cursor *in, size_t size) {
    if (size > in->rest.size)
        arena_fail(in->memory, "it is cut short");
    span taken = {in->rest.bytes, size};
    in->rest = (span){in->rest.bytes + size, in->rest.size - size};
    return taken;
}

uint32_t read_u1(cursor *in) {
    return *read_span(in, 1).bytes;
}

uint32_t read_u2(cursor *in) {
    return u2_at(read_span(in, 2).bytes);
}

uint32_t read_u4(cursor *in) {
    return u4_at(read_span(in, 4).bytes);
}

static uint8_t *extend(buffer *out, size_t size) {
    if (!out->bytes || out->size + size > out->capacity) {
        out->capacity = 2 * (out->size + size) + 64;
        uint8_t *larger = arena_take(out->memory, out->capacity);
        out->bytes = out->bytes ? memcpy(larger, out->bytes, out->size) : larger;
    }
    out->size += size;
    return out->bytes + out->size - size;
}

void put_span(buffer *out, span bytes) {
    if (bytes.size)
        memcpy(extend(out, bytes.size), bytes.bytes, bytes.size);
}

void put_u1(buffer *out, uint32_t value) {
    *extend(out, 1) = (uint8_t)value;
}

void put_u2(buffer *out, uint32_t value) {
    extend(out, 2);
    patch_u2(out, out->size - 2, value);
}

void put_u4(buffer *out, uint32_t value) {
    put_u2(out, value >> 16);
    put_u2(out, value);
}

void patch_u2(buffer *out, size_t place, uint32_t value) {
    out->bytes[place] = (uint8_t)(value >> 8);
    out->bytes[place + 1] = (uint8_t)value;
}

void patch_u4(buffer *out, size_t place, uint32_t value) {
    patch_u2(out, place, value >> 16);
    patch_u2(out, place + 2, value);
}
