#include "crash/scan.h"

static slice past_spaces(slice text) {
    while (text.length && (*text.start == ' ' || *text.start == '\t'))
        text = slice_from(text, 1);
    return text;
}

bool scan_digits(slice *rest, unsigned base, uint64_t *value) {
    slice text = past_spaces(*rest);
    uint64_t sum = 0;
    size_t count = 0;
    for (; count < text.length; count++) {
        unsigned digit = (unsigned)g_ascii_xdigit_value(text.start[count]);
        if (digit >= base)
            break;
        sum = sum * base + digit;
    }
    if (count == 0)
        return false;
    *value = sum;
    *rest = slice_from(text, count);
    return true;
}

bool scan_address(slice *rest, uint64_t *value) {
    slice text = past_spaces(*rest);
    if (!slice_skip(&text, "0x") || !scan_digits(&text, 16, value))
        return false;
    *rest = text;
    return true;
}

bool scan_number(slice *rest, uint64_t *value) {
    return scan_address(rest, value) || scan_digits(rest, 10, value);
}

bool scan_size(slice *rest, uint64_t *bytes) {
    static const char units[] = "KMGT";
    const uint64_t beyond_any_machine = UINT64_C(1) << 62; /* how cgroup v1 says "no limit" */
    slice text = past_spaces(*rest);
    if (slice_skip(&text, "unlimited") || slice_skip(&text, "infinity") ||
        slice_skip(&text, "-1")) {
        *bytes = CRASH_UNLIMITED;
    } else if (scan_digits(&text, 10, bytes)) {
        slice after = past_spaces(text);
        slice unit = scan_word(&after);
        bool is_short = unit.length == 1 || (unit.length == 2 && unit.start[1] == 'B');
        const char *power = is_short ? strchr(units, g_ascii_toupper(*unit.start)) : NULL;
        unsigned shift = power ? 10 * (unsigned)(power - units + 1) : 0;
        *bytes = *bytes < beyond_any_machine >> shift ? *bytes << shift : CRASH_UNLIMITED;
        text = power ? after : text;
    } else {
        return false;
    }
    *rest = text;
    return true;
}

bool scan_seconds(slice *rest, double *seconds) {
    uint64_t whole, fraction;
    if (!scan_digits(rest, 10, &whole))
        return false;
    *seconds = (double)(uint32_t)whole;
    /* The comma is the C library's, in some locales. */
    if (slice_skip(rest, ".") || slice_skip(rest, ",")) {
        size_t length = rest->length;
        double part = scan_digits(rest, 10, &fraction) ? (double)fraction : 0;
        for (; length > rest->length; length--)
            part /= 10;
        *seconds += part;
    }
    return true;
}

bool scan_range(slice *rest, crash_range *range) {
    slice text = *rest;
    crash_range found = {0};
    if (!scan_address(&text, &found.start))
        return false;
    while (slice_skip(&text, ",") && scan_address(&text, &found.end)) {
    }
    if (found.end <= found.start)
        return false;
    *range = found;
    *rest = text;
    return true;
}

slice scan_word(slice *rest) {
    slice word = {past_spaces(*rest).start, 0};
    const char *end = slice_end(*rest);
    while (slice_end(word) < end && (g_ascii_isalnum(*slice_end(word)) || *slice_end(word) == '_'))
        word.length++;
    *rest = slice_between(slice_end(word), end);
    return word;
}

slice scan_after(slice text, const char *label) {
    return slice_cut(&text, label, NULL) ? text : slice_from(text, text.length);
}
