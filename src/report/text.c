/* A report as text. */
#include "report/listing.h"
#include "report/render.h"
#include "report/selection.h"
#include "report/text_table.h"
#include "report/unicode.h"

#include <string.h>

enum {
    SPARKLINE_WIDTH = 40,
    NARROWEST_SPARKLINE = 16
};

static const char *const severity_colours[] = {
    [REPORT_ERROR] = "1;31", [REPORT_WARNING] = "1;33", [REPORT_INFO] = "1;36"};
static const char *const line_colours[] = {
    [LINE_ADDED] = "32", [LINE_REMOVED] = "31", [LINE_HEADING] = "36", [LINE_MARKED] = "1;31",
    [LINE_NOTED] = "33", [LINE_JAVA] = BOLD,    [LINE_MINOR] = FAINT,  [LINE_COMMAND] = CODE};

/* What --top has kept out of the text. */
typedef struct omissions {
    bool has_rows, has_nested;
    GPtrArray *titles;
} omissions;

/* The whole report, or what belongs to a finding or a row. */
typedef struct part {
    pen *to;
    size_t margin;
    size_t rows;        /* the most to show of each table; 0 for all */
    omissions *omitted; /* NULL if everything is wanted */
} part;

static void put_marker(pen *to, size_t indent, const char *colour, const char *marker) {
    pen_move_to(to, indent);
    pen_put(to, colour, marker);
    pen_move_to(to, to->column + 1);
}

static void put_item(pen *to, size_t indent, const char *marker, const char *text) {
    put_marker(to, indent, FAINT, marker);
    pen_put_paragraph(to, PLAIN, text);
}

static bool is_shown(const report_fact *fact) {
    return fact->label && fact->value.type != REPORT_NONE;
}

static void put_facts(pen *to, size_t indent, const GArray *facts) {
    size_t label_width = 0;
    for (guint i = 0; i < facts->len; i++) {
        const report_fact *fact = &g_array_index(facts, report_fact, i);
        label_width = MAX(label_width, is_shown(fact) ? unicode_width(fact->label) : 0);
    }
    for (guint i = 0; i < facts->len; i++) {
        const report_fact *fact = &g_array_index(facts, report_fact, i);
        if (!is_shown(fact))
            continue;
        g_autofree char *value = report_format(fact->value);
        pen_move_to(to, indent);
        pen_put(to, FAINT, fact->label);
        pen_move_to(to, indent + label_width + GUTTER);
        pen_put_paragraph(to, PLAIN, value);
    }
}

static void put_parts(const part *here, const report *self);

static void put_under(const part *outer, size_t indent, const report *under) {
    put_parts(&(part){outer->to, outer->margin + indent, 0, outer->omitted}, under);
}

static void put_under_row(const report *under, void *outer) {
    put_under(outer, 2 * INDENT, under);
}

/* Later lines are not indented, since they may be inside quotes. */
static void put_command(pen *to, const char *command) {
    g_auto(GStrv) lines = g_strsplit(*command ? command : " ", "\n", -1);
    for (char **line = lines; *line; line++) {
        pen_put_verbatim(to, to->column, CODE, *line);
        pen_end_line(to);
    }
}

static void put_finding(const part *here, const report_finding *finding) {
    pen *to = here->to;
    g_autofree char *severity = g_strconcat(report_severity_name(finding->severity), ":", NULL);
    size_t indent = here->margin + INDENT;
    put_marker(to, here->margin, severity_colours[finding->severity], severity);
    pen_put_paragraph(to, BOLD, finding->title);
    for (guint i = 0; i < finding->evidence->len; i++)
        put_item(to, indent, "-", finding->evidence->pdata[i]);
    put_under(here, INDENT, finding->under);
    for (guint i = 0; i < finding->advice->len; i++) {
        const report_advice *advice = &g_array_index(finding->advice, report_advice, i);
        /* A command that follows advice illustrates it. */
        put_marker(to, indent, "1;32", advice->is_command && i > 0 ? "" : "Try:");
        pen_move_to(to, indent + strlen("Try: "));
        if (advice->is_command)
            put_command(to, advice->text);
        else
            pen_put_advice(to, advice->text);
    }
}

static size_t row_limit(const part *here, const report_exhibit *exhibit) {
    if (here->rows == 0 || exhibit->hints & REPORT_WHOLE)
        return SIZE_MAX;
    return exhibit->form == REPORT_TREE ? 2 * here->rows : here->rows;
}

static void put_table(const part *here, const report_table *table) {
    g_autoptr(GArray) rows = report_select_rows(table, row_limit(here, &table->exhibit));
    text_put_table(here->to, here->margin + INDENT, table, rows, put_under_row, (void *)here);
    if (rows->len < table->row_count) {
        g_autofree char *hidden = report_format(report_count(table->row_count - rows->len));
        g_autofree char *more = g_strdup_printf("and %s more", hidden);
        pen_move_to(here->to, here->margin + INDENT);
        pen_put_paragraph(here->to, FAINT, more);
        here->omitted->has_rows = true;
    }
}

static const report_value *peak_of(const report_table *series, size_t column, size_t from,
                                   size_t end) {
    return report_cell(series, report_peak_row(series, column, from, end), column);
}

/* Each bar is the peak of its rows, so that no spike is averaged away. */
static void put_sparkline(pen *to, const report_table *series, size_t column, double top) {
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const size_t tallest = G_N_ELEMENTS(bars) - 1;
    size_t rows = series->row_count;
    size_t count = MIN(MIN(rows, SPARKLINE_WIDTH), to->prose_width - to->column);
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        double peak =
            report_magnitude(peak_of(series, column, i * rows / count, (i + 1) * rows / count));
        g_string_append(line, bars[peak > 0 ? (size_t)(peak / top * (double)tallest) : 0]);
    }
    pen_put(to, CODE, line->str);
}

static void put_figure(pen *to, const char *label, size_t width, const report_value *value) {
    g_autofree char *figure = report_format(*value);
    put_marker(to, to->column + GUTTER, FAINT, label);
    pen_move_to(to, to->column + width - strlen(figure));
    pen_put(to, PLAIN, figure);
}

static size_t width_of(const report_value *value) {
    g_autofree char *figure = report_format(*value);
    return strlen(figure);
}

static void put_series(pen *to, size_t left, const report_table *series) {
    size_t rows = series->row_count, label_width = 0, width = 0;
    for (size_t column = 1; column < series->column_count; column++) {
        if (!report_shows_column(series, column))
            continue;
        size_t peak_width = width_of(peak_of(series, column, 0, rows));
        size_t last_width = width_of(report_cell(series, rows - 1, column));
        label_width = MAX(label_width, unicode_width(series->columns[column].label));
        width = MAX(width, MAX(peak_width, last_width));
    }
    for (size_t column = 1; column < series->column_count; column++) {
        if (!report_shows_column(series, column))
            continue;
        const report_value *peak = peak_of(series, column, 0, rows);
        pen_move_to(to, left);
        pen_put(to, PLAIN, series->columns[column].label);
        pen_move_to(to, left + label_width);
        put_figure(to, "peak", width, peak);
        put_figure(to, "last", width, report_cell(series, rows - 1, column));
        pen_move_to(to, to->column + GUTTER);
        if (rows > 1 && to->column + NARROWEST_SPARKLINE <= to->prose_width)
            put_sparkline(to, series, column, report_magnitude(peak));
        pen_end_line(to);
    }
}

static void put_listing(pen *to, size_t left, const report_table *listing) {
    bool is_diff = listing_is_diff(listing);
    for (size_t row = 0; row < listing->row_count; row++) {
        pen_move_to(to, left);
        if (to->has_colour) {
            listing_line line = listing_line_at(listing, row, is_diff);
            g_autofree char *start = g_strndup(line.text, (size_t)(line.aside - line.text));
            pen_put_verbatim(to, left, line_colours[line.tone], start);
            pen_put_verbatim(to, left, FAINT, line.aside);
        } else {
            pen_put_verbatim(to, left, PLAIN, report_cell(listing, row, 0)->text);
        }
        pen_end_line(to);
    }
}

static void put_steps(pen *to, size_t left, const report_graph *graph) {
    int digits = snprintf(NULL, 0, "%u", graph->steps->len);
    for (guint i = 0; i < graph->steps->len; i++) {
        g_autofree char *number = g_strdup_printf("%*u.", digits, i + 1);
        put_item(to, left, number, g_array_index(graph->steps, report_step, i).caption);
    }
}

static bool is_in_text(const report_exhibit *exhibit) {
    if (!report_is_for_people(exhibit) || exhibit->hints & REPORT_NOT_IN_TEXT)
        return false;
    if (exhibit->form == REPORT_GRAPH)
        return ((const report_graph *)exhibit)->steps->len > 0;
    return exhibit->form != REPORT_FLAMES && exhibit->form != REPORT_TIMELINE;
}

static void put_heading(const part *here, const char *title) {
    if (here->margin == 0)
        pen_end_line(here->to);
    if (*title) {
        pen_move_to(here->to, here->margin);
        pen_put_paragraph(here->to, BOLD, title);
    }
}

static void put_exhibit(const part *here, const report_exhibit *exhibit) {
    if (here->omitted && exhibit->hints & REPORT_ON_REQUEST) {
        if (here->margin == 0)
            g_ptr_array_add(here->omitted->titles, g_strdup_printf("\"%s\"", exhibit->title));
        here->omitted->has_nested |= here->margin > 0;
        return;
    }
    size_t left = here->margin + INDENT;
    put_heading(here, exhibit->title);
    if (exhibit->form == REPORT_GRAPH)
        put_steps(here->to, left, (const report_graph *)exhibit);
    else if (exhibit->form == REPORT_SERIES)
        put_series(here->to, left, (const report_table *)exhibit);
    else if (exhibit->form == REPORT_LISTING)
        put_listing(here->to, left, (const report_table *)exhibit);
    else
        put_table(here, (const report_table *)exhibit);
}

static void put_parts(const part *here, const report *self) {
    bool is_top = self == self->top;
    size_t indent = is_top ? INDENT : here->margin;
    put_facts(here->to, indent, self->facts);
    for (guint i = 0; i < self->findings->len; i++) {
        if (is_top)
            pen_end_line(here->to);
        put_finding(here, self->findings->pdata[i]);
    }
    for (guint i = 0; i < self->exhibits->len; i++) {
        if (is_in_text(self->exhibits->pdata[i]))
            put_exhibit(here, self->exhibits->pdata[i]);
    }
    if (is_top && self->notes->len > 0)
        put_heading(here, "Notes");
    for (guint i = 0; i < self->notes->len; i++)
        put_item(here->to, indent, "-", self->notes->pdata[i]);
}

static void put_omissions(pen *to, const omissions *omitted) {
    if (!omitted->has_rows && !omitted->has_nested && omitted->titles->len == 0)
        return;
    g_autoptr(GString) text = g_string_new("--top 0 shows every row");
    g_string_append(text, omitted->has_nested ? " in full" : "");
    for (guint i = 0; i < omitted->titles->len; i++)
        g_string_append_printf(text, "%s%s", i ? ", " : ", and also ",
                               (const char *)omitted->titles->pdata[i]);
    pen_end_line(to);
    pen_put_paragraph(to, FAINT, g_string_append_c(text, '.')->str);
}

void report_render_text(const report *self, report_text_style style, FILE *out) {
    pen to = pen_for(out, style.colour);
    g_autoptr(GPtrArray) titles = g_ptr_array_new_with_free_func(g_free);
    omissions omitted = {.titles = titles};
    pen_put_paragraph(&to, BOLD, self->title);
    put_parts(&(part){&to, 0, style.rows, style.rows ? &omitted : NULL}, self);
    put_omissions(&to, &omitted);
}
