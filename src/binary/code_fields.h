/* The fields of aarch64's and RISC-V's instructions that hold addresses. */
#ifndef INQUEST_BINARY_CODE_FIELDS_H
#define INQUEST_BINARY_CODE_FIELDS_H

#include <glib.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* An unsigned little-endian number of up to 8 bytes. */
static inline uint64_t code_number(const uint8_t *bytes, size_t size) {
    uint64_t number = 0;
    memcpy(&number, bytes, size);
    return number;
}

static inline uint32_t code_bits(uint32_t word, unsigned lowest, unsigned count) {
    return word >> lowest & ((1u << count) - 1);
}

static inline int64_t code_signed(uint64_t number, unsigned bits) {
    return (int64_t)(number << (64 - bits)) >> (64 - bits);
}

static inline int64_t aarch64_adr_offset(uint32_t word) {
    return code_signed(code_bits(word, 5, 19) << 2 | code_bits(word, 29, 2), 21);
}

static inline uint64_t aarch64_page(uint32_t adrp, uint64_t address) {
    return (address & ~UINT64_C(0xfff)) + (uint64_t)(aarch64_adr_offset(adrp) * 4096);
}

static inline size_t riscv_length(const uint8_t *bytes) {
    return (bytes[0] & 3) == 3 ? 4 : 2;
}

static inline int64_t riscv_upper(uint32_t word) {
    return code_signed(word & 0xfffff000, 32);
}

static inline int64_t riscv_lower(uint32_t word) {
    return code_signed(word >> 20, 12);
}

/* Gathers an immediate whose bits, from bit `highest` of the word down, are those that `order`
 * lists in hex. A dot skips one. */
static inline uint64_t riscv_gather(uint32_t word, unsigned highest, const char *order) {
    uint64_t number = 0;
    for (; *order; order++, highest--) {
        if (*order != '.')
            number |= (uint64_t)code_bits(word, highest, 1) << g_ascii_xdigit_value(*order);
    }
    return number;
}

static inline int64_t riscv_jal_offset(uint32_t word) {
    return code_signed(code_bits(word, 31, 1) << 20 | code_bits(word, 21, 10) << 1 |
                           code_bits(word, 20, 1) << 11 | code_bits(word, 12, 8) << 12,
                       21);
}

static inline int64_t riscv_short_jump_offset(uint32_t word) {
    return code_signed(riscv_gather(word, 12, "b498a673215"), 12);
}

#endif
