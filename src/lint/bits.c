#include "lint/bits.h"

#include <glib.h>

static uint64_t highest(unsigned count) {
    return count ? UINT64_MAX << (64 - count) : 0;
}

static unsigned leading_ones(uint64_t number) {
    return number == UINT64_MAX ? 64 : (unsigned)__builtin_clzll(~number);
}

static unsigned trailing_ones(uint64_t number) {
    return number == UINT64_MAX ? 64 : (unsigned)__builtin_ctzll(~number);
}

/* Lets the known bits and the count of sign bits teach each other. */
static known_bits settled(uint64_t zeros, uint64_t ones, int signs) {
    uint64_t alike = highest((unsigned)CLAMP(signs, 1, 64));
    zeros |= zeros & alike ? alike : 0;
    ones |= ones & alike ? alike : 0;
    return (known_bits){zeros, ones,
                        MAX(leading_ones(alike), MAX(leading_ones(zeros), leading_ones(ones)))};
}

known_bits bits_constant(uint64_t number) {
    return settled(~number, number, 1);
}

known_bits bits_signed(unsigned count) {
    return (known_bits){0, 0, 65 - count};
}

known_bits bits_unsigned(unsigned count) {
    return settled(highest(64 - count), 0, 1);
}

known_bits bits_both(known_bits a, known_bits b) {
    known_bits both = settled(a.zeros | b.zeros, a.ones | b.ones, (int)MAX(a.signs, b.signs));
    return both.zeros & both.ones ? a : both; /* no value is both, so any answer is right */
}

static known_bits bit_not(known_bits a) {
    return (known_bits){a.ones, a.zeros, a.signs};
}

static known_bits bit_and(known_bits a, known_bits b) {
    return settled(a.zeros | b.zeros, a.ones & b.ones, (int)MIN(a.signs, b.signs));
}

static known_bits bit_or(known_bits a, known_bits b) {
    return bit_not(bit_and(bit_not(a), bit_not(b)));
}

static known_bits bit_xor(known_bits a, known_bits b) {
    return settled((a.zeros & b.zeros) | (a.ones & b.ones), (a.zeros & b.ones) | (a.ones & b.zeros),
                   (int)MIN(a.signs, b.signs));
}

/* A bit of the sum is known where both operands' are, and the carry into it is the same in the
 * smallest sum and the largest. */
static known_bits add(known_bits a, known_bits b, unsigned carry) {
    uint64_t largest = ~a.zeros + ~b.zeros + carry, smallest = a.ones + b.ones + carry;
    uint64_t carries_known = ~(largest ^ a.zeros ^ b.zeros) | (smallest ^ a.ones ^ b.ones);
    uint64_t known = (a.zeros | a.ones) & (b.zeros | b.ones) & carries_known;
    if (b.zeros == UINT64_MAX && !carry)
        return a;
    if (a.zeros == UINT64_MAX && !carry)
        return b;
    return settled(~largest & known, smallest & known, (int)MIN(a.signs, b.signs) - 1);
}

static known_bits multiply(known_bits a, known_bits b) {
    uint64_t largest;
    bool overflows = __builtin_mul_overflow(~a.zeros, ~b.zeros, &largest);
    if (bits_are_constant(a) && bits_are_constant(b))
        return bits_constant(a.ones * b.ones);
    unsigned low_zeros = MIN(trailing_ones(a.zeros) + trailing_ones(b.zeros), 64);
    return settled((overflows ? 0 : highest(leading_ones(~largest))) | ~highest(64 - low_zeros), 0,
                   (int)(a.signs + b.signs) - 65);
}

static known_bits shift_by(rv_operation direction, known_bits a, unsigned count) {
    if (direction == RV_SLL)
        return settled(~(~a.zeros << count), a.ones << count, (int)a.signs - (int)count);
    if (direction == RV_SRL)
        return count ? settled(~(~a.zeros >> count), a.ones >> count, 1) : a;
    return settled((uint64_t)((int64_t)a.zeros >> count), (uint64_t)((int64_t)a.ones >> count),
                   (int)(a.signs + count));
}

static known_bits sign_extend(known_bits a, unsigned count) {
    return shift_by(RV_SRA, shift_by(RV_SLL, a, 64 - count), 64 - count);
}

static known_bits zero_extend(known_bits a, unsigned count) {
    return bit_and(a, bits_unsigned(count));
}

/* By any count that `by` allows. `limit` is 32 or 64. */
static known_bits shift(rv_operation direction, known_bits a, known_bits by, unsigned limit) {
    if (limit == 32)
        a = direction == RV_SRL ? zero_extend(a, 32) : sign_extend(a, 32);
    uint64_t certain = by.ones & (limit - 1), open = ~by.zeros & ~by.ones & (limit - 1);
    known_bits result = shift_by(direction, a, (unsigned)certain);
    for (uint64_t more = open; more; more = (more - 1) & open)
        result = bits_either(result, shift_by(direction, a, (unsigned)(certain | more)));
    return result;
}

static known_bits at_most(known_bits a) {
    return bits_unsigned(64 - leading_ones(a.zeros));
}

static known_bits single_bit(known_bits number) {
    return shift(RV_SLL, bits_constant(1), number, 64);
}

static known_bits compute_wide(const rv_instruction *instruction, known_bits a, known_bits b) {
    unsigned width = 8u * instruction->width, count = (unsigned)instruction->immediate;
    switch (instruction->operation) {
    case RV_ADD:
        return add(a, b, 0);
    case RV_SUB:
        return add(a, bit_not(b), 1);
    case RV_MUL:
        return multiply(a, b);
    case RV_AND:
        return bit_and(a, b);
    case RV_OR:
        return bit_or(a, b);
    case RV_XOR:
        return bit_xor(a, b);
    case RV_ANDN:
        return bit_and(a, bit_not(b));
    case RV_ORN:
        return bit_or(a, bit_not(b));
    case RV_XNOR:
        return bit_not(bit_xor(a, b));
    case RV_SLL:
    case RV_SRL:
    case RV_SRA:
        return shift(instruction->operation, a, b, width);
    case RV_SLT:
    case RV_FLAG:
        return bits_unsigned(1);
    case RV_PICK:
        return bits_either(a, b);
    case RV_MINU:
        return bits_both(bits_either(a, b), bits_both(at_most(a), at_most(b)));
    case RV_PICK_ZERO:
        return bits_either(a, bits_constant(0));
    case RV_MULH:
        return settled(0, 0, (int)(a.signs + b.signs) - 1);
    case RV_MULHU:
        return bits_unsigned(64 - MIN(leading_ones(a.zeros) + leading_ones(b.zeros), 64));
    case RV_DIV:
        return settled(0, 0, (int)a.signs - 1);
    case RV_REM:
        return settled(0, 0, (int)MAX(a.signs, b.ones ? b.signs : 1));
    case RV_DIVU: /* by zero, it gives all ones, and the remainder is `a` */
        return b.ones ? shift_by(RV_SRL, at_most(a), 63 - leading_ones(~b.ones))
                      : bits_either(at_most(a), bits_constant(UINT64_MAX));
    case RV_REMU:
        return b.ones ? bits_both(at_most(a), at_most(b)) : at_most(a);
    case RV_SHIFT_ADD:
        return add(shift_by(RV_SLL, a, count), b, 0);
    case RV_SHIFT_ADD_UW:
        return add(shift_by(RV_SLL, zero_extend(a, 32), count), b, 0);
    case RV_SLL_UW:
        return shift(RV_SLL, zero_extend(a, 32), b, 64);
    case RV_BCLR:
        return bit_and(a, bit_not(single_bit(b)));
    case RV_BSET:
        return bit_or(a, single_bit(b));
    case RV_BINV:
        return bit_xor(a, single_bit(b));
    case RV_SEXT:
        return sign_extend(a, width);
    case RV_ZEXT:
        return zero_extend(a, width);
    case RV_COUNT:
        return bits_unsigned(7);
    default:
        return ANY_BITS;
    }
}

known_bits bits_compute(const rv_instruction *instruction, known_bits a, known_bits b) {
    known_bits wide = compute_wide(instruction, a, b);
    return instruction->width == 4 ? sign_extend(wide, 32) : wide;
}
