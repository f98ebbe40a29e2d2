/* For commands that a report suggests. */
#ifndef INQUEST_REPORT_SHELL_H
#define INQUEST_REPORT_SHELL_H

#include <glib.h>

/* The text as one word of a shell command, quoted only if it must be. The caller frees it. */
static inline char *shell_word(const char *text) {
    return g_regex_match_simple("^[\\w./:=,+@%-]+\\z", text, G_REGEX_RAW, 0) ? g_strdup(text)
                                                                             : g_shell_quote(text);
}

#endif
