/* A prefix that console.h does not know, such as a logger's, or the > of a mail. A reader learns it
 * from what stands before the first line of a report. */
#ifndef INQUEST_INPUT_MARGIN_H
#define INQUEST_INPUT_MARGIN_H

#include "input/slice.h"

static inline void margin_set(GString *margin, slice prefix) {
    g_string_append_len(g_string_truncate(margin, 0), prefix.start, (gssize)prefix.length);
}

/* Only its digits may change from line to line, and a blank line may lack its last spaces. */
static inline slice margin_remove(const GString *margin, slice line) {
    size_t same = 0;
    while (same < MIN(margin->len, line.length) &&
           (line.start[same] == margin->str[same] ||
            (g_ascii_isdigit(line.start[same]) && g_ascii_isdigit(margin->str[same]))))
        same++;
    bool has_all = slice_trim(slice_from((slice){margin->str, margin->len}, same)).length == 0;
    return has_all ? slice_from(line, same) : line;
}

#endif
