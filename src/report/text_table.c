#include "report/text_table.h"
#include "report/unicode.h"

#include <string.h>

enum {
    DEEPEST_INDENT = 40,
    NARROWEST_COLUMN = 18,
    NARROWEST_WRAPPED = 24,
    MOST_WRAPPED_LINES = 3
};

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

static strip strip_of(const pen *to, const report_table *table, size_t column, const GArray *rows,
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
        shown.width = MAX(shown.width, MIN(width, to->table_width));
    }
    return shown;
}

/* Numbers are never cut. */
static size_t least_width(const strip *column) {
    return report_is_number(column->type) ? column->width : MIN(column->width, NARROWEST_COLUMN);
}

/* Takes from the widest column of words until the columns fit in `room`. */
static void narrow(GArray *band, size_t room) {
    for (;;) {
        size_t total = 0;
        strip *widest = NULL;
        for (guint i = 0; i < band->len; i++) {
            strip *each = &g_array_index(band, strip, i);
            total += (i ? GUTTER : 0) + each->width;
            if (each->width > least_width(each) && (!widest || each->width > widest->width))
                widest = each;
        }
        if (total <= room || !widest)
            return;
        widest->width--;
    }
}

/* The columns from `*next` on that fit side by side. A later band repeats the one that names the
 * rows. The copies share their lines with `strips`. */
static GArray *next_band(const GArray *strips, guint *next, size_t room) {
    GArray *band = g_array_new(FALSE, FALSE, sizeof(strip));
    size_t total = 0;
    for (guint i = 0; i < *next; i++) {
        const strip *each = &g_array_index(strips, strip, i);
        if (each->is_indented) {
            g_array_append_val(band, *each);
            total = least_width(each) + GUTTER;
        }
    }
    for (guint first = *next; *next < strips->len; ++*next) {
        const strip *each = &g_array_index(strips, strip, *next);
        if (*next > first && total + least_width(each) > room)
            break;
        g_array_append_val(band, *each);
        total += least_width(each) + GUTTER;
    }
    narrow(band, room);
    return band;
}

/* Half of a package's or directory's name tells nothing, so the cut moves on to the next one. */
static const char *whole_part_from(const char *name, const char *cut) {
    const char *slash = strchr(cut - 1, '/');
    if (slash && slash[1] && !strchr(name, '$'))
        return slash;
    const char *dot = strchr(cut - 1, '.');
    bool is_package = dot && dot < name + strcspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") &&
                      strpbrk(dot, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    return is_package ? dot + 1 : cut;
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
    const char *whole = whole_part_from(text, tail);
    return g_strconcat("…", unicode_width(whole) < width ? whole : tail, NULL);
}

/* Writes one line of a cell, and returns what is left for the next. Only sentences go on. */
static const char *put_cell(pen *to, size_t left, size_t width, report_type type, const char *text,
                            const char *colour, bool may_go_on) {
    bool goes_on = may_go_on && type == REPORT_TEXT && width >= NARROWEST_WRAPPED;
    const char *end = goes_on ? line_break(text, width) : strchr(text, '\0');
    g_autofree char *start = g_strndup(text, (size_t)(end - text));
    g_autofree char *cell = shorten(start, type, width);
    pen_move_to(to, left + (report_is_number(type) ? width - unicode_width(cell) : 0));
    pen_put(to, g_str_equal(cell, "-") ? FAINT : colour, cell);
    return end + strspn(end, " ");
}

/* Row 0 is the labels. */
static void put_row(pen *to, size_t margin, const GArray *band, size_t row, size_t indent) {
    g_autofree const char **rests = g_new(const char *, band->len);
    for (guint i = 0; i < band->len; i++)
        rests[i] = g_array_index(band, strip, i).lines->pdata[row];
    bool has_more = true;
    for (int line = 1; has_more; line++) {
        has_more = false;
        size_t left = margin;
        for (guint i = 0; i < band->len; i++) {
            const strip *each = &g_array_index(band, strip, i);
            size_t least = MIN(unicode_width(each->lines->pdata[row]), least_width(each));
            size_t skip = each->is_indented ? MIN(indent, each->width - least) : 0;
            rests[i] = put_cell(to, left + skip, each->width - skip, each->type, rests[i],
                                row == 0 ? FAINT : PLAIN, line < MOST_WRAPPED_LINES);
            has_more |= *rests[i] != '\0';
            left += each->width + GUTTER;
        }
        pen_end_line(to);
    }
}

void text_put_table(pen *to, size_t left, const report_table *table, const GArray *rows,
                    under_writer *put_under, void *data) {
    g_autoptr(GArray) strips = g_array_new(FALSE, FALSE, sizeof(strip));
    g_array_set_clear_func(strips, clear_strip);
    bool has_words = false, has_head = false;
    for (size_t column = 0; column < table->column_count; column++) {
        const report_column *head = &table->columns[column];
        if (!report_shows_column(table, column))
            continue;
        bool is_words = !report_is_number(head->type) && head->type != REPORT_FLAG;
        strip shown = strip_of(to, table, column, rows, is_words && !has_words);
        g_array_append_val(strips, shown);
        has_words |= is_words;
        has_head |= *head->label != '\0';
    }
    guint next = 0;
    do {
        bool is_first = next == 0;
        g_autoptr(GArray) band =
            next_band(strips, &next, to->table_width - MIN(left, to->table_width));
        if (!is_first)
            pen_end_line(to);
        if (has_head)
            put_row(to, left, band, 0, 0);
        for (guint i = 0; i < rows->len; i++) {
            size_t row = g_array_index(rows, size_t, i);
            put_row(to, left, band, i + 1, indent_of(table, row));
            if (is_first && report_row_at(table, row)->under)
                put_under(report_row_at(table, row)->under, data);
        }
    } while (next < strips->len);
}
