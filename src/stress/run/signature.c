#include "stress/run/signature.h"

#include "process/patterns.h"

#include <stdbool.h>
#include <string.h>

enum {
    LONGEST_LINE = 160,
    SEARCHED_BYTES = 256 << 10, /* at the output's end */
};

/* The likelier to name the cause, the earlier. */
static const char *const complaints[] = {
    "^SUMMARY: \\w+Sanitizer",
    "^#  (Internal Error|assert|guarantee|fatal error)|Assertion .* failed|^panic: |panicked at ",
    "^(Exception in thread |terminate called |[\\w.$]+(Exception|Error)(:|$))",
    "^not ok |(\\b|\\dm)((FAIL|FAILED|FATAL|ERROR)\\b|([Ff]atal|[Ee]rror):)", /* or in colour */
};

static struct {
    GRegex *complaints[G_N_ELEMENTS(complaints)];
    GRegex *colour, *varying, *farewell;
} patterns;

static void compile_patterns(void) {
    static gsize compiled;
    if (!g_once_init_enter(&compiled))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(complaints); i++)
        patterns.complaints[i] = pattern_new(complaints[i], NULL);
    patterns.colour = pattern_new("\\e\\[[\\d;]*[A-Za-z]", NULL);
    /* What a build tool says after any failure. */
    patterns.farewell =
        pattern_new("^(g?make(\\[N])?: (\\*{3} |Leaving )|ninja: build stopped)", NULL);
    /* The first branch steps over FILE:LINE, which tells failures apart. */
    patterns.varying = pattern_new("\\w\\.[A-Za-z]{1,5}:\\d+(*SKIP)(*FAIL)|(?<=/tmp/)[^\\s/]+|"
                                   "0x[[:xdigit:]]+|\\b(?=[a-f]*\\d)[[:xdigit:]]{4,}\\b|"
                                   "(?<![A-Za-z_\\d])-?\\d+(\\.\\d+)?",
                                   NULL);
    g_once_init_leave(&compiled, 1);
}

static char *line_around(const char *text, size_t size, size_t place) {
    compile_patterns();
    const char *before = memrchr(text, '\n', place), *start = before ? before + 1 : text;
    const char *after = memchr(text + place, '\n', size - place);
    size_t length = (after ? after : text + size) - start;
    g_autofree char *line = g_strndup(start, MIN(length, 8 * LONGEST_LINE));
    g_autofree char *plain = g_regex_replace_literal(patterns.colour, line, -1, 0, "", 0, NULL);
    g_autofree char *steady = g_regex_replace_literal(patterns.varying, plain, -1, 0, "N", 0, NULL);
    g_strstrip(steady);
    return g_utf8_make_valid(steady, (gssize)strnlen(steady, LONGEST_LINE));
}

static char *line_matching(const char *text, size_t size, const GRegex *pattern) {
    g_autoptr(GMatchInfo) match = NULL;
    int start;
    bool found = g_regex_match_full(pattern, text ? text : "", (gssize)size, 0, 0, &match, NULL) &&
                 g_match_info_fetch_pos(match, 0, &start, NULL);
    return found ? line_around(text ? text : "", size, start) : NULL;
}

char *signature_of_match(GBytes *output, const GRegex *match) {
    return line_matching(g_bytes_get_data(output, NULL), g_bytes_get_size(output), match);
}

char *signature_of_complaint(GBytes *output) {
    compile_patterns();
    size_t size;
    const char *text = g_bytes_get_data(output, &size);
    size_t searched = MIN(size, SEARCHED_BYTES);
    char *line = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(complaints) && size && !line; i++)
        line = line_matching(text + size - searched, searched, patterns.complaints[i]);
    return line;
}

char *signature_of_last_line(GBytes *output) {
    size_t size;
    const char *text = g_bytes_get_data(output, &size);
    while (true) {
        while (size && g_ascii_isspace(text[size - 1]))
            size--;
        if (!size)
            return NULL;
        g_autofree char *line = line_around(text, size, size);
        const char *before = memrchr(text, '\n', size);
        if (!before || !g_regex_match(patterns.farewell, line, 0, NULL))
            return g_steal_pointer(&line);
        size = before - text;
    }
}
