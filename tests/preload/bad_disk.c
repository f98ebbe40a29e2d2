/*
 * Preloaded into a JVM, this puts its traces on a bad disk. The environment says how bad, in bytes:
 *
 *     DISK_STALLS_AT   a write that would take a trace past this size never returns
 *     DISK_SIZE        statvfs() tells of a disk of this size...
 *     DISK_FREE        ...with this much free, less what the traces in the directory hold
 */
#include <dlfcn.h>
#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

enum {
    BLOCK_BYTES = 4096
};

/* -1 if it is not set. */
static long long setting(const char *name) {
    const char *text = getenv(name);
    return text ? strtoll(text, NULL, 10) : -1;
}

static bool is_trace(const char *path) {
    const char *extension = strrchr(path, '.');
    return extension && strcmp(extension, ".inq") == 0;
}

static bool is_open_trace(int fd) {
    char link[64];
    char path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    return readlink(link, path, sizeof path - 1) > 0 && is_trace(path);
}

EXPORTED ssize_t write(int fd, const void *buf, size_t n) {
    long long stalls_at = setting("DISK_STALLS_AT");
    while (stalls_at >= 0 && is_open_trace(fd) && lseek(fd, 0, SEEK_CUR) + (off_t)n > stalls_at)
        pause();
    return syscall(SYS_write, fd, buf, n);
}

static long long traces_beside(const char *path) {
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/*.inq", dirname(strdupa(path)));
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    long long bytes = 0;
    struct stat about;
    for (size_t i = 0; i < found.gl_pathc; i++)
        bytes += stat(found.gl_pathv[i], &about) == 0 ? about.st_size : 0;
    globfree(&found);
    return bytes;
}

EXPORTED int statvfs(const char *file, struct statvfs *buf) {
    int (*plain)(const char *, struct statvfs *) = dlsym(RTLD_NEXT, "statvfs");
    int result = plain(file, buf);
    if (result == 0 && setting("DISK_SIZE") >= 0 && is_trace(file)) {
        buf->f_frsize = BLOCK_BYTES;
        buf->f_blocks = setting("DISK_SIZE") / BLOCK_BYTES;
        buf->f_bfree = buf->f_bavail = (setting("DISK_FREE") - traces_beside(file)) / BLOCK_BYTES;
    }
    return result;
}
