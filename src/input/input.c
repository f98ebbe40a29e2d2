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
    uint64_t line_number;
    bool is_unended, is_drained;
    char *name, *problem;
    char *damage; /* becomes the problem once the lines before it are taken */
    GString *head;
    int fd;
    struct archive *archive;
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

static void read_block(input *in) {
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

static void follow_byte_order_mark(input *in) {
    slice start = {in->text->str, in->text->len};
    if (slice_starts(start, "\xEF\xBB\xBF")) {
        g_string_erase(in->text, 0, 3);
    } else if (slice_starts(start, "\xFF\xFE") || slice_starts(start, "\xFE\xFF")) {
        in->converter = g_iconv_open("UTF-8", "UTF-16");
        g_autoptr(GString) raw = in->text;
        in->text = g_string_new(NULL);
        convert(in, raw->str, raw->len);
    }
}

static void open_archive(input *in) {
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
    while (!in->is_drained && in->text->len < HEAD_SIZE)
        read_block(in);
    follow_byte_order_mark(in);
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
        .archive = archive_read_new(),
    };
    in->fd = is_standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat about;
    int error = in->fd < 0 || fstat(in->fd, &about) != 0 ? errno
                : S_ISDIR(about.st_mode)                 ? EISDIR
                                                         : 0;
    if (error)
        in->problem = g_strdup_printf("%s: cannot open: %s", in->name, g_strerror(error));
    else
        open_archive(in);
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

static const char *find_newline(const input *in) {
    size_t left = in->text->len - in->taken;
    return memchr(in->text->str + in->taken, '\n', MIN(left, INPUT_LINE_LIMIT));
}

/* Reads on to the end of the next line. NULL if there is no such line. */
static const char *read_line(input *in) {
    if (in->problem || in->is_unended)
        return NULL;
    g_string_erase(in->text, 0, (gssize)in->taken);
    in->taken = 0;
    while (!in->is_drained && in->text->len < INPUT_LINE_LIMIT) {
        read_block(in);
        const char *end = find_newline(in);
        if (end)
            return end;
    }
    if (in->text->len >= INPUT_LINE_LIMIT)
        stop(in, "the line is longer than 1 MiB");
    if (in->damage) {
        in->problem = g_strdup_printf("%s, line %" PRIu64 ": cannot read from here on: %s",
                                      in->name, in->line_number + 1, in->damage);
        return NULL;
    }
    if (in->text->len == 0)
        return NULL;
    in->is_unended = true;
    g_string_append_c(in->text, '\n');
    return find_newline(in);
}

bool input_next_line(input *in, slice *line) {
    const char *end = find_newline(in);
    if (G_UNLIKELY(!end))
        end = read_line(in);
    if (G_UNLIKELY(!end))
        return false;
    *line = slice_between(in->text->str + in->taken, end);
    in->taken += line->length + 1;
    line->length -= slice_ends(*line, "\r");
    in->line_number++;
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

slice input_head(const input *in) {
    return (slice){in->head->str, in->head->len};
}

uint64_t input_offset(const input *in) {
    return (uint64_t)MAX(archive_filter_bytes(in->archive, -1), 0);
}
