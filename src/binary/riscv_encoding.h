/* RV64's opcodes and immediates, as in the RISC-V Instruction Set Manual, volume I. */
#ifndef INQUEST_BINARY_RISCV_ENCODING_H
#define INQUEST_BINARY_RISCV_ENCODING_H

#include "binary/code_fields.h"

/* An instruction's lowest 7 bits. */
typedef enum riscv_opcode {
    RISCV_LOAD = 0x03,
    RISCV_LOAD_FP = 0x07,
    RISCV_CUSTOM = 0x0b,
    RISCV_MISC_MEM = 0x0f,
    RISCV_OP_IMM = 0x13,
    RISCV_AUIPC = 0x17,
    RISCV_OP_IMM_32 = 0x1b,
    RISCV_STORE = 0x23,
    RISCV_STORE_FP = 0x27,
    RISCV_AMO = 0x2f,
    RISCV_OP = 0x33,
    RISCV_LUI = 0x37,
    RISCV_OP_32 = 0x3b,
    RISCV_MADD = 0x43,
    RISCV_MSUB = 0x47,
    RISCV_NMSUB = 0x4b,
    RISCV_NMADD = 0x4f,
    RISCV_OP_FP = 0x53,
    RISCV_OP_V = 0x57,
    RISCV_BRANCH = 0x63,
    RISCV_JALR = 0x67,
    RISCV_JAL = 0x6f,
    RISCV_SYSTEM = 0x73,
} riscv_opcode;

/* Whole instructions. */
enum {
    RISCV_NOP = RISCV_OP_IMM,
    RISCV_ECALL = RISCV_SYSTEM,
    RISCV_EBREAK = 1 << 20 | RISCV_SYSTEM,
};

/* The ordinary instruction that a compressed one stands for; RISCV_CUSTOM if it is reserved. */
uint32_t riscv_expand(uint16_t half);

static inline size_t riscv_length(const uint8_t *bytes) {
    return (bytes[0] & 3) == 3 ? 4 : 2;
}

/* The first instruction in 4 bytes, as an ordinary one. */
static inline uint32_t riscv_word(uint32_t bytes) {
    return (bytes & 3) == 3 ? bytes : riscv_expand((uint16_t)bytes);
}

static inline riscv_opcode riscv_opcode_of(uint32_t word) {
    return word & 0x7f;
}

static inline int64_t riscv_upper(uint32_t word) {
    return code_signed(word & 0xfffff000, 32);
}

static inline int64_t riscv_lower(uint32_t word) {
    return code_signed(word >> 20, 12);
}

static inline int64_t riscv_store_offset(uint32_t word) {
    return code_signed(code_field(word, 25, 7, 5) | code_field(word, 7, 5, 0), 12);
}

static inline int64_t riscv_branch_offset(uint32_t word) {
    return code_signed(code_field(word, 31, 1, 12) | code_field(word, 7, 1, 11) |
                           code_field(word, 25, 6, 5) | code_field(word, 8, 4, 1),
                       13);
}

static inline int64_t riscv_jal_offset(uint32_t word) {
    return code_signed(code_field(word, 31, 1, 20) | code_field(word, 21, 10, 1) |
                           code_field(word, 20, 1, 11) | code_field(word, 12, 8, 12),
                       21);
}

#endif
