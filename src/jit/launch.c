#include "jit/launch.h"

#include "jit/load.h"
#include "process/foreground.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

/* `java` takes the flags itself. Anything else passes them on in the environment, at the cost of a
 * "Picked up" line from each JVM. */
static bool run_with_flags(jit_launch *self, char **command, GError **error) {
    g_autofree char *log_flag = g_strdup_printf("-XX:LogFile=%s/jit-%%p.log", self->directory);
    g_autofree char *program = g_path_get_basename(command[0]);
    g_auto(GStrv) environment = g_get_environ();
    g_auto(GStrv) flags = g_strsplit(JIT_FLAGS, " ", -1);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, command[0]);
    if (g_str_equal(program, "java")) {
        g_strv_builder_addv(builder, (const char **)flags);
        g_strv_builder_add(builder, log_flag);
    } else {
        const char *earlier = g_environ_getenv(environment, "JAVA_TOOL_OPTIONS");
        const char *quote = strchr(log_flag, '"') ? "'" : "\"";
        g_autofree char *options =
            g_strconcat(earlier ? earlier : "", " " JIT_FLAGS " ", quote, log_flag, quote, NULL);
        environment = g_environ_setenv(environment, "JAVA_TOOL_OPTIONS", g_strchug(options), TRUE);
    }
    g_strv_builder_addv(builder, (const char **)command + 1);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);

    int report_stream = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    bool ran = foreground_run(arguments, environment, &self->wait_status, error);
    dup2(report_stream, STDOUT_FILENO);
    close(report_stream);
    return ran;
}

static int larger_first(gconstpointer a, gconstpointer b) {
    GStatBuf left = {0}, right = {0};
    g_stat(*(char *const *)a, &left);
    g_stat(*(char *const *)b, &right);
    return (left.st_size < right.st_size) - (left.st_size > right.st_size);
}

bool jit_launch_run(jit_launch *self, char **command, const char *parent, GError **error) {
    for (char **word = command; *word; word++) {
        if (g_str_has_prefix(*word, "-XX:LogFile=")) {
            g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_FAILED,
                                "take -XX:LogFile out of the command: -o FILE keeps the log");
            return false;
        }
    }
    g_autofree char *absolute = g_canonicalize_filename(parent, NULL);
    g_autofree char *directory = g_build_filename(absolute, "inquest-jit-XXXXXX", NULL);
    if (!g_mkdtemp(directory)) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "cannot write the log in %s: %s",
                    parent, g_strerror(errno));
        return false;
    }
    self->directory = g_steal_pointer(&directory);
    self->logs = g_ptr_array_new_with_free_func(g_free);
    if (!run_with_flags(self, command, error))
        return false;
    g_autoptr(GDir) listing = g_dir_open(self->directory, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        g_ptr_array_add(self->logs, g_build_filename(self->directory, name, NULL));
    g_ptr_array_sort(self->logs, larger_first);
    if (!self->logs->len)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED,
                    "%s wrote no log: it started no HotSpot JVM, or sets -XX:LogFile itself",
                    command[0]);
    return self->logs->len > 0;
}

void jit_launch_clear(jit_launch *self) {
    if (!self->directory)
        return;
    for (guint i = 0; i < self->logs->len; i++)
        g_remove(self->logs->pdata[i]);
    g_rmdir(self->directory);
    g_ptr_array_unref(self->logs);
    g_free(self->directory);
}
