#include "bisect/commits/luggage.h"
#include "bisect/commits/git.h"
#include "bisect/commits/mentions.h"
#include "bisect/inputs.h"
#include "process/files.h"
#include "process/patterns.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct piece {
    char *place; /* under the root */
    GBytes *contents;
    mode_t mode;
    bool overrides, is_used;
} piece;

struct luggage {
    char *root, *top; /* the user's, each ending with a slash */
    GArray *pieces;
};

static void clear_piece(void *element) {
    piece *self = element;
    g_free(self->place);
    g_bytes_unref(self->contents);
}

void luggage_free(luggage *self) {
    g_array_unref(self->pieces);
    g_free(self->root);
    g_free(self->top);
    g_free(self);
}

const char *luggage_top(const luggage *self) {
    return self->top + strlen(self->root);
}

static bool pack(luggage *self, const char *path, bool overrides, GError **error) {
    struct stat file;
    char *contents = NULL;
    gsize size = 0;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return true;
    if (!g_file_get_contents(path, &contents, &size, error))
        return false;
    piece added = {g_strdup(path + strlen(self->root)), g_bytes_new_take(contents, size),
                   file.st_mode & 0777, .overrides = overrides};
    g_array_append_val(self->pieces, added);
    return true;
}

static bool pack_all(luggage *self, const char *path, GError **error) {
    g_autoptr(GDir) directory =
        g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open(path, 0, NULL);
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        g_autofree char *child = g_build_filename(path, name, NULL);
        if (!g_str_equal(name, ".git") && !pack_all(self, child, error))
            return false;
    }
    return pack(self, path, true, error);
}

static bool is_compiled(const char *path) {
    char start[4] = {0};
    FILE *file = fopen(path, "re");
    bool has_start = file && fread(start, sizeof start, 1, file) == 1;
    if (file)
        fclose(file);
    return has_start &&
           (memcmp(start, "\177ELF", 4) == 0 || memcmp(start, "\xca\xfe\xba\xbe", 4) == 0 ||
            memcmp(start, "!<ar", 4) == 0);
}

static void add_listed(GHashTable *paths, const char *top, const char *const *arguments) {
    g_auto(GStrv) names = git_list(top, NULL, arguments);
    for (char **name = names; *name; name++)
        g_hash_table_add(paths, g_strconcat(top, *name, NULL));
}

/* Untracked, or only staged. */
static GHashTable *new_files(const char *top) {
    GHashTable *paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    add_listed(paths, top, WORD_LIST("ls-files", "-z", "--others", "--exclude-standard"));
    add_listed(
        paths, top,
        WORD_LIST("diff-index", "-z", "--cached", "--name-only", "--diff-filter=A", "HEAD", "--"));
    return paths;
}

/* Without touching the index, which `git diff` would refresh. */
static bool is_committed(const luggage *self, const char *path) {
    g_autofree char *name = g_strconcat("HEAD:", path + strlen(self->top), NULL);
    g_autofree char *then = git_ask(NULL, "rev-parse", "--verify", "--quiet", name);
    g_autofree char *now = git_ask(NULL, "hash-object", "--", path);
    return then && g_strcmp0(then, now) == 0;
}

static bool pack_named(luggage *self, const char *const *commands, bool looks_outside,
                       GError **error) {
    g_autoptr(GHashTable) scripts = inputs_scripts_of(commands);
    g_autoptr(GHashTable) fresh = new_files(self->top);
    g_auto(GStrv) named = inputs_named_by(commands);
    for (char **path = named; *path; path++) {
        bool is_script = g_hash_table_contains(scripts, *path);
        bool is_inside = g_str_has_prefix(*path, self->top);
        bool is_wanted = is_inside ? is_script || g_hash_table_contains(fresh, *path)
                                   : looks_outside && g_str_has_prefix(*path, self->root);
        /* A program right beside the repository is a tool, and one deeper down a build's. */
        bool is_tool = is_wanted && !is_inside && !strchr(*path + strlen(self->root), '/');
        if (is_wanted && (is_tool || !is_compiled(*path)) &&
            !pack(self, *path, is_inside && is_script && !is_committed(self, *path), error))
            return false;
    }
    return true;
}

static char *with_slash(const char *path) {
    return g_strconcat(path, g_str_has_suffix(path, "/") ? "" : "/", NULL);
}

/* Raises the root to the highest ../.. in the texts. Returns whether any leaves the work tree. */
static bool make_room(luggage *self, const char *const *texts) {
    g_autoptr(GRegex) ascent = g_regex_new("(\\.\\./)+", G_REGEX_RAW, 0, NULL);
    bool leaves = false;
    for (; texts && *texts; texts++) {
        for (EACH_MATCH(match, ascent, *texts)) {
            g_autofree char *dots = g_match_info_fetch(match, 0);
            g_autofree char *place = g_canonicalize_filename(dots, NULL);
            g_autofree char *directory = with_slash(place);
            leaves |= !g_str_has_prefix(directory, self->top);
            if (g_str_has_prefix(self->root, directory))
                self->root[strlen(directory)] = '\0';
        }
    }
    return leaves;
}

luggage *luggage_pack(const char *top, const char *const *commands, const char *const *carried,
                      GError **error) {
    g_autoptr(luggage) self = g_new0(luggage, 1);
    g_autofree char *parent = g_path_get_dirname(top);
    *self =
        (luggage){with_slash(parent), with_slash(top), g_array_new(FALSE, FALSE, sizeof(piece))};
    g_array_set_clear_func(self->pieces, clear_piece);
    make_room(self, carried);
    if (!pack_named(self, commands, make_room(self, commands), error))
        return NULL;
    for (; carried && *carried; carried++) {
        g_autofree char *path = g_canonicalize_filename(*carried, NULL);
        const char *fault =
            access(path, F_OK) != 0 ? g_strerror(errno)
            : !g_str_has_prefix(path, self->root)
                ? "it is far from the repository, so name it in the test by its full path"
                : NULL;
        if (fault)
            g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "--carry %s: %s", *carried,
                        fault);
        if (fault || !pack_all(self, path, error))
            return NULL;
    }
    return g_steal_pointer(&self);
}

/* A commit may have a link where the user has a directory, and that could lead anywhere. */
static void make_way(const char *root, const char *place) {
    for (const char *slash = place; (slash = strchr(slash + 1, '/'));) {
        g_autofree char *directory = g_strdup_printf("%s/%.*s", root, (int)(slash - place), place);
        unlink(directory);
        mkdir(directory, 0777);
    }
}

bool luggage_unpack(luggage *self, const char *root, const GRegex *mention, GError **error) {
    g_autofree char *tree = g_canonicalize_filename(luggage_top(self), root);
    for (guint i = 0; i < self->pieces->len; i++) {
        piece *each = &g_array_index(self->pieces, piece, i);
        g_autofree char *path = g_build_filename(root, each->place, NULL);
        if (!each->overrides && access(path, F_OK) == 0)
            continue;
        each->is_used = true;
        make_way(root, each->place);
        gsize size = 0;
        const char *contents = g_bytes_get_data(each->contents, &size);
        if (!write_file(path, contents, (gssize)size, (int)each->mode, error) ||
            (!mentions_redirect_file(mention, path, tree, error) && *error))
            return false;
    }
    return true;
}

GStrv luggage_used(const luggage *self) {
    g_autoptr(GStrvBuilder) used = g_strv_builder_new();
    g_autoptr(GString) up = g_string_new(NULL);
    for (const char *slash = luggage_top(self); (slash = strchr(slash, '/')); slash++)
        g_string_append(up, "../");
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < self->pieces->len; i++) {
        const piece *each = &g_array_index(self->pieces, piece, i);
        g_autofree char *name = g_str_has_prefix(each->place, luggage_top(self))
                                    ? g_strdup(each->place + strlen(luggage_top(self)))
                                    : g_strconcat(up->str, each->place, NULL);
        if (each->is_used && g_hash_table_add(seen, each->place))
            g_strv_builder_add(used, name);
    }
    return g_strv_builder_end(used);
}
