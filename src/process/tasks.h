/* What /proc says of processes and their threads, without stopping them. */
#ifndef INQUEST_PROCESS_TASKS_H
#define INQUEST_PROCESS_TASKS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef enum task_wait {
    TASK_RUNNING, /* or in a ptrace stop */
    TASK_FUTEX,
    TASK_CHILD,
    TASK_SIGNAL,
    TASK_SLEEP,
    TASK_INPUT, /* or output */
    TASK_OTHER, /* also if the system call may not be read */
    TASK_ENDED,
} task_wait;

typedef struct futex_wait {
    uint64_t address;
    uint32_t expected;
    bool is_private, has_timeout, inherits_priority;
} futex_wait;

typedef struct task {
    pid_t id, process, parent, tracer;
    pid_t own_id; /* as it sees itself, in its namespace */
    uid_t user;   /* both are the effective ones */
    gid_t group;
    char name[16];
    char state; /* R, S, D, T, t, Z */
    task_wait wait;
    long call; /* the system call, if `sp` is not 0 */
    futex_wait futex;
    uint64_t sp, pc;                   /* 0 unless it is blocked */
    uint64_t caught, ignored, blocked; /* sets of signals */
    uint64_t switches;                 /* how often it has left a CPU */
} task;

/* False if there is no such thread. */
bool task_read(pid_t id, task *self);

bool signal_is_in(uint64_t set, int number);
/* Whether the signal would do nothing, by the program's choice or by default. */
bool task_ignores(const task *self, int number);
/* Whether it would end the process. */
bool task_dies_of(const task *self, int number);
/* "SIGSEGV". The caller frees it. */
char *signal_name(int number);

/* Both of pid_t. */
GArray *task_threads(pid_t process);
/* The processes of these threads, and then their descendants. */
GArray *task_processes(const pid_t *ids, size_t count);

/* The first thread may have ended before the others. 0 if all have. */
pid_t task_living_thread(pid_t process);

/* /proc/ID/NAME, with line ends for NULs. NULL if it cannot be read. */
char *task_file(pid_t id, const char *name);

typedef struct task_mapping {
    uint64_t start, end, offset;
    bool is_code, is_shared;
    const char *path; /* or a name such as [vdso], or NULL */
} task_mapping;

/* Takes the next line off the text of `maps`, which may be NULL. */
bool task_next_mapping(char **maps, task_mapping *next);

#endif
