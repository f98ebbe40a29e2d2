/* The encodings are those of the RISC-V Instruction Set Manual, volume I. */
#include "lint/riscv.h"

#include "binary/code_fields.h"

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

/* By major opcode: bits 2 to 6. */
static const encoding *const encodings[32] = {
    [0x00] = ENCODINGS({"lb", 0, 0, I, RV_LOAD, 1}, {"lh", 0, 1, I, RV_LOAD, 2},
                       {"lw", 0, 2, I, RV_LOAD, 4}, {"ld", 0, 3, I, RV_LOAD, 8},
                       {"lbu", 0, 4, I, RV_LOAD_UNSIGNED, 1}, {"lhu", 0, 5, I, RV_LOAD_UNSIGNED, 2},
                       {"lwu", 0, 6, I, RV_LOAD_UNSIGNED, 4}),
    [0x04] = ENCODINGS(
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
    [0x06] =
        ENCODINGS({"addiw", 0, 0, I, RV_ADD, 4}, {"slliw", 0x00, 1, SHIFT_W, RV_SLL, 4},
                  {"srliw", 0x00, 5, SHIFT_W, RV_SRL, 4}, {"sraiw", 0x20, 5, SHIFT_W, RV_SRA, 4},
                  {"slli.uw", 0x04, 1, SHIFT, RV_SLL_UW, 8},
                  {"roriw", 0x30, 5, SHIFT_W, RV_OPAQUE, 4}, {"clzw", 0x600, 1, UNARY, RV_COUNT, 4},
                  {"ctzw", 0x601, 1, UNARY, RV_COUNT, 4}, {"cpopw", 0x602, 1, UNARY, RV_COUNT, 4}),
    [0x08] = ENCODINGS({"sb", 0, 0, S, RV_STORE, 1}, {"sh", 0, 1, S, RV_STORE, 2},
                       {"sw", 0, 2, S, RV_STORE, 4}, {"sd", 0, 3, S, RV_STORE, 8}),
    [0x09] = ENCODINGS({"fsh", 0, 1, S, RV_STORE_OTHER, 2}, {"fsw", 0, 2, S, RV_STORE_OTHER, 4},
                       {"fsd", 0, 3, S, RV_STORE_OTHER, 8}),
    [0x0c] = ENCODINGS({"add", 0x00, 0, R, RV_ADD, 8}, {"sub", 0x20, 0, R, RV_SUB, 8},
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
                       {"sh2add", 0x10, 4, R, RV_SHIFT_ADD, 8},
                       {"sh3add", 0x10, 6, R, RV_SHIFT_ADD, 8}, {"bclr", 0x24, 1, R, RV_BCLR, 8},
                       {"bset", 0x14, 1, R, RV_BSET, 8}, {"binv", 0x34, 1, R, RV_BINV, 8},
                       {"bext", 0x24, 5, R, RV_FLAG, 8}, {"czero.eqz", 0x07, 5, R, RV_PICK_ZERO, 8},
                       {"czero.nez", 0x07, 7, R, RV_PICK_ZERO, 8}),
    [0x0e] = ENCODINGS(
        {"addw", 0x00, 0, R, RV_ADD, 4}, {"subw", 0x20, 0, R, RV_SUB, 4},
        {"sllw", 0x00, 1, R, RV_SLL, 4}, {"srlw", 0x00, 5, R, RV_SRL, 4},
        {"sraw", 0x20, 5, R, RV_SRA, 4}, {"mulw", 0x01, 0, R, RV_MUL, 4},
        {"divw", 0x01, 4, R, RV_OPAQUE, 4}, {"divuw", 0x01, 5, R, RV_OPAQUE, 4},
        {"remw", 0x01, 6, R, RV_OPAQUE, 4}, {"remuw", 0x01, 7, R, RV_OPAQUE, 4},
        {"rolw", 0x30, 1, R, RV_OPAQUE, 4}, {"rorw", 0x30, 5, R, RV_OPAQUE, 4},
        {"add.uw", 0x04, 0, R, RV_SHIFT_ADD_UW, 8}, {"sh1add.uw", 0x10, 2, R, RV_SHIFT_ADD_UW, 8},
        {"sh2add.uw", 0x10, 4, R, RV_SHIFT_ADD_UW, 8},
        {"sh3add.uw", 0x10, 6, R, RV_SHIFT_ADD_UW, 8}, {"zext.h", 0x080, 4, UNARY, RV_ZEXT, 2}),
    [0x18] = ENCODINGS({"beq", 0, 0, B, RV_BEQ, 8}, {"bne", 0, 1, B, RV_BNE, 8},
                       {"blt", 0, 4, B, RV_BLT, 8}, {"bge", 0, 5, B, RV_BGE, 8},
                       {"bltu", 0, 6, B, RV_BLTU, 8}, {"bgeu", 0, 7, B, RV_BGEU, 8}),
    [0x19] = ENCODINGS({"jalr", 0, 0, I, RV_JALR, 8}),
};

/* `count` bits from `lowest`, moved to `to`. */
static uint32_t field(uint32_t word, unsigned lowest, unsigned count, unsigned to) {
    return code_bits(word, lowest, count) << to;
}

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
        whole.immediate = (int32_t)code_signed(field(word, 25, 7, 5) | field(word, 7, 5, 0), 12);
        whole.rd = 0;
        whole.rs2 = known->operation == RV_STORE ? whole.rs2 : 0;
        return whole;
    case B:
        whole.immediate = (int32_t)code_signed(field(word, 31, 1, 12) | field(word, 7, 1, 11) |
                                                   field(word, 25, 6, 5) | field(word, 8, 4, 1),
                                               13);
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
    if (word == 0x00000073 || word == 0x00100073)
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
    unsigned major = code_bits(word, 2, 5), funct3 = code_bits(word, 12, 3);
    for (const encoding *known = encodings[major]; known && known->name; known++) {
        if (fits(known, word))
            return with_operands(whole, known, word);
    }
    switch (major) {
    case 0x0d:
    case 0x05:
        return (rv_instruction){major == 0x05 ? "auipc" : "lui",
                                (int32_t)riscv_upper(word),
                                major == 0x05 ? RV_AUIPC : RV_ADD,
                                .width = 8,
                                .rd = whole.rd,
                                .has_immediate = true};
    case 0x1b:
        return (rv_instruction){"jal", (int32_t)riscv_jal_offset(word), RV_JAL, .rd = whole.rd};
    case 0x0b:
        return decode_atomic(whole, word);
    case 0x03: /* cbo.zero writes a block of memory */
        return funct3 == 2 ? (rv_instruction){.operation = RV_STORE_OTHER, .rs1 = whole.rs1}
                           : writing(0, RV_FENCE, 0);
    case 0x09:
        return (rv_instruction){.operation = RV_STORE_OTHER, .rs1 = whole.rs1};
    case 0x01: /* loads of other registers, and fused multiplications */
    case 0x10 ... 0x13:
        return writing(0, RV_NOTHING, 0);
    case 0x14:
        return decode_floating(whole.rd, word);
    case 0x15: /* of the vector instructions, vset*, vmv.x.s, vcpop and vfirst write rd */
        if (funct3 == 7 || (funct3 == 2 && word >> 26 == 0x10))
            return writing(whole.rd, RV_OPAQUE, 8);
        return (rv_instruction){.operation = RV_NOTHING,
                                .rs1 = funct3 == 4 || funct3 == 6 ? whole.rs1 : 0};
    case 0x1c:
        return decode_system(whole.rd, word);
    default:
        return writing(0, RV_UNKNOWN, 0);
    }
}

/* ---- A compressed instruction stands for an ordinary one, which is built here ---- */

enum {
    LOAD = 0x03,
    LOAD_FP = 0x07,
    OP_IMM = 0x13,
    OP_IMM_32 = 0x1b,
    STORE = 0x23,
    STORE_FP = 0x27,
    OP = 0x33,
    LUI = 0x37,
    OP_32 = 0x3b,
    BRANCH = 0x63,
    JALR = 0x67,
    JAL = 0x6f,
    EBREAK = 0x00100073,
    CUSTOM = 0x0b, /* for what is reserved */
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
    uint32_t byte = field(half, 6, 1, 0) | field(half, 5, 1, 1);
    switch (code_bits(half, 10, 3)) {
    case 0:
        return i_type(LOAD, 4, other, rs1, byte);
    case 1:
        return i_type(LOAD, byte & 1 ? 1 : 5, other, rs1, byte & 2);
    case 2:
        return s_type(STORE, 0, rs1, other, byte);
    case 3:
        return s_type(STORE, 1, rs1, other, byte & 2);
    default:
        return CUSTOM;
    }
}

static uint32_t expand_quadrant_0(uint32_t half) {
    unsigned rs1 = 8 + code_bits(half, 7, 3), other = 8 + code_bits(half, 2, 3);
    uint32_t word = field(half, 10, 3, 3) | field(half, 6, 1, 2) | field(half, 5, 1, 6);
    uint32_t twice = field(half, 10, 3, 3) | field(half, 5, 2, 6);
    uint32_t from_sp =
        field(half, 11, 2, 4) | field(half, 7, 4, 6) | field(half, 6, 1, 2) | field(half, 5, 1, 3);
    switch (half >> 13) {
    case 0:
        return from_sp ? i_type(OP_IMM, 0, other, RV_SP, from_sp) : CUSTOM;
    case 1:
        return i_type(LOAD_FP, 3, other, rs1, twice);
    case 2:
        return i_type(LOAD, 2, other, rs1, word);
    case 3:
        return i_type(LOAD, 3, other, rs1, twice);
    case 4:
        return expand_narrow(half, rs1, other);
    case 6:
        return s_type(STORE, 2, rs1, other, word);
    default:
        return s_type(half >> 13 == 5 ? STORE_FP : STORE, 3, rs1, other, twice);
    }
}

static uint32_t expand_arithmetic(uint32_t half, uint32_t six_bits) {
    unsigned rd = 8 + code_bits(half, 7, 3), rs2 = 8 + code_bits(half, 2, 3);
    if (code_bits(half, 10, 2) == 2)
        return i_type(OP_IMM, 7, rd, rd, six_bits);
    if (code_bits(half, 10, 2) != 3)
        return i_type(OP_IMM, 5, rd, rd, field(half, 10, 1, 10) | (six_bits & 63));
    const uint32_t binary[] = {
        r_type(OP, 0, 0x20, rd, rd, rs2),    r_type(OP, 4, 0, rd, rd, rs2),
        r_type(OP, 6, 0, rd, rd, rs2),       r_type(OP, 7, 0, rd, rd, rs2),
        r_type(OP_32, 0, 0x20, rd, rd, rs2), r_type(OP_32, 0, 0, rd, rd, rs2),
        r_type(OP, 0, 1, rd, rd, rs2)};
    const uint32_t unary[] = {i_type(OP_IMM, 7, rd, rd, 0xff),
                              i_type(OP_IMM, 1, rd, rd, 0x604),
                              i_type(OP_32, 4, rd, rd, 0x080),
                              i_type(OP_IMM, 1, rd, rd, 0x605),
                              r_type(OP_32, 0, 0x04, rd, rd, 0),
                              i_type(OP_IMM, 4, rd, rd, 0xfff),
                              CUSTOM,
                              CUSTOM};
    unsigned which = field(half, 12, 1, 2) | field(half, 5, 2, 0);
    return which < G_N_ELEMENTS(binary) ? binary[which] : unary[rs2 - 8];
}

static uint32_t expand_jump(uint32_t half) {
    uint32_t offset = (uint32_t)code_signed(field(half, 12, 1, 11) | field(half, 11, 1, 4) |
                                                field(half, 9, 2, 8) | field(half, 8, 1, 10) |
                                                field(half, 7, 1, 6) | field(half, 6, 1, 7) |
                                                field(half, 3, 3, 1) | field(half, 2, 1, 5),
                                            12);
    return field(offset, 20, 1, 31) | field(offset, 1, 10, 21) | field(offset, 11, 1, 20) |
           field(offset, 12, 8, 12) | JAL;
}

static uint32_t expand_branch(uint32_t half) {
    uint32_t offset =
        (uint32_t)code_signed(field(half, 12, 1, 8) | field(half, 10, 2, 3) | field(half, 5, 2, 6) |
                                  field(half, 3, 2, 1) | field(half, 2, 1, 5),
                              9);
    return s_type(BRANCH, code_bits(half, 13, 1), 8 + code_bits(half, 7, 3), 0,
                  (offset & 0xffe) | code_bits(offset, 11, 1));
}

static uint32_t expand_quadrant_1(uint32_t half) {
    unsigned rd = code_bits(half, 7, 5);
    uint32_t six_bits = (uint32_t)code_signed(field(half, 12, 1, 5) | field(half, 2, 5, 0), 6);
    uint32_t frame =
        (uint32_t)code_signed(field(half, 12, 1, 9) | field(half, 6, 1, 4) | field(half, 5, 1, 6) |
                                  field(half, 3, 2, 7) | field(half, 2, 1, 5),
                              10);
    switch (half >> 13) {
    case 0:
        return i_type(OP_IMM, 0, rd, rd, six_bits);
    case 1:
        return i_type(OP_IMM_32, 0, rd, rd, six_bits);
    case 2:
        return i_type(OP_IMM, 0, rd, 0, six_bits);
    case 3:
        return !six_bits     ? CUSTOM
               : rd == RV_SP ? i_type(OP_IMM, 0, rd, rd, frame)
                             : six_bits << 12 | rd << 7 | LUI;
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
        return i_type(OP_IMM, 1, rd, rd, top << 5 | rs2);
    case 2:
        return i_type(LOAD, 2, rd, RV_SP, top << 5 | field(half, 4, 3, 2) | field(half, 2, 2, 6));
    case 1:
    case 3:
        return i_type(half >> 13 == 1 ? LOAD_FP : LOAD, 3, rd, RV_SP,
                      top << 5 | field(half, 5, 2, 3) | field(half, 2, 3, 6));
    case 4:
        return rs2  ? r_type(OP, 0, 0, rd, top ? rd : 0, rs2)
               : rd ? i_type(JALR, 0, top, rd, 0)
                    : EBREAK;
    case 6:
        return s_type(STORE, 2, RV_SP, rs2, field(half, 9, 4, 2) | field(half, 7, 2, 6));
    default:
        return s_type(half >> 13 == 5 ? STORE_FP : STORE, 3, RV_SP, rs2,
                      field(half, 10, 3, 3) | field(half, 7, 3, 6));
    }
}

uint32_t rv_expand(uint16_t half) {
    return (half & 3) == 0   ? expand_quadrant_0(half)
           : (half & 3) == 1 ? expand_quadrant_1(half)
                             : expand_quadrant_2(half);
}

rv_instruction rv_decode(const uint8_t *bytes, size_t size) {
    size_t length = riscv_length(bytes);
    uint32_t word = size < length ? 0 : (uint32_t)code_number(bytes, length);
    rv_instruction decoded = word == 0
                                 ? writing(0, RV_ILLEGAL, 0)
                                 : decode_word(length == 2 ? rv_expand((uint16_t)word) : word);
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
