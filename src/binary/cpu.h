/* What differs between the CPUs whose cores can be read. Both are 64-bit and little-endian. */
#ifndef INQUEST_BINARY_CPU_H
#define INQUEST_BINARY_CPU_H

#include <stdint.h>

enum {
    CPU_MAX_REGISTERS = 32,
    CPU_NO_REGISTER = -1,
};

/* The general registers, by their DWARF numbers. */
typedef struct registers {
    uint64_t pc, values[CPU_MAX_REGISTERS];
} registers;

/* Where each stands in an array of the kernel's. */
typedef struct register_order {
    uint8_t pc, values[CPU_MAX_REGISTERS];
} register_order;

typedef struct cpu {
    const char *name; /* x86_64 */
    unsigned elf_machine;
    unsigned register_count;
    const char *register_names[CPU_MAX_REGISTERS];
    int sp, fp;
    int link; /* where a call leaves its return address; none if that is on the stack */
    register_order in_core, in_signal_frame;
    /* A signal frame, in bytes from the stack pointer with which the handler returns. */
    unsigned signal_registers, signal_info;
    uint8_t signal_return[8]; /* how the code that it returns to starts */
} cpu;

/* These return NULL if it is neither. */
const cpu *cpu_of_elf_machine(unsigned machine);
const cpu *cpu_of_this_machine(void);

registers cpu_registers(const cpu *self, const register_order *order, const uint64_t *array);

#endif
