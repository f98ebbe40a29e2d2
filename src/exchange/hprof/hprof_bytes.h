/* The bytes of a heap dump, once and in order: from a file or a pipe, plain, gzip or zstd. */
#ifndef INQUEST_EXCHANGE_HPROF_HPROF_BYTES_H
#define INQUEST_EXCHANGE_HPROF_HPROF_BYTES_H

#include "input/unpacker.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct hprof_bytes {
    const uint8_t *at, *end; /* what is left of the current block */
    uint64_t end_offset;
    unpacker *file;
    uint8_t *block;
    GByteArray *joined;  /* a piece that spans blocks */
    const char *failure; /* of reading or decompressing; NULL at a plain end */
} hprof_bytes;

/* "-" is standard input. Returns 0, or an errno. Close it either way. */
int hprof_bytes_open(hprof_bytes *self, const char *path);
void hprof_bytes_close(hprof_bytes *self);
/* Of the file's own bytes. Any thread may ask. */
double hprof_bytes_fraction_read(const hprof_bytes *self);

/* False at the end. */
bool hprof_bytes_remain(hprof_bytes *self);
bool hprof_bytes_skip(hprof_bytes *self, uint64_t size);
const uint8_t *hprof_bytes_join(hprof_bytes *self, uint32_t size);

/* The next bytes, valid until the next call; NULL if the dump ends first. */
static inline const uint8_t *hprof_bytes_take(hprof_bytes *self, uint32_t size) {
    if (G_UNLIKELY((size_t)(self->end - self->at) < size))
        return hprof_bytes_join(self, size);
    self->at += size;
    return self->at - size;
}

/* In the decompressed dump. */
static inline uint64_t hprof_bytes_offset(const hprof_bytes *self) {
    return self->end_offset - (uint64_t)(self->end - self->at);
}

static inline uint32_t hprof_u4(const uint8_t *bytes) {
    uint32_t number;
    memcpy(&number, bytes, sizeof number);
    return GUINT32_FROM_BE(number);
}

static inline uint64_t hprof_id(const uint8_t *bytes, unsigned id_size) {
    return id_size == 4 ? hprof_u4(bytes) : (uint64_t)hprof_u4(bytes) << 32 | hprof_u4(bytes + 4);
}

#endif
