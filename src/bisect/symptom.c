#include "bisect/symptom.h"

/* Without those with a digit or a slash: counts, addresses and paths change from run to run. */
static GHashTable *lasting_words(const char *text) {
    GHashTable *lasting = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(GStrv) words = g_regex_split_simple("[^\\w/.$-]+", text, G_REGEX_RAW, 0);
    for (char **word = words; *word; word++) {
        if (**word && !strpbrk(*word, "0123456789/"))
            g_hash_table_add(lasting, g_strdup(*word));
    }
    return lasting;
}

static gboolean is_among(void *word, G_GNUC_UNUSED void *value, void *words) {
    return g_hash_table_contains(words, word);
}

/* Over two thirds of the longer one's words are in both. */
static bool say_the_same(const char *first, const char *second) {
    g_autoptr(GHashTable) these = lasting_words(first);
    g_autoptr(GHashTable) those = lasting_words(second);
    unsigned most = MAX(g_hash_table_size(these), g_hash_table_size(those));
    unsigned shared = g_hash_table_foreach_remove(these, is_among, those);
    return shared == most || 3 * shared > 2 * most;
}

bool symptom_is_sought(const GArray *sought, const bisect_run *failure) {
    const char *said = NULL;
    for (guint i = 0; i < sought->len; i++) {
        const bisect_run *known = &g_array_index(sought, bisect_run, i);
        if (!g_str_equal(known->manner, failure->manner))
            continue;
        if (say_the_same(known->detail, failure->detail) ||
            (said && !say_the_same(said, known->detail)))
            return true;
        said = known->detail;
    }
    return false;
}

const bisect_run *symptom_odd_one(const GArray *sought) {
    const bisect_run *all = (const bisect_run *)sought->data;
    for (guint i = 1; i < sought->len; i++) {
        if (!g_str_equal(all->manner, all[i].manner) || !say_the_same(all->detail, all[i].detail))
            return &all[i];
    }
    return NULL;
}

char *symptom_text(const bisect_run *failure) {
    return g_strconcat(failure->manner, *failure->detail ? ": " : "", failure->detail, NULL);
}
