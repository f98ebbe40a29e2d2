#include "bisect/commits/range.h"
#include "bisect/commits/git.h"

bool commit_range_read(commit_range *self, const char *origin, const char *excluded,
                       const char *newest, bool first_parent_only, GError **error) {
    g_autofree char *text = git_ask(error, "rev-list", "--topo-order", "--reverse", "--parents",
                                    first_parent_only ? "--first-parent" : "--parents", newest,
                                    "--not", excluded, "--");
    if (!text)
        return false;
    self->commits = g_ptr_array_new_with_free_func(g_free);
    self->first_parent = g_array_new(FALSE, TRUE, sizeof(unsigned));
    self->parents = g_array_new(FALSE, FALSE, sizeof(unsigned));
    g_ptr_array_add(self->commits, g_strdup(origin));
    g_array_set_size(self->first_parent, 2);

    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) hashes = g_strsplit(*line, " ", -1);
        guint start = self->parents->len;
        for (guint i = 1; hashes[i] && !(first_parent_only && i > 1); i++) {
            unsigned parent = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, hashes[i]));
            if (parent)
                g_array_append_val(self->parents, parent);
        }
        if (self->parents->len == start)
            g_array_append_vals(self->parents, (unsigned[]){0}, 1);
        g_array_append_val(self->first_parent, self->parents->len);
        char *commit = g_strdup(hashes[0]);
        g_hash_table_insert(numbers, commit, GUINT_TO_POINTER(self->commits->len));
        g_ptr_array_add(self->commits, commit);
    }
    return true;
}

void commit_range_clear(commit_range *self) {
    g_clear_pointer(&self->commits, g_ptr_array_unref);
    g_clear_pointer(&self->first_parent, g_array_unref);
    g_clear_pointer(&self->parents, g_array_unref);
}

bisect_history commit_range_history(const commit_range *self) {
    return (bisect_history){self->commits->len, (unsigned *)self->first_parent->data,
                            (unsigned *)self->parents->data, .noun = "commits"};
}

char *commit_resolve(const char *name, GError **error) {
    /* In two steps, since a name such as :/text would swallow the suffix. */
    g_autofree char *object = *name == '-' || *name == '^'
                                  ? NULL
                                  : git_ask(NULL, "rev-parse", "--verify", "--quiet", name);
    g_autofree char *peeled = g_strconcat(object, "^{commit}", NULL);
    char *commit = peeled ? git_ask(NULL, "rev-parse", "--verify", "--quiet", peeled) : NULL;
    if (!commit)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT, "this repository has no commit `%s`",
                    name);
    return commit;
}

char *commit_format(const char *commit, const char *format) {
    g_autofree char *option = g_strconcat("--format=", format, NULL);
    g_autofree char *text = git_ask(NULL, "rev-list", "--max-count=1", "--encoding=UTF-8",
                                    "--date=short", "--abbrev=10", option, commit, "--");
    const char *header_end = text ? strchr(text, '\n') : NULL;
    return g_strdup(header_end ? header_end + 1 : "");
}

GStrv commit_parents(const char *commit) {
    g_autofree char *parents = commit_format(commit, "%P");
    return g_strsplit(parents, " ", -1);
}
