/* Writing lines of text for people: columns, wrapping, and colour on a terminal. */
#ifndef INQUEST_REPORT_PEN_H
#define INQUEST_REPORT_PEN_H

#include <stdbool.h>
#include <stdio.h>

enum {
    INDENT = 2,
    GUTTER = 2
};

/* Select Graphic Rendition parameters. A terminal's theme chooses the shades. */
#define PLAIN NULL
#define BOLD "1"
#define FAINT "2"
#define CODE "36"

typedef struct pen {
    FILE *out;
    bool has_colour;
    size_t prose_width, table_width;
    size_t column; /* where the next text goes */
    size_t blanks; /* held back, so that no line ends in them */
} pen;

/* On a terminal, prose narrows with the window, and tables take all of its width. */
pen pen_for(FILE *out, bool has_colour);

/* `text` must be printable. The functions further down take any valid UTF-8. */
void pen_put(pen *self, const char *colour, const char *text);
void pen_move_to(pen *self, size_t column);
void pen_end_line(pen *self);

/* Text as it is, however long, with tab stops counted from the column `left`. */
void pen_put_verbatim(pen *self, size_t left, const char *colour, const char *text);

/* These fill lines from the current column, and end the last. */
void pen_put_paragraph(pen *self, const char *colour, const char *text);
/* What stands in `backticks` stays on one line. */
void pen_put_advice(pen *self, const char *text);

/* Where a line of printable text that has `width` columns ends: at a space, if there is one. */
const char *line_break(const char *text, size_t width);

#endif
