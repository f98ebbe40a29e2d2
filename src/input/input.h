/* The lines of a text file, however it was saved: plain, gzip or zstd; UTF-8, or UTF-16 with a byte
 * order mark; with lines that end in LF, CR, or LF after any number of CRs. Colour codes are
 * left out. */
#ifndef INQUEST_INPUT_INPUT_H
#define INQUEST_INPUT_INPUT_H

#include "input/slice.h"

#include <stdint.h>

enum {
    INPUT_LINE_LIMIT = 1 << 20
};

/* In UTF-8. Files that were joined may have one at each seam. */
#define INPUT_BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef struct input input;

/* "-" is standard input. Never NULL: a file that gives no byte may have a problem at once. */
input *input_open(const char *path);
void input_close(input *in);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(input, input_close)

/* Raises the limit on a line to 64 MiB, or 1 GiB for JSON, since a whole file may be one line. */
void input_allow_long_lines(input *in);

/* The next line without its ending, valid until the next call. False at the end, or a problem. */
bool input_next_line(input *in, slice *line);
/* Instead of one line, all that are at hand: at least one, usually about 128 KiB. Each keeps its LF
 * and any CRs before that. A last line with no ending comes in a block of its own, and is given an
 * LF. The "latest line" below is then the last of the block. */
bool input_next_block(input *in, slice *lines);
/* Some of what follows that line, perhaps none. */
slice input_ahead(const input *in);
/* Of the latest line, counting from 1. */
uint64_t input_line_number(const input *in);
/* Whether the file ended within the latest line, which may therefore have been cut short. */
bool input_line_is_unended(const input *in);

/* NULL, or a sentence with the file, the place and the cause. The lines before it are good. */
const char *input_problem(const input *in);
/* Makes it the problem that the file passes one of its reader's limits. Read no further. */
void input_refuse(input *in, uint64_t line, const char *cause);
/* The path, or "standard input". */
const char *input_name(const input *in);
/* For a file whose path would mean nothing to the user. */
void input_rename(input *in, const char *name);
/* The first few thousand bytes of the text, to tell its kind by. */
slice input_head(const input *in);
/* How many of the file's own bytes have been read. */
uint64_t input_offset(const input *in);
/* The same as a share of the file, or 0 for a pipe. Any thread may ask. */
double input_fraction_read(const input *in);

#endif
