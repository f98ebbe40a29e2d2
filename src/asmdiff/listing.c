/* One function's differences, as lines for people. */
#include "asmdiff/asmdiff.h"
#include "asmdiff/comparer.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    CONTEXT = 2,
    SOURCE_COLUMN = 48,
};

typedef struct printer {
    GString *out;
    int address_width;
    size_t lines_left;
    size_t hidden; /* differing lines */
    code_line last_source;
} printer;

static void print_source(printer *self, size_t width, code_line source) {
    if (!source.file || (source.line == self->last_source.line &&
                         g_strcmp0(source.file, self->last_source.file) == 0))
        return;
    const char *slash = strrchr(source.file, '/');
    g_string_append_printf(self->out, "%*s  %s:%u",
                           (int)(SOURCE_COLUMN - MIN(width, SOURCE_COLUMN)), "",
                           slash ? slash + 1 : source.file, source.line);
    self->last_source = source;
}

static void print_line(printer *self, char mark, const aligned_side *side, uint32_t index) {
    const line *each = &side->lines[index];
    const code_function *function = side->routine->code;
    uint64_t address = function->address + each->code->offset;
    size_t start = self->out->len, next = 0;
    g_string_append_printf(self->out, "%c %*" PRIx64 "  ", mark, self->address_width,
                           code_listed_address(function->member, address));
    for (const char *at = line_spelling(side, index)->text; *at; at++) {
        if (*at != *SPELLING_GAP)
            g_string_append_c(self->out, *at);
        else if (next < MAX_REFERENCES && each->places[next])
            place_describe(each->places[next++], side->routine, mark == ' ', self->out);
    }
    for (; next < MAX_REFERENCES && each->places[next]; next++) {
        g_string_append(self->out, " # ");
        place_describe(each->places[next], side->routine, mark == ' ', self->out);
    }
    if (mark != ' ')
        print_source(self, (size_t)g_utf8_strlen(self->out->str + start, -1),
                     code_line_at(function->member, address));
    g_string_append_c(self->out, '\n');
}

/* Prints at most `limit` of the lines. */
static void print_lines(printer *self, char mark, const aligned_side *side, uint32_t start,
                        uint32_t end, size_t limit) {
    size_t count = MIN(end - start, MIN(limit, self->lines_left));
    for (size_t i = 0; i < count; i++)
        print_line(self, mark, side, start + i);
    self->lines_left -= count;
    self->hidden += mark == ' ' ? 0 : end - start - count;
}

static int address_width(const code_function *function) {
    return snprintf(NULL, 0, "%" PRIx64,
                    code_listed_address(function->member, function->address) + function->size - 1);
}

char *asmdiff_listing(asmdiff *self, const asmdiff_change *change, size_t max_lines) {
    comparer *both = self->comparer;
    g_auto(aligned_side) before = aligned_side_of(change->compared[0], both->spellings);
    g_auto(aligned_side) after = aligned_side_of(change->compared[1], both->spellings);
    printer to = {.out = g_string_new(NULL),
                  .address_width = MAX(address_width(change->before), address_width(change->after)),
                  .lines_left = max_lines ? max_lines : SIZE_MAX};
    uint32_t shown = 0; /* of the lines after */
    const stretch *gaps = (const stretch *)change->gaps->data;
    for (guint i = 0; i < change->gaps->len; i++) {
        stretch gap = gaps[i];
        uint32_t start = gap.after_start - MIN(gap.after_start - shown, CONTEXT);
        if (to.out->len && to.lines_left < CONTEXT + 2)
            to.lines_left = 0;
        if (to.out->len && to.lines_left && start > shown)
            g_string_append_printf(to.out, "  %*s\n", to.address_width, ":");
        print_lines(&to, ' ', &after, start, gap.after_start, CONTEXT);
        size_t added = gap.after_end - gap.after_start;
        print_lines(&to, '-', &before, gap.before_start, gap.before_end,
                    to.lines_left - MIN(added, to.lines_left / 2));
        print_lines(&to, '+', &after, gap.after_start, gap.after_end, SIZE_MAX);
        shown = MIN(gap.after_end + CONTEXT,
                    i + 1 < change->gaps->len ? gaps[i + 1].after_start : after.count);
        print_lines(&to, ' ', &after, gap.after_end, shown, CONTEXT);
    }
    if (to.hidden) {
        g_autofree char *count = report_format(report_count(to.hidden));
        g_string_append_printf(to.out, "  and %s more that differ%s\n", count,
                               to.hidden == 1 ? "s" : "");
    }
    return g_string_free(to.out, FALSE);
}
