#include "cli/trace_files.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXTENSION ".inq"

/* Whether `name` is `first`, or that with a number from 2 up before its extension. */
static bool is_in_series(const char *name, const char *first) {
    if (g_str_equal(name, first))
        return true;
    size_t stem = strlen(first) - (g_str_has_suffix(first, EXTENSION) ? strlen(EXTENSION) : 0);
    if (strncmp(name, first, stem) != 0 || name[stem] != '.' || name[stem + 1] == '0')
        return false;
    const char *number = name + stem + 1;
    return g_ascii_strtoull(number, NULL, 10) >= 2 &&
           g_str_equal(number + strspn(number, "0123456789"), first + stem);
}

/* Only trying tells: access() says yes to root in /proc, and knows nothing of long names. */
static bool can_create_beside(const char *path) {
    g_autofree char *probe = g_strconcat(path, ".XXXXXX", NULL);
    int fd = g_mkstemp(probe);
    return fd >= 0 && close(fd) == 0 && unlink(probe) == 0;
}

static bool may_replace(cli_call *call, const char *path, bool force) {
    struct stat file;
    if (lstat(path, &file) == 0 && !S_ISREG(file.st_mode))
        cli_fail(call, "%s is not a regular file: choose another name with -o", path);
    else if (!force)
        cli_fail(call, "%s exists: replace it with --force, or choose another name with -o", path);
    return !call->error;
}

GPtrArray *trace_files_claim(cli_call *call, const char *path, bool force) {
    if (!can_create_beside(path)) {
        cli_fail(call, "cannot write to %s: %s", path, g_strerror(errno));
        return NULL;
    }
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *first = g_path_get_basename(path);
    g_autoptr(GDir) directory = g_dir_open(parent, 0, &call->error);
    if (!directory)
        return NULL;
    g_autoptr(GPtrArray) earlier = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(directory));) {
        if (!is_in_series(name, first))
            continue;
        char *old = g_build_filename(parent, name, NULL);
        g_ptr_array_add(earlier, old);
        if (!may_replace(call, old, force))
            return NULL;
    }
    return g_steal_pointer(&earlier);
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
