#include "bisect/commits/git.h"

#include <gio/gio.h>

static GSubprocess *start(const char *directory, char **environment, const char *const *arguments,
                          GError **error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "git", "--no-optional-locks", "-c", "core.hooksPath=/dev/null",
                            "-c", "core.fsmonitor=false", "-c", "gc.auto=0", NULL);
    add_words(builder, arguments);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
    g_subprocess_launcher_set_cwd(launcher, directory);
    if (environment)
        g_subprocess_launcher_set_environ(launcher, environment);
    return g_subprocess_launcher_spawnv(launcher, AS_WORDS(command), error);
}

/* With a 0 after the bytes. */
static GString *text_from(GBytes *bytes) {
    return g_string_new_len(g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
}

char *git_run(const char *directory, char **environment, const char *const *arguments, gsize *size,
              GError **error) {
    g_autoptr(GSubprocess) git = start(directory, environment, arguments, error);
    g_autoptr(GBytes) out = NULL;
    g_autoptr(GBytes) err = NULL;
    if (!git || !g_subprocess_communicate(git, NULL, NULL, &out, &err, error))
        return NULL;
    if (!g_subprocess_get_successful(git)) {
        g_autoptr(GString) complaint = text_from(err);
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "git says: %s",
                    g_strdelimit(g_strstrip(complaint->str), "\n", ' '));
        return NULL;
    }
    GString *text = text_from(out);
    if (text->len && text->str[text->len - 1] == '\n')
        g_string_truncate(text, text->len - 1);
    if (size)
        *size = text->len;
    return g_string_free(text, FALSE);
}

GStrv git_list(const char *directory, char **environment, const char *const *arguments) {
    gsize size = 0;
    g_autofree char *text = git_run(directory, environment, arguments, &size, NULL);
    g_autoptr(GStrvBuilder) items = g_strv_builder_new();
    for (gsize at = 0; at < size; at += strlen(text + at) + 1)
        g_strv_builder_add(items, text + at);
    return g_strv_builder_end(items);
}

GStrv git_neutral_environment(void) {
    GStrv environment = g_get_environ();
    g_autofree char *lines = git_ask(NULL, "rev-parse", "--local-env-vars");
    g_auto(GStrv) names = g_strsplit(lines ? lines : "", "\n", -1);
    for (char **name = names; *name; name++) {
        if (!g_str_has_prefix(*name, "GIT_CONFIG_"))
            environment = g_environ_unsetenv(environment, *name);
    }
    return environment;
}
