#include "classfile/classfile.h"

static span between(span from, span to) {
    return (span){from.bytes, (size_t)(to.bytes - from.bytes)};
}

attributes attributes_of(const class_file *class, span table) {
    attributes walk = {.pool = &class->pool, .in = {class->memory, table}};
    walk.left = read_u2(&walk.in);
    return walk;
}

bool attributes_next(attributes *table) {
    if (table->left == 0)
        return false;
    table->left--;
    table->name_index = read_u2(&table->in);
    table->name = pool_utf8(table->pool, table->name_index);
    table->body = read_span(&table->in, read_u4(&table->in));
    return true;
}

/* Reads past a table of attributes, and returns the body of the one with this name. */
static span read_attribute(const class_file *class, cursor *in, const char *name) {
    span found = {0};
    attributes table = attributes_of(class, in->rest);
    while (attributes_next(&table)) {
        if (span_is(table.name, name))
            found = table.body;
    }
    *in = table.in;
    return found;
}

static class_method read_member(const class_file *class, cursor *in) {
    span start = in->rest;
    class_method method = {.access = read_u2(in)};
    method.name = pool_utf8(&class->pool, read_u2(in));
    method.descriptor = pool_utf8(&class->pool, read_u2(in));
    method.code_body = read_attribute(class, in, "Code");
    method.bytes = between(start, in->rest);
    return method;
}

void class_file_read(class_file *class, arena *memory, span bytes) {
    cursor in = {memory, bytes};
    *class = (class_file){.memory = memory, .new_fields = {.memory = memory}};
    class->prefix = read_span(&in, 8);
    if (u4_at(bytes.bytes) != 0xCAFEBABE)
        arena_fail(memory, "it is not a class file");
    class->version = u2_at(bytes.bytes + 6);
    pool_read(&class->pool, &in);

    span start = in.rest;
    class->this_index = u2_at(read_span(&in, 6).bytes + 2);
    class->name = pool_class_name(&class->pool, class->this_index);
    read_span(&in, 2 * (size_t)read_u2(&in));
    class->middle = between(start, in.rest);

    class->field_count = read_u2(&in);
    start = in.rest;
    for (uint32_t i = 0; i < class->field_count; i++)
        read_member(class, &in);
    class->fields = between(start, in.rest);

    class->method_count = read_u2(&in);
    class->methods = ARENA_ARRAY(memory, class_method, class->method_count);
    for (uint32_t i = 0; i < class->method_count; i++)
        class->methods[i] = read_member(class, &in);

    class->suffix = in.rest;
    cursor source = {memory, read_attribute(class, &in, "SourceFile")};
    class->source_file = source.rest.size ? pool_utf8(&class->pool, read_u2(&source)) : span_of("");
}

static void write_method(const class_method *method, buffer *out) {
    if (!method->new_code.size) {
        put_span(out, method->bytes);
        return;
    }
    span head = between(method->bytes, method->code_body);
    size_t tail = head.size + method->code_body.size;
    put_span(out, head);
    patch_u4(out, out->size - 4, (uint32_t)method->new_code.size);
    put_span(out, method->new_code);
    put_span(out, (span){method->bytes.bytes + tail, method->bytes.size - tail});
}

span class_file_write(const class_file *class) {
    buffer out = {.memory = class->memory};
    put_span(&out, class->prefix);
    pool_write(&class->pool, &out);
    put_span(&out, class->middle);
    put_u2(&out, class->field_count);
    put_span(&out, class->fields);
    put_span(&out, buffer_span(&class->new_fields));
    put_u2(&out, class->method_count);
    for (uint32_t i = 0; i < class->method_count; i++)
        write_method(&class->methods[i], &out);
    put_span(&out, class->suffix);
    return buffer_span(&out);
}

void class_file_add_field(class_file *class, uint32_t access, const char *name,
                          const char *descriptor) {
    class->field_count++;
    put_u2(&class->new_fields, access);
    put_u2(&class->new_fields, pool_add_utf8(&class->pool, span_of(name)));
    put_u2(&class->new_fields, pool_add_utf8(&class->pool, span_of(descriptor)));
    put_u2(&class->new_fields, 0);
}

method_code method_code_read(const class_file *class, const class_method *method) {
    cursor in = {class->memory, method->code_body};
    method_code code = {.max_stack = read_u2(&in)};
    code.max_locals = read_u2(&in);
    code.instructions = read_span(&in, read_u4(&in));
    code.handlers = read_span(&in, HANDLER_SIZE * (size_t)read_u2(&in));
    code.attributes = in.rest;
    if (code.instructions.size == 0 || code.instructions.size > UINT16_MAX)
        arena_fail(class->memory, "a method's code has an impossible length");
    for (size_t offset = 0; offset < code.handlers.size; offset += HANDLER_SIZE) {
        handler entry = handler_at(&code, offset);
        if (entry.start >= entry.end || entry.end > code.instructions.size ||
            entry.target >= code.instructions.size)
            arena_fail(class->memory, "an exception handler lies outside its method");
    }
    return code;
}

handler handler_at(const method_code *code, size_t offset) {
    const uint8_t *entry = code->handlers.bytes + offset;
    return (handler){u2_at(entry), u2_at(entry + 2), u2_at(entry + 4), u2_at(entry + 6)};
}

cursor parameters_of(arena *memory, span descriptor) {
    cursor in = {memory, descriptor};
    read_u1(&in);
    return in;
}

span next_parameter(cursor *parameters) {
    span start = parameters->rest;
    uint32_t code = read_u1(parameters);
    if (code == ')')
        return (span){0};
    while (code == '[')
        code = read_u1(parameters);
    if (code == 'L') {
        while (read_u1(parameters) != ';') {
        }
    }
    return between(start, parameters->rest);
}

uint32_t slots_of(span type) {
    if (type.size == 0 || *type.bytes == 'V')
        return 0;
    return *type.bytes == 'J' || *type.bytes == 'D' ? 2 : 1;
}
