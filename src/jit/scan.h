/* Looking at sixteen bytes at once. Tags are so short that a call to memchr costs more than they
 * do. */
#ifndef INQUEST_JIT_SCAN_H
#define INQUEST_JIT_SCAN_H

#include <stdint.h>
#include <string.h>

enum {
    SCAN_WIDTH = 16,
    SCAN_SPAN = 64
};

typedef signed char scan_bytes __attribute__((vector_size(SCAN_WIDTH)));

/* Bytes from `limit` on are not read, and count as zero. */
static inline scan_bytes scan_load(const char *at, const char *limit) {
    scan_bytes bytes = {0};
    if (__builtin_expect(limit - at >= SCAN_WIDTH, 1))
        memcpy(&bytes, at, SCAN_WIDTH);
    else if (at < limit)
        memcpy(&bytes, at, (size_t)(limit - at));
    return bytes;
}

/* A bit for each byte of a comparison's result. */
static inline uint64_t scan_bits(scan_bytes matches) {
#ifdef __SSE2__
    typedef char plain_bytes __attribute__((vector_size(SCAN_WIDTH)));
    return (uint32_t)__builtin_ia32_pmovmskb128((plain_bytes)matches);
#else
    uint64_t bits = 0;
    for (int i = 0; i < SCAN_WIDTH; i++)
        bits |= (uint64_t)(matches[i] & 1) << i;
    return bits;
#endif
}

/* A bit for each of the next 64 bytes that is `byte`. */
static inline uint64_t scan_for(char byte, const char *at, const char *limit) {
    uint64_t bits = 0;
#pragma GCC unroll 4
    for (int i = 0; i < SCAN_SPAN; i += SCAN_WIDTH)
        bits |= scan_bits(scan_load(at + i, limit) == (signed char)byte) << i;
    return bits;
}

#endif
