/* Numbers and bit fields in machine code. */
#ifndef INQUEST_BINARY_CODE_FIELDS_H
#define INQUEST_BINARY_CODE_FIELDS_H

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

/* `count` bits from `lowest`, moved to `to`. */
static inline uint32_t code_field(uint32_t word, unsigned lowest, unsigned count, unsigned to) {
    return code_bits(word, lowest, count) << to;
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

#endif
