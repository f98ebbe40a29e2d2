/* What is known of a register's 64 bits, and what each instruction makes of that. All of it is
 * sound: the real value always agrees with it. */
#ifndef INQUEST_LINT_BITS_H
#define INQUEST_LINT_BITS_H

#include "lint/riscv.h"

typedef struct known_bits {
    uint64_t zeros, ones;
    unsigned signs; /* this many of the highest bits are alike: at least 1 */
} known_bits;

#define ANY_BITS ((known_bits){0, 0, 1})

known_bits bits_constant(uint64_t number);
/* Any number of this many bits, extended to 64. */
known_bits bits_signed(unsigned count);
known_bits bits_unsigned(unsigned count);

/* What holds of a value that is one or the other. */
static inline known_bits bits_either(known_bits a, known_bits b) {
    return (known_bits){a.zeros & b.zeros, a.ones & b.ones, a.signs < b.signs ? a.signs : b.signs};
}

/* And of one that is both. */
known_bits bits_both(known_bits a, known_bits b);

/* The result of an instruction from RV_ADD on. `b` is rs2, or the immediate. */
known_bits bits_compute(const rv_instruction *instruction, known_bits a, known_bits b);

static inline bool bits_are_constant(known_bits a) {
    return (a.zeros | a.ones) == UINT64_MAX;
}

static inline bool bits_equal(known_bits a, known_bits b) {
    return a.zeros == b.zeros && a.ones == b.ones && a.signs == b.signs;
}

/* From 32 bits, as lr.w leaves its result. */
static inline bool bits_are_sign_extended(known_bits a) {
    return a.signs > 32;
}

static inline bool bits_are_zero_extended(known_bits a) {
    return a.zeros >> 32 == UINT32_MAX;
}

#endif
