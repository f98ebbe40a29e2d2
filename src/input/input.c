#include "input/input.h"

#include <archive.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BLOCK_SIZE = 1 << 17,
    HEAD_SIZE = 1 << 13
};

struct input {
    GString *text; /* what has been decoded */
    size_t taken;  /* of that, by the lines so far */
    size_t line_limit;
    uint64_t line_number;
    bool is_unended, is_drained;
    bool ends_lines_in_cr, is_after_cr;
    char *name, *problem;
    char *damage; /* becomes the problem once the lines before it are taken */
    GString *head;
    int fd;
    struct archive *archive; /* NULL for a plain file, which is read directly */
    uint64_t plain_bytes;
    GIConv converter;     /* NULL for UTF-8 */
    GString *unconverted; /* the start of a character that the next block ends */
};

static void stop(input *in, const char *cause) {
    in->is_drained = true;
    in->damage = in->damage ? in->damage : g_strdup(cause ? cause : "the compressed data is cut");
}

static void convert(input *in, const char *block, size_t size) {
    g_string_append_len(in->unconverted, block, (gssize)size);
    char *from = in->unconverted->str;
    size_t left = in->unconverted->len;
    size_t room = 2 * left;
    g_string_set_size(in->text, in->text->len + room);
    char *to = in->text->str + in->text->len - room;
    if (g_iconv(in->converter, &from, &left, &to, &room) == (gsize)-1 && errno != EINVAL)
        stop(in, "this is not valid UTF-16");
    g_string_truncate(in->text, in->text->len - room);
    g_string_erase(in->unconverted, 0, (gssize)(in->unconverted->len - left));
}

static void read_plain(input *in) {
    GString *to = in->converter ? in->unconverted : in->text;
    size_t before = to->len;
    g_string_set_size(to, before + BLOCK_SIZE);
    ssize_t size = TEMP_FAILURE_RETRY(read(in->fd, to->str + before, BLOCK_SIZE));
    if (size < 0)
        stop(in, g_strerror(errno));
    in->is_drained |= size == 0;
    in->plain_bytes += (size_t)MAX(size, 0);
    g_string_truncate(to, before + (size_t)MAX(size, 0));
    if (in->converter)
        convert(in, "", 0);
}

static void read_archive(input *in) {
    const void *block;
    size_t size;
    la_int64_t offset;
    int status = archive_read_data_block(in->archive, &block, &size, &offset);
    if (status == ARCHIVE_EOF)
        in->is_drained = true;
    else if (status != ARCHIVE_OK)
        stop(in, archive_error_string(in->archive));
    else if (in->converter)
        convert(in, block, size);
    else
        g_string_append_len(in->text, block, (gssize)size);
}

static void turn_crs_into_lfs(input *in, size_t from) {
    char *to = in->text->str + from;
    for (const char *at = to; at < in->text->str + in->text->len; at++) {
        char byte = *at;
        if (byte != '\n' || !in->is_after_cr)
            *to++ = byte == '\r' ? '\n' : byte;
        in->is_after_cr = byte == '\r';
    }
    g_string_truncate(in->text, (size_t)(to - in->text->str));
}

static void read_block(input *in) {
    size_t before = in->text->len;
    if (in->archive)
        read_archive(in);
    else
        read_plain(in);
    if (in->ends_lines_in_cr)
        turn_crs_into_lfs(in, before);
}

/* Elsewhere a CR by itself is part of its line, as in a progress bar. */
static bool has_mostly_lone_crs(slice head) {
    size_t lone = 0;
    for (slice rest = head; slice_cut(&rest, "\r", NULL);)
        lone += rest.length && *rest.start != '\r' && *rest.start != '\n';
    return lone && lone > slice_count(head, '\n') && !memchr(head.start, 0, head.length);
}

static void follow_byte_order_mark(input *in) {
    slice head = {in->text->str, in->text->len};
    if (slice_starts(head, INPUT_BYTE_ORDER_MARK)) {
        g_string_erase(in->text, 0, strlen(INPUT_BYTE_ORDER_MARK));
    } else if (slice_starts(head, "\xFF\xFE") || slice_starts(head, "\xFE\xFF")) {
        in->converter = g_iconv_open("UTF-8", "UTF-16");
        g_autoptr(GString) raw = in->text;
        in->text = g_string_new(NULL);
        convert(in, raw->str, raw->len);
    }
}

static void open_archive(input *in) {
    in->archive = archive_read_new();
    archive_read_support_filter_gzip(in->archive);
    archive_read_support_filter_zstd(in->archive);
    archive_read_support_format_raw(in->archive);
    archive_read_support_format_empty(in->archive);
    struct archive_entry *entry;
    int status = archive_read_open_fd(in->archive, in->fd, BLOCK_SIZE);
    if (status == ARCHIVE_OK)
        status = archive_read_next_header(in->archive, &entry);
    if (status == ARCHIVE_EOF)
        in->is_drained = true;
    else if (status != ARCHIVE_OK)
        stop(in, archive_error_string(in->archive));
}

/* Whether the first byte rules out gzip, zstd and zstd's skippable frames. A pipe cannot say. */
static bool is_plain(int fd) {
    unsigned char first;
    return pread(fd, &first, 1, lseek(fd, 0, SEEK_CUR)) == 1 && first != 0x1F && first != 0x28 &&
           (first & 0xF0) != 0x50;
}

static void read_head(input *in) {
    if (!is_plain(in->fd))
        open_archive(in);
    while (!in->is_drained && in->text->len < HEAD_SIZE)
        read_block(in);
    follow_byte_order_mark(in);
    in->ends_lines_in_cr =
        has_mostly_lone_crs((slice){in->text->str, MIN(in->text->len, HEAD_SIZE)});
    if (in->ends_lines_in_cr)
        turn_crs_into_lfs(in, 0);
    g_string_append_len(in->head, in->text->str, (gssize)MIN(in->text->len, HEAD_SIZE));
}

input *input_open(const char *path) {
    bool is_standard = g_str_equal(path, "-");
    input *in = g_new(input, 1);
    *in = (input){
        .text = g_string_new(NULL),
        .head = g_string_new(NULL),
        .unconverted = g_string_new(NULL),
        .name = g_strdup(is_standard ? "standard input" : path),
        .line_limit = INPUT_LINE_LIMIT,
    };
    in->fd = is_standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat about;
    int error = in->fd < 0 || fstat(in->fd, &about) != 0 ? errno
                : S_ISDIR(about.st_mode)                 ? EISDIR
                                                         : 0;
    if (error)
        in->problem = g_strdup_printf("%s: cannot open: %s", in->name, g_strerror(error));
    else
        read_head(in);
    return in;
}

void input_close(input *in) {
    archive_read_free(in->archive);
    if (in->fd >= 0)
        close(in->fd);
    if (in->converter)
        g_iconv_close(in->converter);
    g_string_free(in->text, TRUE);
    g_string_free(in->head, TRUE);
    g_string_free(in->unconverted, TRUE);
    g_free(in->name);
    g_free(in->problem);
    g_free(in->damage);
    g_free(in);
}

void input_allow_long_lines(input *in) {
    in->line_limit = INPUT_LONG_LINE_LIMIT;
}

/* `skipped` bytes of the next line are known to have none. */
static const char *find_newline(const input *in, size_t skipped) {
    size_t left = MIN(in->text->len - in->taken, in->line_limit);
    return memchr(in->text->str + in->taken + skipped, '\n', left - skipped);
}

/* Reads on to the end of the next line. NULL if there is no such line. */
static const char *read_line(input *in) {
    if (in->problem || in->is_unended)
        return NULL;
    g_string_erase(in->text, 0, (gssize)in->taken);
    in->taken = 0;
    while (!in->is_drained && in->text->len < in->line_limit) {
        size_t searched = in->text->len;
        read_block(in);
        const char *end = find_newline(in, searched);
        if (end)
            return end;
    }
    if (in->text->len >= in->line_limit)
        stop(in, in->line_limit == INPUT_LINE_LIMIT ? "the line is longer than 1 MiB"
                                                    : "the line is longer than 1 GiB");
    if (in->damage) {
        in->problem = g_strdup_printf("%s, line %" PRIu64 ": cannot read from here on: %s",
                                      in->name, in->line_number + 1, in->damage);
        return NULL;
    }
    if (in->text->len == 0)
        return NULL;
    in->is_unended = true;
    g_string_append_c(in->text, '\n');
    return find_newline(in, 0);
}

bool input_next_line(input *in, slice *line) {
    const char *end = find_newline(in, 0);
    if (G_UNLIKELY(!end))
        end = read_line(in);
    if (G_UNLIKELY(!end))
        return false;
    *line = slice_between(in->text->str + in->taken, end);
    in->taken += line->length + 1;
    while (slice_ends(*line, "\r"))
        line->length--;
    in->line_number++;
    return true;
}

bool input_next_block(input *in, slice *lines) {
    if (!find_newline(in, 0) && !read_line(in))
        return false;
    slice ahead = input_ahead(in);
    const char *last = memrchr(ahead.start, '\n', MIN(ahead.length, in->line_limit));
    *lines = slice_between(ahead.start, last + 1);
    in->taken += lines->length;
    in->line_number += slice_count(*lines, '\n');
    return true;
}

slice input_ahead(const input *in) {
    return slice_from((slice){in->text->str, in->text->len}, in->taken);
}

uint64_t input_line_number(const input *in) {
    return in->line_number;
}

bool input_line_is_unended(const input *in) {
    return in->is_unended;
}

const char *input_problem(const input *in) {
    return in->problem;
}

const char *input_name(const input *in) {
    return in->name;
}

void input_rename(input *in, const char *name) {
    g_free(in->name);
    in->name = g_strdup(name);
}

slice input_head(const input *in) {
    return (slice){in->head->str, in->head->len};
}

uint64_t input_offset(const input *in) {
    return in->archive ? (uint64_t)MAX(archive_filter_bytes(in->archive, -1), 0) : in->plain_bytes;
}
