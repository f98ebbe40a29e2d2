#include "classfile/lines.h"

#include "classfile/classfile.h"

/* The entries may come in any order, and in several tables. */
static uint32_t line_at(const class_file *class, const method_code *code, uint32_t pc) {
    uint32_t best_start = 0, best_line = 0;
    for (attributes table = attributes_of(class, code->attributes); attributes_next(&table);) {
        if (!span_is(table.name, "LineNumberTable"))
            continue;
        cursor in = {class->memory, table.body};
        for (uint32_t left = read_u2(&in); left > 0; left--) {
            uint32_t start = read_u2(&in);
            uint32_t line = read_u2(&in);
            if (start <= pc && start >= best_start) {
                best_start = start;
                best_line = line;
            }
        }
    }
    return best_line;
}

static uint32_t find_line(arena *memory, span file, const char *name, const char *descriptor,
                          size_t code_size, uint32_t pc) {
    if (setjmp(memory->on_failure))
        return 0;
    class_file class;
    class_file_read(&class, memory, file);
    for (uint32_t i = 0; i < class.method_count; i++) {
        const class_method *method = &class.methods[i];
        if (!method->code_body.size || !span_is(method->name, name) ||
            !span_is(method->descriptor, descriptor))
            continue;
        method_code code = method_code_read(&class, method);
        return code_size && code_size != code.instructions.size ? 0 : line_at(&class, &code, pc);
    }
    return 0;
}

uint32_t class_file_line(span file, const char *name, const char *descriptor, size_t code_size,
                         uint32_t pc) {
    arena memory = {0};
    uint32_t line = find_line(&memory, file, name, descriptor, code_size, pc);
    arena_free(&memory);
    return line;
}
