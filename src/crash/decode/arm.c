/* aarch64 and 32-bit Arm, which write addresses alike: ldr x0, [x1, w2, sxtw #3] */
#include "crash/decode/operands.h"

#include <stdlib.h>

#define LSE_UPDATES                                                                                \
    "cas* swp* ldadd* ldclr* ldeor* ldset* ldsm* ldum* stadd* stclr* steor* stset* stsm* stum*"

static access_register use_register(const decoding *self, memory_access *access, const char *text) {
    access_register used = operands_register(text);
    if (operands_match(used.name, "xzr wzr"))
        return used;
    if (strcmp(used.name, "pc") == 0) { /* 32-bit Arm reads it two instructions ahead */
        bool is_thumb = machine_instruction_set(self->state) == ISA_THUMB;
        used.value = (self->state->code_pc + (is_thumb ? 4 : 8)) & ~(uint64_t)3;
        return used;
    }
    bool is_half = used.name[0] == 'w';
    access_register whole = used;
    if (is_half)
        whole.name[0] = 'x';
    else if (strcmp(used.name, "r11") == 0)
        g_strlcpy(whole.name, "fp", sizeof whole.name);
    used.value = operands_use(self, access, whole.name).value;
    used.value = is_half ? (uint32_t)used.value : used.value;
    return used;
}

/* What follows the bracket is added afterwards, and so is no part of the address. */
static void read_address(const decoding *self, memory_access *access, const char *operand) {
    access->base = use_register(self, access, operand + 1);
    const char *offset = strchr(operand, ',');
    if (!offset)
        return;
    offset += strspn(offset, ", ");
    /* The log gives neither SVE's vector length nor, in general, what these shifts need. */
    if (strstr(offset, "mul vl") || strstr(offset, "sr #") || strstr(offset, "ror #"))
        access->has_address = false;
    if (*offset == '#') {
        access->displacement = operands_number(offset);
        return;
    }
    access->index = use_register(self, access, offset + (*offset == '-'));
    if (strstr(offset, "sxtw"))
        access->index.value = (uint64_t)(int64_t)(int32_t)access->index.value;
    if (*offset == '-')
        access->index.value = -access->index.value;
    const char *shift = strchr(offset, '#');
    access->scale = shift ? 1U << (operands_number(shift) & 31) : 1;
}

static unsigned count_listed(const char *list) {
    unsigned count = 1;
    for (; *list; list++)
        count += *list == ',';
    return count;
}

static unsigned size_of_letter(char letter) {
    const char *letters = "bhsdq", *found = letter ? strchr(letters, letter) : NULL;
    return letter == 'x' ? 8 : letter == 'w' ? 4 : found ? 1U << (found - letters) : 0;
}

/* { v0.16b, v1.16b } or one lane of each: { v0.s, v1.s }[1] */
static unsigned size_of_vectors(const decoding *self, const char *list) {
    const char *shape = strchr(list, '.');
    if (!shape || !g_str_has_prefix(list, "{ v"))
        return 0;
    char *letter;
    unsigned lanes = (unsigned)strtoul(shape + 1, &letter, 10);
    if (!lanes || g_str_has_suffix(self->mnemonic, "r"))
        lanes = 1;
    return count_listed(list) * lanes * size_of_letter(*letter);
}

static unsigned aarch64_size(const decoding *self, int address_operand) {
    if (self->operands[0][0] == '{')
        return size_of_vectors(self, self->operands[0]);
    bool is_pair = mnemonic_is(self, "ldp* stp ldnp stnp ldxp ldaxp stxp stlxp casp*");
    char last = self->mnemonic[strlen(self->mnemonic) - 1];
    unsigned size = g_str_has_suffix(self->mnemonic, "sw") ? 4
                    : mnemonic_is(self, "ldrab")           ? 8
                    : last == 'b' || last == 'h'
                        ? size_of_letter(last)
                        : size_of_letter(self->operands[address_operand - 1][0]);
    return is_pair ? 2 * size : size;
}

static void add_aarch64_access(decoding *self, int operand) {
    bool updates = mnemonic_is(self, LSE_UPDATES);
    access_kind kind = updates                    ? ACCESS_UPDATE
                       : mnemonic_is(self, "ld*") ? ACCESS_READ
                                                  : ACCESS_WRITE;
    memory_access *access = operands_add_access(self, kind, aarch64_size(self, operand));
    access->is_atomic =
        updates || mnemonic_is(self, "ldx* ldax* stx* stlx* ldar* ldap* stlr* stlur*");
    if (access->is_atomic)
        access->alignment = MAX(access->size, 1);
    if (self->operands[operand][0] == '[') {
        read_address(self, access, self->operands[operand]);
    } else { /* a literal */
        access->base = (access_register){"pc", self->state->code_pc};
        access->displacement = operands_number(self->operands[operand]);
    }
}

static const char *aarch64_extension(const decoding *self) {
    static const extension_mnemonics extensions[] = {
        {LSE_UPDATES, "LSE"},
        {"ldap* stlur*", "RCpc"},
        {"crc32*", "CRC32"},
        {"aes* pmull*", "AES"},
        {"sha512* eor3 rax1 xar bcax", "SHA3"},
        {"sha1* sha256*", "SHA2"},
        {"sdot udot", "DotProd"},
        {"pac* aut* retaa retab braa* brab* blraa* blrab*", "PAuth"},
        {NULL, NULL}};
    bool is_sve = (self->bytes[3] >> 1 & 0xf) == 2;
    return is_sve ? "SVE" : operands_extension(self->mnemonic, extensions);
}

static int find_address(const decoding *self) {
    for (unsigned i = 1; i < self->operand_count; i++) {
        if (self->operands[i][0] == '[')
            return (int)i;
    }
    return -1;
}

void operands_aarch64(decoding *self) {
    self->result->extension = aarch64_extension(self);
    int operand = find_address(self);
    if (mnemonic_is(self, "brk hlt udf dcps*")) {
        self->result->kind = INSTRUCTION_TRAP;
    } else if (mnemonic_is(self, "br blr ret")) {
        operands_add_jump(self, self->operand_count ? self->operands[0] : "x30");
        self->result->accesses[0].alignment = 4;
    } else if (mnemonic_is(self, "dc ic") && self->operand_count == 2) {
        bool zeroes = strcmp(self->operands[0], "zva") == 0;
        memory_access *access = operands_add_access(self, zeroes ? ACCESS_WRITE : ACCESS_READ, 0);
        access->base = use_register(self, access, self->operands[1]);
    } else if (operand > 0 && mnemonic_is(self, "ld* st* cas* swp*")) {
        add_aarch64_access(self, operand);
    } else if (mnemonic_is(self, "ldr ldrsw")) {
        add_aarch64_access(self, 1);
    }
}

/* push {r4, lr} and ldm r0!, {r1, r2} */
static void add_multiple_access(decoding *self) {
    bool on_stack = mnemonic_is(self, "push* pop* vpush* vpop*");
    const char *list = self->operands[on_stack ? 0 : 1];
    unsigned size = count_listed(list) * (g_str_has_prefix(list, "{d") ? 8 : 4);
    bool reads = mnemonic_is(self, "pop* vpop* ldm* vldm*");
    memory_access *access = operands_add_access(self, reads ? ACCESS_READ : ACCESS_WRITE, size);
    access->base = use_register(self, access, on_stack ? "sp" : self->operands[0]);
    access->alignment = 4;
    access->is_implicit = on_stack;
    access->displacement = mnemonic_is(self, "push* vpush* ldmdb* stmdb* vldmdb* vstmdb*")
                               ? -(int64_t)size
                           : mnemonic_is(self, "ldmda* stmda*") ? 4 - (int64_t)size
                           : mnemonic_is(self, "ldmib* stmib*") ? 4
                                                                : 0;
}

static void add_arm_access(decoding *self, int operand) {
    /* A mnemonic may end in a condition, of which hi and hs look like a size. */
    static const sized_mnemonics sizes[] = {{"ldrhi ldrhs strhi strhs", 4},
                                            {"ldrb* ldrsb* strb* ldrexb* strexb*", 1},
                                            {"ldrh* ldrsh* strh* ldrexh* strexh*", 2},
                                            {"ldrd* strd* ldrexd* strexd*", 8},
                                            {"ldr* str*", 4},
                                            {NULL, 0}};
    bool is_float = mnemonic_is(self, "vldr* vstr*");
    unsigned size =
        is_float ? size_of_letter(self->operands[0][0]) : operands_size(self->mnemonic, sizes);
    bool reads = mnemonic_is(self, "ld* vld*");
    memory_access *access = operands_add_access(self, reads ? ACCESS_READ : ACCESS_WRITE, size);
    access->is_atomic = mnemonic_is(self, "ldrex* strex*");
    access->alignment = access->is_atomic ? size : is_float || size == 8 ? 4 : 1;
    read_address(self, access, self->operands[operand]);
}

void operands_arm(decoding *self) {
    int operand = find_address(self);
    if (mnemonic_is(self, "udf* bkpt trap"))
        self->result->kind = INSTRUCTION_TRAP;
    else if (mnemonic_is(self, "bx blx") && g_ascii_isalpha(self->operands[0][0]))
        operands_add_jump(self, self->operands[0]);
    else if (mnemonic_is(self, "push* pop* vpush* vpop* ldm* stm* vldm* vstm*"))
        add_multiple_access(self);
    else if (operand > 0 && mnemonic_is(self, "ld* st* vld* vst*"))
        add_arm_access(self, operand);
}
