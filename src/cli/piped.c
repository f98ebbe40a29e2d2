#include "cli/piped.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

bool piped_is_stream(const char *path) {
    struct stat about;
    return g_str_equal(path, "-") ||
           (stat(path, &about) == 0 && !S_ISREG(about.st_mode) && !S_ISDIR(about.st_mode));
}

static char *path_of(int fd) {
    return g_strdup_printf("/dev/fd/%d", fd);
}

/* The end of a pipe from which to read its output, or -1. */
static int start_program(const char *const *argv, int input, int inherited, GError **error) {
    int output = -1;
    g_spawn_async_with_pipes_and_fds(NULL, argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_CLOEXEC_PIPES,
                                     NULL, NULL, input, -1, -1, &inherited, &inherited,
                                     inherited >= 0, NULL, NULL, &output, NULL, error);
    return output;
}

/* Returns how much it copied, or -1. */
static ssize_t copy_start(int from, int to) {
    char block[1 << 16];
    size_t copied = 0;
    while (copied < PIPED_MOST_PEEKED) {
        ssize_t size = TEMP_FAILURE_RETRY(read(from, block, sizeof block));
        if (size == 0)
            break;
        if (size < 0 || pwrite(to, block, size, (off_t)copied) != size)
            return -1;
        copied += size;
    }
    return (ssize_t)copied;
}

char *piped_peek(const char *path, char **start, GError **error) {
    bool is_standard = g_str_equal(path, "-");
    int stream =
        is_standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    int copy = stream < 0 ? -1 : memfd_create("start", MFD_CLOEXEC);
    ssize_t copied = copy < 0 ? -1 : copy_start(stream, copy);
    if (copied < 0) {
        g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(errno), "%s: cannot read: %s",
                    is_standard ? "standard input" : path, g_strerror(errno));
        return NULL;
    }
    *start = path_of(copy);
    int whole =
        (size_t)copied < PIPED_MOST_PEEKED
            ? copy
            : start_program((const char *[]){"cat", *start, "-", NULL}, stream, copy, error);
    if (whole < 0)
        return NULL;
    if (is_standard)
        dup2(whole, STDIN_FILENO);
    return is_standard ? g_strdup(path) : path_of(whole);
}

bool piped_from_program(const char *const *argv, GError **error) {
    int output = start_program(argv, -1, -1, error);
    return output >= 0 && dup2(output, STDIN_FILENO) >= 0;
}
