#include "crash/decode/operands.h"
#include "crash/decode/summary.h"
#include "crash/log.h"

static bool is_x86(const machine *state) {
    return state->set == ISA_X86_64 || state->set == ISA_X86;
}

/* Splits `text`, in place, at the commas that are outside any brackets. */
static void split_operands(decoding *self, char *text) {
    for (size_t i = 0; i < G_N_ELEMENTS(self->operands); i++)
        self->operands[i] = "";
    do {
        self->mnemonic = strsep(&text, " ");
        self->is_locked |= mnemonic_is(self, "lock");
    } while (text && mnemonic_is(self, "lock rep repne notrack xacquire xrelease data16 cs ds") &&
             is_x86(self->state));
    while (text && self->operand_count < MAX_OPERANDS) {
        self->operands[self->operand_count++] = text + strspn(text, " ");
        for (int depth = 0; *text && (depth || *text != ','); text++)
            depth += !!strchr("[({", *text) - !!strchr("])}", *text);
        if (!*text)
            break;
        *text++ = '\0';
    }
}

/* aarch64 ignores an address's top byte, and Linux may report it without. */
static uint64_t without_tag(const machine *state, uint64_t address) {
    return state->set == ISA_AARCH64 ? (uint64_t)((int64_t)(address << 8) >> 8) : address;
}

/* How many bits a process's addresses have, unless it asks the kernel for more. */
static unsigned address_bits(const machine *state) {
    switch (state->set) {
    case ISA_X86_64:
    case ISA_RISCV64:
        return 47;
    case ISA_AARCH64:
        return 48;
    case ISA_PPC64LE:
        return 52;
    default:
        return 63; /* AIX, s390x and the 32-bit CPUs use nearly all */
    }
}

/* 0 in a process's half of the address space, -1 in the kernel's, anything else between them. */
static int64_t high_bits(const machine *state, uint64_t address) {
    return (int64_t)without_tag(state, address) >> address_bits(state);
}

static void find_address(const machine *state, memory_access *access) {
    if (!access->has_address)
        return;
    uint64_t sum = access->base.value + access->index.value * access->scale;
    access->address = (sum + (uint64_t)access->displacement) & machine_address_mask(state);
    access->is_misaligned = access->address % access->alignment != 0;
    int64_t high = high_bits(state, access->address);
    access->is_non_canonical = high != 0 && high != -1;
}

static void list_bytes(instruction *result, const uint8_t *bytes, size_t count) {
    for (size_t i = 0; i < MIN(count, DISASSEMBLY_MAX_BYTES); i++)
        g_snprintf(result->bytes + 3 * i, 4, i + 1 < count ? "%02x " : "%02x", bytes[i]);
}

/* Decodes at `offset` from the code's pc, and returns the length: 0 if there is no instruction. */
static size_t decode_at(const machine *state, int offset, instruction *result) {
    static void (*const readers[ISA_UNKNOWN])(decoding *) = {
        [ISA_X86_64] = operands_x86,  [ISA_X86] = operands_x86,   [ISA_AARCH64] = operands_aarch64,
        [ISA_ARM] = operands_arm,     [ISA_THUMB] = operands_arm, [ISA_RISCV64] = operands_riscv,
        [ISA_PPC64LE] = operands_ppc, [ISA_PPC64] = operands_ppc, [ISA_S390X] = operands_s390};
    decoding parts = {.state = state, .result = result};
    size_t available = machine_code(state, offset, &parts.bytes);
    disassembly code = disassemble(machine_instruction_set(state), parts.bytes, available);
    if (!code.length)
        return 0;
    parts.length = code.length;
    list_bytes(result, parts.bytes, code.length);
    g_strlcpy(result->text, code.text, sizeof result->text);
    split_operands(&parts, code.text);
    readers[state->set](&parts);
    for (unsigned i = 0; i < result->access_count; i++)
        find_address(state, &result->accesses[i]);
    return code.length;
}

static bool covers(const machine *state, const memory_access *access, uint64_t fault) {
    const uint64_t page = 0x1000, widest_vector = 256;
    uint64_t start = without_tag(state, access->address);
    uint64_t size = access->size ? access->size : access->kind == ACCESS_JUMP ? 1 : widest_vector;
    if (state->set == ISA_S390X) { /* its kernel reports only the page */
        size += start % page;
        start -= start % page;
    }
    return access->has_address && without_tag(state, fault) - start < size;
}

static void put_likeliest_first(const machine *state, const uint64_t *fault, instruction *result) {
    for (unsigned i = 0; i < result->access_count; i++) {
        memory_access access = result->accesses[i];
        result->explains_fault = fault && covers(state, &access, *fault);
        if (result->explains_fault ||
            (!fault && (access.is_non_canonical || access.is_misaligned))) {
            result->accesses[i] = result->accesses[0];
            result->accesses[0] = access;
            return;
        }
    }
}

static bool is_small(const machine *state, uint64_t value) {
    return value < CRASH_NULL_ZONE || (-value & machine_address_mask(state)) < CRASH_NULL_ZONE;
}

/* Compiled Java code expands one as r12 + 8 * pointer. */
static bool may_be_compressed_pointer(const machine *state, const memory_access *access) {
    return state->set == ISA_X86_64 && strcmp(access->base.name, "r12") == 0 && access->scale == 8;
}

/* Unscaled, a vast offset may be as it should: a card table's is, and so is Unsafe's. */
static bool has_vast_index(const machine *state, const memory_access *access) {
    if (access->is_non_canonical)
        return access->index.name[0];
    int64_t offset = (int64_t)(access->index.value * access->scale);
    return access->scale > 1 && !may_be_compressed_pointer(state, access) &&
           machine_address_mask(state) == UINT64_MAX &&
           (offset > UINT32_MAX || offset < -(int64_t)UINT32_MAX);
}

/* Which of an address's two registers is meant as the pointer. */
static const access_register *pointer_of(const machine *state, const memory_access *access) {
    const access_register *base = &access->base, *index = &access->index;
    if (!index->name[0])
        return base;
    bool is_compressed = may_be_compressed_pointer(state, access) && !base->value;
    /* Without a scale, a compiler is free to exchange the two. */
    bool is_exchanged =
        access->scale == 1 && is_small(state, base->value) && !is_small(state, index->value);
    return is_compressed || is_exchanged ? index : base;
}

static void find_culprit(const machine *state, instruction *result) {
    const memory_access *access = &result->accesses[0];
    const access_register *pointer = pointer_of(state, access);
    /* In 32-bit code the pointer is often a constant, and the registers are offsets. */
    const int64_t largest_field = 1 << 24;
    bool is_absolute = !pointer->name[0] || access->displacement > largest_field ||
                       access->displacement < -largest_field;

    if (is_absolute && !access->is_misaligned) {
        result->culprit = !pointer->name[0] && access->address < CRASH_NULL_ZONE ? CULPRIT_NULL
                          : access->is_non_canonical                             ? CULPRIT_WILD
                                                                                 : CULPRIT_NONE;
        return;
    }
    if (!pointer->value)
        result->culprit = CULPRIT_NULL;
    else if (is_small(state, pointer->value))
        result->culprit = CULPRIT_SMALL;
    else if (high_bits(state, pointer->value))
        result->culprit = CULPRIT_WILD;
    else if (pointer == &access->base && has_vast_index(state, access))
        result->culprit = CULPRIT_INDEX;
    else if (access->is_misaligned)
        result->culprit = CULPRIT_MISALIGNED;
    if (result->culprit != CULPRIT_NONE)
        result->culprit_register = result->culprit == CULPRIT_INDEX ? access->index : *pointer;
}

/* The log shows the code around a return address: looks there for a call through a register that
 * holds the pc. x86 cannot be decoded backwards, so every length is tried. */
static bool find_call(const machine *state, instruction *result) {
    int step = is_x86(state) ? 1 : 2;
    for (int length = is_x86(state) ? 2 : 0; length <= 4; length += step) {
        instruction call = {0};
        size_t decoded = decode_at(state, -length, &call);
        const memory_access *jump = &call.accesses[0];
        if (decoded && (!length || decoded == (size_t)length) && call.access_count &&
            jump->kind == ACCESS_JUMP && jump->has_address && jump->address == state->pc) {
            *result = call;
            result->access_count = 1;
            return true;
        }
    }
    return false;
}

/* The fault was in fetching the instruction. Any bytes at the pc are data, and are not shown. */
static instruction decode_bad_jump(const machine *state) {
    instruction result = {.kind = INSTRUCTION_NO_BYTES};
    bool shows_caller = state->code_pc != state->pc;
    if (!shows_caller || disassembler_problem(machine_instruction_set(state)) ||
        !find_call(state, &result)) {
        decoding parts = {.state = state, .result = &result};
        memory_access *jump = operands_add_access(&parts, ACCESS_JUMP, 0);
        jump->displacement = (int64_t)state->pc;
        find_address(state, jump);
    }
    result.explains_fault = true;
    find_culprit(state, &result);
    if (result.culprit == CULPRIT_NULL && state->pc)
        result.culprit = CULPRIT_SMALL;
    return result;
}

static instruction decode(const machine *state, const uint64_t *fault) {
    if (fault && *fault == state->pc)
        return decode_bad_jump(state);
    const uint8_t *bytes;
    size_t available = machine_code(state, 0, &bytes);
    if (!available || state->code_pc != state->pc)
        return (instruction){.kind = INSTRUCTION_NO_BYTES};
    instruction result = {.problem = disassembler_problem(machine_instruction_set(state))};
    if (result.problem) {
        result.kind = INSTRUCTION_NO_DECODER;
    } else if (!decode_at(state, 0, &result)) {
        size_t longest = is_x86(state) ? DISASSEMBLY_MAX_BYTES : state->set == ISA_S390X ? 6 : 4;
        result.kind = available < longest ? INSTRUCTION_NO_BYTES : INSTRUCTION_INVALID;
        if (result.kind == INSTRUCTION_INVALID)
            list_bytes(&result, bytes, 4);
    } else if (result.access_count) {
        put_likeliest_first(state, fault, &result);
        /* Registers that do not add up to the fault's address are no evidence. */
        if (result.accesses[0].has_address && (result.explains_fault || !fault))
            find_culprit(state, &result);
    }
    return result;
}

instruction instruction_decode(const machine *state, const uint64_t *fault_address) {
    instruction result = decode(state, fault_address);
    instruction_summarise(&result);
    return result;
}
