/* Copies a method's code with instructions inserted, and repairs everything that names a place. */
#ifndef INQUEST_CLASSFILE_EDITOR_H
#define INQUEST_CLASSFILE_EDITOR_H

#include "classfile/flow.h"

enum {
    ADDED_LOCAL_LIMIT = 3,
    ADDED_HANDLER_LIMIT = 2,
};

typedef struct editor {
    class_file *class;
    const class_method *method;
    const method_flow *flow;
    bool widens_gotos;
    buffer out;
    /* By old pc: where the step's insertions start, and where its own instruction went. */
    uint32_t *starts, *positions;
    uint32_t max_locals;
    /* Locals that live through the whole method: a class's index, or 0 for an int. */
    uint32_t added_locals[ADDED_LOCAL_LIMIT];
    uint32_t added_local_count;
    /* Where an early return's branch lands, before the added locals are set, and its operand. */
    uint32_t landing, landing_class;
    /* Handlers of ours, after the method's own code. */
    buffer added_ranges;
    struct added_handler {
        uint32_t place;
        bool is_before_super;
    } added_handlers[ADDED_HANDLER_LIMIT];
    uint32_t added_handler_count;
} editor;

editor editor_new(class_file *class, const class_method *method, const method_flow *flow);

/* Whatever is emitted from here to the next step belongs to this one, for jumps and handlers. */
void editor_start_step(editor *ed, const step *current);
void editor_copy_step(editor *ed, const step *current);
void editor_end_steps(editor *ed);

/* After the last step. Whatever these old instructions throw and do not catch goes to the handler
 * that is started next, which may use no local. */
void editor_catch_here(editor *ed, uint32_t start, uint32_t end);
void editor_start_handler(editor *ed, bool is_before_super);

/* The code emitted so far must set it. */
uint32_t editor_add_local(editor *ed, uint32_t class_index);
/* The first of `count` locals that are dead again before the next step. */
uint32_t editor_scratch_locals(editor *ed, uint32_t count);

void emit(editor *ed, opcode op);
void emit_constant(editor *ed, opcode op, uint32_t index);
void emit_int(editor *ed, int32_t value);
/* `op` is OP_ILOAD or OP_ISTORE; `type` is a descriptor's first character. */
void emit_local(editor *ed, opcode op, uint8_t type, uint32_t local);
/* Returns the reference on the stack, unless it is null. Once, and before any local is added. */
void emit_return_unless_null(editor *ed, uint32_t class_index);

/* The new Code attribute's body, or an empty span if the code outgrew the format. */
span editor_finish(editor *ed);

/* The new place of an old one. */
uint32_t editor_moved(const editor *ed, const uint32_t *places, uint32_t pc);

#endif
