#include "redact/shapes.h"

#include <string.h>

enum {
    LONGEST_TEXT = 8 << 10 /* the VM's lines are shorter, and matching takes memory for each byte */
};

/* How much of the text matches, or -1. */
static int matched_length(redactor *self, const char *text, const char *shape) {
    GRegex *regex = g_hash_table_lookup(self->shapes, shape);
    if (!regex) {
        regex =
            g_regex_new(shape, G_REGEX_RAW | G_REGEX_ANCHORED | G_REGEX_DOLLAR_ENDONLY, 0, NULL);
        g_hash_table_insert(self->shapes, (void *)shape, regex);
    }
    g_autoptr(GMatchInfo) match = NULL;
    int end = -1;
    if (text && strlen(text) <= LONGEST_TEXT && g_regex_match(regex, text, 0, &match))
        g_match_info_fetch_pos(match, 0, NULL, &end);
    return end;
}

const char *shape_start(redactor *self, const char *text, const char *shape) {
    int length = matched_length(self, text, shape);
    return length < 0 ? NULL : g_string_chunk_insert_len(self->texts, text, length);
}

const char *shape_or_alias(redactor *self, const char *text, const char *shape, const char *stem) {
    return matched_length(self, text, shape) == (int)strlen(text)
               ? text
               : alias_numbered(self, stem, text);
}

bool shape_write(redactor *self, const char *text, const char *shape) {
    int length = matched_length(self, text, shape);
    if (length >= 0)
        fprintf(self->out, "%.*s\n", length, text);
    return length >= 0;
}
