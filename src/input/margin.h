/* A prefix that console.h does not know, such as a logger's, or the > of a mail. A reader learns it
 * from what stands before the first line of a report. */
#ifndef INQUEST_INPUT_MARGIN_H
#define INQUEST_INPUT_MARGIN_H

#include "input/slice.h"

static inline void margin_set(GString *margin, slice prefix) {
    const size_t longest = 256;
    g_string_truncate(margin, 0);
    if (prefix.length <= longest)
        g_string_append_len(margin, prefix.start, (gssize)prefix.length);
}

/* Of the number that starts the text, with any spaces that pad it; or 0. */
static inline size_t margin_number_length(slice text) {
    size_t spaces = 0, length;
    while (spaces < text.length && text.start[spaces] == ' ')
        spaces++;
    for (length = spaces; length < text.length && g_ascii_isdigit(text.start[length]);)
        length++;
    return length > spaces ? length : 0;
}

/* Only its numbers may change from line to line, and a blank line may lack its last spaces. */
static inline slice margin_remove(const GString *margin, slice line) {
    slice wanted = {margin->str, margin->len}, rest = line;
    while (wanted.length && rest.length) {
        size_t number = margin_number_length(wanted);
        size_t found = number ? margin_number_length(rest) : *rest.start == *wanted.start;
        if (!found)
            break;
        wanted = slice_from(wanted, MAX(number, 1));
        rest = slice_from(rest, found);
    }
    return slice_trim(wanted).length ? line : rest;
}

#endif
