#include "support/mishaps.h"

#include "input/slice.h"

unsigned line_with(const char *path, const char *text) {
    const char *source = file_text(path);
    assert_contains(source, text);
    return 1 + (unsigned)slice_count(slice_between(source, strstr(source, text)), '\n');
}

const char *mishap_place(const char *function, const char *comment) {
    return text_of("%s (mishaps.c:%u)", function,
                   line_with(SOURCE_DIR "/tests/mishaps/mishaps.c", text_of("/* %s */", comment)));
}

const char *unwrapped(const char *text) {
    g_autoptr(GRegex) spaces = g_regex_new("\\s+", 0, 0, NULL);
    return keep(g_regex_replace_literal(spaces, text, -1, 0, " ", 0, NULL));
}
