#include "process/tasks.h"

#include <linux/futex.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

char *task_file(pid_t id, const char *name) {
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", id, name);
    char *text;
    gsize size;
    if (!g_file_get_contents(path, &text, &size, NULL))
        return NULL;
    for (char *at = text; (at += strlen(at)) < text + size;)
        *at = '\n';
    return text;
}

/* 55d0c8a4b000-55d0c8a4d000 r-xp 00002000 fe:00 1234     /usr/bin/true */
bool task_next_mapping(char **maps, task_mapping *next) {
    char *line = strsep(maps, "\n");
    if (!line || !*line)
        return false;
    next->start = g_ascii_strtoull(line, &line, 16);
    next->end = g_ascii_strtoull(line + 1, &line, 16);
    next->is_code = line[3] == 'x';
    next->is_shared = line[4] == 's';
    next->offset = g_ascii_strtoull(line + strlen(" r-xp "), &line, 16);
    next->path = strpbrk(line, "/[");
    return true;
}

static const char *field(const char *status, const char *label) {
    const char *found = strstr(status, label);
    return found ? found + strlen(label) : "";
}

static uint64_t number_in(const char *status, const char *label, unsigned base) {
    return g_ascii_strtoull(field(status, label), NULL, base);
}

/* In that column, counting from 1, or else in the last. */
static uint64_t column_in(const char *status, const char *label, unsigned column) {
    uint64_t number = 0;
    for (char *at = (char *)field(status, label); *at == '\t' && column; column--)
        number = g_ascii_strtoull(at, &at, 10);
    return number;
}

static task_wait read_futex(const uint64_t *arguments, futex_wait *futex) {
    int operation = (int)arguments[1] & FUTEX_CMD_MASK;
    *futex =
        (futex_wait){arguments[0], (uint32_t)arguments[2], arguments[1] & FUTEX_PRIVATE_FLAG,
                     arguments[3] != 0, operation == FUTEX_LOCK_PI || operation == FUTEX_LOCK_PI2};
    bool waits = futex->inherits_priority || operation == FUTEX_WAIT ||
                 operation == FUTEX_WAIT_BITSET || operation == FUTEX_WAIT_REQUEUE_PI;
    return waits ? TASK_FUTEX : TASK_OTHER;
}

static task_wait wait_of_call(long call, const uint64_t *arguments, futex_wait *futex) {
    switch (call) {
    case SYS_futex:
        return read_futex(arguments, futex);
    case SYS_wait4:
    case SYS_waitid:
        return TASK_CHILD;
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
    case SYS_restart_syscall:
        return TASK_SLEEP;
#ifdef SYS_pause
    case SYS_pause:
#endif
    case SYS_rt_sigsuspend:
        return TASK_SIGNAL;
    case SYS_ppoll: /* which is how newer CPUs pause */
        return !arguments[1] && !arguments[2] ? TASK_SIGNAL : TASK_INPUT;
#ifdef SYS_poll
    case SYS_poll:
    case SYS_select:
    case SYS_epoll_wait:
#endif
    case SYS_pselect6:
    case SYS_epoll_pwait:
    case SYS_read:
    case SYS_readv:
    case SYS_write:
    case SYS_writev:
    case SYS_recvfrom:
    case SYS_recvmsg:
    case SYS_sendto:
    case SYS_sendmsg:
    case SYS_accept:
    case SYS_accept4:
    case SYS_connect:
        return TASK_INPUT;
    default:
        return TASK_OTHER;
    }
}

/* "running", or the call's number, its six arguments unless that is -1, and the sp and pc. */
static void read_call(task *self, char *text) {
    if (g_str_has_prefix(text, "running")) {
        self->wait = TASK_RUNNING;
        return;
    }
    long call = strtol(text, &text, 10);
    uint64_t arguments[6] = {0};
    for (size_t i = 0; call >= 0 && i < G_N_ELEMENTS(arguments); i++)
        arguments[i] = g_ascii_strtoull(text, &text, 16);
    self->sp = g_ascii_strtoull(text, &text, 16);
    self->pc = g_ascii_strtoull(text, &text, 16);
    self->call = call;
    self->wait = wait_of_call(call, arguments, &self->futex);
}

/* The call is read first. watchdog_is_stuck relies on that. */
bool task_read(pid_t id, task *self) {
    g_autofree char *call = task_file(id, "syscall");
    g_autofree char *status = task_file(id, "status");
    if (!status || !*status)
        return false;
    *self = (task){.id = id,
                   .process = (pid_t)number_in(status, "\nTgid:", 10),
                   .parent = (pid_t)number_in(status, "\nPPid:", 10),
                   .tracer = (pid_t)number_in(status, "\nTracerPid:", 10),
                   .own_id = (pid_t)column_in(status, "\nNSpid:", G_MAXUINT),
                   .user = (uid_t)column_in(status, "\nUid:", 2),
                   .group = (gid_t)column_in(status, "\nGid:", 2),
                   .state = *field(status, "\nState:\t"),
                   .wait = TASK_OTHER,
                   .caught = number_in(status, "\nSigCgt:", 16),
                   .ignored = number_in(status, "\nSigIgn:", 16),
                   .blocked = number_in(status, "\nSigBlk:", 16),
                   .switches = number_in(status, "\nvoluntary_ctxt_switches:", 10) +
                               number_in(status, "\nnonvoluntary_ctxt_switches:", 10)};
    const char *name = field(status, "Name:\t");
    memcpy(self->name, name, MIN(strcspn(name, "\n"), sizeof self->name - 1));
    if (call)
        read_call(self, call);
    if (self->state == 'Z' || self->state == 'X')
        self->wait = TASK_ENDED;
    else if (self->state == 'R' || self->state == 't')
        self->wait = TASK_RUNNING;
    return true;
}

bool signal_is_in(uint64_t set, int number) {
    return set >> (number - 1) & 1;
}

bool task_ignores(const task *self, int number) {
    bool is_by_default =
        number == SIGCHLD || number == SIGCONT || number == SIGURG || number == SIGWINCH;
    return is_by_default ? !signal_is_in(self->caught, number)
                         : signal_is_in(self->ignored, number);
}

bool task_dies_of(const task *self, int number) {
    bool stops = number == SIGSTOP || number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
    return !stops && !task_ignores(self, number) && !signal_is_in(self->caught, number);
}

char *signal_name(int number) {
    const char *known = sigabbrev_np(number);
    return known ? g_strconcat("SIG", known, NULL) : g_strdup_printf("signal %d", number);
}

GArray *task_threads(pid_t process) {
    GArray *threads = g_array_new(FALSE, FALSE, sizeof(pid_t));
    g_autofree char *path = g_strdup_printf("/proc/%d/task", process);
    g_autoptr(GDir) all = g_dir_open(path, 0, NULL);
    for (const char *name; all && (name = g_dir_read_name(all));) {
        pid_t id = (pid_t)strtol(name, NULL, 10);
        g_array_append_val(threads, id);
    }
    return threads;
}

pid_t task_living_thread(pid_t process) {
    g_autoptr(GArray) threads = task_threads(process);
    for (guint i = 0; i < threads->len; i++) {
        task about;
        if (task_read(g_array_index(threads, pid_t, i), &about) && about.wait != TASK_ENDED)
            return about.id;
    }
    return 0;
}

static void add_process(GArray *processes, GHashTable *seen, pid_t id) {
    g_autofree char *status = task_file(id, "status");
    pid_t process = status ? (pid_t)number_in(status, "\nTgid:", 10) : 0;
    if (process && g_hash_table_add(seen, GINT_TO_POINTER(process)))
        g_array_append_val(processes, process);
}

GArray *task_processes(const pid_t *ids, size_t count) {
    GArray *processes = g_array_new(FALSE, FALSE, sizeof(pid_t));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < count; i++)
        add_process(processes, seen, ids[i]);
    for (guint i = 0; i < processes->len; i++) {
        pid_t parent = g_array_index(processes, pid_t, i);
        g_autoptr(GArray) threads = task_threads(parent);
        for (guint j = 0; j < threads->len; j++) {
            g_autofree char *name =
                g_strdup_printf("task/%d/children", g_array_index(threads, pid_t, j));
            g_autofree char *children = task_file(parent, name);
            char *rest = children;
            for (pid_t child; rest && (child = (pid_t)strtol(rest, &rest, 10));)
                add_process(processes, seen, child);
        }
    }
    return processes;
}
