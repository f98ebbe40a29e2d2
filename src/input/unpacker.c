/* This calls zlib and zstd itself, since libarchive drops the last block of a file that is cut. */
#include "input/unpacker.h"

#include "input/slice.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

enum {
    BLOCK_SIZE = 1 << 16,
    MAGIC_SIZE = 4,
    GZIP_ONLY = 16 + MAX_WBITS,
    FREE_TEXT = 32 << 20 /* may come from a file of any size */
};

typedef struct format {
    /* Takes from `packed`, and returns how many bytes it gave. */
    size_t (*unpack)(unpacker *self, void *to, size_t room);
    unsigned tightest_text; /* between a storm of traps, and one byte or line said over and over */
    const char *tool;
} format;

struct unpacker {
    int fd;
    uint64_t file_size, bytes_read, bytes_given;
    const format *format; /* NULL for a plain file */
    z_stream gzip;
    ZSTD_DStream *zstd;
    bool expects_text, is_within_frame, is_cut;
    bool is_file_drained, is_done;
    char *failure;
    slice packed; /* what is left of the block */
    char block[BLOCK_SIZE];
};

G_GNUC_PRINTF(2, 3) static void fail(unpacker *self, const char *text, ...) {
    va_list arguments;
    va_start(arguments, text);
    self->failure = self->failure ? self->failure : g_strdup_vprintf(text, arguments);
    va_end(arguments);
    self->is_done = true;
}

static size_t read_file(unpacker *self, void *to, size_t room) {
    ssize_t size = self->is_file_drained ? 0 : TEMP_FAILURE_RETRY(read(self->fd, to, room));
    if (size < 0)
        fail(self, "%s", g_strerror(errno));
    self->is_file_drained = size <= 0;
    self->bytes_read += (size_t)MAX(size, 0);
    return (size_t)MAX(size, 0);
}

/* Has at least enough at hand to know a format by, unless the file ends. */
static void top_up(unpacker *self) {
    while (self->packed.length < MAGIC_SIZE && !self->is_file_drained) {
        size_t kept = self->packed.length;
        memmove(self->block, self->packed.start, kept);
        self->packed =
            (slice){self->block, kept + read_file(self, self->block + kept, BLOCK_SIZE - kept)};
    }
}

static bool starts_gzip(slice bytes) {
    return slice_starts(bytes, "\x1F\x8B\x08");
}

/* pzstd starts with a frame that is to be skipped. */
static bool starts_zstd(slice bytes) {
    return slice_starts(bytes, "\x28\xB5\x2F\xFD") ||
           (bytes.length && (*bytes.start & 0xF0) == 0x50 &&
            slice_starts(slice_from(bytes, 1), "\x2A\x4D\x18"));
}

static size_t unpack_gzip(unpacker *self, void *to, size_t room) {
    z_stream *gzip = &self->gzip;
    if (!self->is_within_frame) {
        self->is_done = !starts_gzip(self->packed); /* like gzip, ignores what else follows */
        if (self->is_done)
            return 0;
        inflateReset(gzip);
    }
    gzip->next_in = (Bytef *)self->packed.start;
    gzip->avail_in = (uInt)self->packed.length;
    gzip->next_out = to;
    gzip->avail_out = (uInt)room;
    int status = inflate(gzip, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
        fail(self, "the gzip data is damaged (%s)", gzip->msg ? gzip->msg : zError(status));
    self->is_within_frame = status != Z_STREAM_END;
    self->packed = (slice){(const char *)gzip->next_in, gzip->avail_in};
    return room - gzip->avail_out;
}

static size_t unpack_zstd(unpacker *self, void *to, size_t room) {
    if (!self->is_within_frame && !self->packed.length)
        return 0;
    ZSTD_inBuffer in = {self->packed.start, self->packed.length, 0};
    ZSTD_outBuffer out = {to, room, 0};
    size_t status = ZSTD_decompressStream(self->zstd, &out, &in);
    if (ZSTD_isError(status))
        fail(self, "the zstd data cannot be unpacked (%s)", ZSTD_getErrorName(status));
    self->is_within_frame = status != 0;
    self->packed = slice_from(self->packed, in.pos);
    return out.pos;
}

static const format gzip_format = {unpack_gzip, 500, "zcat"};
static const format zstd_format = {unpack_zstd, 5000, "zstdcat"};

unpacker *unpacker_open(const char *path) {
    int fd = g_str_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat about;
    if (fd < 0)
        return NULL;
    if (fstat(fd, &about) != 0 || S_ISDIR(about.st_mode)) {
        close(fd);
        errno = EISDIR;
        return NULL;
    }
    unpacker *self = g_new0(unpacker, 1);
    self->fd = fd;
    self->file_size = (uint64_t)about.st_size;
    self->packed.start = self->block;
    top_up(self);
    if (starts_gzip(self->packed)) {
        self->format = &gzip_format;
        inflateInit2(&self->gzip, GZIP_ONLY);
    } else if (starts_zstd(self->packed)) {
        self->format = &zstd_format;
        self->zstd = ZSTD_createDStream();
    }
    return self;
}

void unpacker_close(unpacker *self) {
    inflateEnd(&self->gzip);
    ZSTD_freeDStream(self->zstd);
    close(self->fd);
    g_free(self->failure);
    g_free(self);
}

static size_t read_plain(unpacker *self, void *to, size_t room) {
    size_t size = MIN(room, self->packed.length);
    memcpy(to, self->packed.start, size);
    self->packed = slice_from(self->packed, size);
    return size ? size : read_file(self, to, room);
}

static size_t read_packed(unpacker *self, void *to, size_t room) {
    size_t size = 0;
    while (!size && !self->is_done) {
        top_up(self);
        bool is_last = self->packed.length == 0;
        size = self->format->unpack(self, to, room);
        self->is_done |= is_last && !size;
    }
    if (!size && self->is_within_frame && !self->failure) {
        self->is_cut = true;
        fail(self, "the compressed data is cut short");
    }
    return size;
}

size_t unpacker_read(unpacker *self, void *to, size_t room) {
    if (!self->format)
        return read_plain(self, to, room);
    uint64_t most = FREE_TEXT + unpacker_offset(self) * self->format->tightest_text;
    if (self->expects_text && self->bytes_given > most)
        fail(self,
             "it unpacks to over %u times its size, like a decompression bomb. If you trust it, "
             "pipe it in through %s",
             self->format->tightest_text, self->format->tool);
    slice given = {to, read_packed(self, to, room)};
    if (!self->bytes_given && (starts_gzip(given) || starts_zstd(given))) {
        fail(self, "it is compressed twice. Unpack it once, or pipe it in through %s",
             self->format->tool);
        return 0;
    }
    self->bytes_given += given.length;
    return given.length;
}

const char *unpacker_failure(const unpacker *self) {
    return self->failure;
}

bool unpacker_is_cut(const unpacker *self) {
    return self->is_cut;
}

void unpacker_expect_text(unpacker *self) {
    self->expects_text = true;
}

uint64_t unpacker_offset(const unpacker *self) {
    return self->bytes_read - self->packed.length;
}

double unpacker_fraction_read(const unpacker *self) {
    off_t offset = lseek(self->fd, 0, SEEK_CUR);
    return self->file_size && offset > 0 ? (double)offset / (double)self->file_size : 0;
}
