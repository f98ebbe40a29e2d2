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

/* Where `part` first stands, or NULL. */
static inline const char *slice_find(slice text, const char *part) {
    return part[0] && !part[1] ? memchr(text.start, part[0], text.length)
                               : memmem(text.start, text.length, part, strlen(part));
}

static inline bool slice_contains(slice text, const char *part) {
    return slice_find(text, part) != NULL;
}

/* The compiler vectorizes a loop of fixed length whose sum fits a byte. */
static inline size_t slice_count(slice text, char byte) {
    const size_t stride = 240;
    size_t count = 0;
    for (; text.length >= stride; text = slice_from(text, stride)) {
        unsigned char found = 0;
#pragma GCC unroll 15
        for (size_t i = 0; i < stride; i++)
            found += text.start[i] == byte;
        count += found;
    }
    for (size_t i = 0; i < text.length; i++)
        count += text.start[i] == byte;
    return count;
}

/* Those below take something off the front of `rest`, and leave it alone if that is not there. */

static inline bool slice_skip(slice *rest, const char *prefix) {
    if (!slice_starts(*rest, prefix))
        return false;
    *rest = slice_from(*rest, strlen(prefix));
    return true;
}

/* All up to and including the first `separator`. `before` may be NULL. */
static inline bool slice_cut(slice *rest, const char *separator, slice *before) {
    const char *at = slice_find(*rest, separator);
    if (!at)
        return false;
    if (before)
        *before = slice_between(rest->start, at);
    *rest = slice_between(at + strlen(separator), slice_end(*rest));
    return true;
}

static inline char *slice_dup(slice text) {
    return g_strndup(text.start, text.length);
}

#endif
