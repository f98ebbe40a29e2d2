#include "process/patterns.h"

GRegex *pattern_new(const char *pattern, GError **error) {
    return g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, error);
}

GMatchInfo *pattern_search(const GRegex *regex, const char *text) {
    GMatchInfo *match = NULL;
    g_regex_match(regex, text, 0, &match);
    return match;
}

char *pattern_first(const char *pattern, const char *text, int group) {
    g_autoptr(GRegex) regex = pattern_new(pattern, NULL);
    g_autoptr(GMatchInfo) match = pattern_search(regex, text);
    return g_match_info_matches(match) ? g_match_info_fetch(match, group) : NULL;
}
