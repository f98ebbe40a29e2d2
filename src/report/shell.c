#include "report/shell.h"
#include "report/unicode.h"

#include <stdbool.h>
#include <string.h>

static bool can_be_shown(const char *text) {
    g_autofree char *printable = g_utf8_validate(text, -1, NULL) ? unicode_printable(text) : NULL;
    return g_strcmp0(printable, text) == 0;
}

/* Not every shell has $'...'. A substitution drops its last newlines, so those stay outside. */
static char *spelled_out(const char *text) {
    const char *end = text + strlen(text);
    while (end > text && end[-1] == '\n')
        end--;
    GString *word = g_string_new("\"$(printf '");
    for (const char *at = text; at < end; at++) {
        if (*at == '\n')
            g_string_append(word, "\\n");
        else if (g_ascii_isprint(*at) && !strchr(at == text ? "-'\\%!" : "'\\%!", *at))
            g_string_append_c(word, *at);
        else
            g_string_append_printf(word, "\\%03o", (unsigned char)*at);
    }
    g_string_append_printf(word, "')%s\"", end);
    return g_string_free(word, FALSE);
}

char *shell_word(const char *text) {
    if (*text && !text[strspn(text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_./:=,+@%-")])
        return g_strdup(text);
    return can_be_shown(text) ? g_shell_quote(text) : spelled_out(text);
}

char *shell_line(const char *const *words) {
    GString *line = g_string_new(NULL);
    for (; *words; words++) {
        g_autofree char *word = shell_word(*words);
        g_string_append_printf(line, "%s%s", line->len ? " " : "", word);
    }
    return g_string_free(line, FALSE);
}
