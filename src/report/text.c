/* A report as text that fits REPORT_WIDTH columns. */
#include "report/model.h"
#include "report/render.h"
#include "report/selection.h"
#include "report/unicode.h"

#include <string.h>

enum {
    INDENT = 2,
    GUTTER = 2,
    TAB_WIDTH = 4,
    DEEPEST_INDENT = 40,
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
    size_t margin; /* where the parts of the report at hand start */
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

/* Moves a break out of a `quoted command`, which may then run past the edge. */
static const char *spare_quotation(const char *line, const char *end) {
    for (const char *open = strchr(line, '`'); open && open < end;) {
        const char *close = strchr(open + 1, '`');
        if (!close)
            break;
        if (close >= end) {
            const char *space = memrchr(line, ' ', (size_t)(open - line));
            return space && space > line ? space : strchrnul(close, ' ');
        }
        open = strchr(close + 1, '`');
    }
    return end;
}

/* Fills lines from the current column, breaking at spaces where there are any. */
static void fill(page *to, const char *colour, const char *text, bool spares_quotations) {
    g_autofree char *printable = unicode_printable(text);
    size_t margin = to->column;
    size_t width = REPORT_WIDTH - MIN(margin, REPORT_WIDTH - NARROWEST_COLUMN);
    const char *rest = printable;
    do {
        const char *end = unicode_fit(rest, width);
        const char *space = *end ? memrchr(rest, ' ', (size_t)(end - rest) + 1) : NULL;
        if (space && space > rest)
            end = space;
        if (spares_quotations)
            end = spare_quotation(rest, end);
        g_autofree char *line = g_strndup(rest, (size_t)(end - rest));
        move_to(to, margin);
        put(to, colour, line);
        end_line(to);
        rest = end + strspn(end, " ");
    } while (*rest);
}

static void put_paragraph(page *to, const char *colour, const char *text) {
    fill(to, colour, text, false);
}

static void put_marker(page *to, size_t indent, const char *colour, const char *marker) {
    move_to(to, indent);
    put(to, colour, marker);
    move_to(to, to->column + 1);
}

static void put_item(page *to, size_t indent, const char *colour, const char *marker,
                     const char *text) {
    put_marker(to, indent, colour, marker);
    put_paragraph(to, PLAIN, text);
}

/* A line as it is, however long. */
static void put_verbatim(page *to, const char *text) {
    size_t left = to->column;
    g_auto(GStrv) pieces = g_strsplit(text, "\t", -1);
    for (char **piece = pieces; *piece; piece++) {
        g_autofree char *printable = unicode_printable(*piece);
        put(to, PLAIN, printable);
        move_to(to, to->column + TAB_WIDTH - (to->column - left) % TAB_WIDTH);
    }
    end_line(to);
}

static void put_facts(page *to, size_t indent, const GArray *facts) {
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
        move_to(to, indent);
        put(to, PLAIN, fact->label);
        move_to(to, indent + label_width + GUTTER);
        put_paragraph(to, PLAIN, value);
    }
}

static void put_parts(page *to, const report *self);

/* Shows, whole, what belongs to a finding or a row. */
static void put_under(const page *outer, size_t margin, const report *under) {
    page inner = {.out = outer->out, .style.colour = outer->style.colour, .margin = margin};
    put_parts(&inner, under);
}

static void put_finding(page *to, const report_finding *finding) {
    g_autofree char *severity = g_strconcat(report_severity_name(finding->severity), ":", NULL);
    size_t indent = to->margin + INDENT;
    put_item(to, to->margin, severity_colours[finding->severity], severity, finding->title);
    for (guint i = 0; i < finding->evidence->len; i++)
        put_item(to, indent, FAINT, "-", finding->evidence->pdata[i]);
    put_under(to, indent, finding->under);
    for (guint i = 0; i < finding->advice->len; i++) {
        const report_advice *advice = &g_array_index(finding->advice, report_advice, i);
        /* A command that follows advice illustrates it. */
        put_marker(to, indent, BOLD, advice->is_command && i > 0 ? "" : "Try:");
        move_to(to, indent + strlen("Try: "));
        if (advice->is_command)
            put_verbatim(to, advice->text);
        else
            fill(to, PLAIN, advice->text, true);
    }
}

/* Cuts printable text down to `width` columns, keeping the part that tells most. */
static char *shorten(const char *text, report_type type, size_t width) {
    size_t full_width = unicode_width(text);
    if (full_width <= width)
        return g_strdup(text);
    if (type == REPORT_TEXT || type == REPORT_LIST)
        return g_strdup_printf("%.*s…", (int)(unicode_fit(text, width - 1) - text), text);
    const char *tail = unicode_fit(text, full_width - (width - 1));
    if (unicode_width(tail) >= width) /* the cut fell inside a wide character */
        tail = g_utf8_next_char(tail);
    return g_strconcat("…", tail, NULL);
}

/* A column as it is shown: its label, then its cells. */
typedef struct strip {
    report_type type;
    bool is_indented;
    size_t width;
    GPtrArray *lines;
} strip;

static void clear_strip(void *data) {
    g_ptr_array_unref(((strip *)data)->lines);
}

static size_t indent_of(const report_table *table, size_t row) {
    return MIN(report_row_at(table, row)->depth * INDENT, DEEPEST_INDENT);
}

static strip strip_of(const report_table *table, size_t column, const GArray *rows,
                      bool is_indented) {
    const report_column *head = &table->columns[column];
    strip shown = {head->type, is_indented, unicode_width(head->label),
                   g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(shown.lines, g_strdup(head->label));
    for (guint i = 0; i < rows->len; i++) {
        size_t row = g_array_index(rows, size_t, i);
        g_autofree char *cell = report_format(*report_cell(table, row, column));
        char *line = unicode_printable(cell);
        g_ptr_array_add(shown.lines, line);
        size_t width = unicode_width(line) + (is_indented ? indent_of(table, row) : 0);
        shown.width = MAX(shown.width, MIN(width, REPORT_WIDTH));
    }
    return shown;
}

/* Takes from the widest column of words until the table fits. Numbers are never cut. */
static void narrow(GArray *strips, size_t left) {
    for (;;) {
        size_t total = left - GUTTER;
        strip *widest = NULL;
        for (guint i = 0; i < strips->len; i++) {
            strip *each = &g_array_index(strips, strip, i);
            total += GUTTER + each->width;
            if (!report_is_number(each->type) && (!widest || each->width > widest->width))
                widest = each;
        }
        if (total <= REPORT_WIDTH || !widest || widest->width <= NARROWEST_COLUMN)
            return;
        widest->width--;
    }
}

static void put_row(page *to, const GArray *strips, size_t line, size_t indent) {
    size_t left = to->margin + INDENT;
    for (guint i = 0; i < strips->len; i++) {
        const strip *each = &g_array_index(strips, strip, i);
        const char *text = each->lines->pdata[line];
        size_t least = MIN(MIN(unicode_width(text), NARROWEST_COLUMN), each->width);
        size_t skip = each->is_indented ? MIN(indent, each->width - least) : 0;
        g_autofree char *cell = shorten(text, each->type, each->width - skip);
        move_to(to,
                left + (report_is_number(each->type) ? each->width - unicode_width(cell) : skip));
        put(to, line == 0 ? FAINT : PLAIN, cell);
        left += each->width + GUTTER;
    }
    end_line(to);
}

static size_t row_limit(const page *to, const report_exhibit *exhibit) {
    if (to->style.rows == 0 || exhibit->hints & REPORT_WHOLE)
        return SIZE_MAX;
    return exhibit->form == REPORT_TREE ? 2 * to->style.rows : to->style.rows;
}

static void put_table(page *to, const report_table *table) {
    g_autoptr(GArray) rows = report_select_rows(table, row_limit(to, &table->exhibit));
    g_autoptr(GArray) strips = g_array_new(FALSE, FALSE, sizeof(strip));
    g_array_set_clear_func(strips, clear_strip);
    bool has_words = false, has_head = false;
    for (size_t column = 0; column < table->column_count; column++) {
        const report_column *head = &table->columns[column];
        if (!head->label)
            continue;
        bool is_words = !report_is_number(head->type) && head->type != REPORT_FLAG;
        strip shown = strip_of(table, column, rows, is_words && !has_words);
        g_array_append_val(strips, shown);
        has_words |= is_words;
        has_head |= *head->label != '\0';
    }
    narrow(strips, to->margin + INDENT);
    if (has_head)
        put_row(to, strips, 0, 0);
    for (guint i = 0; i < rows->len; i++) {
        size_t row = g_array_index(rows, size_t, i);
        put_row(to, strips, i + 1, indent_of(table, row));
        if (report_row_at(table, row)->under)
            put_under(to, to->margin + 2 * INDENT, report_row_at(table, row)->under);
    }
    if (rows->len < table->row_count) {
        g_autofree char *hidden = report_format(report_count(table->row_count - rows->len));
        g_autofree char *more = g_strdup_printf("and %s more", hidden);
        move_to(to, to->margin + INDENT);
        put_paragraph(to, FAINT, more);
    }
}

static const report_value *peak_of(const report_table *series, size_t column, size_t from,
                                   size_t end) {
    return report_cell(series, report_peak_row(series, column, from, end), column);
}

/* Each bar is the peak of its rows, so that no spike is averaged away. */
static void put_sparkline(page *to, const report_table *series, size_t column, double top) {
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const size_t tallest = G_N_ELEMENTS(bars) - 1;
    size_t rows = series->row_count;
    size_t count = MIN(rows, SPARKLINE_WIDTH);
    for (size_t i = 0; i < count; i++) {
        double peak =
            report_magnitude(peak_of(series, column, i * rows / count, (i + 1) * rows / count));
        put(to, PLAIN, bars[peak > 0 ? (size_t)(peak / top * (double)tallest) : 0]);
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
        move_to(to, to->margin + INDENT);
        put(to, PLAIN, series->columns[column].label);
        move_to(to, to->margin + INDENT + label_width + GUTTER);
        put(to, PLAIN, figures);
        move_to(to, to->column + GUTTER);
        put_sparkline(to, series, column, report_magnitude(peak));
        end_line(to);
    }
}

static void put_listing(page *to, const report_table *listing) {
    for (size_t row = 0; row < listing->row_count; row++) {
        move_to(to, to->margin + INDENT);
        put_verbatim(to, report_cell(listing, row, 0)->text);
    }
}

static void put_steps(page *to, const report_graph *graph) {
    int digits = snprintf(NULL, 0, "%u", graph->steps->len);
    for (guint i = 0; i < graph->steps->len; i++) {
        g_autofree char *number = g_strdup_printf("%*u.", digits, i + 1);
        put_item(to, to->margin + INDENT, FAINT, number,
                 g_array_index(graph->steps, report_step, i).caption);
    }
}

static bool is_in_text(const report_exhibit *exhibit) {
    if (!report_is_for_people(exhibit) || exhibit->hints & REPORT_NOT_IN_TEXT)
        return false;
    if (exhibit->form == REPORT_GRAPH)
        return ((const report_graph *)exhibit)->steps->len > 0;
    return exhibit->form != REPORT_FLAMES && exhibit->form != REPORT_TIMELINE;
}

static void put_heading(page *to, const char *title) {
    if (to->margin == 0)
        end_line(to);
    if (*title) {
        move_to(to, to->margin);
        put_paragraph(to, BOLD, title);
    }
}

static void put_exhibit(page *to, const report_exhibit *exhibit) {
    put_heading(to, exhibit->title);
    if (exhibit->form == REPORT_GRAPH)
        put_steps(to, (const report_graph *)exhibit);
    else if (exhibit->form == REPORT_SERIES)
        put_series(to, (const report_table *)exhibit);
    else if (exhibit->form == REPORT_LISTING)
        put_listing(to, (const report_table *)exhibit);
    else
        put_table(to, (const report_table *)exhibit);
}

static void put_parts(page *to, const report *self) {
    bool is_top = self == self->top;
    size_t indent = is_top ? INDENT : to->margin;
    put_facts(to, indent, self->facts);
    for (guint i = 0; i < self->findings->len; i++) {
        if (is_top)
            end_line(to);
        put_finding(to, self->findings->pdata[i]);
    }
    for (guint i = 0; i < self->exhibits->len; i++) {
        if (is_in_text(self->exhibits->pdata[i]))
            put_exhibit(to, self->exhibits->pdata[i]);
    }
    if (is_top && self->notes->len > 0)
        put_heading(to, "Notes");
    for (guint i = 0; i < self->notes->len; i++)
        put_item(to, indent, FAINT, "-", self->notes->pdata[i]);
}

void report_render_text(const report *self, report_text_style style, FILE *out) {
    page to = {.out = out, .style = style};
    put_paragraph(&to, BOLD, self->title);
    put_parts(&to, self);
}
