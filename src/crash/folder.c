#include "crash/folder.h"

#include "input/kind.h"

#include <sys/stat.h>

static int by_name(const void *a, const void *b) {
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

bool crash_list_folder(const char *directory, GPtrArray *paths, GError **error) {
    g_autoptr(GDir) listing = g_dir_open(directory, 0, error);
    if (!listing)
        return false;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(listing));)
        g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, by_name);
    bool is_whole = true;
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        /* A bare - would be standard input. */
        bool is_here =
            (g_str_equal(directory, ".") || g_str_equal(directory, "./")) && *name != '-';
        g_autofree char *path = g_build_filename(is_here ? "" : directory, name, NULL);
        struct stat about;
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(paths, g_steal_pointer(&path));
        else if (*name != '.' && lstat(path, &about) == 0 && S_ISDIR(about.st_mode))
            is_whole &= crash_list_folder(path, paths, is_whole ? error : NULL);
    }
    return is_whole;
}

bool crash_may_be_in(const input *in) {
    slice head = input_head(in);
    /* Text may have stray NULs too, as a log does that was truncated while open. */
    return !memchr(head.start, 0, head.length) || input_kind_of(in) >= INPUT_BINARY;
}
