#include "lint/riscv.h"

#include "binary/riscv_encoding.h"

#include <glib.h>

/* Which operands an instruction has, and so which of its bits are fixed. */
typedef enum format {
    R,       /* rd, rs1, rs2 */
    UNARY,   /* rd, rs1; the field of rs2 is fixed */
    I,       /* rd, rs1, 12 bits */
    SHIFT,   /* rd, rs1, 6 bits */
    SHIFT_W, /* rd, rs1, 5 bits */
    S,
    B,
} format;

typedef struct encoding {
    const char *name;
    uint16_t high; /* funct7, or for UNARY the top 12 bits */
    uint8_t funct3, format, operation, width;
} encoding;

#define ENCODINGS(...) ((const encoding[]){__VA_ARGS__, {0}})

/* By opcode. */
static const encoding *const encodings[128] = {
    [RISCV_LOAD] = ENCODINGS(
        {"lb", 0, 0, I, RV_LOAD, 1}, {"lh", 0, 1, I, RV_LOAD, 2}, {"lw", 0, 2, I, RV_LOAD, 4},
        {"ld", 0, 3, I, RV_LOAD, 8}, {"lbu", 0, 4, I, RV_LOAD_UNSIGNED, 1},
        {"lhu", 0, 5, I, RV_LOAD_UNSIGNED, 2}, {"lwu", 0, 6, I, RV_LOAD_UNSIGNED, 4}),
    [RISCV_OP_IMM] = ENCODINGS(
        {"addi", 0, 0, I, RV_ADD, 8}, {"andi", 0, 7, I, RV_AND, 8},
        {"slli", 0x00, 1, SHIFT, RV_SLL, 8}, {"srli", 0x00, 5, SHIFT, RV_SRL, 8},
        {"srai", 0x20, 5, SHIFT, RV_SRA, 8}, {"slti", 0, 2, I, RV_SLT, 8},
        {"sltiu", 0, 3, I, RV_SLT, 8}, {"xori", 0, 4, I, RV_XOR, 8}, {"ori", 0, 6, I, RV_OR, 8},
        {"bclri", 0x24, 1, SHIFT, RV_BCLR, 8}, {"bseti", 0x14, 1, SHIFT, RV_BSET, 8},
        {"binvi", 0x34, 1, SHIFT, RV_BINV, 8}, {"bexti", 0x24, 5, SHIFT, RV_FLAG, 8},
        {"rori", 0x30, 5, SHIFT, RV_OPAQUE, 8}, {"clz", 0x600, 1, UNARY, RV_COUNT, 8},
        {"ctz", 0x601, 1, UNARY, RV_COUNT, 8}, {"cpop", 0x602, 1, UNARY, RV_COUNT, 8},
        {"sext.b", 0x604, 1, UNARY, RV_SEXT, 1}, {"sext.h", 0x605, 1, UNARY, RV_SEXT, 2},
        {"orc.b", 0x287, 5, UNARY, RV_OPAQUE, 8}, {"rev8", 0x6b8, 5, UNARY, RV_OPAQUE, 8}),
    [RISCV_OP_IMM_32] =
        ENCODINGS({"addiw", 0, 0, I, RV_ADD, 4}, {"slliw", 0x00, 1, SHIFT_W, RV_SLL, 4},
                  {"srliw", 0x00, 5, SHIFT_W, RV_SRL, 4}, {"sraiw", 0x20, 5, SHIFT_W, RV_SRA, 4},
                  {"slli.uw", 0x04, 1, SHIFT, RV_SLL_UW, 8},
                  {"roriw", 0x30, 5, SHIFT_W, RV_OPAQUE, 4}, {"clzw", 0x600, 1, UNARY, RV_COUNT, 4},
                  {"ctzw", 0x601, 1, UNARY, RV_COUNT, 4}, {"cpopw", 0x602, 1, UNARY, RV_COUNT, 4}),
    [RISCV_STORE] = ENCODINGS({"sb", 0, 0, S, RV_STORE, 1}, {"sh", 0, 1, S, RV_STORE, 2},
                              {"sw", 0, 2, S, RV_STORE, 4}, {"sd", 0, 3, S, RV_STORE, 8}),
    [RISCV_STORE_FP] =
        ENCODINGS({"fsh", 0, 1, S, RV_STORE_OTHER, 2}, {"fsw", 0, 2, S, RV_STORE_OTHER, 4},
                  {"fsd", 0, 3, S, RV_STORE_OTHER, 8}),
    [RISCV_OP] = ENCODINGS(
        {"add", 0x00, 0, R, RV_ADD, 8}, {"sub", 0x20, 0, R, RV_SUB, 8},
        {"and", 0x00, 7, R, RV_AND, 8}, {"or", 0x00, 6, R, RV_OR, 8},
        {"xor", 0x00, 4, R, RV_XOR, 8}, {"sll", 0x00, 1, R, RV_SLL, 8},
        {"srl", 0x00, 5, R, RV_SRL, 8}, {"sra", 0x20, 5, R, RV_SRA, 8},
        {"slt", 0x00, 2, R, RV_SLT, 8}, {"sltu", 0x00, 3, R, RV_SLT, 8},
        {"mul", 0x01, 0, R, RV_MUL, 8}, {"mulh", 0x01, 1, R, RV_MULH, 8},
        {"mulhsu", 0x01, 2, R, RV_OPAQUE, 8}, {"mulhu", 0x01, 3, R, RV_MULHU, 8},
        {"div", 0x01, 4, R, RV_DIV, 8}, {"divu", 0x01, 5, R, RV_DIVU, 8},
        {"rem", 0x01, 6, R, RV_REM, 8}, {"remu", 0x01, 7, R, RV_REMU, 8},
        {"andn", 0x20, 7, R, RV_ANDN, 8}, {"orn", 0x20, 6, R, RV_ORN, 8},
        {"xnor", 0x20, 4, R, RV_XNOR, 8}, {"min", 0x05, 4, R, RV_PICK, 8},
        {"minu", 0x05, 5, R, RV_MINU, 8}, {"max", 0x05, 6, R, RV_PICK, 8},
        {"maxu", 0x05, 7, R, RV_PICK, 8}, {"rol", 0x30, 1, R, RV_OPAQUE, 8},
        {"ror", 0x30, 5, R, RV_OPAQUE, 8}, {"sh1add", 0x10, 2, R, RV_SHIFT_ADD, 8},
        {"sh2add", 0x10, 4, R, RV_SHIFT_ADD, 8}, {"sh3add", 0x10, 6, R, RV_SHIFT_ADD, 8},
        {"bclr", 0x24, 1, R, RV_BCLR, 8}, {"bset", 0x14, 1, R, RV_BSET, 8},
        {"binv", 0x34, 1, R, RV_BINV, 8}, {"bext", 0x24, 5, R, RV_FLAG, 8},
        {"czero.eqz", 0x07, 5, R, RV_PICK_ZERO, 8}, {"czero.nez", 0x07, 7, R, RV_PICK_ZERO, 8}),
    [RISCV_OP_32] = ENCODINGS(
        {"addw", 0x00, 0, R, RV_ADD, 4}, {"subw", 0x20, 0, R, RV_SUB, 4},
        {"sllw", 0x00, 1, R, RV_SLL, 4}, {"srlw", 0x00, 5, R, RV_SRL, 4},
        {"sraw", 0x20, 5, R, RV_SRA, 4}, {"mulw", 0x01, 0, R, RV_MUL, 4},
        {"divw", 0x01, 4, R, RV_OPAQUE, 4}, {"divuw", 0x01, 5, R, RV_OPAQUE, 4},
        {"remw", 0x01, 6, R, RV_OPAQUE, 4}, {"remuw", 0x01, 7, R, RV_OPAQUE, 4},
        {"rolw", 0x30, 1, R, RV_OPAQUE, 4}, {"rorw", 0x30, 5, R, RV_OPAQUE, 4},
        {"add.uw", 0x04, 0, R, RV_SHIFT_ADD_UW, 8}, {"sh1add.uw", 0x10, 2, R, RV_SHIFT_ADD_UW, 8},
        {"sh2add.uw", 0x10, 4, R, RV_SHIFT_ADD_UW, 8},
        {"sh3add.uw", 0x10, 6, R, RV_SHIFT_ADD_UW, 8}, {"zext.h", 0x080, 4, UNARY, RV_ZEXT, 2}),
    [RISCV_BRANCH] = ENCODINGS({"beq", 0, 0, B, RV_BEQ, 8}, {"bne", 0, 1, B, RV_BNE, 8},
                               {"blt", 0, 4, B, RV_BLT, 8}, {"bge", 0, 5, B, RV_BGE, 8},
                               {"bltu", 0, 6, B, RV_BLTU, 8}, {"bgeu", 0, 7, B, RV_BGEU, 8}),
    [RISCV_JALR] = ENCODINGS({"jalr", 0, 0, I, RV_JALR, 8}),
};

static bool fits(const encoding *known, uint32_t word) {
    if (known->funct3 != code_bits(word, 12, 3))
        return false;
    switch (known->format) {
    case R:
    case SHIFT_W:
        return known->high == word >> 25;
    case SHIFT:
        return known->high == word >> 26 << 1;
    case UNARY:
        return known->high == word >> 20;
    default:
        return true;
    }
}

/* `whole` has all three register fields. */
static rv_instruction with_operands(rv_instruction whole, const encoding *known, uint32_t word) {
    whole.name = known->name;
    whole.operation = known->operation;
    whole.width = known->width;
    switch (known->format) {
    case R:
        if (known->operation == RV_SHIFT_ADD || known->operation == RV_SHIFT_ADD_UW)
            whole.immediate = known->funct3 / 2;
        return whole;
    case S:
        whole.immediate = (int32_t)riscv_store_offset(word);
        whole.rd = 0;
        whole.rs2 = known->operation == RV_STORE ? whole.rs2 : 0;
        return whole;
    case B:
        whole.immediate = (int32_t)riscv_branch_offset(word);
        whole.rd = 0;
        return whole;
    default:
        whole.immediate = known->format == I       ? (int32_t)riscv_lower(word)
                          : known->format == UNARY ? 0
                                                   : (int32_t)code_bits(word, 20, 6);
        whole.has_immediate = true;
        whole.rs2 = 0;
        return whole;
    }
}

static rv_instruction decode_atomic(rv_instruction whole, uint32_t word) {
    unsigned kind = word >> 27, funct3 = code_bits(word, 12, 3);
    if (funct3 > 3) /* amocas.q writes two registers */
        return (rv_instruction){.operation = RV_UNKNOWN};
    whole.width = (uint8_t)(1 << funct3);
    whole.operation = kind == 2 ? RV_LR : kind == 3 ? RV_SC : RV_AMO;
    if (whole.operation != RV_AMO && funct3 >= 2)
        whole.name = kind == 2 ? (funct3 == 2 ? "lr.w" : "lr.d") : (funct3 == 2 ? "sc.w" : "sc.d");
    return whole;
}

static rv_instruction writing(uint8_t rd, rv_operation operation, uint8_t width) {
    return (rv_instruction){.operation = operation, .rd = rd, .width = width};
}

static rv_instruction decode_floating(uint8_t rd, uint32_t word) {
    switch (word >> 27) {
    case 0x14: /* feq, flt, fle */
        return writing(rd, RV_FLAG, 8);
    case 0x18: /* fcvt.w, .wu, .l, .lu */
        return writing(rd, RV_OPAQUE, code_bits(word, 21, 1) ? 8 : 4);
    case 0x1c: /* fclass, fmv.x */
        return writing(rd, RV_OPAQUE, code_bits(word, 12, 1) || !code_bits(word, 25, 1) ? 4 : 8);
    case 0x1e: /* fmv.d.x */
        return (rv_instruction){.operation = RV_NOTHING, .rs1 = (uint8_t)code_bits(word, 15, 5)};
    default:
        return writing(0, RV_NOTHING, 0);
    }
}

static rv_instruction decode_system(uint8_t rd, uint32_t word) {
    if (word == RISCV_ECALL || word == RISCV_EBREAK)
        return writing(0, word >> 20 ? RV_EBREAK : RV_ECALL, 0);
    if (word == 0xc0001073) /* unimp */
        return writing(0, RV_ILLEGAL, 0);
    if (code_bits(word, 12, 2))
        return writing(rd, RV_OPAQUE, 8);
    return writing(0, code_bits(word, 14, 1) ? RV_UNKNOWN : RV_FENCE, 0);
}

static rv_instruction decode_word(uint32_t word) {
    rv_instruction whole = {.rd = (uint8_t)code_bits(word, 7, 5),
                            .rs1 = (uint8_t)code_bits(word, 15, 5),
                            .rs2 = (uint8_t)code_bits(word, 20, 5)};
    riscv_opcode opcode = riscv_opcode_of(word);
    unsigned funct3 = code_bits(word, 12, 3);
    for (const encoding *known = encodings[opcode]; known && known->name; known++) {
        if (fits(known, word))
            return with_operands(whole, known, word);
    }
    switch (opcode) {
    case RISCV_LUI:
    case RISCV_AUIPC:
        return (rv_instruction){opcode == RISCV_AUIPC ? "auipc" : "lui",
                                (int32_t)riscv_upper(word),
                                opcode == RISCV_AUIPC ? RV_AUIPC : RV_ADD,
                                .width = 8,
                                .rd = whole.rd,
                                .has_immediate = true};
    case RISCV_JAL:
        return (rv_instruction){"jal", (int32_t)riscv_jal_offset(word), RV_JAL, .rd = whole.rd};
    case RISCV_AMO:
        return decode_atomic(whole, word);
    case RISCV_MISC_MEM: /* cbo.zero writes a block of memory */
        return funct3 == 2 ? (rv_instruction){.operation = RV_STORE_OTHER, .rs1 = whole.rs1}
                           : writing(0, RV_FENCE, 0);
    case RISCV_STORE_FP:
        return (rv_instruction){.operation = RV_STORE_OTHER, .rs1 = whole.rs1};
    case RISCV_LOAD_FP:
    case RISCV_MADD:
    case RISCV_MSUB:
    case RISCV_NMSUB:
    case RISCV_NMADD:
        return writing(0, RV_NOTHING, 0);
    case RISCV_OP_FP:
        return decode_floating(whole.rd, word);
    case RISCV_OP_V: /* of the vector instructions, vset*, vmv.x.s, vcpop and vfirst write rd */
        if (funct3 == 7 || (funct3 == 2 && word >> 26 == 0x10))
            return writing(whole.rd, RV_OPAQUE, 8);
        return (rv_instruction){.operation = RV_NOTHING,
                                .rs1 = funct3 == 4 || funct3 == 6 ? whole.rs1 : 0};
    case RISCV_SYSTEM:
        return decode_system(whole.rd, word);
    default:
        return writing(0, RV_UNKNOWN, 0);
    }
}

rv_instruction rv_decode(const uint8_t *bytes, size_t size) {
    size_t length = riscv_length(bytes);
    uint32_t word = size < length ? 0 : (uint32_t)code_number(bytes, length);
    rv_instruction decoded = word ? decode_word(riscv_word(word)) : writing(0, RV_ILLEGAL, 0);
    decoded.length = (uint8_t)MIN(length, size);
    return decoded;
}

const char *rv_register_name(unsigned number) {
    static const char *const names[RV_REGISTERS] = {
        "zero", "ra", "sp", "gp", "tp",  "t0",  "t1", "t2", "s0", "s1", "a0",
        "a1",   "a2", "a3", "a4", "a5",  "a6",  "a7", "s2", "s3", "s4", "s5",
        "s6",   "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6"};
    return names[number];
}
