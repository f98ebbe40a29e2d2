#include "process/words.h"

#include <string.h>

void add_words(GStrvBuilder *list, const char *const *words) {
    for (; words && *words; words++)
        g_strv_builder_add(list, *words);
}

char **joined_words(const char *const *first, const char *const *second) {
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    add_words(list, first);
    add_words(list, second);
    return g_strv_builder_end(list);
}

bool starts_with_any_word(const char *text, const char *const *words) {
    while (*words && !g_str_has_prefix(text, *words))
        words++;
    return *words;
}

int compare_words(const void *first, const void *second) {
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

char *digest_words(const char *const *words) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    for (; *words; words++)
        g_checksum_update(sum, (const guchar *)*words, (gssize)strlen(*words) + 1);
    return g_strndup(g_checksum_get_string(sum), 32);
}

char *enumerate_words(const char *const *words, unsigned most) {
    unsigned count = g_strv_length((char **)words);
    GString *text = g_string_new(*words);
    for (unsigned i = 1; i < MIN(count, most); i++)
        g_string_append_printf(text, "%s%s", i + 1 < count ? ", " : " and ", words[i]);
    if (count > most)
        g_string_append_printf(text, " and %u more", count - most);
    return g_string_free(text, FALSE);
}
