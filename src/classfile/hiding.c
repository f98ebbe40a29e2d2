#include "classfile/hiding.h"

#include "classfile/classfile.h"

#define ANNOTATIONS "RuntimeVisibleAnnotations"
#define HIDDEN "Ljdk/internal/vm/annotation/Hidden;"

enum {
    METHOD_HEAD_SIZE = 6 /* its flags, name and descriptor */
};

static void put_attribute(buffer *out, uint32_t name_index, span body) {
    put_u2(out, name_index);
    put_u4(out, (uint32_t)body.size);
    put_span(out, body);
}

/* The body of an attribute of annotations, which may be empty, with one more. */
static span with_hidden(class_file *class, span annotations) {
    cursor in = {class->memory, annotations};
    buffer out = {.memory = class->memory};
    put_u2(&out, annotations.size ? read_u2(&in) + 1 : 1);
    put_u2(&out, pool_add_utf8(&class->pool, span_of(HIDDEN)));
    put_u2(&out, 0); /* no elements */
    put_span(&out, in.rest);
    return buffer_span(&out);
}

static span hidden_method(class_file *class, span method) {
    cursor in = {class->memory, method};
    buffer out = {.memory = class->memory};
    put_span(&out, read_span(&in, METHOD_HEAD_SIZE));
    put_u2(&out, 0);
    span annotations = span_of("");
    uint32_t others = 0;
    attributes table = attributes_of(class, in.rest);
    while (attributes_next(&table)) {
        if (span_is(table.name, ANNOTATIONS)) {
            annotations = table.body;
        } else {
            put_attribute(&out, table.name_index, table.body);
            others++;
        }
    }
    put_attribute(&out, pool_add_utf8(&class->pool, span_of(ANNOTATIONS)),
                  with_hidden(class, annotations));
    patch_u2(&out, METHOD_HEAD_SIZE, others + 1);
    return buffer_span(&out);
}

span hide_methods(arena *memory, span bytes) {
    if (setjmp(memory->on_failure))
        return (span){0};
    class_file class;
    class_file_read(&class, memory, bytes);
    for (uint32_t i = 0; i < class.method_count; i++)
        class.methods[i].bytes = hidden_method(&class, class.methods[i].bytes);
    return class_file_write(&class);
}
