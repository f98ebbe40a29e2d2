#include "bisect/flags/changes.h"

#include "bisect/flags/secrets.h"
#include "process/words.h"
#include "report/shell.h"

typedef struct comparison {
    const settings *good, *bad;
    const root_pairs *roots;
    const setting **partners; /* the good setting for each bad one, or NULL */
    bool *is_matched;         /* each good one */
    GArray *changes;
} comparison;

static const setting *setting_at(const settings *some, guint index) {
    return &g_array_index(some->all, setting, index);
}

static const setting *unmatched(const comparison *self, const setting *good) {
    return good && !self->is_matched[good - setting_at(self->good, 0)] ? good : NULL;
}

static bool is_written_alike(const setting *a, const setting *b) {
    return g_str_equal(a->words[0], b->words[0]) && g_strcmp0(a->words[1], b->words[1]) == 0;
}

static const setting *by_key(const comparison *self, const setting *bad) {
    return unmatched(self, settings_find(self->good, bad->key));
}

static const setting *by_moved_key(const comparison *self, const setting *bad) {
    const setting *found = NULL;
    for (guint i = 0; i < self->roots->len && !found; i++) {
        const root_pair *root = self->roots->pdata[i];
        g_autofree char *path = bad->path ? root_pair_move_path(root, bad->path) : NULL;
        g_autofree char *key = path ? g_strconcat(bad->option, " ", path, NULL)
                                    : root_pair_move_mentions(root, bad->key);
        found = key ? unmatched(self, settings_find(self->good, key)) : NULL;
    }
    return found;
}

/* For where a log leaves the directory in doubt. */
static const setting *by_words(const comparison *self, const setting *bad) {
    for (guint i = 0; bad->path && i < self->good->all->len; i++) {
        if (!self->is_matched[i] && is_written_alike(setting_at(self->good, i), bad))
            return setting_at(self->good, i);
    }
    return NULL;
}

typedef const setting *partner_finder(const comparison *self, const setting *bad);

static void match(comparison *self, partner_finder *find) {
    for (guint i = 0; i < self->bad->all->len; i++) {
        if (!self->partners[i] && (self->partners[i] = find(self, setting_at(self->bad, i))))
            self->is_matched[self->partners[i] - setting_at(self->good, 0)] = true;
    }
}

static bool is_alike(const root_pairs *roots, const char *good, const char *bad) {
    bool is_same = g_str_equal(good, bad);
    for (guint i = 0; i < roots->len && !is_same; i++) {
        g_autofree char *moved = root_pair_move_mentions(roots->pdata[i], bad);
        is_same = moved && g_str_equal(moved, good);
    }
    return is_same;
}

/* Adds a setting to one side of a change. */
static void spell(flag_change *change, char **side, const setting *flag) {
    for (size_t i = 0; flag && flag->words[i]; i++) {
        g_autofree char *hidden = flag_without_secret(flag->words[i]);
        g_autofree char *word = hidden ? g_strdup(hidden) : shell_word(flag->words[i]);
        g_autofree char *before = *side;
        *side = before ? g_strconcat(before, " ", word, NULL) : g_strdup(word);
        change->is_hidden |= hidden != NULL;
    }
}

static void add_change(comparison *self, setting_kind kind, const setting *good,
                       const setting *bad) {
    flag_change change = {.kind = kind};
    spell(&change, &change.good, good);
    spell(&change, &change.bad, bad);
    g_array_append_val(self->changes, change);
}

static int by_address(const void *a, const void *b) {
    const char *first = *AS_WORDS(a), *second = *AS_WORDS(b);
    return (first > second) - (first < second);
}

/* Shows the stretch in which the flags that both builds have stand in another order. */
static void compare_order(comparison *self, const char *sequence) {
    g_autoptr(GPtrArray) good = g_ptr_array_new();
    g_autoptr(GPtrArray) bad = g_ptr_array_new();
    for (guint i = 0; i < self->bad->all->len; i++) {
        if (self->partners[i] && g_strcmp0(setting_at(self->bad, i)->sequence, sequence) == 0) {
            g_ptr_array_add(good, (void *)self->partners[i]);
            g_ptr_array_add(bad, (void *)setting_at(self->bad, i));
        }
    }
    g_autoptr(GPtrArray) in_order = g_ptr_array_copy(good, NULL, NULL);
    g_ptr_array_sort(in_order, by_address);
    guint start = 0, end = good->len;
    while (start < end && good->pdata[start] == in_order->pdata[start])
        start++;
    while (start < end && good->pdata[end - 1] == in_order->pdata[end - 1])
        end--;
    if (start == end)
        return;
    flag_change change = {((const setting *)good->pdata[start])->kind, .is_order = true};
    for (guint i = start; i < end; i++) {
        spell(&change, &change.good, in_order->pdata[i]);
        spell(&change, &change.bad, bad->pdata[i]);
    }
    g_array_append_val(self->changes, change);
}

static void compare_settings(comparison *self) {
    match(self, by_key);
    match(self, by_moved_key);
    match(self, by_words);
    g_autoptr(GHashTable) sequences = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < self->bad->all->len; i++) {
        const setting *good = self->partners[i], *bad = setting_at(self->bad, i);
        if (!good || (!bad->path && !is_alike(self->roots, good->meaning, bad->meaning)))
            add_change(self, bad->kind, good, bad);
        if (bad->sequence && g_hash_table_add(sequences, (void *)bad->sequence))
            compare_order(self, bad->sequence);
    }
    for (guint i = 0; i < self->good->all->len; i++) {
        if (!self->is_matched[i])
            add_change(self, setting_at(self->good, i)->kind, setting_at(self->good, i), NULL);
    }
}

/* A name that was looked up in $PATH may be any program of that name. */
static void compare_compilers(comparison *self, const step_pair *pair) {
    const char *good = pair->good->command->compiler, *bad = pair->bad->command->compiler;
    g_autofree char *good_name = g_path_get_basename(good);
    g_autofree char *bad_name = g_path_get_basename(bad);
    bool is_looked_up = !strchr(good, '/') || !strchr(bad, '/');
    if (!g_str_equal(is_looked_up ? good_name : good, is_looked_up ? bad_name : bad))
        add_change(self, SETTING_COMPILER, &(setting){.words = {good}}, &(setting){.words = {bad}});
}

static void clear_change(void *data) {
    flag_change *change = data;
    g_free(change->good);
    g_free(change->bad);
}

static int rank(const flag_change *change) {
    const char *flag = change->bad ? change->bad : change->good;
    return (int)change->kind * 2 + !g_str_has_prefix(flag, "-O");
}

static int by_rank(const void *a, const void *b) {
    return rank(a) - rank(b);
}

GArray *flag_changes_of(const step_pair *pair, const root_pairs *roots) {
    g_autoptr(settings) good = settings_of(pair->good);
    g_autoptr(settings) bad = settings_of(pair->bad);
    g_autofree const setting **partners = g_new0(const setting *, bad->all->len + 1);
    g_autofree bool *is_matched = g_new0(bool, good->all->len + 1);
    comparison self = {good,     bad,        roots,
                       partners, is_matched, g_array_new(FALSE, FALSE, sizeof(flag_change))};
    g_array_set_clear_func(self.changes, clear_change);
    if (!pair->good->is_link || pair->good->command->source_count == 0)
        compare_compilers(&self, pair);
    compare_settings(&self);
    g_array_sort(self.changes, by_rank);
    return self.changes;
}
