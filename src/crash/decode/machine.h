/* The inside of instruction.h's `machine`, for the files that decode. */
#ifndef INQUEST_CRASH_DECODE_MACHINE_H
#define INQUEST_CRASH_DECODE_MACHINE_H

#include "binary/disassembler.h"
#include "crash/decode/instruction.h"

#include <string.h>

enum {
    MACHINE_REGISTERS = 96,
    MACHINE_REACH = 16, /* how many bytes are kept on each side of `code_pc` */
};

struct machine {
    isa set;
    uint64_t pc;
    /* What the bytes surround. After a jump to nowhere, newer JVMs show the caller's code. */
    uint64_t code_pc;
    uint8_t code[2 * MACHINE_REACH];
    bool has_code[2 * MACHINE_REACH];
    access_register registers[MACHINE_REGISTERS];
    unsigned register_count;
};

/* By its name in lower case. On aarch64 the general ones are x0 to x30. */
bool machine_register(const machine *self, const char *name, uint64_t *value);
/* Points `bytes` at the code `offset` bytes from `code_pc`, and returns how much of it is known. */
size_t machine_code(const machine *self, int offset, const uint8_t **bytes);
/* Arm has two, which a status bit chooses between. */
isa machine_instruction_set(const machine *self);
/* All ones, as wide as an address. */
uint64_t machine_address_mask(const machine *self);

#endif
