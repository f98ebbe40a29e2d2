#include "input/colours.h"

#include "input/slice.h"

#include <stdint.h>

static void skip_range(slice *rest, char lowest, char highest, size_t most) {
    for (; most && rest->length && *rest->start >= lowest && *rest->start <= highest; most--)
        *rest = slice_from(*rest, 1);
}

/* What follows ESC [. Jenkins hides a note of its own between ESC [8m and the next code. */
static void skip_code(slice *rest) {
    if (slice_skip(rest, "8mha:")) {
        skip_range(rest, ' ', '~', SIZE_MAX);
    } else {
        skip_range(rest, ' ', '?', SIZE_MAX);
        skip_range(rest, '@', '~', 1);
    }
}

void colours_remove(GString *text, size_t length) {
    char *to = memchr(text->str, '\033', length);
    if (G_LIKELY(!to))
        return;
    slice rest = slice_between(to, text->str + length);
    for (slice plain; slice_cut(&rest, "\033[", &plain); skip_code(&rest))
        to = (char *)memmove(to, plain.start, plain.length) + plain.length;
    g_string_erase(text, to - text->str, rest.start - to);
}
