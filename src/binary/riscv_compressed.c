/* Each of RISC-V's compressed instructions stands for an ordinary one, which is built here. */
#include "binary/riscv_encoding.h"

#include <glib.h>

enum {
    STACK = 2
};

static uint32_t i_type(unsigned opcode, unsigned funct3, unsigned rd, unsigned rs1, uint32_t high) {
    return high << 20 | rs1 << 15 | funct3 << 12 | rd << 7 | opcode;
}

static uint32_t r_type(unsigned opcode, unsigned funct3, unsigned funct7, unsigned rd, unsigned rs1,
                       unsigned rs2) {
    return i_type(opcode, funct3, rd, rs1, funct7 << 5 | rs2);
}

static uint32_t s_type(unsigned opcode, unsigned funct3, unsigned rs1, unsigned rs2,
                       uint32_t offset) {
    return r_type(opcode, funct3, offset >> 5, offset & 31, rs1, rs2);
}

/* Zcb's loads and stores of bytes and halves. */
static uint32_t expand_narrow(uint32_t half, unsigned rs1, unsigned other) {
    uint32_t byte = code_field(half, 6, 1, 0) | code_field(half, 5, 1, 1);
    switch (code_bits(half, 10, 3)) {
    case 0:
        return i_type(RISCV_LOAD, 4, other, rs1, byte);
    case 1:
        return i_type(RISCV_LOAD, byte & 1 ? 1 : 5, other, rs1, byte & 2);
    case 2:
        return s_type(RISCV_STORE, 0, rs1, other, byte);
    case 3:
        return s_type(RISCV_STORE, 1, rs1, other, byte & 2);
    default:
        return RISCV_CUSTOM;
    }
}

static uint32_t expand_quadrant_0(uint32_t half) {
    unsigned rs1 = 8 + code_bits(half, 7, 3), other = 8 + code_bits(half, 2, 3);
    uint32_t word =
        code_field(half, 10, 3, 3) | code_field(half, 6, 1, 2) | code_field(half, 5, 1, 6);
    uint32_t twice = code_field(half, 10, 3, 3) | code_field(half, 5, 2, 6);
    uint32_t from_sp = code_field(half, 11, 2, 4) | code_field(half, 7, 4, 6) |
                       code_field(half, 6, 1, 2) | code_field(half, 5, 1, 3);
    switch (half >> 13) {
    case 0:
        return from_sp ? i_type(RISCV_OP_IMM, 0, other, STACK, from_sp) : RISCV_CUSTOM;
    case 1:
        return i_type(RISCV_LOAD_FP, 3, other, rs1, twice);
    case 2:
        return i_type(RISCV_LOAD, 2, other, rs1, word);
    case 3:
        return i_type(RISCV_LOAD, 3, other, rs1, twice);
    case 4:
        return expand_narrow(half, rs1, other);
    case 6:
        return s_type(RISCV_STORE, 2, rs1, other, word);
    default:
        return s_type(half >> 13 == 5 ? RISCV_STORE_FP : RISCV_STORE, 3, rs1, other, twice);
    }
}

static uint32_t expand_arithmetic(uint32_t half, uint32_t six_bits) {
    unsigned rd = 8 + code_bits(half, 7, 3), rs2 = 8 + code_bits(half, 2, 3);
    if (code_bits(half, 10, 2) == 2)
        return i_type(RISCV_OP_IMM, 7, rd, rd, six_bits);
    if (code_bits(half, 10, 2) != 3)
        return i_type(RISCV_OP_IMM, 5, rd, rd, code_field(half, 10, 1, 10) | (six_bits & 63));
    const uint32_t binary[] = {
        r_type(RISCV_OP, 0, 0x20, rd, rd, rs2),    r_type(RISCV_OP, 4, 0, rd, rd, rs2),
        r_type(RISCV_OP, 6, 0, rd, rd, rs2),       r_type(RISCV_OP, 7, 0, rd, rd, rs2),
        r_type(RISCV_OP_32, 0, 0x20, rd, rd, rs2), r_type(RISCV_OP_32, 0, 0, rd, rd, rs2),
        r_type(RISCV_OP, 0, 1, rd, rd, rs2)};
    const uint32_t unary[] = {i_type(RISCV_OP_IMM, 7, rd, rd, 0xff),
                              i_type(RISCV_OP_IMM, 1, rd, rd, 0x604),
                              i_type(RISCV_OP_32, 4, rd, rd, 0x080),
                              i_type(RISCV_OP_IMM, 1, rd, rd, 0x605),
                              r_type(RISCV_OP_32, 0, 0x04, rd, rd, 0),
                              i_type(RISCV_OP_IMM, 4, rd, rd, 0xfff),
                              RISCV_CUSTOM,
                              RISCV_CUSTOM};
    unsigned which = code_field(half, 12, 1, 2) | code_field(half, 5, 2, 0);
    return which < G_N_ELEMENTS(binary) ? binary[which] : unary[rs2 - 8];
}

static uint32_t expand_jump(uint32_t half) {
    uint32_t offset = (uint32_t)code_signed(
        code_field(half, 12, 1, 11) | code_field(half, 11, 1, 4) | code_field(half, 9, 2, 8) |
            code_field(half, 8, 1, 10) | code_field(half, 7, 1, 6) | code_field(half, 6, 1, 7) |
            code_field(half, 3, 3, 1) | code_field(half, 2, 1, 5),
        12);
    return code_field(offset, 20, 1, 31) | code_field(offset, 1, 10, 21) |
           code_field(offset, 11, 1, 20) | code_field(offset, 12, 8, 12) | RISCV_JAL;
}

static uint32_t expand_branch(uint32_t half) {
    uint32_t offset = (uint32_t)code_signed(
        code_field(half, 12, 1, 8) | code_field(half, 10, 2, 3) | code_field(half, 5, 2, 6) |
            code_field(half, 3, 2, 1) | code_field(half, 2, 1, 5),
        9);
    return s_type(RISCV_BRANCH, code_bits(half, 13, 1), 8 + code_bits(half, 7, 3), 0,
                  (offset & 0xffe) | code_bits(offset, 11, 1));
}

static uint32_t expand_quadrant_1(uint32_t half) {
    unsigned rd = code_bits(half, 7, 5);
    uint32_t six_bits =
        (uint32_t)code_signed(code_field(half, 12, 1, 5) | code_field(half, 2, 5, 0), 6);
    uint32_t frame = (uint32_t)code_signed(
        code_field(half, 12, 1, 9) | code_field(half, 6, 1, 4) | code_field(half, 5, 1, 6) |
            code_field(half, 3, 2, 7) | code_field(half, 2, 1, 5),
        10);
    switch (half >> 13) {
    case 0:
        return i_type(RISCV_OP_IMM, 0, rd, rd, six_bits);
    case 1:
        return i_type(RISCV_OP_IMM_32, 0, rd, rd, six_bits);
    case 2:
        return i_type(RISCV_OP_IMM, 0, rd, 0, six_bits);
    case 3:
        return !six_bits     ? RISCV_CUSTOM
               : rd == STACK ? i_type(RISCV_OP_IMM, 0, rd, rd, frame)
                             : six_bits << 12 | rd << 7 | RISCV_LUI;
    case 4:
        return expand_arithmetic(half, six_bits);
    case 5:
        return expand_jump(half);
    default:
        return expand_branch(half);
    }
}

static uint32_t expand_quadrant_2(uint32_t half) {
    unsigned rd = code_bits(half, 7, 5), rs2 = code_bits(half, 2, 5), top = code_bits(half, 12, 1);
    switch (half >> 13) {
    case 0:
        return i_type(RISCV_OP_IMM, 1, rd, rd, top << 5 | rs2);
    case 2:
        return i_type(RISCV_LOAD, 2, rd, STACK,
                      top << 5 | code_field(half, 4, 3, 2) | code_field(half, 2, 2, 6));
    case 1:
    case 3:
        return i_type(half >> 13 == 1 ? RISCV_LOAD_FP : RISCV_LOAD, 3, rd, STACK,
                      top << 5 | code_field(half, 5, 2, 3) | code_field(half, 2, 3, 6));
    case 4:
        return rs2  ? r_type(RISCV_OP, 0, 0, rd, top ? rd : 0, rs2)
               : rd ? i_type(RISCV_JALR, 0, top, rd, 0)
                    : RISCV_EBREAK;
    case 6:
        return s_type(RISCV_STORE, 2, STACK, rs2,
                      code_field(half, 9, 4, 2) | code_field(half, 7, 2, 6));
    default:
        return s_type(half >> 13 == 5 ? RISCV_STORE_FP : RISCV_STORE, 3, STACK, rs2,
                      code_field(half, 10, 3, 3) | code_field(half, 7, 3, 6));
    }
}

uint32_t riscv_expand(uint16_t half) {
    return (half & 3) == 0   ? expand_quadrant_0(half)
           : (half & 3) == 1 ? expand_quadrant_1(half)
                             : expand_quadrant_2(half);
}
