#include "heap/spill.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <zstd.h>

enum {
    LEVEL = -8 /* speed matters more than size */
};

struct spill {
    int fd;
    int failure; /* an errno */
    uint64_t size;
    GByteArray *packed;
    ZSTD_CCtx *packer;
    ZSTD_DCtx *unpacker;
};

spill *spill_new(void) {
    spill *file = g_new0(spill, 1);
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "inquest-XXXXXX", NULL);
    file->fd = mkostemp(path, O_CLOEXEC);
    if (file->fd < 0 || unlink(path) != 0)
        file->failure = errno;
    file->packed = g_byte_array_new();
    file->packer = ZSTD_createCCtx();
    file->unpacker = ZSTD_createDCtx();
    return file;
}

void spill_free(spill *file) {
    if (file->fd >= 0)
        close(file->fd);
    g_byte_array_unref(file->packed);
    ZSTD_freeCCtx(file->packer);
    ZSTD_freeDCtx(file->unpacker);
    g_free(file);
}

spilled spill_write(spill *file, const void *bytes, size_t size) {
    if (file->failure || size == 0)
        return (spilled){0};
    GByteArray *packed = g_byte_array_set_size(file->packed, (guint)ZSTD_compressBound(size));
    size_t length = ZSTD_compressCCtx(file->packer, packed->data, packed->len, bytes, size, LEVEL);
    errno = ENOSPC; /* what a short write means */
    if (ZSTD_isError(length) || write(file->fd, packed->data, length) != (ssize_t)length)
        file->failure = errno;
    file->size += length;
    return (spilled){file->size - length, (uint32_t)length, (uint32_t)size};
}

void spill_read_into(spill *file, spilled block, void *bytes) {
    if (file->failure || block.size == 0)
        return;
    GByteArray *packed = g_byte_array_set_size(file->packed, block.packed_size);
    if (pread(file->fd, packed->data, packed->len, (off_t)block.offset) != (ssize_t)packed->len ||
        ZSTD_decompressDCtx(file->unpacker, bytes, block.size, packed->data, packed->len) !=
            block.size)
        g_error("a temporary file in %s cannot be read back", g_get_tmp_dir());
}

void spill_read(spill *file, spilled block, GArray *into) {
    g_array_set_size(into, file->failure ? 0 : block.size / g_array_get_element_size(into));
    spill_read_into(file, block, into->data);
}

bool spill_is_sound(const spill *file, GError **error) {
    if (file->failure)
        g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(file->failure),
                    "cannot write a temporary file in %s: %s; set TMPDIR to another directory",
                    g_get_tmp_dir(), g_strerror(file->failure));
    return !file->failure;
}
