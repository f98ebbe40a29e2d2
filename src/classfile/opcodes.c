#include "classfile/opcodes.h"

/* For each opcode: its length (0 if that varies), the slots it pops and the slots it pushes. */
/* clang-format off */
static const char effects[][4] = {
    "100", "101", "101", "101", "101", "101", "101", "101",         /*   0 */
    "101", "102", "102", "101", "101", "101", "102", "102",         /*   8 */
    "201", "301", "201", "301", "302", "201", "202", "201",         /*  16 */
    "202", "201", "101", "101", "101", "101", "102", "102",         /*  24 */
    "102", "102", "101", "101", "101", "101", "102", "102",         /*  32 */
    "102", "102", "101", "101", "101", "101", "121", "122",         /*  40 */
    "121", "122", "121", "121", "121", "121", "210", "220",         /*  48 */
    "210", "220", "210", "110", "110", "110", "110", "120",         /*  56 */
    "120", "120", "120", "110", "110", "110", "110", "120",         /*  64 */
    "120", "120", "120", "110", "110", "110", "110", "130",         /*  72 */
    "140", "130", "140", "130", "130", "130", "130", "110",         /*  80 */
    "120", "112", "123", "134", "124", "135", "146", "122",         /*  88 */
    "121", "142", "121", "142", "121", "142", "121", "142",         /*  96 */
    "121", "142", "121", "142", "121", "142", "121", "142",         /* 104 */
    "121", "142", "121", "142", "111", "122", "111", "122",         /* 112 */
    "121", "132", "121", "132", "121", "132", "121", "142",         /* 120 */
    "121", "142", "121", "142", "300", "112", "111", "112",         /* 128 */
    "121", "121", "122", "111", "112", "112", "121", "122",         /* 136 */
    "121", "111", "111", "111", "141", "121", "121", "141",         /* 144 */
    "141", "310", "310", "310", "310", "310", "310", "320",         /* 152 */
    "320", "320", "320", "320", "320", "320", "320", "300",         /* 160 */
    "301", "200", "010", "010", "110", "120", "110", "120",         /* 168 */
    "110", "100", "300", "300", "300", "300", "300", "300",         /* 176 */
    "300", "500", "500", "301", "211", "311", "111", "110",         /* 184 */
    "311", "311", "110", "110", "000", "401", "310", "310",         /* 192 */
    "500", "501",                                                   /* 200 */
};
/* clang-format on */

uint32_t slots_popped(opcode op) {
    return (uint32_t)(effects[op][1] - '0');
}

uint32_t slots_pushed(opcode op) {
    return (uint32_t)(effects[op][2] - '0');
}

bool falls_through(opcode op) {
    return !(op == OP_GOTO || op == OP_GOTO_W || op == OP_ATHROW ||
             (op >= OP_RET && op <= OP_RETURN));
}

static opcode read_opcode(cursor *in) {
    uint32_t op = read_u1(in);
    if (op > OP_JSR_W)
        arena_fail(in->memory, "it has an unknown instruction");
    return op;
}

static void read_switch(instruction *at, cursor *in) {
    bool is_table = at->op == OP_TABLESWITCH;
    uint32_t padding = 3 - at->pc % 4;
    read_span(in, padding + 4);
    uint32_t cases = read_u4(in);
    if (is_table)
        cases = read_u4(in) - cases + 1;
    at->jumps.count = cases + 1;
    at->jumps.width = 4;
    at->jumps.first = 1 + padding;
    at->jumps.second = at->jumps.first + 12;
    at->jumps.stride = is_table ? 4 : 8;
    read_span(in, (size_t)cases * at->jumps.stride);
}

static void read_operands(instruction *at, cursor *in) {
    opcode op = at->op;
    span operands = read_span(in, (size_t)(effects[op][0] - '1'));
    if (operands.size)
        at->operand = operands.size == 1 ? *operands.bytes : u2_at(operands.bytes);
    else if (op >= OP_ILOAD_0 && op <= OP_ALOAD_3)
        at->operand = (op - OP_ILOAD_0) % 4;
    else if (op >= OP_ISTORE_0 && op <= OP_ASTORE_3)
        at->operand = (op - OP_ISTORE_0) % 4;
    if ((op >= OP_IFEQ && op <= OP_JSR) || op >= OP_IFNULL) {
        at->jumps.count = at->jumps.first = 1;
        at->jumps.width = (uint32_t)operands.size;
    }
}

instruction instruction_at(arena *memory, span code, uint32_t pc) {
    cursor in = {memory, code};
    read_span(&in, pc);
    instruction at = {.pc = pc, .bytes = in.rest.bytes};
    at.op = read_opcode(&in);
    if (at.op == OP_WIDE) {
        at.op = read_opcode(&in);
        if (at.op > OP_RET)
            arena_fail(memory, "it widens an instruction that has no wide form");
        at.operand = u2_at(read_span(&in, at.op == OP_IINC ? 4 : 2).bytes);
    } else if (at.op == OP_TABLESWITCH || at.op == OP_LOOKUPSWITCH) {
        read_switch(&at, &in);
    } else {
        read_operands(&at, &in);
    }
    at.size = (uint32_t)(in.rest.bytes - at.bytes);
    for (uint32_t jump = 0; jump < at.jumps.count; jump++) {
        if (jump_target(&at, jump) >= code.size)
            arena_fail(memory, "it jumps out of a method");
    }
    return at;
}

uint32_t jump_place(const instruction *at, uint32_t jump) {
    return jump == 0 ? at->jumps.first : at->jumps.second + (jump - 1) * at->jumps.stride;
}

uint32_t jump_target(const instruction *at, uint32_t jump) {
    const uint8_t *offset = at->bytes + jump_place(at, jump);
    return at->pc + (at->jumps.width == 4 ? u4_at(offset) : (uint32_t)(int16_t)u2_at(offset));
}
