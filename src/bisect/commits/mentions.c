#include "bisect/commits/mentions.h"
#include "bisect/commits/git.h"
#include "bisect/inputs.h"
#include "process/files.h"
#include "process/patterns.h"

#include <sys/stat.h>
#include <unistd.h>

enum {
    LARGEST_TEXT = 16 << 20
};

static void add_spellings(GString *pattern, const char *directory) {
    const char *home = g_get_home_dir();
    size_t length = strlen(home);
    bool is_at_home = g_str_has_prefix(directory, home) && directory[length] == '/';
    g_autofree char *start = g_regex_escape_string(home, -1);
    g_autofree char *rest = g_regex_escape_string(directory + (is_at_home ? length : 0), -1);
    if (is_at_home)
        g_string_append_printf(pattern, "(?:%s|~|\\$HOME|\\$[{(]HOME[})])", start);
    g_string_append(pattern, rest);
}

GRegex *mentions_of(const char *const *directories) {
    g_autoptr(GString) pattern = g_string_new("(?:^|[\\s=:;,|@'\"`(<>[{]|-[A-Z]|:-|file://)\\K(?:");
    for (; *directories; directories++) {
        add_spellings(pattern, *directories);
        g_string_append(pattern, directories[1] ? "|" : ")(?=$|[]/\\s:;,&|'\"`)<}])");
    }
    return pattern_new(pattern->str, NULL);
}

void mentions_redirect(const GRegex *mention, char **text, const char *to) {
    g_autofree char *old = *text;
    *text = g_regex_replace_literal(mention, old, -1, 0, to, 0, NULL);
}

/* Where the tree is /app or /src, "/app/login" may be part of an address, and "/src" of a path. */
static bool is_vague(const GMatchInfo *match, const char *to) {
    const char *text = g_match_info_get_string(match);
    int start = 0, end = 0;
    g_match_info_fetch_pos(match, 0, &start, &end);
    if (!start || !strchr("'\"`", text[start - 1]) || memrchr(text, '/', end) != text + start)
        return false;
    g_autofree char *entry =
        text[end] == '/' ? pattern_first("\\A/[\\w.+-]+", text + end, 0) : NULL;
    g_autofree char *path = g_strconcat(to, entry, NULL);
    return !entry || access(path, F_OK) != 0;
}

static gboolean redirect_unless_vague(const GMatchInfo *match, GString *result, void *to) {
    g_autofree char *written = g_match_info_fetch(match, 0);
    g_string_append(result, is_vague(match, to) ? written : to);
    return FALSE;
}

bool mentions_redirect_file(const GRegex *mention, const char *path, const char *to,
                            GError **error) {
    struct stat file;
    g_autofree char *text = g_file_read_link(path, NULL);
    gsize size = 0;
    if (lstat(path, &file) != 0 ||
        (!text && (!S_ISREG(file.st_mode) || file.st_size > LARGEST_TEXT ||
                   !g_file_get_contents(path, &text, &size, NULL) || strlen(text) != size)))
        return false;
    g_autofree char *changed =
        g_regex_replace_eval(mention, text, -1, 0, 0, redirect_unless_vague, (void *)to, NULL);
    if (!changed || g_str_equal(changed, text))
        return false;
    return S_ISLNK(file.st_mode) ? unlink(path) == 0 && symlink(changed, path) == 0
                                 : write_file(path, changed, -1, (int)file.st_mode & 0777, error);
}

static bool is_tracked(const GRegex *mention, const char *value, const char *top) {
    g_autofree char *path = g_regex_replace_literal(mention, value, -1, 0, top, 0, NULL);
    g_autofree char *files =
        git_ask(NULL, "--literal-pathspecs", "ls-files", "--error-unmatch", "--", path);
    return files;
}

GStrv mentions_redirect_variables(const GRegex *mention, GStrv environment, const char *top,
                                  const char *to) {
    g_autoptr(GStrvBuilder) left = g_strv_builder_new();
    for (char **variable = environment; *variable; variable++) {
        if (!strchr(*variable, '=') || !g_regex_match(mention, *variable, 0, NULL) ||
            g_regex_match_simple("^(_|HOME|(OLD)?PWD|XDG_\\w+)=", *variable, G_REGEX_RAW, 0))
            continue;
        g_auto(GStrv) pair = g_strsplit(*variable, "=", 2);
        bool is_list = g_regex_match_simple("^([A-Z]*|\\w*LIBRARY_)PATH$", *pair, G_REGEX_RAW, 0);
        if (!is_list && !is_tracked(mention, pair[1], top)) {
            g_strv_builder_add(left, *pair);
            continue;
        }
        mentions_redirect(mention, variable, to);
        g_autofree char *redirected = *variable;
        *variable = g_strjoin(":", redirected, is_list ? pair[1] : NULL, NULL);
    }
    return g_strv_builder_end(left);
}

static bool check_scripts(const GRegex *mention, const char *const *commands, const char *top,
                          GHashTable *seen, GError **error) {
    g_autoptr(GHashTable) scripts = inputs_scripts_of(commands);
    g_autofree const char **paths = (const char **)g_hash_table_get_keys_as_array(scripts, NULL);
    for (const char **path = paths; *path; path++) {
        g_autofree char *text =
            g_hash_table_add(seen, g_strdup(*path)) ? inputs_script_text(*path) : NULL;
        if (!text)
            continue;
        bool is_outside = !g_str_has_prefix(*path, top) || (*path)[strlen(top)] != '/';
        g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
        for (guint i = 0; is_outside && lines[i]; i++) {
            if (*g_strchug(lines[i]) != '#' && g_regex_match(mention, lines[i], 0, NULL)) {
                g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
                            "%s:%u names your work tree by its full path, so it would test your "
                            "files and not each commit's. Make the path relative: commands start "
                            "in the checkout. If you do mean your own copy, name it through a link",
                            *path, i + 1);
                return false;
            }
        }
        if (!check_scripts(mention, WORD_LIST(text), top, seen, error))
            return false;
    }
    return true;
}

bool mentions_check_scripts(const GRegex *mention, const char *const *commands, const char *top,
                            GError **error) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return check_scripts(mention, commands, top, seen, error);
}
