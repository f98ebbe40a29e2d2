/* The addresses in aarch64 code. Most come in two parts: `adrp` gives a page, and an addition, load
 * or store, which may be far away, the place in it. */
#include "asmdiff/scan.h"

enum {
    FRAME = 29,
    STACK = 31
};

static const uint32_t nop = 0xd503201f;

static bool is_adr(uint32_t word) {
    return (word & 0x9f000000) == 0x10000000;
}

static bool is_adrp(uint32_t word) {
    return (word & 0x9f000000) == 0x90000000;
}

static bool is_jump(uint32_t word) {
    return word >> 26 == 5;
}

static bool is_add_immediate(uint32_t word) {
    return word >> 22 == 0x244;
}

static bool is_access_by_offset(uint32_t word) {
    return (word & 0x3b000000) == 0x39000000;
}

static bool is_atomic(uint32_t word) {
    return (word & 0x3f000000) == 0x08000000 || /* ldxr, ldar, cas and their like */
           (word & 0x3f200c00) == 0x38200000 || /* ldadd, swp, ldapr */
           (word & 0x3f200c00) == 0x19000000 || /* ldapur, stlur */
           (word & 0xfffff01f) == 0xd503301f;   /* barriers */
}

static unsigned size_of_access(uint32_t word) {
    return (word & 0x04800000) == 0x04800000 ? 16 : 1u << (word >> 30);
}

/* Of an addition, load or store. */
static uint32_t unsigned_offset(uint32_t word) {
    return code_bits(word, 10, 12) * (is_add_immediate(word) ? 1 : size_of_access(word));
}

static uint64_t jump_target(uint32_t word, uint64_t address) {
    return address + (uint64_t)(code_signed(word, 26) * 4);
}

/* For Cortex-A53's erratum 843419, linkers alter what follows an `adrp` at the end of a page: they
 * make it an `adr`, or move the access out to a stub. Which code that hits is chance. */
static void undo_erratum_fix(const scan *self, instruction *each, uint64_t address) {
    uint32_t word = scan_word(each);
    uint64_t page = address + (uint64_t)aarch64_adr_offset(word);
    if (is_adr(word) && address % 4096 >= 0xff8 && page % 4096 == 0) {
        scan_set_bits(each, 31, 1, 1);
        each->high = page;
    }
    if (!is_jump(word) || address % 4096 > 8)
        return;
    uint64_t stub = jump_target(word, address);
    const uint8_t *bytes = code_bytes_at(self->function->member, stub, 8);
    if (!bytes || stub - self->function->address < self->function->size)
        return;
    uint32_t back = (uint32_t)code_number(bytes + 4, 4);
    if (is_jump(back) && jump_target(back, stub + 4) == address + 4)
        memcpy(each->bytes, bytes, 4);
}

/* Takes a field that counts words from the instruction. */
static reference *take_relative(instruction *each, uint64_t address, unsigned lowest,
                                unsigned count, reference_use use,
                                const code_relocation *relocation) {
    int64_t offset = code_signed(code_bits(scan_word(each), lowest, count), count) * 4;
    scan_set_bits(each, lowest, count, 1);
    return relocation ? scan_refer_by(each, use, relocation, 0)
                      : scan_refer(each, use, address + (uint64_t)offset);
}

static void take_low(instruction *each, uint64_t page, const code_relocation *relocation) {
    uint32_t word = scan_word(each);
    reference_use use = is_add_immediate(word) ? USE_ADDRESS : USE_ACCESS;
    unsigned size = use == USE_ACCESS ? size_of_access(word) : 0;
    reference *to = relocation ? scan_refer_by(each, use, relocation, 0)
                               : scan_refer(each, use, page + unsigned_offset(word));
    to->size = (uint8_t)size;
    scan_set_bits(each, 10, 12, 1);
    each->traits |= TRAIT_LOW;
}

static void take_addresses(scan *self, instruction *each) {
    uint64_t address = self->function->address + each->offset;
    const code_relocation *relocation = scan_relocation(self, each->offset);
    if (is_adrp(scan_word(each)))
        each->high = aarch64_page(scan_word(each), address);
    else if (!self->function->member->is_object)
        undo_erratum_fix(self, each, address);
    uint32_t word = scan_word(each);
    if (is_adrp(word)) {
        each->traits = TRAIT_HIGH;
        scan_set_bits(each, 5, 19, 1);
        scan_set_bits(each, 29, 2, 0);
    } else if (is_adr(word)) {
        reference *to = take_relative(each, address, 5, 19, USE_ADDRESS, relocation);
        to->address += code_bits(word, 29, 2);
        scan_set_bits(each, 29, 2, 0);
    } else if ((word & 0x7c000000) == 0x14000000) { /* b, bl */
        each->traits = is_jump(word) ? TRAIT_LEAVES : TRAIT_CALL;
        take_relative(each, address, 0, 26, USE_BRANCH, relocation);
    } else if (word >> 24 == 0x54 || (word & 0x7e000000) == 0x34000000) { /* b.cond, cbz */
        take_relative(each, address, 5, 19, USE_BRANCH, relocation);
    } else if ((word & 0x7e000000) == 0x36000000) { /* tbz */
        take_relative(each, address, 5, 14, USE_BRANCH, relocation);
    } else if ((word & 0x3b000000) == 0x18000000) { /* ldr of a literal */
        take_relative(each, address, 5, 19, USE_ACCESS, relocation)->size = word >> 30 == 1 ? 8
                                                                            : word >> 26 == 0x27
                                                                                ? 16
                                                                                : 4;
    } else if (word >> 25 == 0x6b) { /* br, blr, ret */
        unsigned kind = code_bits(word, 21, 2);
        each->traits = kind == 1 ? TRAIT_CALL : kind ? TRAIT_LEAVES : TRAIT_LEAVES | TRAIT_SWITCH;
    } else if (relocation && (is_add_immediate(word) || is_access_by_offset(word))) {
        take_low(each, 0, relocation);
    } else if (relocation) {
        scan_refer_by(each, USE_ADDRESS, relocation, 0);
    } else if (word == nop) {
        each->traits = TRAIT_NOP;
    } else if (is_atomic(word)) {
        each->traits = TRAIT_ATOMIC;
    }
}

/* GCC writes `ldrb; adr; add`, and Clang `adr; ldrb; add`, where the `adr` gives the base. */
static void note_table(const scan *self, const instruction *load, instruction *table) {
    if (load == self->all || load + 2 >= self->all + self->count)
        return;
    bool is_gcc = is_adr(scan_word(load + 1));
    const instruction *base = is_gcc ? load + 1 : load - 1;
    uint32_t add = scan_word(load + 1 + is_gcc);
    if (!is_adr(scan_word(base)) || !scan_is_within(self, base->references) || add >> 24 != 0x8b)
        return;
    uint8_t size = (uint8_t)size_of_access(scan_word(load));
    table->references[0].table = (table_form){base->references[0].address, size,
                                              (uint8_t)code_bits(add, 10, 2), is_gcc || size == 4};
}

static void follow_access(uint32_t word, origins *known) {
    unsigned first = word & 31, base = code_bits(word, 5, 5), second = code_bits(word, 10, 5);
    bool is_pair = code_bits(word, 28, 2) == 2, is_vector = code_bits(word, 26, 1);
    bool is_swap = (word & 0x3b200c00) == 0x38200000;
    bool is_literal = (word & 0x3b000000) == 0x18000000;
    bool loads = is_swap || is_literal || code_bits(word, 22, code_bits(word, 28, 2) == 3 ? 2 : 1);
    bool is_whole = word >> 22 == 0x3e4 || word >> 22 == 0x3e5;      /* str, ldr of 64 bits */
    bool is_whole_pair = word >> 22 == 0x2a4 || word >> 22 == 0x2a5; /* stp, ldp */
    if ((is_whole || is_whole_pair) && (base == STACK || base == FRAME)) {
        int64_t slot = is_whole ? code_bits(word, 10, 12) : code_signed(code_bits(word, 15, 7), 7);
        void (*move)(origins *, int64_t, unsigned) = loads ? scan_reload : scan_spill;
        move(known, 32 * slot + base, first);
        if (is_pair)
            move(known, 32 * (slot + 1) + base, second);
    } else if (loads && !is_vector && word >> 22 != 0x3e6 /* prfm */) {
        known->of[first] = known->of[is_pair ? second : first] = NULL;
    }
}

static void step(scan *self, instruction *each, origins *known) {
    uint32_t word = scan_word(each);
    unsigned result = word & 31;
    instruction *base = known->of[code_bits(word, 5, 5)];
    if (base && base->traits & TRAIT_HIGH && !self->function->member->is_object &&
        !each->reference_count && (is_add_immediate(word) || is_access_by_offset(word)))
        take_low(each, base->high, NULL);
    else if (base && base->traits & TRAIT_LOW && (word & 0x3f200c00) == 0x38200800)
        note_table(self, each, base);
    else if (is_add_immediate(word) || is_access_by_offset(word))
        scan_refer_beyond(self, each, base, unsigned_offset(word));
    else if (word >> 22 == 0x245) /* add, of so many pages */
        scan_refer_beyond(self, each, base, (int64_t)code_bits(word, 10, 12) << 12);

    if (each->traits & TRAIT_HIGH || (each->reference_count && word >> 23 == 0x122))
        known->of[result] = each;
    else if (word >> 24 == 0x8b) /* add, of an index */
        known->of[result] = scan_pointer_among(base, known->of[code_bits(word, 16, 5)]);
    else if (each->traits & TRAIT_CALL)
        known->of[0] =
            NULL; /* the others are read again only if the callee is known to keep them */
    else if ((word & 0xffe0ffe0) == 0xaa0003e0) /* mov */
        known->of[result] = known->of[code_bits(word, 16, 5)];
    else if ((word & 0x0a000000) == 0x08000000)
        follow_access(word, known);
    else if ((word & 0x1c000000) == 0x10000000 || /* arithmetic with an immediate */
             ((word & 0x0e000000) == 0x0a000000 &&
              (word & 0x1fe00000) != 0x1a400000) || /* not ccmp */
             (word & 0x5f26fc00) == 0x1e200000 ||
             (word & 0x5f26fc00) == 0x1e240000 || /* fcvt */
             (word & 0x5f27fc00) == 0x1e260000 ||
             (word & 0xbfe0ec00) == 0x0e002c00 || /* fmov, umov */
             word >> 20 == 0xd53)                 /* mrs */
        known->of[result] = NULL;
    known->of[STACK] = NULL;
}

void scan_aarch64(scan *self) {
    bool has_pages = false;
    for (size_t offset = 0; offset < self->function->size; offset += 4) {
        instruction *each = scan_add(self, offset, MIN(4, self->function->size - offset));
        take_addresses(self, each);
        has_pages |= each->traits & TRAIT_HIGH;
    }
    if (has_pages)
        scan_flow(self, step);
}
