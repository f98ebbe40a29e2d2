#include "binary/cpu.h"

#include <elf.h>
#include <stddef.h>

static const cpu x86_64 = {
    .name = "x86_64",
    .elf_machine = EM_X86_64,
    .register_count = 16,
    .register_names = {"rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp", "r8", "r9", "r10",
                       "r11", "r12", "r13", "r14", "r15"},
    .sp = 7,
    .fp = 6,
    .link = CPU_NO_REGISTER,
    .in_core = {16, {10, 12, 11, 5, 13, 14, 4, 19, 9, 8, 7, 6, 3, 2, 1, 0}},
    .in_signal_frame = {16, {13, 12, 14, 11, 9, 8, 10, 15, 0, 1, 2, 3, 4, 5, 6, 7}},
    .signal_registers = 40,
    .signal_info = 304,
    .signal_return = {0x48, 0xc7, 0xc0, 0x0f, 0x00, 0x00, 0x00, 0x0f}, /* mov rax, 15; syscall */
};

#define IN_ORDER                                                                                   \
    {                                                                                              \
        32, {                                                                                      \
            0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23,  \
                24, 25, 26, 27, 28, 29, 30, 31                                                     \
        }                                                                                          \
    }

static const cpu aarch64 = {
    .name = "aarch64",
    .elf_machine = EM_AARCH64,
    .register_count = 32,
    .register_names = {"x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",  "x7",  "x8",  "x9",  "x10",
                       "x11", "x12", "x13", "x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21",
                       "x22", "x23", "x24", "x25", "x26", "x27", "x28", "x29", "x30", "sp"},
    .sp = 31,
    .fp = 29,
    .link = 30,
    .in_core = IN_ORDER,
    .in_signal_frame = IN_ORDER,
    .signal_registers = 312,
    .signal_info = 0,
    .signal_return = {0x68, 0x11, 0x80, 0xd2, 0x01, 0x00, 0x00, 0xd4}, /* mov x8, #139; svc #0 */
};

const cpu *cpu_of_elf_machine(unsigned machine) {
    return machine == EM_X86_64 ? &x86_64 : machine == EM_AARCH64 ? &aarch64 : NULL;
}

const cpu *cpu_of_this_machine(void) {
#if defined(__x86_64__)
    return &x86_64;
#elif defined(__aarch64__)
    return &aarch64;
#else
    return NULL;
#endif
}

registers cpu_registers(const cpu *self, const register_order *order, const uint64_t *array) {
    registers result = {.pc = array[order->pc]};
    for (unsigned i = 0; i < self->register_count; i++)
        result.values[i] = array[order->values[i]];
    return result;
}
