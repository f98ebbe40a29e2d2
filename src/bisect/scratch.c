#include "bisect/scratch.h"

#include <fcntl.h>
#include <glib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    KEPT_SECONDS = 7 * 24 * 3600
};

static void remove_from(const char *path, dev_t device) {
    struct stat file;
    if (unlink(path) == 0 || lstat(path, &file) != 0 || !S_ISDIR(file.st_mode) ||
        file.st_dev != device)
        return;
    chmod(path, 0700); /* some build tools leave theirs read-only */
    g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        g_autofree char *child = g_build_filename(path, name, NULL);
        remove_from(child, device);
    }
    rmdir(path);
}

void scratch_remove(const char *path) {
    struct stat file;
    if (lstat(path, &file) == 0)
        remove_from(path, file.st_dev);
}

static void remove_if_abandoned(const char *journal) {
    struct stat file;
    int locked = open(journal, O_RDONLY | O_CLOEXEC);
    if (locked < 0)
        return;
    if (fstat(locked, &file) == 0 && time(NULL) - file.st_mtime > KEPT_SECONDS &&
        flock(locked, LOCK_EX | LOCK_NB) == 0) {
        g_autofree char *files = g_strndup(journal, strlen(journal) - strlen(".journal"));
        scratch_remove(files);
        unlink(journal);
    }
    close(locked);
}

char *scratch_of_search(const char *identity) {
    g_autofree char *cache = g_canonicalize_filename(g_get_user_cache_dir(), NULL);
    g_autofree char *home = g_build_filename(cache, "inquest", "bisect", NULL);
    g_autoptr(GDir) all = g_dir_open(home, 0, NULL);
    for (const char *name; all && (name = g_dir_read_name(all));) {
        g_autofree char *path = g_build_filename(home, name, NULL);
        if (g_regex_match_simple("^[0-9a-f]{16}\\.journal$", name, G_REGEX_RAW, 0))
            remove_if_abandoned(path);
    }
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    return g_strdup_printf("%s/%.16s", home, hash);
}
