/* A report as text that fits REPORT_WIDTH columns. */
#include "report/model.h"
#include "report/render.h"
#include "report/unicode.h"

#include <string.h>

enum {
    INDENT = 2,
    GUTTER = 2,
    NARROWEST_COLUMN = 8,
    SPARKLINE_WIDTH = 40
};

/* Select Graphic Rendition parameters. */
#define PLAIN NULL
#define BOLD "1"
#define FAINT "2"
static const char *const severity_colours[] = {
    [REPORT_ERROR] = "1;31", [REPORT_WARNING] = "1;33", [REPORT_INFO] = "1;36"};

typedef struct page {
    FILE *out;
    report_text_style style;
    size_t column; /* where the next text goes */
    size_t blanks; /* held back, so that no line ends in them */
} page;

static void put(page *to, const char *colour, const char *text) {
    if (!*text)
        return;
    fprintf(to->out, "%*s", (int)to->blanks, "");
    if (colour && to->style.colour)
        fprintf(to->out, "\033[%sm%s\033[0m", colour, text);
    else
        fputs(text, to->out);
    to->column += unicode_width(text);
    to->blanks = 0;
}

static void move_to(page *to, size_t column) {
    if (column > to->column) {
        to->blanks += column - to->column;
        to->column = column;
    }
}

static void end_line(page *to) {
    fputc('\n', to->out);
    to->column = to->blanks = 0;
}

/* Fills lines from the current column, breaking at spaces where there are any. */
static void put_paragraph(page *to, const char *colour, const char *text) {
    g_autofree char *printable = unicode_printable(text);
    size_t margin = to->column;
    const char *rest = printable;
    do {
        const char *end = unicode_fit(rest, REPORT_WIDTH - margin);
        const char *space = *end ? memrchr(rest, ' ', (size_t)(end - rest) + 1) : NULL;
        if (space && space > rest)
            end = space;
        g_autofree char *line = g_strndup(rest, (size_t)(end - rest));
        move_to(to, margin);
        put(to, colour, line);
        end_line(to);
        rest = end + strspn(end, " ");
    } while (*rest);
}

static void put_item(page *to, size_t indent, const char *colour, const char *marker,
                     const char *text) {
    move_to(to, indent);
    put(to, colour, marker);
    move_to(to, to->column + 1);
    put_paragraph(to, PLAIN, text);
}

static void put_heading(page *to, const char *title) {
    end_line(to);
    put_paragraph(to, BOLD, title);
}

static void put_facts(page *to, const GArray *facts) {
    size_t label_width = 0;
    for (guint i = 0; i < facts->len; i++) {
        const char *label = g_array_index(facts, report_fact, i).label;
        label_width = MAX(label_width, label ? unicode_width(label) : 0);
    }
    for (guint i = 0; i < facts->len; i++) {
        const report_fact *fact = &g_array_index(facts, report_fact, i);
        if (!fact->label || fact->value.type == REPORT_NONE)
            continue;
        g_autofree char *value = report_format(fact->value);
        move_to(to, INDENT);
        put(to, PLAIN, fact->label);
        move_to(to, INDENT + label_width + GUTTER);
        put_paragraph(to, PLAIN, value);
    }
}

static void put_finding(page *to, const report_finding *finding) {
    g_autofree char *severity = g_strconcat(report_severity_name(finding->severity), ":", NULL);
    end_line(to);
    put_item(to, 0, severity_colours[finding->severity], severity, finding->title);
    for (guint i = 0; i < finding->evidence->len; i++)
        put_item(to, INDENT, FAINT, "-", finding->evidence->pdata[i]);
    for (guint i = 0; i < finding->advice->len; i++)
        put_item(to, INDENT, BOLD, "Try:", finding->advice->pdata[i]);
}

static bool is_number(report_type type) {
    return type >= REPORT_ID;
}

/* Cuts printable text down to `width` columns, keeping the part that tells most. */
static char *shorten(const char *text, report_type type, size_t width) {
    size_t full_width = unicode_width(text);
    if (full_width <= width)
        return g_strdup(text);
    if (type == REPORT_TEXT)
        return g_strdup_printf("%.*s…", (int)(unicode_fit(text, width - 1) - text), text);
    const char *tail = unicode_fit(text, full_width - (width - 1));
    if (unicode_width(tail) >= width) /* the cut fell inside a wide character */
        tail = g_utf8_next_char(tail);
    return g_strconcat("…", tail, NULL);
}

/* A column as it is shown: its label, then its cells. */
typedef struct strip {
    report_type type;
    size_t width;
    GPtrArray *lines;
} strip;

static void clear_strip(void *data) {
    g_ptr_array_unref(((strip *)data)->lines);
}

static strip strip_of(const report_table *table, size_t column, size_t rows) {
    strip shown = {table->columns[column].type, 0, g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(shown.lines, g_strdup(table->columns[column].label));
    for (size_t row = 0; row < rows; row++) {
        g_autofree char *cell = report_format(*report_cell(table, row, column));
        g_ptr_array_add(shown.lines, unicode_printable(cell));
    }
    for (guint i = 0; i < shown.lines->len; i++) {
        size_t width = unicode_width(shown.lines->pdata[i]);
        shown.width = MAX(shown.width, MIN(width, REPORT_WIDTH));
    }
    return shown;
}

/* Takes from the widest column of words until the table fits. Numbers are never cut. */
static void narrow(GArray *strips) {
    for (;;) {
        size_t total = INDENT - GUTTER;
        strip *widest = NULL;
        for (guint i = 0; i < strips->len; i++) {
            strip *each = &g_array_index(strips, strip, i);
            total += GUTTER + each->width;
            if (!is_number(each->type) && (!widest || each->width > widest->width))
                widest = each;
        }
        if (total <= REPORT_WIDTH || !widest || widest->width <= NARROWEST_COLUMN)
            return;
        widest->width--;
    }
}

static void put_row(page *to, const GArray *strips, size_t line) {
    size_t left = INDENT;
    for (guint i = 0; i < strips->len; i++) {
        const strip *each = &g_array_index(strips, strip, i);
        g_autofree char *cell = shorten(each->lines->pdata[line], each->type, each->width);
        move_to(to, is_number(each->type) ? left + each->width - unicode_width(cell) : left);
        put(to, line == 0 ? FAINT : PLAIN, cell);
        left += each->width + GUTTER;
    }
    end_line(to);
}

static void put_table(page *to, const report_table *table) {
    size_t rows = to->style.rows ? MIN(to->style.rows, table->row_count) : table->row_count;
    g_autoptr(GArray) strips = g_array_new(FALSE, FALSE, sizeof(strip));
    g_array_set_clear_func(strips, clear_strip);
    for (size_t column = 0; column < table->column_count; column++) {
        if (table->columns[column].label) {
            strip shown = strip_of(table, column, rows);
            g_array_append_val(strips, shown);
        }
    }
    narrow(strips);
    for (size_t line = 0; line <= rows; line++)
        put_row(to, strips, line);
    if (rows < table->row_count) {
        g_autofree char *hidden = report_format(report_count(table->row_count - rows));
        g_autofree char *more = g_strdup_printf("and %s more", hidden);
        move_to(to, INDENT);
        put_paragraph(to, FAINT, more);
    }
}

static double magnitude(const report_value *value) {
    return value->type == REPORT_SHARE ? value->share : (double)value->number;
}

/* The greatest cell of a column in rows [from, end), which must not be empty. */
static const report_value *peak_of(const report_table *series, size_t column, size_t from,
                                   size_t end) {
    const report_value *peak = report_cell(series, from, column);
    for (size_t row = from + 1; row < end; row++) {
        if (magnitude(report_cell(series, row, column)) > magnitude(peak))
            peak = report_cell(series, row, column);
    }
    return peak;
}

/* Each bar is the peak of its rows, so that no spike is averaged away. */
static void put_sparkline(page *to, const report_table *series, size_t column, double top) {
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const size_t tallest = G_N_ELEMENTS(bars) - 1;
    size_t rows = series->row_count;
    size_t count = MIN(rows, SPARKLINE_WIDTH);
    for (size_t i = 0; i < count; i++) {
        double peak = magnitude(peak_of(series, column, i * rows / count, (i + 1) * rows / count));
        put(to, PLAIN, bars[top > 0 ? (size_t)(peak / top * (double)tallest) : 0]);
    }
}

static void put_series(page *to, const report_table *series) {
    size_t label_width = 0;
    for (size_t column = 1; column < series->column_count; column++) {
        const char *label = series->columns[column].label;
        label_width = MAX(label_width, label ? unicode_width(label) : 0);
    }
    for (size_t column = 1; column < series->column_count; column++) {
        const report_value *peak = peak_of(series, column, 0, series->row_count);
        if (!series->columns[column].label || peak->type == REPORT_NONE)
            continue;
        g_autofree char *top = report_format(*peak);
        g_autofree char *last = report_format(*report_cell(series, series->row_count - 1, column));
        g_autofree char *figures = g_strdup_printf("peak %10s  last %10s", top, last);
        move_to(to, INDENT);
        put(to, PLAIN, series->columns[column].label);
        move_to(to, INDENT + label_width + GUTTER);
        put(to, PLAIN, figures);
        move_to(to, to->column + GUTTER);
        put_sparkline(to, series, column, magnitude(peak));
        end_line(to);
    }
}

void report_render_text(const report *self, report_text_style style, FILE *out) {
    page to = {.out = out, .style = style};
    put_paragraph(&to, BOLD, self->title);
    put_facts(&to, self->facts);
    for (guint i = 0; i < self->findings->len; i++)
        put_finding(&to, self->findings->pdata[i]);
    for (guint i = 0; i < self->tables->len; i++) {
        const report_table *table = self->tables->pdata[i];
        if (!table->title || table->row_count == 0)
            continue;
        put_heading(&to, table->title);
        if (table->is_series)
            put_series(&to, table);
        else
            put_table(&to, table);
    }
    if (self->notes->len > 0)
        put_heading(&to, "Notes");
    for (guint i = 0; i < self->notes->len; i++)
        put_item(&to, INDENT, FAINT, "-", self->notes->pdata[i]);
}
