#include "input/decorations.h"

static const double nanos_limit = 9e18;
/* The JVM writes both uptimes and dates in milliseconds. This is 31 years, or 2001. */
static const int64_t earliest_date = INT64_C(1000000000000000000);

/* Takes one decoration off the front, without its brackets. */
static bool take_one(slice *rest, slice *inside) {
    const char *end = slice_starts(*rest, "[") ? memchr(rest->start, ']', rest->length) : NULL;
    if (!end)
        return false;
    *inside = slice_between(rest->start + 1, end);
    *rest = slice_from(*rest, inside->length + 2);
    return true;
}

slice decorations_take(slice *line) {
    const char *start = line->start;
    for (slice inside; take_one(line, &inside);)
        continue;
    return slice_between(start, line->start);
}

/* Such as 2.950s. Some locales make the JVM write 2,950s. */
static int64_t quantity(slice text, const char *unit, int64_t nanos_each) {
    text = slice_trim(text);
    if (!slice_ends(text, unit) || !g_ascii_isdigit(*text.start))
        return -1;
    const char *digit = text.start;
    int64_t whole = 0;
    for (; g_ascii_isdigit(*digit); digit++) {
        if (((double)whole + 1) * 10 * (double)nanos_each > nanos_limit)
            return -1;
        whole = 10 * whole + (*digit - '0');
    }
    int64_t nanos = whole * nanos_each;
    if (*digit == '.' || *digit == ',') {
        while (g_ascii_isdigit(*++digit))
            nanos += (*digit - '0') * (nanos_each /= 10);
    }
    return digit == slice_end(text) - strlen(unit) ? nanos : -1;
}

static int64_t as_uptime(slice text) {
    int64_t nanos = MAX(quantity(text, "s", 1000000000), quantity(text, "ms", 1000000));
    return nanos < earliest_date ? nanos : -1;
}

static int64_t as_date(slice text) {
    int64_t nanos = quantity(text, "ms", 1000000);
    if (nanos >= earliest_date)
        return nanos;
    if (text.length < strlen("2023-10-18T16:24:17") || text.start[4] != '-')
        return -1;
    g_autofree char *iso = slice_dup(slice_trim(text));
    g_autoptr(GDateTime) date = g_date_time_new_from_iso8601(iso, NULL);
    int64_t seconds = date ? g_date_time_to_unix(date) : -1;
    if (seconds < 0 || (double)seconds * 1e9 > nanos_limit)
        return -1;
    return (seconds * G_USEC_PER_SEC + g_date_time_get_microsecond(date)) * 1000;
}

static int64_t as_counter(slice text) {
    return quantity(text, "ns", 1);
}

static int64_t first(slice decorations, int64_t (*read)(slice)) {
    int64_t nanos = -1;
    for (slice inside; nanos < 0 && take_one(&decorations, &inside);)
        nanos = read(inside);
    return nanos;
}

int64_t decorations_uptime(slice decorations) {
    return first(decorations, as_uptime);
}

int64_t decorations_date(slice decorations) {
    return first(decorations, as_date);
}

int64_t decorations_clock(slice decorations) {
    int64_t nanos = decorations_uptime(decorations);
    nanos = nanos < 0 ? first(decorations, as_counter) : nanos;
    return nanos < 0 ? decorations_date(decorations) : nanos;
}
