#include "stress/run/keeper.h"

#include "process/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    OUTPUT_HEAD = 32 << 20, /* of longer output, the start and the end are kept */
    OUTPUT_TAIL = 1 << 20,
    OUTPUT_LIMIT = 64 << 20,
    CHILD_STACK = 256 << 10,
};

typedef enum order {
    ORDER_NONE, /* the other side has gone */
    ORDER_START,
    ORDER_START_GATED,
    ORDER_GO,
    ORDER_STOP,
} order;

typedef struct ending {
    int wait_status;
    int start_error; /* an errno */
} ending;

struct keeper {
    pid_t pid;
    int socket, output;
    char *program;
};

static void send_bytes(int socket, const void *bytes, size_t size) {
    TEMP_FAILURE_RETRY(send(socket, bytes, size, MSG_NOSIGNAL));
}

static bool receive_bytes(int socket, void *bytes, size_t size) {
    return TEMP_FAILURE_RETRY(recv(socket, bytes, size, 0)) == (ssize_t)size;
}

static pid_t parent_of(pid_t pid) {
    char text[256];
    snprintf(text, sizeof text, "/proc/%d/stat", pid);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    ssize_t size = read(file, text, sizeof text - 1);
    close(file);
    text[MAX(size, 0)] = '\0';
    const char *name_end = strrchr(text, ')');
    return name_end ? (pid_t)strtol(name_end + strlen(") S"), NULL, 10) : 0;
}

/* 0 after the last. */
static pid_t next_process(DIR *all) {
    for (const struct dirent *entry; all && (entry = readdir(all));) {
        if (g_ascii_isdigit(entry->d_name[0]))
            return (pid_t)strtol(entry->d_name, NULL, 10);
    }
    return 0;
}

/* The keeper's side. It is forked from a process with threads, so it calls nothing of GLib's. */

typedef struct keeping {
    const run_setup *setup;
    int socket, output;
    int deaths; /* readable after SIGCHLD */
    int pipe[2];
    bool is_gated;
    pid_t self, child; /* 0 once it is reaped */
    off_t written;
    ending end;
} keeping;

static order next_order(const keeping *self) {
    order received;
    return receive_bytes(self->socket, &received, sizeof received) ? received : ORDER_NONE;
}

/* As after vfork, this borrows the keeper's memory: no page table is copied for a run. */
static int become_command(void *data) {
    keeping *self = data;
    const run_setup *setup = self->setup;
    pid_t pid = getpid();
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    send_bytes(self->socket, &pid, sizeof pid);
    if (self->is_gated && next_order(self) != ORDER_GO)
        return 1;
    dup2(self->pipe[1], STDOUT_FILENO);
    dup2(self->pipe[1], STDERR_FILENO);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    bool has_input =
        !setup->input || dup2(open(setup->input, O_RDONLY | O_CLOEXEC), STDIN_FILENO) == 0;
    if (has_input && (!setup->directory || chdir(setup->directory) == 0))
        execvp(setup->argv[0], (char **)setup->argv);
    self->end.start_error = errno;
    return 1;
}

static void append_output(keeping *self, const char *bytes, size_t size) {
    ssize_t written = pwrite(self->output, bytes, size, self->written);
    self->written += MAX(written, 0);
}

static void shorten_output(keeping *self) {
    static const char gap[] = "\n[output left out]\n";
    static char tail[OUTPUT_TAIL];
    ssize_t size = pread(self->output, tail, sizeof tail, self->written - OUTPUT_TAIL);
    if (size < 0 || ftruncate(self->output, OUTPUT_HEAD) != 0)
        return;
    self->written = OUTPUT_HEAD;
    append_output(self, gap, strlen(gap));
    append_output(self, tail, size);
}

/* Whether there was any. */
static bool copy_output(keeping *self) {
    static char bytes[1 << 16];
    ssize_t size = read(self->pipe[0], bytes, sizeof bytes);
    if (size > 0)
        append_output(self, bytes, size);
    if (self->written > OUTPUT_LIMIT)
        shorten_output(self);
    return size > 0;
}

/* Whether any child is left. */
static bool reap(keeping *self) {
    struct signalfd_siginfo death;
    while (read(self->deaths, &death, sizeof death) > 0) {
    }
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
        if (pid == self->child) {
            self->end.wait_status = status;
            self->child = 0;
        }
    }
    return pid == 0;
}

/* Each death hands us the next generation. One that has become another user's is beyond us. */
static void kill_descendants(keeping *self) {
    if (self->child)
        kill(-self->child, SIGKILL);
    for (bool killed = true; killed && reap(self);) {
        killed = false;
        DIR *all = opendir("/proc");
        for (pid_t pid; (pid = next_process(all));)
            killed |= parent_of(pid) == self->self && kill(pid, SIGKILL) == 0;
        if (all)
            closedir(all);
        poll(&(struct pollfd){self->deaths, POLLIN, 0}, 1, 10);
    }
}

static void keep_one_run(keeping *self) {
    _Alignas(16) char stack[CHILD_STACK];
    self->end = (ending){.wait_status = SIGKILL};
    self->written = 0;
    self->child = ftruncate(self->output, 0) == 0 ? clone(become_command, stack + sizeof stack,
                                                          CLONE_VM | CLONE_VFORK | SIGCHLD, self)
                                                  : -1;
    if (self->child < 0) {
        self->end.start_error = errno;
        self->child = 0;
        send_bytes(self->socket, &self->child, sizeof self->child);
    }
    struct pollfd events[] = {
        {self->socket, POLLIN, 0}, {self->pipe[0], POLLIN, 0}, {self->deaths, POLLIN, 0}};
    while (self->child && poll(events, G_N_ELEMENTS(events), -1) >= 0 && !events[0].revents) {
        if (events[1].revents)
            copy_output(self);
        if (events[2].revents)
            reap(self);
    }
    kill_descendants(self);
    while (copy_output(self)) {
    }
    send_bytes(self->socket, &self->end, sizeof self->end);
}

/* Else a pipe of ours, or another keeper's socket, would stay open for as long as this one. */
static void close_all_but(int one, int other) {
    int nothing = open("/dev/null", O_RDWR);
    for (int file = 0; file < MAX(one, other); file++) {
        if (file <= STDERR_FILENO)
            dup2(nothing, file);
        else if (file != one && file != other && file != nothing)
            close(file);
    }
    if (nothing > STDERR_FILENO)
        close(nothing);
    closefrom(MAX(one, other) + 1);
}

static G_NORETURN void keep(const run_setup *setup, int socket, int output) {
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_SETMASK, &signals, NULL);
    signal(SIGCHLD, SIG_DFL);
    setsid();
    prctl(PR_SET_NAME, "stress-keeper");
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    socket = fcntl(socket, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    output = fcntl(output, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close_all_but(socket, output);

    struct rlimit cores;
    getrlimit(RLIMIT_CORE, &cores);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, cores.rlim_max});
    if (setup->cpus)
        sched_setaffinity(0, sizeof *setup->cpus, setup->cpus);
    if (setup->environment)
        environ = (char **)setup->environment;

    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    keeping self = {setup, socket, output, signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC),
                    .self = getpid()};
    if (self.deaths < 0 || pipe2(self.pipe, O_CLOEXEC) != 0)
        _exit(1);
    fcntl(self.pipe[0], F_SETFL, O_NONBLOCK);
    for (order next; (next = next_order(&self));) {
        self.is_gated = next == ORDER_START_GATED;
        if (next == ORDER_START || next == ORDER_START_GATED)
            keep_one_run(&self);
    }
    _exit(0);
}

/* Our side. */

static void set_start_error(GError **error, const char *program, int cause) {
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(cause), "cannot run %s: %s", program,
                g_strerror(cause));
}

keeper *keeper_new(const run_setup *setup, GError **error) {
    int sockets[2] = {-1, -1};
    int output = memfd_create("output", MFD_CLOEXEC);
    bool ready = output >= 0 && socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) == 0;
    pid_t pid = ready ? fork() : -1;
    if (pid == 0)
        keep(setup, sockets[1], output);
    if (pid < 0)
        set_start_error(error, setup->argv[0], errno);
    close(sockets[1]);
    keeper *self = g_new(keeper, 1);
    *self = (keeper){pid, sockets[0], output, g_strdup(setup->argv[0])};
    if (pid < 0)
        g_clear_pointer(&self, keeper_free);
    return self;
}

void keeper_free(keeper *self) {
    shutdown(self->socket, SHUT_RDWR);
    close(self->socket);
    close(self->output);
    if (self->pid > 0)
        TEMP_FAILURE_RETRY(waitpid(self->pid, NULL, 0));
    g_free(self->program);
    g_free(self);
}

static void give_order(keeper *self, order given) {
    send_bytes(self->socket, &given, sizeof given);
}

void keeper_use_cpus(keeper *self, const cpu_set_t *cpus) {
    sched_setaffinity(self->pid, sizeof *cpus, cpus);
}

pid_t keeper_start(keeper *self, bool gated) {
    give_order(self, gated ? ORDER_START_GATED : ORDER_START);
    pid_t pid;
    return receive_bytes(self->socket, &pid, sizeof pid) ? pid : 0;
}

void keeper_open_gate(keeper *self) {
    give_order(self, ORDER_GO);
}

void keeper_stop(keeper *self) {
    give_order(self, ORDER_STOP);
}

bool keeper_await(keeper *self, int64_t micros) {
    struct timespec patience = {micros / G_USEC_PER_SEC, micros % G_USEC_PER_SEC * 1000};
    return ppoll(&(struct pollfd){self->socket, POLLIN, 0}, 1, &patience, NULL) > 0;
}

bool keeper_finish(keeper *self, int *wait_status, GError **error) {
    ending end;
    if (!receive_bytes(self->socket, &end, sizeof end))
        end = (ending){.start_error = ECHILD};
    if (end.start_error)
        set_start_error(error, self->program, end.start_error);
    *wait_status = end.wait_status;
    return !end.start_error;
}

size_t keeper_output_size(const keeper *self) {
    off_t end = lseek(self->output, 0, SEEK_END);
    return MAX(end, 0);
}

GBytes *keeper_output(const keeper *self) {
    size_t size = keeper_output_size(self);
    char *bytes = g_malloc(size + 1);
    ssize_t got = pread(self->output, bytes, size, 0);
    bytes[MAX(got, 0)] = '\0';
    return g_bytes_new_take(bytes, MAX(got, 0));
}

char *keeper_output_path(const keeper *self) {
    return path_of_descriptor(self->output);
}

GArray *keeper_processes(const keeper *self) {
    g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(pid_t));
    DIR *all = opendir("/proc");
    for (pid_t pid; (pid = next_process(all));)
        g_array_append_vals(pairs, (pid_t[]){pid, parent_of(pid)}, 2);
    if (all)
        closedir(all);
    GArray *found = g_array_new(FALSE, FALSE, sizeof(pid_t));
    g_array_append_val(found, self->pid);
    for (guint parent = 0; parent < found->len; parent++) {
        for (guint i = 0; i < pairs->len; i += 2) {
            if (g_array_index(pairs, pid_t, i + 1) == g_array_index(found, pid_t, parent))
                g_array_append_val(found, g_array_index(pairs, pid_t, i));
        }
    }
    return g_array_remove_index(found, 0);
}
