/* RV64's instructions, as far as a data flow of integers needs them: I, M, A, C, Zba, Zbb, Zbs, Zcb
 * and Zicond exactly, and of the rest only what they may write. */
#ifndef INQUEST_LINT_RISCV_H
#define INQUEST_LINT_RISCV_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    RV_ZERO = 0,
    RV_RA = 1,
    RV_SP = 2,
    RV_T0 = 5,
    RV_T1 = 6,
    RV_A0 = 10,
    RV_A1 = 11,
    RV_ARGUMENTS = 8,
    RV_REGISTERS = 32,
};

#define RV_CALLER_SAVED 0xf003fce2u /* ra, t0 to t6 and a0 to a7, a bit for each */

typedef enum rv_operation {
    RV_UNKNOWN, /* may write any register, and memory */
    RV_ILLEGAL,
    RV_NOTHING, /* writes no integer register, and no memory. It may copy rs1 elsewhere */
    RV_FENCE,
    RV_ECALL,
    RV_EBREAK,
    RV_JAL,
    RV_JALR,
    RV_BEQ,
    RV_BNE,
    RV_BLT,
    RV_BGE,
    RV_BLTU,
    RV_BGEU,
    RV_LOAD, /* of `width` bytes, with their sign */
    RV_LOAD_UNSIGNED,
    RV_STORE,
    RV_STORE_OTHER, /* from a floating-point or vector register; a width of 0 is unknown */
    RV_LR,
    RV_SC,
    RV_AMO,
    RV_AUIPC,
    /* The rest compute rd from rs1, and from rs2 or the immediate. A `width` of 4 is the form that
     * ends in w, which sign-extends its result. */
    RV_ADD,
    RV_SUB,
    RV_MUL,
    RV_AND,
    RV_OR,
    RV_XOR,
    RV_ANDN,
    RV_ORN,
    RV_XNOR,
    RV_SLL,
    RV_SRL,
    RV_SRA,
    RV_SLT,  /* signed or not */
    RV_PICK, /* one of the two: min, max */
    RV_MINU,
    RV_PICK_ZERO,
    RV_MULH,
    RV_MULHU,
    RV_DIV,
    RV_DIVU,
    RV_REM,
    RV_REMU,
    RV_SHIFT_ADD,    /* sh1add: `immediate` is the shift */
    RV_SHIFT_ADD_UW, /* and add.uw */
    RV_SLL_UW,
    RV_BCLR,
    RV_BSET,
    RV_BINV,
    RV_SEXT,   /* of `width` bytes */
    RV_ZEXT,   /* likewise */
    RV_FLAG,   /* 0 or 1 */
    RV_COUNT,  /* of bits */
    RV_OPAQUE, /* any value of its width */
} rv_operation;

typedef struct rv_instruction {
    const char *name; /* of a compressed one, that of what it stands for. NULL if it is not known */
    int32_t immediate;
    uint8_t operation; /* rv_operation */
    uint8_t length, width;
    uint8_t rd, rs1, rs2; /* 0 where it has none */
    bool has_immediate;   /* in place of rs2 */
} rv_instruction;

/* `size` is at least 1. An instruction that does not fit in it is illegal. */
rv_instruction rv_decode(const uint8_t *bytes, size_t size);

const char *rv_register_name(unsigned number);

static inline bool rv_is_branch(const rv_instruction *instruction) {
    return instruction->operation >= RV_BEQ && instruction->operation <= RV_BGEU;
}

#endif
