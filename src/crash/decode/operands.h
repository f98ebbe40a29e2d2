/* LLVM's C interface gives only text, so each CPU has a file that reads from an instruction's text
 * what it does. This is what they share. */
#ifndef INQUEST_CRASH_DECODE_OPERANDS_H
#define INQUEST_CRASH_DECODE_OPERANDS_H

#include "crash/decode/machine.h"

enum {
    MAX_OPERANDS = 8
};

typedef struct decoding {
    const machine *state;
    const uint8_t *bytes;
    size_t length;
    const char *mnemonic;
    const char *operands[MAX_OPERANDS + 1]; /* those past the last are "" */
    unsigned operand_count;
    bool is_locked;
    instruction *result;
} decoding;

/* Each sets the result's kind, extension and accesses; the address is worked out afterwards. */
void operands_x86(decoding *self);
void operands_aarch64(decoding *self);
void operands_arm(decoding *self);
void operands_riscv(decoding *self);
void operands_ppc(decoding *self);
void operands_s390(decoding *self);

/* `patterns` has spaces between its words. One that ends in * matches any ending. */
bool operands_match(const char *word, const char *patterns);
static inline bool mnemonic_is(const decoding *self, const char *patterns) {
    return operands_match(self->mnemonic, patterns);
}

/* Tables of these end with NULL patterns, whose value is the default. */
typedef struct sized_mnemonics {
    const char *patterns;
    unsigned size;
} sized_mnemonics;
typedef struct extension_mnemonics {
    const char *patterns, *extension;
} extension_mnemonics;
unsigned operands_size(const char *word, const sized_mnemonics *table);
const char *operands_extension(const char *word, const extension_mnemonics *table);

/* The first operand that has this character in it, or -1. */
int operands_find(const decoding *self, char character);
/* The number that `text` starts with, after any # or space; 0 if there is none. */
int64_t operands_number(const char *text);
/* Has just the name: the letters and digits that `text` starts with, after any spaces. */
access_register operands_register(const char *text);

/* Adds an access with no registers, and so with an address. */
memory_access *operands_add_access(decoding *self, access_kind kind, unsigned size);
/* The register that `text` starts with, by the name that the log has for it too. If the log lacks
 * it, the access has no address. */
access_register operands_use(const decoding *self, memory_access *access, const char *text);
void operands_add_jump(decoding *self, const char *target_register);

#endif
