#include "cli/trace_files.h"

#include "cli/earlier_traces.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

/* Only trying tells: access() says yes to root in /proc, and knows nothing of long names. */
static bool can_create_beside(const char *path) {
    g_autofree char *probe = g_strconcat(path, ".XXXXXX", NULL);
    int fd = g_mkstemp(probe);
    return fd >= 0 && close(fd) == 0 && unlink(probe) == 0;
}

GPtrArray *trace_files_claim(cli_call *call, const char *path, bool force) {
    struct stat file;
    bool exists = lstat(path, &file) == 0;
    if (!can_create_beside(path))
        cli_fail(call, "cannot write to %s: %s", path, g_strerror(errno));
    else if (exists && !S_ISREG(file.st_mode))
        cli_fail(call, "%s is not a regular file: choose another name with -o", path);
    else if (exists && file.st_size > 0 && !is_trace_file(path))
        cli_fail(call, "%s exists and is not a trace: choose another name with -o", path);
    g_auto(earlier_traces) earlier = {0};
    if (call->error || !earlier_traces_find(&earlier, path, &call->error))
        return NULL;
    if (exists)
        g_ptr_array_insert(earlier.recorded, 0, g_strdup(path));
    if (earlier.recorded->len && !force) {
        cli_fail(call, "%s exists: replace it with --force, or choose another name with -o",
                 (const char *)earlier.recorded->pdata[0]);
        return NULL;
    }
    for (guint i = 0; i < earlier.foreign->len; i++)
        cli_say("keeping %s, which is no part of this recording",
                (const char *)earlier.foreign->pdata[i]);
    return g_steal_pointer(&earlier.recorded);
}

GPtrArray *trace_files_written(const char *notify_path) {
    GPtrArray *written = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *contents = NULL;
    if (!g_file_get_contents(notify_path, &contents, NULL, NULL))
        return written;
    g_auto(GStrv) lines = g_strsplit(contents, "\n", -1);
    for (char **path = lines; *path; path++) {
        if (g_file_test(*path, G_FILE_TEST_EXISTS) &&
            !g_ptr_array_find_with_equal_func(written, *path, g_str_equal, NULL))
            g_ptr_array_add(written, g_strdup(*path));
    }
    return written;
}
