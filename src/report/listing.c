#include "report/listing.h"

#include <string.h>

/* The first that matches a line gives its tone. */
static const struct {
    line_tone tone;
    const char *pattern;
} tones[] = {
    {LINE_MARKED, "^\\s*(!|=>|>|→) "},
    {LINE_NOTED, "^\\s*(- (holds|locked|waiting|parking)|It holds) | (<--?|←) "},
    {LINE_MINOR, "^\\s*((at |[jJ]  )?(java|jdk|sun)\\.[a-z]|(…|\\.\\.\\.)( |$)|[#;]+ )"},
    {LINE_HEADING, "^Threads? \\d|^\\S+:$"},
    {LINE_JAVA, "^[jJ]  "},
    {LINE_COMMAND, "^(\\$|inquest|java|jcmd|git|gdb|cvise|cd|make|\\S*\\b(g?cc|[gc]\\+\\+|"
                   "clang(\\+\\+)?)(-\\d+)?) \\S"},
};

#define ASIDE                                                                                      \
    "\\s;+ .*$|  +\\S+\\.\\w+:\\d+$| ?\\([^()]*(\\.\\w+:\\d+|\\.so|inlined|Native Method|Unknown " \
    "Source)[^()]*\\)$"

enum {
    LONGEST_READ = 1000 /* bytes of a line; a longer one is no frame or instruction */
};

static GRegex *compiled(GRegex **slot, const char *pattern) {
    if (!*slot)
        *slot = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    return *slot;
}

/* A list of options starts with dashes too, but has no context between them. */
bool listing_is_diff(const report_table *listing) {
    bool has_dash = false, has_context = false;
    for (size_t row = 0; row < listing->row_count; row++) {
        const char *line = report_cell(listing, row, 0)->text;
        if (line[0] == '+' || (line[0] == '-' && g_ascii_isspace(line[1])))
            return true;
        has_dash |= line[0] == '-';
        has_context |= line[0] == ' ' || line[0] == '@';
    }
    return has_dash && has_context;
}

static line_tone tone_of(const char *line, size_t length, bool is_diff) {
    static GRegex *regexes[G_N_ELEMENTS(tones)];
    if (is_diff && *line && strchr("+-@", *line))
        return *line == '+' ? LINE_ADDED : *line == '-' ? LINE_REMOVED : LINE_HEADING;
    for (size_t i = 0; i < G_N_ELEMENTS(tones); i++) {
        if (g_regex_match_full(compiled(&regexes[i], tones[i].pattern), line, (gssize)length, 0, 0,
                               NULL, NULL))
            return tones[i].tone;
    }
    return LINE_PLAIN;
}

listing_line listing_line_at(const report_table *listing, size_t row, bool is_diff) {
    static GRegex *aside;
    const char *text = report_cell(listing, row, 0)->text;
    size_t length = strlen(text);
    listing_line line = {tone_of(text, MIN(length, LONGEST_READ), is_diff), text, text + length};
    g_autoptr(GMatchInfo) match = NULL;
    int start = 0;
    if (line.tone != LINE_COMMAND && line.tone != LINE_MARKED && length <= LONGEST_READ &&
        g_regex_match(compiled(&aside, ASIDE), text, 0, &match) &&
        g_match_info_fetch_pos(match, 0, &start, NULL))
        line.aside = text + start;
    return line;
}

const char *line_tone_name(line_tone tone) {
    static const char *const names[] = {
        [LINE_PLAIN] = "",          [LINE_ADDED] = "added",   [LINE_REMOVED] = "removed",
        [LINE_HEADING] = "heading", [LINE_MARKED] = "marked", [LINE_NOTED] = "noted",
        [LINE_JAVA] = "java",       [LINE_MINOR] = "minor",   [LINE_COMMAND] = "shell"};
    return names[tone];
}
