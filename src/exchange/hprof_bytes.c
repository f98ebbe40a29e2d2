#include "exchange/hprof_bytes.h"

#include <archive.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BLOCK_SIZE = 1 << 17
};

static void stop(hprof_bytes *self, int status) {
    if (status != ARCHIVE_EOF) {
        const char *cause = archive_error_string(self->archive);
        bool is_cut = !cause || strstr(cause, "runcated");
        self->failure = is_cut ? NULL : g_strdup(cause);
    }
    archive_read_free(g_steal_pointer(&self->archive));
}

int hprof_bytes_open(hprof_bytes *self, const char *path) {
    static const uint8_t nothing[1];
    *self = (hprof_bytes){nothing, nothing, .joined = g_byte_array_new()};
    self->fd = g_str_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat about;
    if (self->fd < 0 || fstat(self->fd, &about) != 0)
        return errno;
    self->file_size = (uint64_t)about.st_size;
    self->archive = archive_read_new();
    archive_read_support_filter_zstd(self->archive);
    archive_read_support_filter_gzip(self->archive);
    archive_read_support_format_empty(self->archive);
    archive_read_support_format_raw(self->archive);
    int status = archive_read_open_fd(self->archive, self->fd, BLOCK_SIZE);
    if (status == ARCHIVE_OK)
        status = archive_read_next_header(self->archive, &(struct archive_entry *){NULL});
    if (status != ARCHIVE_OK)
        stop(self, status);
    return 0;
}

void hprof_bytes_close(hprof_bytes *self) {
    archive_read_free(self->archive);
    if (self->fd >= 0)
        close(self->fd);
    g_byte_array_unref(self->joined);
    g_free(self->failure);
}

double hprof_bytes_fraction_read(const hprof_bytes *self) {
    off_t offset = lseek(self->fd, 0, SEEK_CUR);
    return self->file_size && offset > 0 ? (double)offset / (double)self->file_size : 0;
}

bool hprof_bytes_remain(hprof_bytes *self) {
    while (self->at == self->end && self->archive) {
        const void *block;
        size_t size;
        int status = archive_read_data_block(self->archive, &block, &size, &(la_int64_t){0});
        if (status != ARCHIVE_OK) {
            stop(self, status);
        } else if (size) {
            self->at = block;
            self->end = self->at + size;
            self->end_offset += size;
        }
    }
    return self->at < self->end;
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
