#include "stress/run/run_input.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PIPE_BYTES = 1 << 20, /* the most that an ordinary user may ask for */
    PATIENCE_MILLIS = 500,
};

static run_input held_open(int copy) {
    return (run_input){g_strdup_printf("/proc/%d/fd/%d", getpid(), copy), true, .copy = copy};
}

static run_input copy_of_pipe(void) {
    fcntl(STDIN_FILENO, F_SETPIPE_SZ, PIPE_BYTES);
    struct pollfd end = {STDIN_FILENO, .events = 0};
    int spare[2];
    if (poll(&end, 1, PATIENCE_MILLIS) <= 0 || pipe2(spare, O_CLOEXEC) != 0)
        return (run_input){.is_missed = true};
    fcntl(spare[1], F_SETPIPE_SZ, fcntl(STDIN_FILENO, F_GETPIPE_SZ));
    ssize_t size = tee(STDIN_FILENO, spare[1], PIPE_BYTES, SPLICE_F_NONBLOCK);
    int copy = size > 0 ? memfd_create("input", MFD_CLOEXEC) : -1;
    bool is_whole = copy >= 0 && splice(spare[0], NULL, copy, NULL, size, 0) == size;
    close(spare[0]);
    close(spare[1]);
    if (is_whole)
        return held_open(copy);
    if (copy >= 0)
        close(copy);
    return (run_input){.is_missed = size != 0};
}

run_input run_input_take(void) {
    struct stat file = {0};
    fstat(STDIN_FILENO, &file);
    if (S_ISFIFO(file.st_mode))
        return copy_of_pipe();
    if (!S_ISREG(file.st_mode))
        return (run_input){0};
    /* A here-document is a file without a name. */
    return file.st_nlink ? (run_input){.path = g_file_read_link("/proc/self/fd/0", NULL)}
                         : held_open(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0));
}

void run_input_clear(run_input *self) {
    if (self->is_copy)
        close(self->copy);
    g_free(self->path);
}
