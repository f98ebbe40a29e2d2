#include "crash/machine.h"

machine *machine_new(const char *arch, uint64_t pc) {
    static const char *const names[ISA_UNKNOWN] = {
        [ISA_X86_64] = "x86_64", [ISA_X86] = "x86",         [ISA_AARCH64] = "aarch64",
        [ISA_ARM] = "arm",       [ISA_RISCV64] = "riscv64", [ISA_PPC64LE] = "ppc64le",
        [ISA_PPC64] = "ppc64",   [ISA_S390X] = "s390x",     [ISA_THUMB] = "thumb"};
    machine *self = g_new0(machine, 1);
    while (self->set < ISA_UNKNOWN && g_strcmp0(arch, names[self->set]) != 0)
        self->set++;
    self->pc = self->code_pc = pc;
    return self;
}

void machine_free(machine *self) {
    g_free(self);
}

bool machine_register(const machine *self, const char *name, uint64_t *value) {
    for (unsigned i = 0; i < self->register_count; i++) {
        if (strcmp(self->registers[i].name, name) == 0) {
            *value = self->registers[i].value;
            return true;
        }
    }
    return false;
}

/* Linux says R29, macOS fp, Windows X29. */
static void rename_aarch64_register(char *name) {
    if (name[0] == 'r')
        name[0] = 'x';
    else if (strcmp(name, "fp") == 0)
        memcpy(name, "x29", 4);
    else if (strcmp(name, "lr") == 0)
        memcpy(name, "x30", 4);
}

/* The log says x10, and LLVM a0. */
static void rename_riscv_register(char *name) {
    static const char names[32][5] = {"zero", "ra", "sp",  "gp",  "tp", "t0", "t1", "t2",
                                      "s0",   "s1", "a0",  "a1",  "a2", "a3", "a4", "a5",
                                      "a6",   "a7", "s2",  "s3",  "s4", "s5", "s6", "s7",
                                      "s8",   "s9", "s10", "s11", "t3", "t4", "t5", "t6"};
    guint64 number;
    if (name[0] == 'x' && g_ascii_string_to_unsigned(name + 1, 10, 0, 31, &number, NULL))
        memcpy(name, names[number], sizeof *names);
}

void machine_set_register(machine *self, slice name, uint64_t value) {
    name = slice_trim(name);
    const char *alias = memchr(name.start, '(', name.length);
    if (alias)
        name = slice_between(name.start, alias);
    access_register added = {.value = value};
    if (name.length >= sizeof added.name || self->register_count == MACHINE_REGISTERS)
        return;
    for (size_t i = 0; i < name.length; i++)
        added.name[i] = g_ascii_tolower(name.start[i]);
    if (self->set == ISA_AARCH64)
        rename_aarch64_register(added.name);
    else if (self->set == ISA_RISCV64)
        rename_riscv_register(added.name);
    self->registers[self->register_count++] = added;
}

/* Takes as many hex digits as there are, and returns that count. */
static size_t take_hex(slice *text, uint64_t *value) {
    size_t digits = 0;
    for (*value = 0; digits < text->length && g_ascii_isxdigit(text->start[digits]); digits++)
        *value = *value << 4 | (uint64_t)g_ascii_xdigit_value(text->start[digits]);
    *text = slice_from(*text, digits);
    return digits;
}

/* x86 prints bytes. Most other ports print 32-bit words, as numbers in the CPU's byte order, and
 * some changed from one to the other. The width of each unit tells. Unreadable ones are "??". */
static void read_units(machine *self, uint64_t address, slice units) {
    bool big_endian = self->set == ISA_PPC64 || self->set == ISA_S390X;
    size_t width = 0;
    while ((units = slice_trim(units)).length) {
        uint64_t value;
        size_t digits = take_hex(&units, &value), unreadable = 0;
        while (unreadable < units.length && units.start[unreadable] == '?')
            unreadable++;
        units = slice_from(units, unreadable);
        width = width ? width : digits + unreadable;
        /* A unit of another width was cut short. */
        if (digits + unreadable != width || !width || width % 2 || width > 16)
            return;
        for (size_t i = 0, size = width / 2; i < size; i++) {
            uint64_t place = address++ - self->code_pc + MACHINE_REACH;
            if (place < sizeof self->code && !unreadable) {
                self->code[place] = (uint8_t)(value >> 8 * (big_endian ? size - 1 - i : i));
                self->has_code[place] = true;
            }
        }
    }
}

static void read_line(machine *self, slice line) {
    const char *number = memmem(line.start, line.length, "0x", 2);
    if (!number)
        return;
    slice rest = slice_between(number + 2, slice_end(line));
    uint64_t address;
    take_hex(&rest, &address);
    if (slice_ends(slice_between(line.start, number), "pc=") && slice_starts(rest, ")"))
        self->code_pc = address;
    else if (slice_starts(rest, ":") && address - self->code_pc + 64 < 64 + MACHINE_REACH)
        read_units(self, address, slice_from(rest, 1));
}

void machine_read_code(machine *self, slice lines) {
    while (lines.length) {
        const char *newline = memchr(lines.start, '\n', lines.length);
        const char *end = newline ? newline + 1 : slice_end(lines);
        read_line(self, slice_between(lines.start, end));
        lines = slice_between(end, slice_end(lines));
    }
}

void machine_set_code(machine *self, uint64_t around, uint64_t address, const uint8_t *bytes,
                      size_t count) {
    self->code_pc = around;
    for (size_t i = 0; i < sizeof self->code; i++) {
        uint64_t place = around - MACHINE_REACH + i - address;
        self->has_code[i] = place < count;
        self->code[i] = place < count ? bytes[place] : 0;
    }
}

size_t machine_code(const machine *self, int offset, const uint8_t **bytes) {
    size_t start = MACHINE_REACH + offset, count = 0;
    while (start + count < sizeof self->code && self->has_code[start + count])
        count++;
    *bytes = self->code + start;
    return count;
}

isa machine_instruction_set(const machine *self) {
    const uint64_t thumb_bit = 0x20;
    uint64_t status;
    bool is_thumb =
        self->set == ISA_ARM && machine_register(self, "cpsr", &status) && status & thumb_bit;
    return is_thumb ? ISA_THUMB : self->set;
}

uint64_t machine_address_mask(const machine *self) {
    bool is_narrow = self->set == ISA_X86 || self->set == ISA_ARM || self->set == ISA_THUMB;
    return is_narrow ? UINT32_MAX : UINT64_MAX;
}
