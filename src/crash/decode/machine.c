#include "crash/decode/machine.h"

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

void machine_set_register(machine *self, const char *name, uint64_t value) {
    access_register added = {.value = value};
    if (strlen(name) >= sizeof added.name || self->register_count == MACHINE_REGISTERS)
        return;
    for (size_t i = 0; name[i]; i++)
        added.name[i] = g_ascii_tolower(name[i]);
    if (self->set == ISA_AARCH64)
        rename_aarch64_register(added.name);
    else if (self->set == ISA_RISCV64)
        rename_riscv_register(added.name);
    self->registers[self->register_count++] = added;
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
