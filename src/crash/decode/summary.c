#include "crash/decode/summary.h"

#include <inttypes.h>

/* rdi + 8*rcx - 0x10 = 0x7f00 */
static void append_address(GString *text, const memory_access *access) {
    const char *base = access->base.name, *index = access->index.name;
    g_string_append(text, base);
    if (*index) {
        g_string_append(text, *base ? " + " : "");
        if (access->scale > 1)
            g_string_append_printf(text, "%u*", access->scale);
        g_string_append(text, index);
    }
    if (access->displacement && (*base || *index)) {
        uint64_t amount = (uint64_t)access->displacement;
        bool is_negative = access->displacement < 0;
        g_string_append_printf(text, " %c 0x%" PRIx64, is_negative ? '-' : '+',
                               is_negative ? -amount : amount);
    }
    if (access->has_address)
        g_string_append_printf(text, "%s0x%" PRIx64, *base || *index ? " = " : "", access->address);
    else if (!*base && !*index)
        g_string_append(text, "an address in the thread's own segment");
}

static void append_access(GString *text, const memory_access *access) {
    static const char *const verbs[] = {[ACCESS_READ] = "reads",
                                        [ACCESS_WRITE] = "writes",
                                        [ACCESS_UPDATE] = "updates",
                                        [ACCESS_JUMP] = "jumps to"};
    g_string_append_printf(text, "%s%s ", access->is_atomic ? "atomically " : "",
                           verbs[access->kind]);
    if (access->size)
        g_string_append_printf(text, "%u byte%s ", access->size, access->size == 1 ? "" : "s");
    if (access->is_implicit)
        g_string_append(text, "of the stack ");
    if (access->kind != ACCESS_JUMP)
        g_string_append(text, "at ");
    append_address(text, access);
}

static void append_culprit(GString *text, const instruction *decoded) {
    const char *name = decoded->culprit_register.name;
    uint64_t value = decoded->culprit_register.value;
    if (!*name && decoded->culprit != CULPRIT_MISALIGNED)
        return;
    switch (decoded->culprit) {
    case CULPRIT_NULL:
        g_string_append_printf(text, ": %s is null", name);
        break;
    case CULPRIT_SMALL:
        g_string_append_printf(text, ": %s is %" PRId32 ", a small number and no pointer", name,
                               (int32_t)value);
        break;
    case CULPRIT_WILD:
        g_string_append_printf(text, ": %s cannot be a pointer", name);
        break;
    case CULPRIT_INDEX:
        g_string_append_printf(text, ": the index %s is 0x%" PRIx64, name, value);
        break;
    case CULPRIT_MISALIGNED:
        g_string_append_printf(text, ", which must be a multiple of %u",
                               decoded->accesses[0].alignment);
        break;
    case CULPRIT_ZERO_DIVISOR:
        g_string_append_printf(text, "divides by %s, which is zero", name);
        break;
    case CULPRIT_OVERFLOW:
        g_string_append_printf(text, "divides by %s = 0x%" PRIx64 ", and the quotient does not fit",
                               name, value);
        break;
    case CULPRIT_NONE:
        break;
    }
}

/* If x86's `ret` can read the stack, the fault is in what it finds there. */
static bool is_bad_return(const instruction *decoded) {
    return decoded->access_count && decoded->accesses[0].is_implicit &&
           decoded->accesses[0].has_address && strstr(decoded->text, "ret") &&
           !decoded->explains_fault && decoded->culprit == CULPRIT_NONE;
}

void instruction_summarise(instruction *decoded) {
    g_autoptr(GString) text = g_string_new(NULL);
    if (decoded->kind == INSTRUCTION_TRAP)
        g_string_append(text, "is a trap, put there to stop the program");
    else if (decoded->kind == INSTRUCTION_INVALID)
        g_string_append(text, "is no instruction that the disassembler knows");
    else if (decoded->is_privileged)
        g_string_append(
            text, "is for the kernel alone: the pc is in data, or within another instruction");
    else if (is_bad_return(decoded))
        g_string_append_printf(text, "returns to the address at %s = 0x%" PRIx64,
                               decoded->accesses[0].base.name, decoded->accesses[0].address);
    else if (decoded->access_count)
        append_access(text, &decoded->accesses[0]);
    append_culprit(text, decoded);
    if (decoded->kind == INSTRUCTION_DIVISION && decoded->access_count)
        g_string_append(text, ", and divides by that");
    g_strlcpy(decoded->summary, text->str, sizeof decoded->summary);
}
