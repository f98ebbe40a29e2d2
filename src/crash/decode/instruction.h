/* What the faulting instruction was doing, from the bytes and the registers in a crash log. */
#ifndef INQUEST_CRASH_DECODE_INSTRUCTION_H
#define INQUEST_CRASH_DECODE_INSTRUCTION_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The CPU as it was at the fault. */
typedef struct machine machine;

/* `arch` is x86_64, x86, aarch64, riscv64, ppc64le, ppc64, s390x or arm. Any other, or NULL, is
 * allowed, and decodes nothing. */
machine *machine_new(const char *arch, uint64_t pc);
void machine_free(machine *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(machine, machine_free)

/* By the name that any system's log has for it. Of two values the first counts. */
void machine_set_register(machine *self, const char *name, uint64_t value);
/* The bytes from `address` on. `around` is the pc, or a return address if the pc is in no code. */
void machine_set_code(machine *self, uint64_t around, uint64_t address, const uint8_t *bytes,
                      size_t count);

typedef enum instruction_kind {
    INSTRUCTION_PLAIN,      /* none of the below; it may access memory */
    INSTRUCTION_DIVISION,   /* of integers */
    INSTRUCTION_TRAP,       /* put there to stop the program: ud2, int3, hlt, brk, ebreak... */
    INSTRUCTION_INVALID,    /* the bytes are no instruction */
    INSTRUCTION_NO_BYTES,   /* the log has none at the pc */
    INSTRUCTION_NO_DECODER, /* for this CPU, or LLVM is not installed: see `problem` */
} instruction_kind;

typedef enum access_kind {
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_UPDATE, /* reads, then writes */
    ACCESS_JUMP,   /* the address is where a jump, call or return was going */
} access_kind;

typedef struct access_register {
    char name[8]; /* as the instruction's text spells it; empty if there is none */
    uint64_t value;
} access_register;

/* address = base + index * scale + displacement */
typedef struct memory_access {
    access_kind kind;
    access_register base, index;
    unsigned scale;
    int64_t displacement;
    uint64_t address;
    unsigned size;      /* in bytes; 0 if unknown */
    unsigned alignment; /* what the CPU insists on; 1 if it takes any address */
    bool has_address;   /* false if the log lacks a register that it needs */
    bool is_atomic;
    bool is_implicit;      /* not among the operands: the stack of a push or a call */
    bool is_misaligned;    /* for `alignment` */
    bool is_non_canonical; /* no process on this CPU can have such an address */
} memory_access;

typedef enum culprit_kind {
    CULPRIT_NONE,       /* the registers look like any others */
    CULPRIT_NULL,       /* null plus an offset */
    CULPRIT_SMALL,      /* a small number, or a small negative one, used as a pointer */
    CULPRIT_WILD,       /* a pointer that no process can have */
    CULPRIT_INDEX,      /* a plausible base with an index that reaches beyond 4 GiB */
    CULPRIT_MISALIGNED, /* for an instruction that insists */
    CULPRIT_ZERO_DIVISOR,
    CULPRIT_OVERFLOW, /* the quotient does not fit, as in MIN_VALUE / -1 */
} culprit_kind;

typedef struct instruction {
    instruction_kind kind;
    const char *problem;   /* with INSTRUCTION_NO_DECODER: a sentence, with what to install */
    char text[96];         /* mov rax, qword ptr [rdi + 0x8] */
    char bytes[48];        /* 48 8b 47 08 */
    const char *extension; /* that a CPU may lack, for SIGILL: "AVX-512", "LSE"; or NULL */

    bool is_privileged; /* so that the pc has strayed into data, or into another instruction */

    memory_access accesses[3]; /* the one that faulted, or the likeliest, is first */
    unsigned access_count;
    bool explains_fault; /* the first access covers the address that the system reported */

    culprit_kind culprit;
    access_register culprit_register; /* its name may be empty */

    /* To follow the text: "reads 8 bytes at rdi + 0x8 = 0x8: rdi is null". May be empty. */
    char summary[192];
} instruction;

/* `fault_address` is NULL where the system reported none that means anything (SI_KERNEL, all ones
 * on Windows, SIGILL, SIGFPE). The first call that has bytes to decode loads LLVM. Thread-safe. */
instruction instruction_decode(const machine *state, const uint64_t *fault_address);

#endif
