/* One thread logs while another rotates the log and then opens a data file. The logger writes after
 * it has let go of the lock, when the descriptor may be closed, or be the data file's. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER;
static int log_file, data_file;

static int create_file(const char *name) {
    return syscall(SYS_memfd_create, name, 0);
}

static void log_line(const char *line) {
    pthread_mutex_lock(&log_lock);
    int file = log_file;
#ifdef FIXED
    ssize_t written = write(file, line, strlen(line));
    pthread_mutex_unlock(&log_lock);
#else
    pthread_mutex_unlock(&log_lock);
    ssize_t written = write(file, line, strlen(line)); /* window of the race */
#endif
    if (written < 0)
        abort();
}

static void rotate_log(void) {
    int fresh = create_file("log.1");
    pthread_mutex_lock(&log_lock);
    close(log_file);
    log_file = fresh;
    pthread_mutex_unlock(&log_lock);
}

static void *maintain(void *unused) {
    usleep(2000);
    rotate_log();
    data_file = create_file("data");
    return unused;
}

int main(void) {
    log_file = create_file("log.0");
    pthread_t maintainer;
    pthread_create(&maintainer, NULL, maintain, NULL);
    log_line("starting\n");
    usleep(300);
    log_line("listening\n");
    pthread_join(maintainer, NULL);
    if (lseek(data_file, 0, SEEK_END) != 0) {
        fputs("a line of the log is in the data file\n", stderr);
        return 1;
    }
}
