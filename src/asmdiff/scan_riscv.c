/* The addresses in RISC-V code. Most come in two parts: `auipc` or `lui`, and then an addition,
 * load or store. The linker shortens those that it can, to `jal` or to an offset from gp. */
#include "asmdiff/scan.h"

enum {
    ZERO = 0,
    RETURN = 1,
    STACK = 2,
    GLOBAL = 3,
    RESULT = 10
};

typedef enum opcode {
    LOAD = 0x03,
    LOAD_FLOAT = 0x07,
    IMMEDIATE = 0x13,
    AUIPC = 0x17,
    IMMEDIATE_WORD = 0x1b,
    STORE = 0x23,
    STORE_FLOAT = 0x27,
    ATOMIC = 0x2f,
    REGISTER = 0x33,
    LUI = 0x37,
    REGISTER_WORD = 0x3b,
    FLOAT = 0x53,
    BRANCH = 0x63,
    JALR = 0x67,
    JAL = 0x6f,
    SYSTEM = 0x73,
} opcode;

/* Of the compressed instructions: their three highest bits, then their two lowest. */
typedef enum short_opcode {
    C_ADDI4SPN = 000,
    C_ADDI = 001,
    C_SLLI = 002,
    C_FLD = 010,
    C_ADDIW = 011,
    C_LW = 020,
    C_LI = 021,
    C_LWSP = 022,
    C_LD = 030,
    C_LUI = 031,
    C_LDSP = 032,
    C_ARITHMETIC = 041,
    C_JR_MV_ADD = 042,
    C_J = 051,
    C_BEQZ = 061,
    C_BNEZ = 071,
    C_SDSP = 072,
} short_opcode;

static short_opcode short_opcode_of(uint32_t word) {
    return code_bits(word, 13, 3) << 3 | (word & 3);
}

static bool is_store(uint32_t word) {
    return (word & 0x7b) == STORE;
}

static int64_t store_offset(uint32_t word) {
    return code_signed(word >> 25 << 5 | code_bits(word, 7, 5), 12);
}

/* Whether it has an offset that may be the lower part of an address. */
static bool may_be_low(uint32_t word) {
    unsigned width = code_bits(word, 12, 3);
    if ((word & 0x5f) == LOAD_FLOAT)
        return width >= 1 && width <= 4; /* the others are vectors */
    return (word & 0x5f) == LOAD || (word & 0x707f) == IMMEDIATE;
}

static void take_low(instruction *each, uint64_t high, const code_relocation *relocation) {
    uint32_t word = scan_word(each);
    reference_use use = (word & 0x7f) == IMMEDIATE ? USE_ADDRESS : USE_ACCESS;
    int64_t low = is_store(word) ? store_offset(word) : riscv_lower(word);
    reference *to = relocation ? scan_refer_by(each, use, relocation, 0)
                               : scan_refer(each, use, high + (uint64_t)low);
    to->size = use == USE_ACCESS ? 1 << code_bits(word, 12, 2) : 0;
    scan_set_bits(each, 25, 7, 0);
    scan_set_bits(each, is_store(word) ? 7 : 20, 5, 1);
    each->traits |= TRAIT_LOW;
}

static void make_high(instruction *each) {
    each->traits |= TRAIT_HIGH;
    uint32_t word = (scan_word(each) & 0xf80) | LUI;
    memcpy(each->bytes, &word, each->length = sizeof word);
}

static void take_branch(scan *self, instruction *each, int64_t offset, uint32_t blanked) {
    const code_relocation *relocation = scan_relocation(self, each->offset);
    if (relocation)
        scan_refer_by(each, USE_BRANCH, relocation, 0);
    else
        scan_refer(each, USE_BRANCH, self->function->address + each->offset + (uint64_t)offset);
    memcpy(each->bytes, &blanked, each->length = sizeof blanked);
}

/* A jump or call of any length becomes a `jal`. */
static void take_jump(scan *self, instruction *each, int64_t offset, unsigned link) {
    each->traits = link == ZERO ? TRAIT_LEAVES : TRAIT_CALL;
    take_branch(self, each, offset, link << 7 | JAL);
}

static uint8_t traits_of_indirect(unsigned link, unsigned base) {
    return link != ZERO ? TRAIT_CALL : base == RETURN ? TRAIT_LEAVES : TRAIT_LEAVES | TRAIT_SWITCH;
}

static void take_short(scan *self, instruction *each) {
    uint32_t word = scan_word(each);
    short_opcode kind = short_opcode_of(word);
    if (kind == C_J)
        take_jump(self, each, riscv_short_jump_offset(word), ZERO);
    else if (kind == C_BEQZ || kind == C_BNEZ)
        take_branch(self, each, code_signed(riscv_gather(word, 12, "843...76215"), 9),
                    (8 + code_bits(word, 7, 3)) << 15 | (kind == C_BNEZ) << 12 | BRANCH);
    else if (kind == C_JR_MV_ADD && !code_bits(word, 2, 5))
        each->traits = traits_of_indirect(code_bits(word, 12, 1), code_bits(word, 7, 5));
    else if (word == C_ADDI)
        each->traits = TRAIT_NOP;
}

/* In an object, the lower part of a pc-relative address names the `auipc`, which names the rest. */
static const code_relocation *relocation_of_low(const scan *self, const code_relocation *own) {
    if (own->type != R_RISCV_PCREL_LO12_I && own->type != R_RISCV_PCREL_LO12_S)
        return own;
    const code_relocation *high =
        scan_relocation(self, own->symbol->address - self->function->address);
    return high ? high : own;
}

/* Returns how many bytes it took. */
static size_t take_long(scan *self, instruction *each) {
    const code_function *function = self->function;
    uint32_t word = scan_word(each), result = code_bits(word, 7, 5);
    uint32_t next = each->offset + 8 <= function->size
                        ? (uint32_t)code_number(function->bytes + each->offset + 4, 4)
                        : 0;
    opcode kind = word & 0x7f;
    const code_relocation *relocation;
    if (kind == AUIPC && (next & 0x7f) == JALR && code_bits(next, 15, 5) == result) {
        take_jump(self, each, riscv_upper(word) + riscv_lower(next), code_bits(next, 7, 5));
        return 8;
    }
    if (kind == JAL) {
        take_jump(self, each, riscv_jal_offset(word), result);
    } else if (kind == BRANCH) {
        take_branch(
            self, each,
            code_signed(riscv_gather(word, 31, "ca98765") | riscv_gather(word, 11, "4321b"), 13),
            word & 0x01fff07f);
    } else if (kind == JALR) {
        each->traits = traits_of_indirect(result, code_bits(word, 15, 5));
    } else if ((relocation = scan_relocation(self, each->offset))) {
        if (kind == AUIPC || kind == LUI)
            make_high(each);
        else if (may_be_low(word))
            take_low(each, 0, relocation_of_low(self, relocation));
    } else if (kind == AUIPC) {
        each->high = function->address + each->offset + (uint64_t)riscv_upper(word);
    } else if (word == IMMEDIATE) {
        each->traits = TRAIT_NOP;
    }
    return 4;
}

static void step_short(const scan *self, instruction *each, origins *known) {
    uint32_t word = scan_word(each), result = code_bits(word, 7, 5), source = code_bits(word, 2, 5);
    const instruction *base = known->of[8 + code_bits(word, 7, 3)];
    switch (short_opcode_of(word)) {
    case C_FLD:
        scan_refer_beyond(self, each, base, (int64_t)riscv_gather(word, 12, "543...76"));
        break;
    case C_LW:
    case C_LD:
        scan_refer_beyond(self, each, base,
                          (int64_t)riscv_gather(
                              word, 12, short_opcode_of(word) == C_LW ? "543...26" : "543...76"));
        G_GNUC_FALLTHROUGH;
    case C_ADDI4SPN:
        known->of[8 + code_bits(word, 2, 3)] = NULL;
        break;
    case C_ARITHMETIC:
        known->of[8 + code_bits(word, 7, 3)] = NULL;
        break;
    case C_LUI:
        each->high = (uint64_t)code_signed(riscv_gather(word, 12, "5.....43210"), 6) << 12;
        known->of[result] = self->function->member->is_fixed && result != STACK ? each : NULL;
        break;
    case C_JR_MV_ADD:
        if (source)
            known->of[result] = code_bits(word, 12, 1)
                                    ? scan_pointer_among(known->of[result], known->of[source])
                                    : known->of[source];
        break;
    case C_LDSP:
        scan_reload(known, (int64_t)riscv_gather(word, 12, "5.....43876"), result);
        break;
    case C_SDSP:
        scan_spill(known, (int64_t)riscv_gather(word, 12, "543876"), source);
        break;
    case C_ADDI:
        known->of[result] = scan_refer_beyond(self, each, known->of[result],
                                              code_signed(riscv_gather(word, 12, "5.....43210"), 6))
                                ? each
                                : NULL;
        break;
    case C_ADDIW:
    case C_SLLI:
    case C_LI:
    case C_LWSP:
        known->of[result] = NULL;
        break;
    default:
        break;
    }
}

static bool writes_register(uint32_t word) {
    switch (word & 0x7f) {
    case LOAD:
    case IMMEDIATE:
    case IMMEDIATE_WORD:
    case REGISTER:
    case REGISTER_WORD:
    case ATOMIC:
    case LUI:
    case SYSTEM:
        return true;
    case FLOAT:
        return word >> 27 == 0x14 || word >> 27 == 0x18 || word >> 27 == 0x1c;
    default:
        return false;
    }
}

/* add, or Zba's sh1add and the like. */
static bool adds_index(uint32_t word) {
    return (word & 0xfe00707f) == REGISTER || (word & 0xfe001077) == (1u << 29 | REGISTER);
}

static void step_long(const scan *self, instruction *each, origins *known) {
    uint32_t word = scan_word(each), result = code_bits(word, 7, 5), base = code_bits(word, 15, 5);
    instruction *high = known->of[base];
    if (may_be_low(word) && (scan_is_pointer(high) || each->reference_count)) {
        scan_refer_beyond(self, each, high, is_store(word) ? 0 : riscv_lower(word));
    } else if (may_be_low(word) && high) {
        take_low(each, high->high, NULL);
        each->references[0].is_unsure =
            (self->function->bytes[high->offset] & 0x7f) != AUIPC && (word & 0x7f) == IMMEDIATE;
        make_high(high);
    } else if (may_be_low(word) && base == GLOBAL && self->global_pointer) {
        take_low(each, self->global_pointer, NULL);
    }
    if ((word & 0x7f) == LUI && self->function->member->is_fixed) {
        each->high = (uint64_t)riscv_upper(word);
        known->of[result] = each;
    } else if ((word & 0x7f) == AUIPC) {
        known->of[result] = each;
    } else if ((word & 0x707f) == (3 << 12 | LOAD) && base == STACK) {
        scan_reload(known, riscv_lower(word), result);
    } else if ((word & 0x707f) == (3 << 12 | STORE) && base == STACK) {
        scan_spill(known, store_offset(word), code_bits(word, 20, 5));
    } else if ((word & 0x707f) == IMMEDIATE && each->reference_count && result != GLOBAL) {
        known->of[result] = each;
    } else if (adds_index(word)) {
        known->of[result] = scan_pointer_among(high, known->of[code_bits(word, 20, 5)]);
    } else if (writes_register(word)) {
        known->of[result] = NULL;
    }
    if (each->traits & TRAIT_LOW && each->references[0].address == self->global_pointer &&
        result == GLOBAL)
        each->reference_count = 0; /* gp's own value means nothing */
}

static void step(scan *self, instruction *each, origins *known) {
    if (each->traits & TRAIT_CALL)
        known->of[RESULT] = NULL;
    else if (each->length == 4)
        step_long(self, each, known);
    else
        step_short(self, each, known);
    known->of[ZERO] = NULL;
}

void scan_riscv(scan *self) {
    const code_function *function = self->function;
    for (size_t offset = 0; offset < function->size;) {
        size_t length = MIN(riscv_length(function->bytes + offset), function->size - offset);
        instruction *each = scan_add(self, offset, length);
        if (length == 4)
            length = take_long(self, each);
        else if (length == 2 && riscv_length(each->bytes) == 2)
            take_short(self, each);
        offset += length;
    }
    scan_flow(self, step);
}

uint64_t scan_global_pointer(const code_member *member) {
    for (guint i = 0; member->set == ISA_RISCV64 && i < member->functions->len; i++) {
        const code_function *each = &g_array_index(member->functions, code_function, i);
        for (size_t at = 0; at + 8 <= each->size; at += riscv_length(each->bytes + at)) {
            uint32_t high = (uint32_t)code_number(each->bytes + at, 4);
            uint32_t low = (uint32_t)code_number(each->bytes + at + 4, 4);
            if ((high & 0xfff) == (GLOBAL << 7 | AUIPC) &&
                (low & 0xfffff) == (GLOBAL << 15 | GLOBAL << 7 | IMMEDIATE))
                return each->address + at + (uint64_t)(riscv_upper(high) + riscv_lower(low));
        }
    }
    return 0;
}
