#include "classfile/editor.h"

#include "classfile/frames.h"

enum {
    ADDED_STACK = 6 /* the most that any insertion pushes */
};

editor editor_new(class_file *class, const class_method *method, const method_flow *flow) {
    size_t places = flow->code.instructions.size + 1;
    editor ed = {
        .class = class,
        .method = method,
        .flow = flow,
        .out = {.memory = class->memory},
        .added_ranges = {.memory = class->memory},
        .starts = ARENA_ARRAY(class->memory, uint32_t, places),
        .positions = ARENA_ARRAY(class->memory, uint32_t, places),
        .max_locals = flow->code.max_locals,
    };
    return ed;
}

void editor_start_step(editor *ed, const step *current) {
    ed->starts[current->at.pc] = (uint32_t)ed->out.size;
}

static bool is_switch(const instruction *at) {
    return at->op == OP_TABLESWITCH || at->op == OP_LOOKUPSWITCH;
}

static bool is_widened(const editor *ed, const instruction *at) {
    return ed->widens_gotos && (at->op == OP_GOTO || at->op == OP_JSR);
}

void editor_copy_step(editor *ed, const step *current) {
    const instruction *at = &current->at;
    ed->positions[at->pc] = (uint32_t)ed->out.size;
    if (is_widened(ed, at)) {
        emit(ed, at->op == OP_GOTO ? OP_GOTO_W : OP_JSR_W);
        put_u4(&ed->out, 0);
    } else if (is_switch(at)) {
        emit(ed, at->op);
        while (ed->out.size % 4)
            put_u1(&ed->out, 0);
        put_span(&ed->out, (span){at->bytes + at->jumps.first, at->size - at->jumps.first});
    } else {
        put_span(&ed->out, (span){at->bytes, at->size});
    }
}

void editor_end_steps(editor *ed) {
    ed->starts[ed->flow->code.instructions.size] = (uint32_t)ed->out.size;
}

void editor_catch_here(editor *ed, uint32_t start, uint32_t end) {
    put_u2(&ed->added_ranges, ed->starts[start]);
    put_u2(&ed->added_ranges, ed->starts[end]);
    put_u2(&ed->added_ranges, (uint32_t)ed->out.size);
    put_u2(&ed->added_ranges, 0);
}

void editor_start_handler(editor *ed, bool is_before_super) {
    ed->added_handlers[ed->added_handler_count++] =
        (struct added_handler){(uint32_t)ed->out.size, is_before_super};
}

uint32_t editor_scratch_locals(editor *ed, uint32_t count) {
    uint32_t first = ed->flow->code.max_locals + ed->added_local_count;
    if (first + count > ed->max_locals)
        ed->max_locals = first + count;
    return first;
}

uint32_t editor_add_local(editor *ed, uint32_t class_index) {
    uint32_t local = editor_scratch_locals(ed, 1);
    ed->added_locals[ed->added_local_count++] = class_index;
    return local;
}

void emit(editor *ed, opcode op) {
    put_u1(&ed->out, op);
}

void emit_constant(editor *ed, opcode op, uint32_t index) {
    emit(ed, op);
    put_u2(&ed->out, index);
}

void emit_int(editor *ed, int32_t value) {
    if (value == (int16_t)value)
        emit_constant(ed, OP_SIPUSH, (uint32_t)value);
    else
        emit_constant(ed, OP_LDC_W, pool_add_integer(&ed->class->pool, (uint32_t)value));
}

void emit_local(editor *ed, opcode op, uint8_t type, uint32_t local) {
    uint32_t variant = type == 'J'                  ? 1
                       : type == 'F'                ? 2
                       : type == 'D'                ? 3
                       : type == 'L' || type == '[' ? 4
                                                    : 0;
    if (local < 4) {
        emit(ed, (op == OP_ILOAD ? OP_ILOAD_0 : OP_ISTORE_0) + 4 * variant + local);
    } else if (local <= UINT8_MAX) {
        emit(ed, op + variant);
        put_u1(&ed->out, local);
    } else {
        emit(ed, OP_WIDE);
        emit_constant(ed, op + variant, local);
    }
}

void emit_return_unless_null(editor *ed, uint32_t class_index) {
    emit(ed, OP_DUP);
    emit_constant(ed, OP_IFNULL, 4);
    emit(ed, OP_ARETURN);
    ed->landing = (uint32_t)ed->out.size;
    ed->landing_class = class_index;
    emit(ed, OP_POP);
}

uint32_t editor_moved(const editor *ed, const uint32_t *places, uint32_t pc) {
    if (pc > ed->flow->code.instructions.size)
        arena_fail(ed->class->memory, "a table names a place outside its method");
    return places[pc];
}

static bool repair_jumps(editor *ed, const instruction *at) {
    uint32_t position = ed->positions[at->pc];
    uint32_t first = is_switch(at) ? (position + 4) & ~3U : position + 1;
    for (uint32_t jump = 0; jump < at->jumps.count; jump++) {
        uint32_t place = first + jump_place(at, jump) - at->jumps.first;
        uint32_t offset = ed->starts[jump_target(at, jump)] - position;
        if (at->jumps.width == 4 || is_widened(ed, at))
            patch_u4(&ed->out, place, offset);
        else if ((int32_t)offset == (int16_t)offset)
            patch_u2(&ed->out, place, offset);
        else
            return false;
    }
    return true;
}

static void write_handlers(const editor *ed, buffer *out) {
    const method_code *code = &ed->flow->code;
    put_u2(out, (uint32_t)((code->handlers.size + ed->added_ranges.size) / HANDLER_SIZE));
    for (size_t offset = 0; offset < code->handlers.size; offset += HANDLER_SIZE) {
        handler entry = handler_at(code, offset);
        put_u2(out, ed->starts[entry.start]);
        put_u2(out, ed->starts[entry.end]);
        put_u2(out, ed->starts[entry.target]);
        put_u2(out, entry.type);
    }
    put_span(out, buffer_span(&ed->added_ranges));
}

/* Lines and variables that held at the method's entry also cover the code inserted there. */
static void write_debug_table(const editor *ed, span table, bool has_ranges, buffer *out) {
    cursor in = {ed->class->memory, table};
    uint32_t count = read_u2(&in);
    put_u2(out, count);
    while (count--) {
        uint32_t old_start = read_u2(&in);
        uint32_t start = old_start ? editor_moved(ed, ed->starts, old_start) : 0;
        put_u2(out, start);
        if (has_ranges)
            put_u2(out, editor_moved(ed, ed->starts, old_start + read_u2(&in)) - start);
        put_span(out, read_span(&in, has_ranges ? 6 : 2));
    }
}

static size_t start_attribute(buffer *out, uint32_t name_index) {
    put_u2(out, name_index);
    put_u4(out, 0);
    return out->size;
}

static void end_attribute(buffer *out, size_t start, size_t count_place) {
    patch_u4(out, start - 4, (uint32_t)(out->size - start));
    patch_u2(out, count_place, u2_at(out->bytes + count_place) + 1);
}

/* The JVM reads no other attribute of Code, and any other would name the old places. */
static void write_attributes(editor *ed, buffer *out) {
    size_t count_place = out->size;
    span frames = {0};
    put_u2(out, 0);
    for (attributes table = attributes_of(ed->class, ed->flow->code.attributes);
         attributes_next(&table);) {
        bool has_ranges = span_is(table.name, "LocalVariableTable") ||
                          span_is(table.name, "LocalVariableTypeTable");
        if (has_ranges || span_is(table.name, "LineNumberTable")) {
            size_t start = start_attribute(out, table.name_index);
            write_debug_table(ed, table.body, has_ranges, out);
            end_attribute(out, start, count_place);
        } else if (span_is(table.name, "StackMapTable")) {
            frames = table.body;
        }
    }
    if (ed->class->version >= FIRST_VERSION_WITH_FRAMES &&
        (frames.size || ed->landing || ed->added_handler_count)) {
        uint32_t name = pool_add_utf8(&ed->class->pool, span_of("StackMapTable"));
        size_t start = start_attribute(out, name);
        frames_write(ed, frames, out);
        end_attribute(out, start, count_place);
    }
}

span editor_finish(editor *ed) {
    const method_flow *flow = ed->flow;
    uint32_t max_stack = flow->code.max_stack + ADDED_STACK;
    if (ed->out.size > UINT16_MAX || ed->max_locals > UINT16_MAX || max_stack > UINT16_MAX)
        return (span){0};

    for (uint32_t i = 0; i < flow->step_count; i++) {
        if (!repair_jumps(ed, &flow->steps[i].at))
            return (span){0};
    }
    buffer out = {.memory = ed->class->memory};
    put_u2(&out, max_stack);
    put_u2(&out, ed->max_locals);
    put_u4(&out, (uint32_t)ed->out.size);
    put_span(&out, buffer_span(&ed->out));
    write_handlers(ed, &out);
    write_attributes(ed, &out);
    return buffer_span(&out);
}
