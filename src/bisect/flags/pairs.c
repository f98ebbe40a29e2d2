/*
 * Files pair up by the ends of their paths, longest match first. The starts that are left over say
 * where each build keeps its sources, and the objects' paths say where it builds. That then undoes
 * the pairs that only share a name, such as net/util.c and disk/util.c.
 */
#include "bisect/flags/pairs.h"

enum {
    LONGEST_MATCH = 16,     /* components */
    MOST_CANDIDATES = 4096, /* pairs of steps with one name that are worth scoring */
};

/* The last `count` components, or NULL if there are fewer. */
static const char *path_end(const char *path, unsigned count) {
    for (const char *at = path + strlen(path); at > path; at--) {
        if (at[-1] == '/' && --count == 0)
            return at;
    }
    return count == 1 && *path != '/' ? path : NULL;
}

typedef struct candidate {
    guint good, bad;
    int likeness;
} candidate;

/* For a source that is compiled several times, as for a static and a shared library. */
static int likeness(const log_step *good, const log_step *bad) {
    int score = 0;
    for (unsigned count = 1; count <= LONGEST_MATCH; count++) {
        const char *a = path_end(good->output, count), *b = path_end(bad->output, count);
        score += a && b && g_str_equal(a, b) ? 1000 : 0;
    }
    g_autoptr(GHashTable) words = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_ARGUMENT(each, good->command)
    g_hash_table_add(words, (void *)(each->value ? each->value : each->name));
    EACH_ARGUMENT(each, bad->command)
    score += g_hash_table_contains(words, each->value ? each->value : each->name) ? 2 : -1;
    return score - (int)good->command->argument_count;
}

static int by_likeness(const void *a, const void *b) {
    return ((const candidate *)b)->likeness - ((const candidate *)a)->likeness;
}

/* The steps whose paths end alike, as indices. */
typedef struct namesakes {
    GArray *good, *bad;
} namesakes;

static void free_namesakes(void *data) {
    namesakes *each = data;
    g_array_unref(each->good);
    g_array_unref(each->bad);
    g_free(each);
}

typedef struct matching {
    const GPtrArray *good, *bad;
    const log_step **partners; /* of each good step */
    bool *is_taken;            /* each bad step */
} matching;

static void pair_namesakes(matching *self, const namesakes *group) {
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(candidate));
    size_t count = (size_t)group->good->len * group->bad->len;
    bool is_in_order = count == 1 || count > MOST_CANDIDATES;
    for (guint i = 0; i < group->good->len; i++) {
        guint end = is_in_order ? MIN(i + 1, group->bad->len) : group->bad->len;
        for (guint j = is_in_order ? i : 0; j < end; j++) {
            candidate each = {g_array_index(group->good, guint, i),
                              g_array_index(group->bad, guint, j), 0};
            if (!is_in_order)
                each.likeness = likeness(self->good->pdata[each.good], self->bad->pdata[each.bad]);
            g_array_append_val(candidates, each);
        }
    }
    g_array_sort(candidates, by_likeness);
    for (guint i = 0; i < candidates->len; i++) {
        candidate each = g_array_index(candidates, candidate, i);
        if (!self->partners[each.good] && !self->is_taken[each.bad]) {
            self->partners[each.good] = self->bad->pdata[each.bad];
            self->is_taken[each.bad] = true;
        }
    }
}

static void pair_by_end(matching *self, unsigned components) {
    g_autoptr(GHashTable) groups =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_namesakes);
    for (guint i = 0; i < self->good->len; i++) {
        const char *end = path_end(((const log_step *)self->good->pdata[i])->file, components);
        if (!end || self->partners[i])
            continue;
        namesakes *group = g_hash_table_lookup(groups, end);
        if (!group) {
            group = g_new(namesakes, 1);
            *group = (namesakes){g_array_new(FALSE, FALSE, sizeof(guint)),
                                 g_array_new(FALSE, FALSE, sizeof(guint))};
            g_hash_table_insert(groups, (void *)end, group);
        }
        g_array_append_val(group->good, i);
    }
    for (guint i = 0; i < self->bad->len; i++) {
        const char *end = path_end(((const log_step *)self->bad->pdata[i])->file, components);
        namesakes *group = end && !self->is_taken[i] ? g_hash_table_lookup(groups, end) : NULL;
        if (group)
            g_array_append_val(group->bad, i);
    }
    GHashTableIter all;
    g_hash_table_iter_init(&all, groups);
    for (void *group; g_hash_table_iter_next(&all, NULL, &group);)
        pair_namesakes(self, group);
}

static GArray *pair_by_name(const GPtrArray *good, const GPtrArray *bad) {
    g_autofree const log_step **partners = g_new0(const log_step *, good->len + 1);
    g_autofree bool *is_taken = g_new0(bool, bad->len + 1);
    for (unsigned components = LONGEST_MATCH; components; components--)
        pair_by_end(&(matching){good, bad, partners, is_taken}, components);
    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(step_pair));
    for (guint i = 0; i < good->len; i++)
        g_array_append_vals(pairs, &(step_pair){good->pdata[i], partners[i]}, 1);
    for (guint i = 0; i < bad->len; i++) {
        if (!is_taken[i])
            g_array_append_vals(pairs, &(step_pair){NULL, bad->pdata[i]}, 1);
    }
    return pairs;
}

static void vote_on_output(root_pairs *roots, const step_pair *pair) {
    root_pairs_vote(roots, pair->good->output, pair->bad->output);
    g_autofree char *good = path_resolve(pair->good->directory, "x");
    g_autofree char *bad = path_resolve(pair->bad->directory, "x");
    root_pairs_vote(roots, good, bad);
}

#define EACH_WHOLE_PAIR(pair, pairs)                                                               \
    for (guint index = 0; index < (pairs)->len; index++)                                           \
        for (step_pair *pair = &g_array_index(pairs, step_pair, index);                            \
             pair && pair->good && pair->bad; pair = NULL)

static void part_strangers(GArray *pairs) {
    g_autoptr(root_pairs) sources = root_pairs_new();
    g_autoptr(root_pairs) built = root_pairs_new();
    EACH_WHOLE_PAIR(pair, pairs)
    root_pairs_vote(sources, pair->good->file, pair->bad->file);
    root_pairs_settle(sources);
    EACH_WHOLE_PAIR(pair, pairs) {
        if (!root_pairs_separate(sources, pair->good->file, pair->bad->file))
            vote_on_output(built, pair);
    }
    root_pairs_settle(built);
    EACH_WHOLE_PAIR(pair, pairs) {
        if (root_pairs_separate(sources, pair->good->file, pair->bad->file) &&
            !root_pairs_match(built, pair->good->file, pair->bad->file)) {
            step_pair alone = {NULL, g_steal_pointer(&pair->bad)};
            g_array_append_val(pairs, alone);
        }
    }
}

log_pairs log_pairs_of(const build_log *good, const build_log *bad) {
    log_pairs self = {pair_by_name(good->compiles, bad->compiles),
                      pair_by_name(good->links, bad->links), root_pairs_new()};
    part_strangers(self.compiles);
    EACH_WHOLE_PAIR(pair, self.compiles) {
        root_pairs_vote(self.roots, pair->good->file, pair->bad->file);
        vote_on_output(self.roots, pair);
    }
    root_pairs_settle(self.roots);
    /* One program may have two names, as when both builds share a directory. */
    if (good->links->len == 1 && bad->links->len == 1) {
        g_array_set_size(self.links, 1);
        g_array_index(self.links, step_pair, 0).bad = bad->links->pdata[0];
    }
    return self;
}

void log_pairs_clear(log_pairs *self) {
    g_array_unref(self->compiles);
    g_array_unref(self->links);
    g_ptr_array_unref(self->roots);
}
