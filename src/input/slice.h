/* A piece of somebody else's text. It does not end in a NUL. */
#ifndef INQUEST_INPUT_SLICE_H
#define INQUEST_INPUT_SLICE_H

#include <glib.h>
#include <stdbool.h>
#include <string.h>

typedef struct slice {
    const char *start;
    size_t length;
} slice;

static inline slice slice_of(const char *text) {
    return (slice){text, strlen(text)};
}

static inline slice slice_between(const char *start, const char *end) {
    return (slice){start, (size_t)(end - start)};
}

static inline const char *slice_end(slice text) {
    return text.start + text.length;
}

static inline slice slice_from(slice text, size_t offset) {
    return (slice){text.start + offset, text.length - offset};
}

static inline bool slice_has_prefix(slice text, slice prefix) {
    return text.length >= prefix.length && memcmp(text.start, prefix.start, prefix.length) == 0;
}

static inline bool slice_equal(slice a, slice b) {
    return a.length == b.length && slice_has_prefix(a, b);
}

static inline bool slice_starts(slice text, const char *prefix) {
    return slice_has_prefix(text, slice_of(prefix));
}

static inline bool slice_ends(slice text, const char *suffix) {
    size_t length = strlen(suffix);
    return text.length >= length && memcmp(slice_end(text) - length, suffix, length) == 0;
}

static inline bool slice_is(slice text, const char *whole) {
    return slice_equal(text, slice_of(whole));
}

static inline slice slice_trim(slice text) {
    while (text.length && g_ascii_isspace(text.start[text.length - 1]))
        text.length--;
    while (text.length && g_ascii_isspace(*text.start))
        text = slice_from(text, 1);
    return text;
}

static inline char *slice_dup(slice text) {
    return g_strndup(text.start, text.length);
}

#endif
