#include "classfile/frames.h"

#include <string.h>

enum {
    ITEM_TOP,
    ITEM_INTEGER,
    ITEM_FLOAT,
    ITEM_DOUBLE,
    ITEM_LONG,
    ITEM_UNINITIALIZED_THIS = 6,
    ITEM_OBJECT,
    ITEM_UNINITIALIZED,
};

enum {
    FRAME_ONE_OPERAND = 64,
    FRAME_RESERVED = 128,
    FRAME_ONE_OPERAND_EXTENDED = 247,
    FRAME_SAME_EXTENDED = 251, /* those just below drop locals, those just above append some */
    FRAME_FULL = 255,
};

typedef struct item {
    uint16_t tag, operand;
} item;

typedef struct items {
    item *all;
    uint32_t count, capacity;
} items;

typedef struct frame_writer {
    editor *ed;
    buffer *out;
    items locals, stack;
    items written_locals;
    uint32_t next_place; /* the place that an offset of 0 would mean */
} frame_writer;

static items new_items(arena *memory, uint32_t capacity) {
    return (items){ARENA_ARRAY(memory, item, capacity), 0, capacity};
}

static void append(const frame_writer *w, items *list, uint32_t tag, uint32_t operand) {
    if (list->count == list->capacity)
        arena_fail(w->ed->class->memory, "a stack map frame is larger than its method's");
    list->all[list->count++] = (item){(uint16_t)tag, (uint16_t)operand};
}

static void append_parameter(frame_writer *w, span type) {
    uint8_t code = *type.bytes;
    if (is_reference_type(type)) {
        span name = code == 'L' ? (span){type.bytes + 1, type.size - 2} : type;
        append(w, &w->locals, ITEM_OBJECT, pool_add_class(&w->ed->class->pool, name));
        return;
    }
    uint32_t tag = code == 'J'   ? ITEM_LONG
                   : code == 'D' ? ITEM_DOUBLE
                   : code == 'F' ? ITEM_FLOAT
                                 : ITEM_INTEGER;
    append(w, &w->locals, tag, 0);
}

static void start_from_parameters(frame_writer *w) {
    const class_file *class = w->ed->class;
    const class_method *method = w->ed->method;
    if (span_is(method->name, "<init>") && !span_is(class->name, "java/lang/Object"))
        append(w, &w->locals, ITEM_UNINITIALIZED_THIS, 0);
    else if (!(method->access & ACC_STATIC))
        append(w, &w->locals, ITEM_OBJECT, class->this_index);
    cursor parameters = parameters_of(class->memory, method->descriptor);
    for (span type; (type = next_parameter(&parameters)).size;)
        append_parameter(w, type);
}

static void read_items(frame_writer *w, cursor *in, items *list, uint32_t count) {
    while (count--) {
        uint32_t tag = read_u1(in);
        uint32_t operand = tag >= ITEM_OBJECT ? read_u2(in) : 0;
        if (tag == ITEM_UNINITIALIZED)
            operand = editor_moved(w->ed, w->ed->positions, operand);
        append(w, list, tag, operand);
    }
}

/* Returns the frame's offset from the one before. */
static uint32_t read_frame(frame_writer *w, cursor *in) {
    uint32_t type = read_u1(in);
    w->stack.count = 0;
    if (type < FRAME_RESERVED) {
        read_items(w, in, &w->stack, type >= FRAME_ONE_OPERAND);
        return type % FRAME_ONE_OPERAND;
    }
    uint32_t offset = read_u2(in);
    if (type == FRAME_FULL) {
        w->locals.count = 0;
        read_items(w, in, &w->locals, read_u2(in));
        read_items(w, in, &w->stack, read_u2(in));
    } else if (type >= FRAME_SAME_EXTENDED) {
        read_items(w, in, &w->locals, type - FRAME_SAME_EXTENDED);
    } else if (type == FRAME_ONE_OPERAND_EXTENDED) {
        read_items(w, in, &w->stack, 1);
    } else if (type > FRAME_ONE_OPERAND_EXTENDED && FRAME_SAME_EXTENDED - type <= w->locals.count) {
        w->locals.count -= FRAME_SAME_EXTENDED - type;
    } else {
        arena_fail(in->memory, "a stack map frame is malformed");
    }
    return offset;
}

static void put_items(buffer *out, const items *list) {
    for (uint32_t i = 0; i < list->count; i++) {
        put_u1(out, list->all[i].tag);
        if (list->all[i].tag >= ITEM_OBJECT)
            put_u2(out, list->all[i].operand);
    }
}

static void write_frame(frame_writer *w, uint32_t place) {
    size_t size = w->locals.count * sizeof(item);
    bool same_locals = w->next_place && w->locals.count == w->written_locals.count &&
                       memcmp(w->locals.all, w->written_locals.all, size) == 0;
    bool is_full = !same_locals || w->stack.count > 1;
    put_u1(w->out, is_full          ? FRAME_FULL
                   : w->stack.count ? FRAME_ONE_OPERAND_EXTENDED
                                    : FRAME_SAME_EXTENDED);
    put_u2(w->out, place - w->next_place);
    if (is_full) {
        put_u2(w->out, w->locals.count);
        put_items(w->out, &w->locals);
        put_u2(w->out, w->stack.count);
    }
    put_items(w->out, &w->stack);
    memcpy(w->written_locals.all, w->locals.all, size);
    w->written_locals.count = w->locals.count;
    w->next_place = place + 1;
}

static void write_with_added_locals(frame_writer *w, uint32_t place) {
    const editor *ed = w->ed;
    uint32_t own_count = w->locals.count;
    uint32_t slots = own_count;
    for (uint32_t i = 0; i < own_count; i++)
        slots += w->locals.all[i].tag == ITEM_LONG || w->locals.all[i].tag == ITEM_DOUBLE;
    for (; ed->added_local_count && slots < ed->flow->code.max_locals; slots++)
        append(w, &w->locals, ITEM_TOP, 0);
    for (uint32_t i = 0; i < ed->added_local_count; i++)
        append(w, &w->locals, ed->added_locals[i] ? ITEM_OBJECT : ITEM_INTEGER,
               ed->added_locals[i]);
    write_frame(w, place);
    w->locals.count = own_count;
}

static void write_added_handler(frame_writer *w, struct added_handler added) {
    w->locals.count = w->stack.count = 0;
    if (added.is_before_super)
        append(w, &w->locals, ITEM_UNINITIALIZED_THIS, 0);
    append(w, &w->stack, ITEM_OBJECT,
           pool_add_class(&w->ed->class->pool, span_of("java/lang/Throwable")));
    write_frame(w, added.place);
}

void frames_write(editor *ed, span old_table, buffer *out) {
    arena *memory = ed->class->memory;
    frame_writer w = {
        .ed = ed,
        .out = out,
        .locals = new_items(memory, ed->max_locals),
        .stack = new_items(memory, ed->flow->code.max_stack + 1),
        .written_locals = new_items(memory, ed->max_locals),
    };
    cursor in = {memory, old_table};
    uint32_t count = old_table.size ? read_u2(&in) : 0;
    put_u2(out, count + (ed->landing != 0) + ed->added_handler_count);
    start_from_parameters(&w);
    if (ed->landing) {
        append(&w, &w.stack, ITEM_OBJECT, ed->landing_class);
        write_frame(&w, ed->landing);
    }
    for (uint32_t pc = 0; count > 0; count--, pc++) {
        pc += read_frame(&w, &in);
        write_with_added_locals(&w, editor_moved(ed, ed->starts, pc));
    }
    for (uint32_t i = 0; i < ed->added_handler_count; i++)
        write_added_handler(&w, ed->added_handlers[i]);
}
