/* A class file taken apart, as far as rewriting needs, and put together again (JVMS chapter 4). */
#ifndef INQUEST_CLASSFILE_CLASSFILE_H
#define INQUEST_CLASSFILE_CLASSFILE_H

#include "classfile/pool.h"

enum {
    ACC_STATIC = 0x0008,
    ACC_SYNTHETIC = 0x1000,
};

/* The body of a Code attribute. */
typedef struct method_code {
    uint32_t max_stack, max_locals;
    span instructions;
    span handlers; /* HANDLER_SIZE bytes each */
    span attributes;
} method_code;

typedef struct handler {
    uint32_t start, end, target, type;
} handler;

enum {
    HANDLER_SIZE = 8
};

typedef struct class_method {
    uint32_t access;
    span name, descriptor;
    span bytes;     /* the whole method_info */
    span code_body; /* within `bytes`; empty if it has no code */
    span new_code;  /* what to write in its place, if anything */
} class_method;

typedef struct class_file {
    arena *memory;
    uint32_t version; /* the major one */
    constant_pool pool;
    uint32_t this_index;
    span name, source_file;
    span prefix, middle, fields, suffix; /* written back as they came */
    uint32_t field_count;
    buffer new_fields;
    uint32_t method_count;
    class_method *methods;
} class_file;

void class_file_read(class_file *class, arena *memory, span bytes);
span class_file_write(const class_file *class);
void class_file_add_field(class_file *class, uint32_t access, const char *name,
                          const char *descriptor);

method_code method_code_read(const class_file *class, const class_method *method);
handler handler_at(const method_code *code, size_t offset);

/* Walks a table of attributes that starts with its count. */
typedef struct attributes {
    const constant_pool *pool;
    cursor in;
    uint32_t left;
    uint32_t name_index;
    span name, body;
} attributes;

attributes attributes_of(const class_file *class, span table);
bool attributes_next(attributes *table);

/* Walks a method descriptor: each call gives a parameter's type, and at the end an empty span. */
cursor parameters_of(arena *memory, span descriptor);
span next_parameter(cursor *parameters);
uint32_t slots_of(span type);

static inline bool is_reference_type(span type) {
    return type.size && (*type.bytes == 'L' || *type.bytes == '[');
}

#endif
