#include "input/input.h"

#include "input/colours.h"
#include "input/unpacker.h"

#include <errno.h>
#include <inttypes.h>

enum {
    BLOCK_SIZE = 1 << 17,
    HEAD_SIZE = 1 << 13,
    LONG_LINE_LIMIT = 64 << 20,
    JSON_LINE_LIMIT = 1 << 30,
    BLANK_LIMIT = 4 << 20,
    HOLE_LIMIT = 1 << 30
};

struct input {
    GString *text; /* what has been decoded */
    size_t taken;  /* of that, by the lines so far */
    uint64_t line_number;
    size_t blank_bytes; /* in a row, up to the latest block */
    size_t hole_bytes;  /* in all */
    bool allows_long_lines, is_unended, is_drained;
    bool ends_lines_in_cr, is_after_cr;
    char *name, *problem;
    char *damage; /* becomes the problem once the lines before it are taken */
    GString *head;
    unpacker *bytes;      /* NULL if the file could not be opened */
    GIConv converter;     /* NULL for UTF-8 */
    GString *unconverted; /* the start of a character that the next block ends */
};

static void stop(input *in, const char *cause) {
    in->is_drained = true;
    in->damage = in->damage ? in->damage : g_strdup(cause);
}

static void convert(input *in) {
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

/* Returns what it added to the text. */
static slice read_block(input *in) {
    size_t before = in->text->len;
    GString *raw = in->converter ? in->unconverted : in->text;
    size_t kept = raw->len;
    g_string_set_size(raw, kept + BLOCK_SIZE);
    g_string_truncate(raw, kept + unpacker_read(in->bytes, raw->str + kept, BLOCK_SIZE));
    if (raw->len == kept)
        stop(in, unpacker_failure(in->bytes));
    if (in->converter)
        convert(in);
    if (in->ends_lines_in_cr)
        turn_crs_into_lfs(in, before);
    return (slice){in->text->str + before, in->text->len - before};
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
        GString *raw = in->text;
        in->text = in->unconverted;
        in->unconverted = raw;
        convert(in);
    }
}

/* No line of the text has been taken yet. */
static void remove_colours(input *in) {
    const char *last = memrchr(in->text->str, '\n', in->text->len);
    colours_remove(in->text, last ? (size_t)(last - in->text->str) : 0);
}

static void read_head(input *in) {
    unpacker_expect_text(in->bytes);
    while (!in->is_drained && in->text->len < HEAD_SIZE)
        read_block(in);
    follow_byte_order_mark(in);
    in->ends_lines_in_cr =
        has_mostly_lone_crs((slice){in->text->str, MIN(in->text->len, HEAD_SIZE)});
    if (in->ends_lines_in_cr)
        turn_crs_into_lfs(in, 0);
    remove_colours(in);
    g_string_append_len(in->head, in->text->str, (gssize)MIN(in->text->len, HEAD_SIZE));
    if (in->damage && !in->head->len)
        in->problem = g_strdup_printf("%s: cannot read: %s", in->name, in->damage);
}

input *input_open(const char *path) {
    input *in = g_new(input, 1);
    *in = (input){
        .text = g_string_new(NULL),
        .head = g_string_new(NULL),
        .unconverted = g_string_new(NULL),
        .name = g_strdup(g_str_equal(path, "-") ? "standard input" : path),
    };
    in->bytes = unpacker_open(path);
    if (in->bytes)
        read_head(in);
    else
        in->problem = g_strdup_printf("%s: cannot open: %s", in->name, g_strerror(errno));
    return in;
}

void input_close(input *in) {
    g_clear_pointer(&in->bytes, unpacker_close);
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
    in->allows_long_lines = true;
}

/* `skipped` bytes of the next line are known to have none. */
static const char *find_newline(const input *in, size_t skipped) {
    slice rest = slice_from(input_ahead(in), skipped);
    return memchr(rest.start, '\n', rest.length);
}

/* A log that was emptied under its writer has NULs where its text was. They need not be kept. */
static void skip_hole(input *in, slice block) {
    if (!block.length || *block.start || slice_count(block, '\0') < block.length)
        return;
    g_string_truncate(in->text, in->text->len - block.length);
    in->hole_bytes += block.length;
    if (in->hole_bytes > HOLE_LIMIT)
        stop(in, "it has over 1 GiB of NUL bytes");
}

static void count_blanks(input *in, slice block) {
    in->blank_bytes = slice_trim(block).length ? 0 : in->blank_bytes + block.length;
    if (in->blank_bytes > BLANK_LIMIT)
        stop(in, "it has over 4 MiB of blank space in a row");
}

/* Of the line that starts the text. */
static bool check_length(input *in, size_t length) {
    bool is_json = slice_starts(input_ahead(in), "{") || slice_starts(input_ahead(in), "[{");
    int limit = !in->allows_long_lines ? INPUT_LINE_LIMIT
                : is_json              ? JSON_LINE_LIMIT
                                       : LONG_LINE_LIMIT;
    if (length <= (size_t)limit)
        return true;
    g_autofree char *cause = g_strdup_printf("the line is longer than %d MiB", limit >> 20);
    stop(in, cause);
    g_string_truncate(in->text, 0);
    return false;
}

/* Reads on to the end of the next line. NULL if there is no such line. */
static const char *read_line(input *in) {
    if (in->problem || in->is_unended)
        return NULL;
    g_string_erase(in->text, 0, (gssize)in->taken);
    in->taken = 0;
    while (!in->is_drained) {
        size_t searched = in->text->len;
        slice block = read_block(in);
        count_blanks(in, block);
        skip_hole(in, block);
        const char *end = find_newline(in, searched);
        if (check_length(in, end ? (size_t)(end - in->text->str) : in->text->len) && end) {
            remove_colours(in);
            return find_newline(in, 0);
        }
    }
    if (in->damage) {
        input_refuse(in, in->line_number + 1, in->damage);
        return NULL;
    }
    colours_remove(in->text, in->text->len);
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
    const char *last = memrchr(ahead.start, '\n', ahead.length);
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

void input_refuse(input *in, uint64_t line, const char *cause) {
    g_free(in->problem);
    in->problem = g_strdup_printf("%s, line %" PRIu64 ": cannot read from here on: %s", in->name,
                                  line, cause);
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
    return in->bytes ? unpacker_offset(in->bytes) : 0;
}

double input_fraction_read(const input *in) {
    return in->bytes ? unpacker_fraction_read(in->bytes) : 0;
}
