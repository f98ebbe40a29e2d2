#include "bisect/flags/paths.h"

#include "input/slice.h"

enum {
    MOST_CANDIDATES = 1024,
    MOST_ROOTS = 32,
};

static void append_components(GString *path, const char *more) {
    for (slice rest = slice_of(more), name; rest.length;) {
        if (!slice_cut(&rest, "/", &name)) {
            name = rest;
            rest.length = 0;
        }
        const char *slash = strrchr(path->str, '/'), *last = slash ? slash + 1 : path->str;
        if (slice_is(name, "..") && path->len && !g_str_equal(last, "..")) {
            g_string_truncate(path, slash ? MAX(slash - path->str, 1) : 0);
        } else if (name.length && !slice_is(name, ".")) {
            g_string_append(path, *last ? "/" : "");
            g_string_append_len(path, name.start, (gssize)name.length);
        }
    }
}

char *path_resolve(const char *directory, const char *path) {
    GString *whole = g_string_new(*path == '/' || *directory == '/' ? "/" : "");
    if (*path != '/')
        append_components(whole, directory);
    append_components(whole, path);
    return g_string_free(whole, FALSE);
}

static void free_pair(void *data) {
    root_pair *pair = data;
    g_free(pair->good);
    g_free(pair->bad);
    g_free(pair);
}

root_pairs *root_pairs_new(void) {
    return g_ptr_array_new_with_free_func(free_pair);
}

static void cut_common_end(slice *good, slice *bad) {
    size_t a = good->length, b = bad->length;
    while (a && b && good->start[a - 1] == bad->start[b - 1]) {
        a--;
        b--;
        if ((a == 0 || good->start[a - 1] == '/') && (b == 0 || bad->start[b - 1] == '/')) {
            good->length = a;
            bad->length = b;
        }
    }
}

static slice directory_of(slice path) {
    const char *slash = memrchr(path.start, '/', path.length);
    return slice_between(path.start, slash ? slash + 1 : path.start);
}

void root_pairs_vote(root_pairs *self, const char *good_path, const char *bad_path) {
    slice good = slice_of(good_path), bad = slice_of(bad_path);
    cut_common_end(&good, &bad);
    good = directory_of(good);
    bad = directory_of(bad);
    for (guint i = 0; i < self->len; i++) {
        root_pair *known = self->pdata[i];
        if (slice_is(good, known->good) && slice_is(bad, known->bad)) {
            known->votes++;
            return;
        }
    }
    root_pair first = {.votes = 1};
    if (self->len < MOST_CANDIDATES) {
        first.good = slice_dup(good);
        first.bad = slice_dup(bad);
        g_ptr_array_add(self, g_memdup2(&first, sizeof first));
    }
}

static int by_votes(const void *a, const void *b) {
    const root_pair *first = *(root_pair *const *)a, *second = *(root_pair *const *)b;
    return (first->votes < second->votes) - (first->votes > second->votes);
}

void root_pairs_settle(root_pairs *self) {
    g_ptr_array_sort(self, by_votes);
    g_ptr_array_set_size(self, (gint)MIN(self->len, MOST_ROOTS));
}

/* What follows the root, or NULL. */
static const char *below(const char *root, const char *path) {
    size_t length = strlen(root);
    if (length && strncmp(root, path, length - 1) == 0 && path[length - 1] == '\0')
        return "";
    return g_str_has_prefix(path, root) && (length || *path != '/') ? path + length : NULL;
}

char *root_pair_move_path(const root_pair *self, const char *bad) {
    const char *rest = below(self->bad, bad);
    return rest ? path_resolve(self->good, rest) : NULL;
}

bool root_pairs_match(const root_pairs *self, const char *good, const char *bad) {
    bool is_same = g_str_equal(good, bad);
    for (guint i = 0; i < self->len && !is_same; i++) {
        g_autofree char *moved = root_pair_move_path(self->pdata[i], bad);
        is_same = moved && g_str_equal(moved, good);
    }
    return is_same;
}

bool root_pairs_separate(const root_pairs *self, const char *good_path, const char *bad_path) {
    slice good = slice_of(good_path), bad = slice_of(bad_path);
    cut_common_end(&good, &bad);
    for (guint i = 0; i < self->len; i++) {
        const root_pair *root = self->pdata[i];
        if (good.length > strlen(root->good) && slice_starts(good, root->good) &&
            bad.length > strlen(root->bad) && slice_starts(bad, root->bad))
            return true;
    }
    return false;
}

char *root_pair_move_mentions(const root_pair *self, const char *bad) {
    if (*self->bad != '/' || *self->good != '/' || !self->bad[1])
        return NULL;
    g_autofree char *from = g_strndup(self->bad, strlen(self->bad) - 1);
    g_autofree char *to = g_strndup(self->good, strlen(self->good) - 1);
    if (!strstr(bad, from))
        return NULL;
    GString *moved = g_string_new(bad);
    g_string_replace(moved, from, to, 0);
    return g_string_free(moved, FALSE);
}
