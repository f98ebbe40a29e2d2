/*
 * Big-endian reading and writing for one class file. Everything comes from an arena, and any
 * failure jumps to the arena's owner, so the code in between checks nothing and frees nothing.
 */
#ifndef INQUEST_CLASSFILE_BYTES_H
#define INQUEST_CLASSFILE_BYTES_H

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct arena {
    struct arena_block *blocks;
    uint8_t *free, *end;
    const char *failure;
    jmp_buf on_failure;
} arena;

_Noreturn void arena_fail(arena *memory, const char *cause);
/* Zeroed. */
void *arena_take(arena *memory, size_t size);
void arena_free(arena *memory);
#define ARENA_ARRAY(memory, type, count)                                                           \
    ((type *)arena_take(memory, sizeof(type) * (size_t)(count)))

typedef struct span {
    const uint8_t *bytes;
    size_t size;
} span;

span span_of(const char *text);
bool span_is(span text, const char *expected);
bool span_equals(span a, span b);
bool span_starts(span text, const char *prefix);
bool span_has(span text, const char *part);

typedef struct cursor {
    arena *memory;
    span rest;
} cursor;

span read_span(cursor *in, size_t size);
uint32_t read_u1(cursor *in);
uint32_t read_u2(cursor *in);
uint32_t read_u4(cursor *in);

static inline uint32_t u2_at(const uint8_t *bytes) {
    return (uint32_t)bytes[0] << 8 | bytes[1];
}

static inline uint32_t u4_at(const uint8_t *bytes) {
    return u2_at(bytes) << 16 | u2_at(bytes + 2);
}

typedef struct buffer {
    arena *memory;
    uint8_t *bytes;
    size_t size, capacity;
} buffer;

void put_span(buffer *out, span bytes);
void put_u1(buffer *out, uint32_t value);
void put_u2(buffer *out, uint32_t value);
void put_u4(buffer *out, uint32_t value);
void patch_u2(buffer *out, size_t place, uint32_t value);
void patch_u4(buffer *out, size_t place, uint32_t value);

static inline span buffer_span(const buffer *out) {
    return (span){out->bytes, out->size};
}

#endif
