#include "exchange/hprof/hprof_bytes.h"

#include <errno.h>

enum {
    BLOCK_SIZE = 1 << 17
};

int hprof_bytes_open(hprof_bytes *self, const char *path) {
    uint8_t *block = g_malloc(BLOCK_SIZE);
    *self = (hprof_bytes){block, block, .block = block, .joined = g_byte_array_new()};
    self->file = unpacker_open(path);
    return self->file ? 0 : errno;
}

void hprof_bytes_close(hprof_bytes *self) {
    g_clear_pointer(&self->file, unpacker_close);
    g_byte_array_unref(self->joined);
    g_free(self->block);
}

double hprof_bytes_fraction_read(const hprof_bytes *self) {
    return self->file ? unpacker_fraction_read(self->file) : 0;
}

bool hprof_bytes_remain(hprof_bytes *self) {
    if (self->at < self->end)
        return true;
    size_t size = unpacker_read(self->file, self->block, BLOCK_SIZE);
    self->at = self->block;
    self->end = self->block + size;
    self->end_offset += size;
    if (!size && !unpacker_is_cut(self->file))
        self->failure = unpacker_failure(self->file);
    return size > 0;
}

/* Goes on by `size` bytes, and appends them to `kept` if there is one. */
static bool advance(hprof_bytes *self, uint64_t size, GByteArray *kept) {
    while (size && hprof_bytes_remain(self)) {
        size_t part = MIN(size, (size_t)(self->end - self->at));
        if (kept)
            g_byte_array_append(kept, self->at, part);
        self->at += part;
        size -= part;
    }
    return size == 0;
}

bool hprof_bytes_skip(hprof_bytes *self, uint64_t size) {
    return advance(self, size, NULL);
}

const uint8_t *hprof_bytes_join(hprof_bytes *self, uint32_t size) {
    return advance(self, size, g_byte_array_set_size(self->joined, 0)) ? self->joined->data : NULL;
}
