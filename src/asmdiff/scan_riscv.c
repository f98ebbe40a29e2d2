/* The addresses in RISC-V code. Most come in two parts: `auipc` or `lui`, and then an addition,
 * load or store. The linker shortens those that it can, to `jal` or to an offset from gp. */
#include "asmdiff/scan.h"
#include "binary/riscv_encoding.h"

enum {
    ZERO = 0,
    RETURN = 1,
    STACK = 2,
    GLOBAL = 3,
    RESULT = 10
};

static bool is_store(uint32_t word) {
    return (word & 0x7b) == RISCV_STORE;
}

/* Whether it has an offset that may be the lower part of an address. */
static bool may_be_low(uint32_t word) {
    unsigned width = code_bits(word, 12, 3);
    if ((word & 0x5f) == RISCV_LOAD_FP)
        return width >= 1 && width <= 4; /* the others are vectors */
    return (word & 0x5f) == RISCV_LOAD || (word & 0x707f) == RISCV_OP_IMM;
}

static void take_low(instruction *each, uint64_t high, const code_relocation *relocation) {
    uint32_t word = scan_word(each);
    reference_use use = riscv_opcode_of(word) == RISCV_OP_IMM ? USE_ADDRESS : USE_ACCESS;
    int64_t low = is_store(word) ? riscv_store_offset(word) : riscv_lower(word);
    reference *to = relocation ? scan_refer_by(each, use, relocation, 0)
                               : scan_refer(each, use, high + (uint64_t)low);
    to->size = use == USE_ACCESS ? 1 << code_bits(word, 12, 2) : 0;
    scan_set_bits(each, 25, 7, 0);
    scan_set_bits(each, is_store(word) ? 7 : 20, 5, 1);
    each->traits |= TRAIT_LOW;
}

static void make_high(instruction *each) {
    each->traits |= TRAIT_HIGH;
    uint32_t word = (scan_word(each) & 0xf80) | RISCV_LUI;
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
    take_branch(self, each, offset, link << 7 | RISCV_JAL);
}

static uint8_t traits_of_indirect(unsigned link, unsigned base) {
    return link != ZERO ? TRAIT_CALL : base == RETURN ? TRAIT_LEAVES : TRAIT_LEAVES | TRAIT_SWITCH;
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
static size_t take_addresses(scan *self, instruction *each) {
    const code_function *function = self->function;
    uint32_t word = riscv_word(scan_word(each)), result = code_bits(word, 7, 5);
    uint32_t next = each->offset + 8 <= function->size
                        ? (uint32_t)code_number(function->bytes + each->offset + 4, 4)
                        : 0;
    riscv_opcode kind = riscv_opcode_of(word);
    size_t length = each->length;
    const code_relocation *relocation;
    if (kind == RISCV_AUIPC && riscv_opcode_of(next) == RISCV_JALR &&
        code_bits(next, 15, 5) == result) {
        take_jump(self, each, riscv_upper(word) + riscv_lower(next), code_bits(next, 7, 5));
        return 8;
    }
    if (kind == RISCV_JAL) {
        take_jump(self, each, riscv_jal_offset(word), result);
    } else if (kind == RISCV_BRANCH) {
        take_branch(self, each, riscv_branch_offset(word), word & 0x01fff07f);
    } else if (kind == RISCV_JALR) {
        each->traits = traits_of_indirect(result, code_bits(word, 15, 5));
    } else if (kind == RISCV_AMO || (kind == RISCV_MISC_MEM && code_bits(word, 12, 3) < 2)) {
        each->traits = TRAIT_ATOMIC;
    } else if (word == RISCV_EBREAK) {
        each->traits = TRAIT_CALL; /* it may never come back */
    } else if (length == 4 && (relocation = scan_relocation(self, each->offset))) {
        if (kind == RISCV_AUIPC || kind == RISCV_LUI)
            make_high(each);
        else if (may_be_low(word))
            take_low(each, 0, relocation_of_low(self, relocation));
    } else if (kind == RISCV_AUIPC) {
        each->high = function->address + each->offset + (uint64_t)riscv_upper(word);
    } else if (word == RISCV_NOP) {
        each->traits = TRAIT_NOP;
    }
    return length;
}

static bool writes_register(uint32_t word) {
    switch (riscv_opcode_of(word)) {
    case RISCV_LOAD:
    case RISCV_OP_IMM:
    case RISCV_OP_IMM_32:
    case RISCV_OP:
    case RISCV_OP_32:
    case RISCV_AMO:
    case RISCV_LUI:
    case RISCV_SYSTEM:
        return true;
    case RISCV_OP_FP:
        return word >> 27 == 0x14 || word >> 27 == 0x18 || word >> 27 == 0x1c;
    default:
        return false;
    }
}

/* add, or Zba's sh1add and the like. */
static bool adds_index(uint32_t word) {
    return (word & 0xfe00707f) == RISCV_OP || (word & 0xfe001077) == (1u << 29 | RISCV_OP);
}

static void follow_values(const scan *self, instruction *each, origins *known) {
    uint32_t word = riscv_word(scan_word(each)), result = code_bits(word, 7, 5),
             base = code_bits(word, 15, 5);
    instruction *high = known->of[base];
    /* The lower part of an address is never compressed. */
    if (may_be_low(word) && (scan_is_pointer(high) || each->reference_count || each->length < 4)) {
        scan_refer_beyond(self, each, high, is_store(word) ? 0 : riscv_lower(word));
    } else if (may_be_low(word) && high) {
        take_low(each, high->high, NULL);
        each->references[0].is_unsure =
            riscv_opcode_of(self->function->bytes[high->offset]) != RISCV_AUIPC &&
            riscv_opcode_of(word) == RISCV_OP_IMM;
        make_high(high);
    } else if (may_be_low(word) && base == GLOBAL && self->global_pointer) {
        take_low(each, self->global_pointer, NULL);
    }
    if (riscv_opcode_of(word) == RISCV_LUI && self->function->member->is_fixed) {
        each->high = (uint64_t)riscv_upper(word);
        known->of[result] = each;
    } else if (riscv_opcode_of(word) == RISCV_AUIPC) {
        known->of[result] = each;
    } else if ((word & 0x707f) == (3 << 12 | RISCV_LOAD) && base == STACK) {
        scan_reload(known, riscv_lower(word), result);
    } else if ((word & 0x707f) == (3 << 12 | RISCV_STORE) && base == STACK) {
        scan_spill(known, riscv_store_offset(word), code_bits(word, 20, 5));
    } else if ((word & 0x707f) == RISCV_OP_IMM && each->reference_count && result != GLOBAL) {
        known->of[result] = each;
    } else if ((word & 0xfe0ff07f) == RISCV_OP) { /* c.mv */
        known->of[result] = known->of[code_bits(word, 20, 5)];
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
    else
        follow_values(self, each, known);
    known->of[ZERO] = NULL;
}

void scan_riscv(scan *self) {
    const code_function *function = self->function;
    for (size_t offset = 0; offset < function->size;) {
        size_t length = MIN(riscv_length(function->bytes + offset), function->size - offset);
        instruction *each = scan_add(self, offset, length);
        offset += length == riscv_length(each->bytes) ? take_addresses(self, each) : length;
    }
    scan_flow(self, step);
}

uint64_t scan_global_pointer(const code_member *member) {
    for (guint i = 0; member->set == ISA_RISCV64 && i < member->functions->len; i++) {
        const code_function *each = &g_array_index(member->functions, code_function, i);
        for (size_t at = 0; at + 8 <= each->size; at += riscv_length(each->bytes + at)) {
            uint32_t high = (uint32_t)code_number(each->bytes + at, 4);
            uint32_t low = (uint32_t)code_number(each->bytes + at + 4, 4);
            if ((high & 0xfff) == (GLOBAL << 7 | RISCV_AUIPC) &&
                (low & 0xfffff) == (GLOBAL << 15 | GLOBAL << 7 | RISCV_OP_IMM))
                return each->address + at + (uint64_t)(riscv_upper(high) + riscv_lower(low));
        }
    }
    return 0;
}
