#include "report/pen.h"
#include "report/render.h"
#include "report/unicode.h"

#include <string.h>
#include <sys/ioctl.h>

enum {
    TAB_WIDTH = 4,
    NARROWEST_WINDOW = 40,
    NARROWEST_PARAGRAPH = 8
};

pen pen_for(FILE *out, bool has_colour) {
    struct winsize window = {0};
    bool is_known = ioctl(fileno(out), TIOCGWINSZ, &window) == 0 && window.ws_col > 0;
    size_t width = is_known ? MAX(window.ws_col, NARROWEST_WINDOW) : REPORT_WIDTH;
    return (pen){.out = out,
                 .has_colour = has_colour,
                 .prose_width = MIN(width, REPORT_WIDTH),
                 .table_width = width};
}

void pen_put(pen *self, const char *colour, const char *text) {
    if (!*text)
        return;
    fprintf(self->out, "%*s", (int)self->blanks, "");
    if (colour && self->has_colour)
        fprintf(self->out, "\033[%sm%s\033[0m", colour, text);
    else
        fputs(text, self->out);
    self->column += unicode_width(text);
    self->blanks = 0;
}

void pen_move_to(pen *self, size_t column) {
    if (column > self->column) {
        self->blanks += column - self->column;
        self->column = column;
    }
}

void pen_end_line(pen *self) {
    fputc('\n', self->out);
    self->column = self->blanks = 0;
}

void pen_put_verbatim(pen *self, size_t left, const char *colour, const char *text) {
    g_auto(GStrv) pieces = g_strsplit(text, "\t", -1);
    for (char **piece = pieces; *piece; piece++) {
        g_autofree char *printable = unicode_printable(*piece);
        if (piece != pieces)
            pen_move_to(self, self->column + TAB_WIDTH - (self->column - left) % TAB_WIDTH);
        pen_put(self, colour, printable);
    }
}

const char *line_break(const char *text, size_t width) {
    const char *end = unicode_fit(text, width);
    const char *space = *end ? memrchr(text, ' ', (size_t)(end - text) + 1) : NULL;
    return space && space > text ? space : end;
}

/* Moves a break out of a `quoted command`, which may then run past the edge. */
static const char *spare_quotation(const char *line, const char *end) {
    for (const char *open = memchr(line, '`', (size_t)(end - line)); open;) {
        const char *close = strchr(open + 1, '`');
        if (!close)
            break;
        if (close >= end) {
            const char *space = memrchr(line, ' ', (size_t)(open - line));
            return space && space > line ? space : strchrnul(close, ' ');
        }
        open = memchr(close + 1, '`', (size_t)(end - close - 1));
    }
    return end;
}

static void put_span(pen *self, const char *colour, const char *start, const char *end) {
    g_autofree char *span = g_strndup(start, (size_t)(end - start));
    pen_put(self, colour, span);
}

static void put_advice_line(pen *self, const char *start, const char *end) {
    for (;;) {
        const char *open = memchr(start, '`', (size_t)(end - start));
        const char *close = open ? memchr(open + 1, '`', (size_t)(end - open - 1)) : NULL;
        if (!close)
            break;
        put_span(self, PLAIN, start, open + 1);
        put_span(self, CODE, open + 1, close);
        pen_put(self, PLAIN, "`");
        start = close + 1;
    }
    put_span(self, PLAIN, start, end);
}

static void fill(pen *self, const char *colour, const char *text, bool is_advice) {
    g_autofree char *printable = unicode_printable(text);
    size_t margin = self->column;
    size_t width = self->prose_width - MIN(margin, self->prose_width - NARROWEST_PARAGRAPH);
    const char *rest = printable;
    do {
        const char *end = line_break(rest, width);
        pen_move_to(self, margin);
        if (is_advice) {
            end = spare_quotation(rest, end);
            put_advice_line(self, rest, end);
        } else {
            put_span(self, colour, rest, end);
        }
        pen_end_line(self);
        rest = end + strspn(end, " ");
    } while (*rest);
}

void pen_put_paragraph(pen *self, const char *colour, const char *text) {
    fill(self, colour, text, false);
}

void pen_put_advice(pen *self, const char *text) {
    fill(self, PLAIN, text, true);
}
