#include "crash/fault.h"

enum {
    GUARD_PAGES = 5,       /* HotSpot's red, yellow and reserved zones, at the stack's low end */
    GUARD_REACH = 64 << 10 /* how far past them a frame may step */
};

static bool is_memory_fault(const crash_error *error) {
    return !error->was_sent &&
           crash_has_any(error->signal, "SIGSEGV|SIGBUS|ACCESS_VIOLATION|IN_PAGE_ERROR|MISALIGN");
}

/* The CPU turned the access down without looking for its page, so the system has no address. */
static bool was_refused(const crash_log *log) {
    const crash_error *error = &log->error;
    const crash_register *trap = crash_log_register(log, "trapno");
    const uint64_t protection_fault = 13;
    return crash_is(error->code, "SI_KERNEL") || (trap && trap->value == protection_fault) ||
           (error->access == CRASH_READ && error->address.value == UINT64_MAX);
}

/* NULL if the system reported none that means anything. For SIGILL and SIGFPE it gives the pc. */
static const uint64_t *reported_address(const crash_log *log) {
    const crash_error *error = &log->error;
    return is_memory_fault(error) && crash_known(error->address) && !was_refused(log)
               ? &error->address.value
               : NULL;
}

instruction instruction_of_log(const crash_log *log) {
    /* A signal that was sent has nothing to do with the instruction that it interrupted. */
    if (log->error.kind != CRASH_SIGNAL || log->error.was_sent || !crash_known(log->error.pc))
        return (instruction){.kind = INSTRUCTION_NO_BYTES};
    g_autoptr(machine) state = machine_new(log->jvm.arch, log->error.pc.value);
    for (EACH_ITEM(crash_register, each, log->registers)) {
        machine_set_register(state, each->name, each->value);
    }
    if (crash_known(log->sp))
        machine_set_register(state, "sp", log->sp.value);
    if (crash_known(log->code.pc))
        machine_set_code(state, log->code.pc.value, log->code.address, log->code.bytes->data,
                         log->code.bytes->len);
    return instruction_decode(state, reported_address(log));
}

static bool is_non_canonical(const crash_log *log, uint64_t address) {
    const unsigned address_bits = crash_is(log->jvm.arch, "x86_64") ? 47 : 52;
    uint64_t high = address >> address_bits;
    return crash_has_any(log->jvm.arch, "x86_64|aarch64") && high != 0 &&
           high != UINT64_MAX >> address_bits;
}

static bool is_of_file(const crash_mapping *mapping) {
    return mapping && mapping->path && *mapping->path != '[';
}

/* Guard pages are never a file's, however near to them one is mapped. */
static bool is_beside_guard(const crash_log *log, const crash_fault *fault) {
    uint64_t limit = log->thread.stack.start;
    uint64_t guard = GUARD_PAGES * MAX(log->host.page_size.value, 4096);
    return limit > GUARD_REACH && !is_of_file(fault->mapping) &&
           crash_range_has((crash_range){limit - GUARD_REACH, limit + guard}, fault->address);
}

/* Only Linux lists anonymous memory, and the list may have been cut, or trimmed by hand. */
static bool lists_all_mappings(const crash_log *log) {
    for (EACH_ITEM(crash_mapping, each, log->mappings)) {
        if (crash_is(each->path, "[stack]"))
            return true;
    }
    return false;
}

static fault_place place_of(const crash_log *log, const crash_fault *fault) {
    const instruction *decoded = &fault->instruction;
    bool is_explained = decoded->explains_fault || was_refused(log);
    if (crash_is_near_null(log, fault->address, CRASH_NULL_ZONE) ||
        (is_explained && decoded->culprit == CULPRIT_NULL))
        return FAULT_NULL;
    if (is_non_canonical(log, fault->address))
        return FAULT_NON_CANONICAL;
    if (is_explained && decoded->culprit == CULPRIT_MISALIGNED)
        return FAULT_MISALIGNED;
    if (is_beside_guard(log, fault))
        return FAULT_STACK_GUARD;
    if (crash_range_has(log->jvm.heap, fault->address))
        return FAULT_HEAP;
    if (fault->mapping)
        return is_of_file(fault->mapping) ? FAULT_FILE : FAULT_MAPPED;
    if (lists_all_mappings(log) || crash_is(log->error.code, "SEGV_MAPERR"))
        return FAULT_UNMAPPED;
    return log->jvm.heap.end ? FAULT_OUTSIDE_HEAP : FAULT_ELSEWHERE;
}

/* Seven or eight characters of ASCII, or four of UTF-16. Six may well be a pointer. */
static bool is_text(uint64_t value) {
    bool is_narrow = true, is_wide = true;
    for (unsigned i = 0; i < sizeof value; i++) {
        char byte = (char)(value >> 8 * i);
        is_narrow &= g_ascii_isprint(byte) || (byte == 0 && i == sizeof value - 1);
        is_wide &= i % 2 ? byte == 0 : g_ascii_isprint(byte);
    }
    return is_narrow || is_wide;
}

static bool is_poison(uint64_t value) {
    static const uint32_t fills[] = {0xbaadbabe, 0xdeadbeef, 0xf1f1f1f1, 0xabababab, 0xbabababa,
                                     0xfefefefe, 0xfeeefeee, 0xdddddddd, 0xcdcdcdcd, 0xcccccccc,
                                     0xbaadf00d, 0x5a5a5a5a, 0xa5a5a5a5};
    for (size_t i = 0; i < G_N_ELEMENTS(fills); i++) {
        if (value >> 32 == fills[i] || (uint32_t)value == fills[i])
            return true;
    }
    return false;
}

static void learn_from_access(crash_fault *fault, const memory_access *access) {
    static const crash_access kinds[] = {[ACCESS_READ] = CRASH_READ,
                                         [ACCESS_WRITE] = CRASH_WRITE,
                                         [ACCESS_UPDATE] = CRASH_WRITE,
                                         [ACCESS_JUMP] = CRASH_EXECUTE};
    fault->access = kinds[access->kind];
    bool is_scalar = access->size == 4 || access->size == 8;
    fault->is_misaligned = access->is_misaligned || (is_scalar && access->kind != ACCESS_JUMP &&
                                                     access->address % access->size != 0);
    fault->is_text = is_text(access->base.value) || is_text(access->index.value);
    fault->is_poison = is_poison(access->base.value);
}

crash_fault crash_fault_of(const crash_log *log) {
    const crash_error *error = &log->error;
    crash_fault fault = {.instruction = instruction_of_log(log), .access = error->access};
    if (!is_memory_fault(error))
        return fault;
    const memory_access *first = &fault.instruction.accesses[0];
    bool is_decoded = fault.instruction.access_count > 0 && first->has_address;
    if (reported_address(log)) {
        fault.address = error->address.value;
        is_decoded &= fault.instruction.explains_fault;
    } else if (is_decoded) {
        fault.address = first->address;
    } else if (crash_known(error->pc) && error->pc.value < CRASH_NULL_ZONE) {
        fault.address = error->pc.value;
    } else {
        fault.place = was_refused(log) ? FAULT_REFUSED : FAULT_NO_ADDRESS;
        return fault;
    }
    if (is_decoded)
        learn_from_access(&fault, first);
    if (crash_known(error->pc) && fault.address == error->pc.value)
        fault.access = CRASH_EXECUTE;
    fault.is_text |= is_text(fault.address);
    fault.is_poison |= is_poison(fault.address);
    fault.mapping = crash_log_mapping_at(log, fault.address);
    fault.place = place_of(log, &fault);
    /* A good address cannot be what was refused: an emulator, say, has misreported the state. */
    if (was_refused(log) && fault.place != FAULT_NON_CANONICAL && fault.place != FAULT_MISALIGNED)
        return (crash_fault){
            .place = FAULT_REFUSED, .instruction = fault.instruction, .is_text = fault.is_text};
    fault.is_misaligned &= fault.place != FAULT_NULL;
    return fault;
}

const char *crash_fault_name(fault_place place) {
    static const char *const names[] = {
        [FAULT_REFUSED] = "protection_fault",
        [FAULT_NULL] = "null",
        [FAULT_NON_CANONICAL] = "non_canonical",
        [FAULT_MISALIGNED] = "misaligned",
        [FAULT_STACK_GUARD] = "stack_guard",
        [FAULT_HEAP] = "heap",
        [FAULT_FILE] = "mapped_file",
        [FAULT_MAPPED] = "protected",
        [FAULT_UNMAPPED] = "unmapped",
        [FAULT_OUTSIDE_HEAP] = "outside_heap",
        [FAULT_ELSEWHERE] = "unplaced",
    };
    return names[place];
}

bool crash_fault_is_wild(const crash_fault *fault) {
    return fault->place != FAULT_NO_ADDRESS && fault->place != FAULT_NULL;
}
