/* Regular expressions on what programs print: ^ and $ match at each line, and the text need not be
 * UTF-8. */
#ifndef INQUEST_PROCESS_PATTERNS_H
#define INQUEST_PROCESS_PATTERNS_H

#include <glib.h>

GRegex *pattern_new(const char *pattern, GError **error);

/* That group of the first match, for the caller to free, or NULL. */
char *pattern_first(const char *pattern, const char *text, int group);

/* for (EACH_MATCH(match, regex, text)), where `match` is a GMatchInfo. */
#define EACH_MATCH(match, regex, text)                                                             \
    g_autoptr(GMatchInfo) match = pattern_search(regex, text);                                     \
    g_match_info_matches(match);                                                                   \
    g_match_info_next(match, NULL)
GMatchInfo *pattern_search(const GRegex *regex, const char *text);

#endif
