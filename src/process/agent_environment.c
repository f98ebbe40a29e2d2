#include "launch/launch.h"
#include "process/agent.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* LD_PRELOAD splits at spaces and colons and expands "$", and -agentpath ends its path at "=".
 * Neither has an escape. */
#define UNQUOTABLE " :$="

void agent_add_option(GString *options, const char *name, const char *value) {
    g_string_append_printf(options, "%s%s%s", options->len ? "," : "", name, value ? "=" : "");
    for (; value && *value; value++) {
        if (*value == ',' || *value == '\\')
            g_string_append_c(options, '\\');
        g_string_append_c(options, *value);
    }
}

/* A link to the directory under a plain name. It stays, as a JVM may start after we have gone. */
static char *plain_alias(const char *directory, GError **error) {
    g_autofree char *links = g_build_filename(g_get_user_runtime_dir(), "inquest", NULL);
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, directory, -1);
    g_autofree char *alias = g_build_filename(links, name, NULL);
    if (strpbrk(alias, UNQUOTABLE))
        errno = EINVAL;
    else if (g_mkdir_with_parents(links, 0700) == 0 &&
             (symlink(directory, alias) == 0 || errno == EEXIST))
        return g_steal_pointer(&alias);
    g_set_error(
        error, G_FILE_ERROR, g_file_error_from_errno(errno),
        "cannot load libraries from %s, nor link to it from %s (%s): move Inquest to a path "
        "without spaces, colons, dollar or equals signs",
        directory, links, g_strerror(errno));
    return NULL;
}

char **agent_environment(const char *options, GError **error) {
    g_autofree char *found = agent_directory(error);
    if (!found)
        return NULL;
    g_autofree char *directory =
        strpbrk(found, UNQUOTABLE) ? plain_alias(found, error) : g_strdup(found);
    if (!directory)
        return NULL;

    /* Ours goes last: some libraries, such as the sanitizers, insist on being first. */
    const char *others = g_getenv("LD_PRELOAD");
    g_autofree char *preload = g_strdup_printf("%s%s%s/" LAUNCH_LIBRARY, others ? others : "",
                                               others ? ":" : "", directory);
    g_autofree char *agent = g_strdup_printf("%s/" LAUNCH_AGENT_LIBRARY "=%s", directory, options);
    char **environment = g_environ_setenv(g_get_environ(), "LD_PRELOAD", preload, TRUE);
    return g_environ_setenv(environment, LAUNCH_VARIABLE, agent, TRUE);
}
