/* Typed values, and how people read them. */
#include "report/model.h"

#include <inttypes.h>
#include <math.h>

static report_value of_text(report_type type, const char *text, uint64_t number) {
    return text ? (report_value){.type = type, .text = text, .number = number} : report_none();
}

report_value report_none(void) {
    return (report_value){.type = REPORT_NONE};
}

report_value report_text(const char *text) {
    return of_text(REPORT_TEXT, text, 0);
}

report_value report_name(const char *name) {
    return of_text(REPORT_NAME, name, 0);
}

report_value report_place(const char *method, uint32_t line) {
    return of_text(REPORT_PLACE, method, line);
}

report_value report_flag(bool flag) {
    return (report_value){.type = REPORT_FLAG, .number = flag};
}

report_value report_id(uint64_t id) {
    return (report_value){.type = REPORT_ID, .number = id};
}

report_value report_count(uint64_t count) {
    return (report_value){.type = REPORT_COUNT, .number = count};
}

report_value report_bytes(uint64_t bytes) {
    return (report_value){.type = REPORT_BYTES, .number = bytes};
}

report_value report_nanos(uint64_t nanos) {
    return (report_value){.type = REPORT_NANOS, .number = nanos};
}

report_value report_share(uint64_t part, uint64_t whole) {
    if (whole == 0)
        return report_none();
    return (report_value){.type = REPORT_SHARE, .real = (double)part / (double)whole};
}

report_value report_real(double real) {
    return isfinite(real) ? (report_value){.type = REPORT_REAL, .real = real} : report_none();
}

report_value report_count_change(int64_t change) {
    return (report_value){.type = REPORT_COUNT_CHANGE, .change = change};
}

report_value report_bytes_change(int64_t change) {
    return (report_value){.type = REPORT_BYTES_CHANGE, .change = change};
}

report_value report_list(const char *const *items) {
    static const char *const empty[] = {NULL};
    return (report_value){.type = REPORT_LIST, .items = items ? items : empty};
}

double report_magnitude(const report_value *value) {
    if (value->type == REPORT_SHARE || value->type == REPORT_REAL)
        return value->real;
    if (value->type == REPORT_COUNT_CHANGE || value->type == REPORT_BYTES_CHANGE)
        return (double)value->change;
    return report_is_number(value->type) ? (double)value->number : 0;
}

static char *format_count(uint64_t count) {
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%" PRIu64, count);
    for (gssize at = (gssize)text->len - 3; at > 0; at -= 3)
        g_string_insert_c(text, at, ',');
    return g_string_free(text, FALSE);
}

/* In the largest of `units`, each `step` times the one before, that leaves a whole part. */
static char *format_scaled(uint64_t number, double step, const char *const *units) {
    if ((double)number < step)
        return g_strdup_printf("%" PRIu64 " %s", number, units[0]);
    double scaled = (double)number;
    for (; scaled >= step - 0.05 && units[1]; units++)
        scaled /= step;
    return g_strdup_printf("%.1f %s", scaled, units[0]);
}

static char *format_nanos(uint64_t nanos) {
    uint64_t seconds = nanos / 1000000000;
    if (seconds >= 3600)
        return g_strdup_printf("%" PRIu64 " h %" PRIu64 " min", seconds / 3600, seconds / 60 % 60);
    if (seconds >= 120)
        return g_strdup_printf("%" PRIu64 " min %" PRIu64 " s", seconds / 60, seconds % 60);
    return format_scaled(nanos, 1000, (const char *const[]){"ns", "us", "ms", "s", NULL});
}

/* Three digits that tell, or all before the point. */
static char *format_real(double real) {
    if (fabs(real) < 999.5 || fabs(real) >= 1e18)
        return g_strdup_printf("%.3g", real);
    g_autofree char *whole = format_count((uint64_t)round(fabs(real)));
    return g_strconcat(real < 0 ? "-" : "", whole, NULL);
}

static char *format_change(int64_t change, report_value (*unit)(uint64_t)) {
    g_autofree char *size = report_format(unit(change < 0 ? -(uint64_t)change : (uint64_t)change));
    return g_strconcat(change < 0 ? "-" : change > 0 ? "+" : "", size, NULL);
}

char *report_format(report_value value) {
    switch (value.type) {
    case REPORT_NONE:
        return g_strdup("-");
    case REPORT_TEXT:
    case REPORT_NAME:
        return g_strdup(value.text);
    case REPORT_PLACE:
        return value.number ? g_strdup_printf("%s:%" PRIu64, value.text, value.number)
                            : g_strdup(value.text);
    case REPORT_FLAG:
        return g_strdup(value.number ? "yes" : "no");
    case REPORT_ID:
        return g_strdup_printf("%" PRIu64, value.number);
    case REPORT_COUNT:
        return format_count(value.number);
    case REPORT_BYTES:
        return format_scaled(value.number, 1024,
                             (const char *const[]){"B", "KiB", "MiB", "GiB", "TiB", "PiB", NULL});
    case REPORT_NANOS:
        return format_nanos(value.number);
    case REPORT_SHARE:
        return g_strdup_printf("%.1f%%", 100 * value.real);
    case REPORT_REAL:
        return format_real(value.real);
    case REPORT_COUNT_CHANGE:
        return format_change(value.change, report_count);
    case REPORT_BYTES_CHANGE:
        return format_change(value.change, report_bytes);
    case REPORT_LIST:
        return value.items[0] ? g_strjoinv(", ", (char **)value.items) : g_strdup("-");
    }
    g_assert_not_reached();
}
