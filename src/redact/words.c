/*
 * A register holds eight bytes of anything, such as half a password. It is kept if it is small, or
 * points into memory that the log lists and could be neither text nor an everyday number. Those
 * that make up the faulting address are what the verdict rests on, and are often wild. They are
 * kept if they have the shape of an address. If not, they get a stand-in that is text,
 * non-canonical or misaligned as they were, and the fault's address is worked out anew.
 */
#include "crash/fault.h"
#include "crash/libraries.h"
#include "redact/crash_logs.h"

enum {
    SMALL = 1 << 12,
    ALIGNMENT_MASK = 63,
    EVERYDAY_BITS = 40, /* the heap and the class space often span the numbers of 9 to 12 digits */
    ADDRESS_BITS = 48
};

/* Three characters or more, each perhaps followed by UTF-16's zero, and nothing else. */
static bool could_be_text(uint64_t value) {
    unsigned characters = 0;
    for (; value; value >>= 8) {
        if (value & 0xff && !g_ascii_isprint((char)value))
            return false;
        characters += (value & 0xff) != 0;
    }
    return characters >= 3;
}

static bool is_listed(const crash_log *log, uint64_t value) {
    for (EACH_ITEM(crash_thread, each, log->threads)) {
        if (crash_range_has(each->stack, value))
            return true;
    }
    return crash_range_has(log->jvm.heap, value) || crash_range_has(log->thread.stack, value) ||
           crash_log_mapping_at(log, value);
}

static bool is_plain(const crash_log *log, uint64_t value) {
    return crash_is_near_null(log, value, SMALL) ||
           (is_listed(log, value) && !could_be_text(value));
}

static bool is_harmless(const crash_log *log, uint64_t value) {
    return crash_is_near_null(log, value, SMALL) ||
           (value >> EVERYDAY_BITS && is_plain(log, value));
}

static bool is_address(const crash_log *log, uint64_t value) {
    return crash_is_near_null(log, value, CRASH_NULL_ZONE) || is_listed(log, value) ||
           (value >> ADDRESS_BITS == 0 && !could_be_text(value));
}

static uint64_t stand_in(const crash_log *log, const crash_fault *fault, uint64_t value) {
    uint64_t low = value & ALIGNMENT_MASK;
    if (is_address(log, value))
        return value;
    if (value >> ADDRESS_BITS == 0) /* a few characters */
        return (value >> 32 ? UINT64_C(0x0000111111111100) : 0x01111100) | (value & 7);
    if (could_be_text(value) && fault->is_text)
        return UINT64_C(0x5858585858585850) | (value & 7); /* XXXXXXX */
    if (fault->is_poison)
        return UINT64_C(0xdeadbeef00000000) | low;
    if (~value >> (ADDRESS_BITS - 1) == 0)
        return UINT64_C(0xffffeeeeeeeeee00) | low;
    return UINT64_C(0xeeeeeeeeeeeeee00) | (could_be_text(value) ? value & 7 : low);
}

/* An instruction may use only a register's lower half. */
static bool is_operand(const instruction *decoded, uint64_t value) {
    for (unsigned i = 0; i < decoded->access_count; i++) {
        const memory_access *access = &decoded->accesses[i];
        if ((*access->base.name && value == access->base.value) ||
            (*access->index.name && value == access->index.value))
            return true;
    }
    return *decoded->culprit_register.name && value == decoded->culprit_register.value;
}

static void scrub_registers(crash_log *log, const crash_fault *fault) {
    for (guint i = log->registers->len; i-- > 0;) {
        crash_register *each = &g_array_index(log->registers, crash_register, i);
        if (is_operand(&fault->instruction, each->value) || each->value == log->error.pc.value)
            each->value = stand_in(log, fault, each->value);
        else if (is_operand(&fault->instruction, (uint32_t)each->value))
            each->value = stand_in(log, fault, (uint32_t)each->value);
        else if (!is_harmless(log, each->value) && each->value != log->sp.value)
            g_array_remove_index(log->registers, i);
    }
}

/* The JDK's and the system's code is public. Other code may have constants in it, and a pc that is
 * in no library or method points at data. */
static void scrub_code(crash_log *log, const crash_fault *fault) {
    const crash_frame *frame = &log->frame;
    crash_code *code = &log->code;
    bool is_at_pc = code->pc.value == log->error.pc.value;
    if (is_at_pc && frame->library && !library_is_foreign(library_named(log, frame->library).role))
        return;
    const crash_mapping *mapping = crash_log_mapping_at(log, code->pc.value);
    bool is_code = fault->instruction.explains_fault || frame->library ||
                   (frame->kind && frame->kind != 'C') ||
                   (mapping && mapping->permissions[2] == 'x');
    uint64_t skipped = code->pc.value - code->address;
    if (!is_at_pc || !is_code || skipped >= code->bytes->len) {
        g_byte_array_set_size(code->bytes, 0);
        return;
    }
    guint digits = 0;
    for (const char *at = fault->instruction.bytes; *at; at++)
        digits += g_ascii_isxdigit(*at);
    bool is_decoded = digits && fault->instruction.kind != INSTRUCTION_INVALID;
    g_byte_array_remove_range(code->bytes, 0, (guint)skipped);
    g_byte_array_set_size(code->bytes, MIN(code->bytes->len, is_decoded ? digits / 2 : 4));
    code->address = code->pc.value;
}

/* A frame that is only an address may be any word that the stack walk came upon. */
static void scrub_frame(const crash_log *log, const crash_fault *fault, crash_frame *frame) {
    if (frame->kind == 'C' || frame->kind == 'V')
        frame->pc = frame->pc == log->error.pc.value ? stand_in(log, fault, frame->pc)
                    : is_plain(log, frame->pc)       ? frame->pc
                                                     : UINT64_C(0xeeeeeeeeeeeeeeee);
}

void scrub_words(crash_log *log) {
    crash_fault fault = crash_fault_of(log);
    crash_error *error = &log->error;
    scrub_code(log, &fault);
    scrub_registers(log, &fault);
    scrub_frame(log, &fault, &log->frame);
    for (guint i = 0; i < log->native_frames->len; i++)
        scrub_frame(log, &fault, &g_array_index(log->native_frames, crash_frame, i));
    error->pc.value = stand_in(log, &fault, error->pc.value);
    log->code.pc.value = stand_in(log, &fault, log->code.pc.value);
    log->sp.value = stand_in(log, &fault, log->sp.value);

    const instruction *before = &fault.instruction;
    instruction after = instruction_of_log(log);
    if (before->explains_fault && after.access_count && after.accesses[0].has_address)
        error->address.value += after.accesses[0].address - before->accesses[0].address;
    else
        error->address.value = stand_in(log, &fault, error->address.value);
}
