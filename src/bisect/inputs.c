#include "bisect/inputs.h"

#include "process/patterns.h"
#include "process/words.h"

#include <stdbool.h>
#include <sys/stat.h>

enum {
    LARGEST_SCRIPT = 256 << 10,
    DEEPEST_SCRIPT = 3,
    MOST_ENTRIES = 50000, /* that are looked at under directories */
};

typedef struct collector {
    GHashTable *seen;
    GStrvBuilder *files;
    GRegex *code;
    unsigned entries;
} collector;

static void add_directory(collector *self, const char *path) {
    g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
    for (const char *name;
         directory && self->entries++ < MOST_ENTRIES && (name = g_dir_read_name(directory));) {
        g_autofree char *child = g_build_filename(path, name, NULL);
        struct stat file;
        if (g_regex_match(self->code, name, 0, NULL))
            g_strv_builder_add(self->files, child);
        else if (*name != '.' && lstat(child, &file) == 0 && S_ISDIR(file.st_mode))
            add_directory(self, child);
    }
}

char *inputs_script_text(const char *path) {
    struct stat file;
    g_autofree char *text = NULL;
    gsize size = 0;
    bool is_text = stat(path, &file) == 0 && S_ISREG(file.st_mode) &&
                   file.st_size <= LARGEST_SCRIPT &&
                   g_file_get_contents(path, &text, &size, NULL) && strlen(text) == size;
    return is_text ? g_steal_pointer(&text) : NULL;
}

static void add_text(collector *self, const char *text, const char *beside, unsigned depth);

static void add_path(collector *self, const char *path, unsigned depth) {
    struct stat file;
    if (g_regex_match_simple("^/((proc|sys|dev)(/|$)|$)", path, G_REGEX_RAW, 0) ||
        stat(path, &file) != 0 || !g_hash_table_add(self->seen, g_strdup(path)))
        return;
    if (S_ISDIR(file.st_mode) && depth == 0)
        add_directory(self, path);
    if (!S_ISREG(file.st_mode))
        return;
    g_strv_builder_add(self->files, path);
    g_autofree char *launcher = g_str_has_suffix(path, "/java") ? realpath(path, NULL) : NULL;
    if (launcher) { /* which is the same in one update of a JDK as in the next */
        g_autofree char *release = g_canonicalize_filename("../../release", launcher);
        g_strv_builder_add(self->files, release);
    }
    g_autofree char *text = depth < DEEPEST_SCRIPT ? inputs_script_text(path) : NULL;
    g_autofree char *directory = g_path_get_dirname(path);
    if (text)
        add_text(self, text, directory, depth + 1);
}

/* In a script, "$here/lib.sh" is taken to lie `beside` it. */
static void add_text(collector *self, const char *text, const char *beside, unsigned depth) {
    g_auto(GStrv) words = g_strsplit_set(text, " \t\r\n:=;,|&<>(){}\"'`@*", -1);
    for (char **word = words; *word; word++) {
        if (!**word)
            continue;
        g_autofree char *path = g_canonicalize_filename(*word, NULL);
        add_path(self, path, depth);
        g_autofree char *program = depth ? NULL : g_find_program_in_path(*word);
        if (program)
            add_path(self, program, DEEPEST_SCRIPT);
        const char *tail = **word == '$' && strchr(*word, '/') ? strchr(*word, '/') : *word;
        g_autofree char *neighbour = beside ? g_build_filename(beside, tail, NULL) : NULL;
        if (neighbour)
            add_path(self, neighbour, depth);
    }
}

GStrv inputs_named_by(const char *const *texts) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    g_autoptr(GRegex) code = g_regex_new(
        "\\.(class|jar|jmod|so|java|kts?|scala|groovy|gradle|properties|sh|py)$|^pom\\.xml$",
        G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    collector self = {seen, files, code, 0};
    for (; *texts; texts++) {
        g_autofree char *whole = g_canonicalize_filename(*texts, NULL);
        if (**texts)
            add_path(&self, whole, 0);
        add_text(&self, *texts, NULL, 0);
    }
    return g_strv_builder_end(files);
}

GHashTable *inputs_scripts_of(const char *const *commands) {
    GHashTable *scripts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GRegex) start =
        g_regex_new("(?:^|[;&|(\\n])\\s*(?:(?:\\S*/"
                    ")?(?:(?:ba|da|z|k)?sh|python[\\d.]*|pytest|perl|ruby|node|java|"
                    "env|exec|time|timeout|nice|source|[.!]|-\\S+|\\w+=\\S*|[\\d.]+[smh]?)\\s+)*"
                    "(?|'([^']+)'|\"([^\"]+)\"|([^\\s;&|)]+))",
                    G_REGEX_RAW, 0, NULL);
    for (; *commands; commands++) {
        for (EACH_MATCH(match, start, *commands)) {
            g_autofree char *word = g_match_info_fetch(match, 1);
            g_hash_table_add(scripts, g_canonicalize_filename(word, NULL));
        }
    }
    return scripts;
}

char *inputs_environment(void) {
    g_autoptr(GRegex) fleeting = g_regex_new(
        "^(_|OLDPWD|PWD|SHLVL|LINES|COLUMNS|DISPLAY|STY|WINDOW\\w*|(COLOR)?TERM\\w*|GPG_TTY|"
        "XAUTHORITY|INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_EXEC_PID|MOTD_SHOWN|TMUX\\w*|"
        "(SSH|XDG_SESSION|DBUS|VSCODE|GNOME|KONSOLE|KITTY|ALACRITTY|WEZTERM|VTE|WT|WSL)_\\w+)=",
        G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) all = g_get_environ();
    qsort(all, g_strv_length(all), sizeof *all, compare_words);
    GString *lasting = g_string_new(NULL);
    for (char **variable = all; *variable; variable++) {
        if (!g_regex_match(fleeting, *variable, 0, NULL))
            g_string_append_printf(lasting, "%zu %s\n", strlen(*variable), *variable);
    }
    return g_string_free(lasting, FALSE);
}
