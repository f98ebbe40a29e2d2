/* A function's instructions, with what relocations and pairs of instructions say of addresses. */
#ifndef INQUEST_LINT_ROUTINE_H
#define INQUEST_LINT_ROUTINE_H

#include "binary/code_file.h"
#include "lint/riscv.h"

typedef enum step_link {
    LINK_NONE,
    LINK_JUMP,    /* a branch, jump or call goes to `target` */
    LINK_ADDRESS, /* the result is `target`, or the upper part of it */
    LINK_LOWER,   /* the linker fills in the immediate, to complete such an address */
} step_link;

typedef struct step {
    uint64_t address;
    rv_instruction code;
    uint64_t target;           /* 0 if it is not in this file */
    const code_symbol *symbol; /* that a relocation names, or NULL */
    step_link link;
} step;

/* Of step, in order. */
GArray *routine_decode(const code_function *function);

enum {
    NO_STEP = UINT32_MAX
};

/* The index of the one that starts at the address, or NO_STEP. */
uint32_t routine_find(const GArray *steps, uint64_t address);

#endif
