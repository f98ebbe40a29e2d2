#include "report/unicode.h"

#include <glib.h>
#include <stdbool.h>

enum {
    SURROGATE_BYTES = 3,
    HIGH_SURROGATE = 0xa0,
    LOW_SURROGATE = 0xb0
};

static bool is_surrogate(const char *bytes, unsigned half) {
    const unsigned char *at = (const unsigned char *)bytes;
    return at[0] == 0xed && (at[1] & 0xf0) == half && (at[2] & 0xc0) == 0x80;
}

static gunichar surrogate_bits(const char *bytes) {
    return (gunichar)(bytes[1] & 0x0f) << 6 | (gunichar)(bytes[2] & 0x3f);
}

char *unicode_repair(const char *bytes) {
    GString *text = g_string_new(NULL);
    const char *invalid = NULL;
    while (!g_utf8_validate(bytes, -1, &invalid)) {
        g_string_append_len(text, bytes, invalid - bytes);
        if (is_surrogate(invalid, HIGH_SURROGATE) &&
            is_surrogate(invalid + SURROGATE_BYTES, LOW_SURROGATE)) {
            const char *low = invalid + SURROGATE_BYTES;
            g_string_append_unichar(
                text, 0x10000 + (surrogate_bits(invalid) << 10 | surrogate_bits(low)));
            bytes = low + SURROGATE_BYTES;
        } else {
            g_string_append_unichar(text, 0xfffd);
            bytes = invalid + 1;
        }
    }
    return g_string_free(g_string_append(text, bytes), FALSE);
}

static bool is_printable(gunichar character) {
    switch (g_unichar_type(character)) {
    case G_UNICODE_CONTROL:
    case G_UNICODE_FORMAT: /* these can reverse the rest of the line */
    case G_UNICODE_LINE_SEPARATOR:
    case G_UNICODE_PARAGRAPH_SEPARATOR:
        return false;
    default:
        return true;
    }
}

/* Most text is all of this kind, and needs no look at Unicode's tables. */
static size_t plain_length(const char *text) {
    size_t length = 0;
    while (text[length] >= ' ' && text[length] <= '~')
        length++;
    return length;
}

char *unicode_printable(const char *text) {
    GString *printable = g_string_new_len(text, (gssize)plain_length(text));
    for (text += printable->len; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        if (is_printable(character))
            g_string_append_unichar(printable, character);
        else if (g_unichar_isspace(character))
            g_string_append_c(printable, ' ');
    }
    return g_string_free(printable, FALSE);
}

static size_t first_width(const char *text) {
    gunichar character = g_utf8_get_char(text);
    if (g_unichar_iszerowidth(character))
        return 0;
    return g_unichar_iswide(character) ? 2 : 1;
}

size_t unicode_width(const char *text) {
    size_t width = plain_length(text);
    for (text += width; *text; text = g_utf8_next_char(text))
        width += first_width(text);
    return width;
}

const char *unicode_fit(const char *text, size_t width) {
    for (; *text && first_width(text) <= width; text = g_utf8_next_char(text))
        width -= first_width(text);
    return text;
}
