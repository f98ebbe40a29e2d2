/* Machine code to text, by LLVM, which is loaded when it is first needed. Thread-safe. */
#ifndef INQUEST_BINARY_DISASSEMBLER_H
#define INQUEST_BINARY_DISASSEMBLER_H

#include <stddef.h>
#include <stdint.h>

typedef enum isa {
    ISA_X86_64,
    ISA_X86,
    ISA_AARCH64,
    ISA_ARM,
    ISA_THUMB,
    ISA_RISCV64,
    ISA_PPC64LE,
    ISA_PPC64,
    ISA_S390X,
    ISA_UNKNOWN,
} isa;

enum {
    DISASSEMBLY_MAX_BYTES = 15
};

typedef struct disassembly {
    size_t length;  /* 0 if the bytes are no instruction, or only the start of one */
    char text[128]; /* with single spaces; Intel's syntax on x86 */
} disassembly;

/* NULL, or a sentence that says why this instruction set cannot be decoded, and what to install. */
const char *disassembler_problem(isa set);

/* The first instruction in `bytes`. None if there is a problem with `set`. */
disassembly disassemble(isa set, const uint8_t *bytes, size_t count);

#endif
