/* x86 and x86-64, in Intel's syntax: lock add dword ptr fs:[rax + 4*rcx - 0x8], edx */
#include "crash/decode/operands.h"

static unsigned pointer_size(const decoding *self) {
    return self->state->set == ISA_X86_64 ? 8 : 4;
}

/* Reads a register or any part of one, such as ah or r8d. Returns its size, or 0 if unknown. */
static unsigned read_register(const decoding *self, const char *name, uint64_t *value) {
    static const char *const parts[][4] = {
        {"rax", "eax", "ax", "al"},  {"rbx", "ebx", "bx", "bl"},  {"rcx", "ecx", "cx", "cl"},
        {"rdx", "edx", "dx", "dl"},  {"rsi", "esi", "si", "sil"}, {"rdi", "edi", "di", "dil"},
        {"rbp", "ebp", "bp", "bpl"}, {"rsp", "esp", "sp", "spl"}};
    char whole[8] = "";
    unsigned size = 0, shift = 0;
    if (name[0] == 'r' && g_ascii_isdigit(name[1])) {
        size_t length = 1 + strspn(name + 1, "0123456789");
        g_strlcpy(whole, name, MIN(length + 1, sizeof whole));
        size = name[length] == 'd' ? 4 : name[length] == 'w' ? 2 : name[length] == 'b' ? 1 : 8;
    }
    char low[] = {name[0], 'l', '\0'};
    if (operands_match(name, "ah bh ch dh")) {
        name = low;
        shift = 8;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(parts) && !size; i++) {
        for (unsigned part = 0; part < 4; part++) {
            if (strcmp(name, parts[i][part]) == 0) {
                g_strlcpy(whole, parts[i][pointer_size(self) == 4], sizeof whole);
                size = 8 >> part;
            }
        }
    }
    if (!size || !machine_register(self->state, whole, value))
        return 0;
    *value = *value >> shift & UINT64_MAX >> (64 - 8 * size);
    return size;
}

static access_register use_register(const decoding *self, memory_access *access, const char *text) {
    access_register used = operands_register(text);
    if (operands_match(used.name, "rip eip"))
        used.value = self->state->code_pc + self->length;
    else if (operands_match(used.name, "riz eiz")) /* an encoding of no index */
        return (access_register){0};
    else if (!read_register(self, used.name, &used.value))
        access->has_address = false;
    return used;
}

static void read_address(const decoding *self, memory_access *access, const char *operand) {
    /* The log does not say where these segments start. */
    if (strstr(operand, "fs:") || strstr(operand, "gs:"))
        access->has_address = false;
    bool subtracts = false;
    for (const char *term = strchr(operand, '[') + 1; *term && *term != ']';) {
        size_t length = strcspn(term, " ]");
        if (length == 1 && strchr("+-", *term)) {
            subtracts = *term == '-';
        } else if (term[1] == '*') {
            access->scale = (unsigned)(*term - '0');
            access->index = use_register(self, access, term + 2);
        } else if (g_ascii_isalpha(*term)) {
            *(access->base.name[0] ? &access->index : &access->base) =
                use_register(self, access, term);
        } else {
            uint64_t number = (uint64_t)operands_number(term);
            access->displacement = (int64_t)(subtracts ? -number : number);
        }
        term += length + (term[length] == ' ');
    }
}

static unsigned size_of(const decoding *self, const char *operand) {
    static const sized_mnemonics sizes[] = {{"byte*", 1},     {"word*", 2},     {"dword*", 4},
                                            {"qword*", 8},    {"tbyte*", 10},   {"xmmword*", 16},
                                            {"ymmword*", 32}, {"zmmword*", 64}, {NULL, 0}};
    return mnemonic_is(self, "fxsave* fxrstor*") ? 512 : operands_size(operand, sizes);
}

static access_kind kind_of(const decoding *self, unsigned position) {
    if (mnemonic_is(self, "xchg"))
        return ACCESS_UPDATE;
    if (position > 0)
        return ACCESS_READ;
    if (mnemonic_is(self, "add adc sub sbb and or xor inc dec neg not sh* sa* ro* rc* xadd "
                          "cmpxchg* bts btr btc"))
        return ACCESS_UPDATE;
    if (mnemonic_is(self, "fst* fist* fnst* fnsave fbstp fxsave*"))
        return ACCESS_WRITE;
    bool reads = mnemonic_is(self, "cmp* test bt push call jmp lcall ljmp div idiv mul imul f* "
                                   "xrstor* ldmxcsr vldmxcsr clflush* clwb");
    return reads ? ACCESS_READ : ACCESS_WRITE;
}

static unsigned alignment_of(const decoding *self, unsigned size) {
    if (mnemonic_is(self, "xsave* xrstor*"))
        return 64;
    if (mnemonic_is(self, "fxsave* fxrstor*"))
        return 16;
    if (mnemonic_is(self, "vmovap* vmovdqa* vmovnt*"))
        return size;
    /* SSE wants its 16 bytes aligned, but for these. AVX forgives. */
    bool forgives = mnemonic_is(self, "v* movup* movdqu lddqu pcmpestr* pcmpistr*");
    return size == 16 && !forgives ? 16 : 1;
}

static void add_explicit_accesses(decoding *self) {
    if (mnemonic_is(self, "lea nop prefetch*"))
        return;
    for (unsigned i = 0; i < self->operand_count && self->result->access_count < 2; i++) {
        const char *operand = self->operands[i];
        if (!strchr(operand, '['))
            continue;
        memory_access *access = operands_add_access(self, kind_of(self, i), size_of(self, operand));
        access->alignment = MAX(alignment_of(self, access->size), 1);
        access->is_atomic = self->is_locked || mnemonic_is(self, "xchg");
        read_address(self, access, operand);
    }
}

static void add_stack_access(decoding *self) {
    bool pushes = mnemonic_is(self, "push pushf* call enter");
    if (!pushes && !mnemonic_is(self, "pop popf* ret leave"))
        return;
    unsigned size = pointer_size(self);
    memory_access *access = operands_add_access(self, pushes ? ACCESS_WRITE : ACCESS_READ, size);
    const char *base = mnemonic_is(self, "leave") ? size == 8 ? "rbp" : "ebp"
                       : size == 8                ? "rsp"
                                                  : "esp";
    access->base = use_register(self, access, base);
    access->displacement = pushes ? -(int64_t)size : 0;
    access->is_implicit = true;
}

/* A division faults for one of two reasons, and one from memory hides its divisor. */
static void judge_division(const decoding *self) {
    instruction *result = self->result;
    result->kind = INSTRUCTION_DIVISION;
    access_register divisor = operands_register(self->operands[0]);
    if (result->access_count || !read_register(self, divisor.name, &divisor.value))
        return;
    result->culprit = divisor.value ? CULPRIT_OVERFLOW : CULPRIT_ZERO_DIVISOR;
    result->culprit_register = divisor;
}

static const char *extension_of(const decoding *self) {
    static const extension_mnemonics extensions[] = {
        {"andn bextr blsi blsmsk blsr", "BMI1"},
        {"bzhi mulx pdep pext rorx sarx shlx shrx", "BMI2"},
        {"vfmadd* vfmsub* vfnm*", "FMA"},
        {"vcvtph2ps vcvtps2ph", "F16C"},
        {"aes* vaes*", "AES"},
        {"pclmul* vpclmul*", "CLMUL"},
        {"sha1* sha256*", "SHA"},
        {"adcx adox", "ADX"},
        {"popcnt", "POPCNT"},
        {"movbe", "MOVBE"},
        {"rdrand rdseed", "RDRAND"},
        {"crc32 pcmpestr* pcmpistr* pcmpgtq", "SSE4.2"},
        {"ptest pblend* blend* pmovsx* pmovzx* round* pmulld pinsrb pinsrd pinsrq", "SSE4.1"},
        {"pshufb palignr pabs* phadd* pmaddubsw", "SSSE3"},
        {"kmov* kor* kand* kxor* kxnor* knot* ktest* kshift* kunpck* kadd*", "AVX-512"},
        {"tile* ldtilecfg tdp*", "AMX"},
        {"vpbroadcast* vinserti128 vextracti128 vpgather* vgather* vpermd vpermq", "AVX2"},
        {"v*", "AVX"},
        {NULL, NULL}};
    const uint8_t evex = 0x62;
    if (self->bytes[0] == evex && !mnemonic_is(self, "bound"))
        return "AVX-512";
    if (mnemonic_is(self, "vp*") && !mnemonic_is(self, "vptest vpermil* vperm2f128 vpclmul*") &&
        g_str_has_prefix(self->operands[0], "ymm"))
        return "AVX2";
    return operands_extension(self->mnemonic, extensions);
}

void operands_x86(decoding *self) {
    self->result->extension = extension_of(self);
    if (mnemonic_is(self, "ud0 ud1 ud2 ud2b int3 int1 int hlt"))
        self->result->kind = INSTRUCTION_TRAP;
    self->result->is_privileged =
        mnemonic_is(self, "in insb insw insd out outsb outsw outsd cli sti rdmsr wrmsr invd wbinvd "
                          "clts lgdt lidt lldt ltr sysret* sysexit* swapgs");
    if (self->result->kind == INSTRUCTION_TRAP || self->result->is_privileged)
        return;
    add_explicit_accesses(self);
    if (mnemonic_is(self, "div idiv"))
        judge_division(self);
    if (mnemonic_is(self, "call jmp") && !self->result->access_count &&
        g_ascii_isalpha(self->operands[0][0]))
        operands_add_jump(self, self->operands[0]);
    add_stack_access(self);
}
