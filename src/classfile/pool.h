/* A class's constant pool: the entries that it came with, and those that we add. */
#ifndef INQUEST_CLASSFILE_POOL_H
#define INQUEST_CLASSFILE_POOL_H

#include "classfile/bytes.h"

typedef enum constant_tag {
    CONSTANT_UTF8 = 1,
    CONSTANT_INTEGER = 3,
    CONSTANT_LONG = 5,
    CONSTANT_DOUBLE = 6,
    CONSTANT_CLASS = 7,
    CONSTANT_FIELD = 9,
    CONSTANT_METHOD = 10,
    CONSTANT_NAME_AND_TYPE = 12,
    CONSTANT_DYNAMIC_CALL = 18,
} constant_tag;

typedef struct constant_pool {
    arena *memory;
    span original;
    const uint8_t **entries; /* the original ones, at their tags */
    uint32_t original_count, count;
    buffer added;
    struct added_constant *index; /* an open hash table of the added ones */
    uint32_t index_size;
} constant_pool;

/* A field or method as an instruction names it. A dynamic call has no owner. */
typedef struct member {
    span owner, name, descriptor;
    uint32_t owner_index;
} member;

void pool_read(constant_pool *pool, cursor *in);
void pool_write(const constant_pool *pool, buffer *out);

span pool_utf8(const constant_pool *pool, uint32_t index);
span pool_class_name(const constant_pool *pool, uint32_t index);
member pool_member(const constant_pool *pool, uint32_t index);
bool pool_names_class(const constant_pool *pool, const char *name);

uint32_t pool_add_utf8(constant_pool *pool, span text);
uint32_t pool_add_class(constant_pool *pool, span name);
uint32_t pool_add_integer(constant_pool *pool, uint32_t value);
uint32_t pool_add_member(constant_pool *pool, constant_tag tag, const char *owner, const char *name,
                         const char *descriptor);

#endif
