#include "stress/tracer/tracer.h"

#include "process/tasks.h"
#include "stress/sites/machine.h"
#include "stress/tracer/alarm.h"
#include "stress/tracer/traps.h"
#include "stress/tracer/wakeups.h"

#include <errno.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

enum {
    /* Tracees count as clones, so this leaves alone the caller's other children. */
    OUR_TRACEES = __WCLONE | __WNOTHREAD,
    CALL_STOP = SIGTRAP | 0x80,
    BIRTH_MICROS = 20000, /* for which a new thread waits to be announced by its parent */
    /* The way to a stop of our own making is no time of the program's, within reason. */
    STOP_MICROS = 2000,
    FREE_STOPS = 200000,
};

#define NO_CALL UINT64_MAX

typedef struct traced_thread {
    pid_t id;
    traced_process *process;
    int64_t release; /* when it may go on, if it is held */
    uint64_t lifted; /* the trap that is missing until it has made a step */
    uint64_t call;   /* the system call that it was seen to enter, or NO_CALL */
    bool is_newborn; /* it has not run yet */
    bool has_stepped;
} traced_thread;

typedef struct tracer {
    vigil *watch;
    trial *trial;
    traps traps;
    pid_t command;
    GHashTable *threads, *processes; /* by id */
    GPtrArray *held;
    alarm_clock alarm;
    int64_t start; /* moves on by the time that we take to read modules */
    unsigned own_stops;
    bool is_ending; /* nothing is held any more */
    bool has_ended;
} tracer;

static void resume(tracer *self, traced_thread *thread, int signal) {
    thread->has_stepped |= thread->lifted != 0;
    thread->is_newborn = false;
    enum __ptrace_request how = thread->lifted ? PTRACE_SINGLESTEP
                                : !self->is_ending && traps_need_calls(&self->traps)
                                    ? PTRACE_SYSCALL
                                    : PTRACE_CONT;
    ptrace(how, thread->id, 0, signal);
}

static void hold_for(tracer *self, traced_thread *thread, uint32_t micros) {
    if (!micros || self->is_ending) {
        resume(self, thread, 0);
        return;
    }
    thread->release = g_get_monotonic_time() + micros;
    g_ptr_array_add(self->held, thread);
    self->traps.is_holding |= !thread->is_newborn;
}

/* Returns whether it was held. */
static bool end_hold(tracer *self, traced_thread *thread) {
    bool was_held = g_ptr_array_remove_fast(self->held, thread);
    if (self->held->len || !self->traps.is_holding)
        return was_held;
    self->traps.is_holding = false;
    GHashTableIter all;
    g_hash_table_iter_init(&all, self->processes);
    for (traced_process *process; g_hash_table_iter_next(&all, NULL, (void **)&process);)
        traps_end_wait(process);
    return was_held;
}

static void release(tracer *self, traced_thread *thread) {
    if (end_hold(self, thread))
        resume(self, thread, 0);
}

static void release_due(tracer *self, int64_t now) {
    for (guint i = self->held->len; i-- > 0;) {
        if (((traced_thread *)self->held->pdata[i])->release <= now)
            release(self, self->held->pdata[i]);
    }
}

static traced_process *process_of(tracer *self, pid_t id, const traced_thread *parent) {
    task about;
    pid_t pid = parent && tgkill(parent->process->pid, id, 0) == 0 ? parent->process->pid
                : tgkill(id, id, 0) != 0 && task_read(id, &about)  ? about.process
                                                                   : id;
    traced_process *process = g_hash_table_lookup(self->processes, GINT_TO_POINTER(pid));
    if (!process) {
        process = traced_process_new(pid);
        g_hash_table_insert(self->processes, GINT_TO_POINTER(pid), process);
    }
    return process;
}

static traced_thread *add_thread(tracer *self, pid_t id, const traced_thread *parent) {
    traced_thread *thread = g_new(traced_thread, 1);
    *thread =
        (traced_thread){id, process_of(self, id, parent), .call = NO_CALL, .is_newborn = true};
    g_hash_table_insert(self->threads, GINT_TO_POINTER(id), thread);
    return thread;
}

static void forget_process(tracer *self, const traced_process *process) {
    GHashTableIter all;
    g_hash_table_iter_init(&all, self->threads);
    for (traced_thread *thread; g_hash_table_iter_next(&all, NULL, (void **)&thread);) {
        if (thread->process == process) {
            end_hold(self, thread);
            g_hash_table_iter_remove(&all);
        }
    }
    g_hash_table_remove(self->processes, GINT_TO_POINTER(process->pid));
}

/* A process's first thread is the last whose death is reported. */
static void on_death(tracer *self, pid_t id, traced_thread *thread) {
    self->has_ended |= id == self->command;
    if (thread && id == thread->process->pid) {
        forget_process(self, thread->process);
    } else if (thread) {
        end_hold(self, thread);
        g_hash_table_remove(self->threads, GINT_TO_POINTER(id));
    }
}

/* Without a tracer the parent mostly runs on first, so it does here. */
static void on_birth(tracer *self, traced_thread *parent) {
    unsigned long id = 0;
    ptrace(PTRACE_GETEVENTMSG, parent->id, 0, &id);
    traced_thread *child = g_hash_table_lookup(self->threads, GINT_TO_POINTER(id));
    if (!child && id && kill((pid_t)id, 0) == 0)
        child = add_thread(self, (pid_t)id, parent);
    if (child)
        traps_note_company(&self->traps, parent->process, parent->id,
                           child->process == parent->process);
    resume(self, parent, 0);
    if (child && child->is_newborn)
        release(self, child);
}

static void on_first_stop(tracer *self, traced_thread *thread, bool is_announced) {
    traps_note_company(&self->traps, thread->process, thread->id,
                       thread->id != thread->process->pid);
    hold_for(self, thread, is_announced ? 0 : BIRTH_MICROS);
}

static void on_second_stop(tracer *self, traced_thread *thread) {
    wakeups_undo(thread->id);
    resume(self, thread, 0);
}

static bool loses_privileges(pid_t pid) {
    g_autofree char *path = g_strdup_printf("/proc/%d/exe", pid);
    struct stat file;
    return geteuid() != 0 && stat(path, &file) == 0 &&
           ((file.st_mode & S_ISUID && file.st_uid != geteuid()) ||
            (file.st_mode & S_ISGID && file.st_gid != getegid()) ||
            getxattr(path, "security.capability", NULL, 0) > 0);
}

static void on_exec(tracer *self, traced_thread *thread) {
    pid_t pid = thread->id;
    forget_process(self, thread->process);
    thread = add_thread(self, pid, NULL);
    if (loses_privileges(pid))
        self->trial->obstacle = OBSTACLE_PRIVILEGES;
    traps_plant(&self->traps, thread->process, pid);
    resume(self, thread, 0);
}

static void on_call(tracer *self, traced_thread *thread) {
    struct __ptrace_syscall_info call = {0};
    ptrace(PTRACE_GET_SYSCALL_INFO, thread->id, sizeof call, &call);
    bool is_entry = call.op == PTRACE_SYSCALL_INFO_ENTRY;
    if (is_entry)
        thread->call = call.entry.nr;
    else if (call.exit.rval == -EINTR)
        wakeups_stop_again(thread->id);
    hold order = traps_call(&self->traps, thread->process, thread->id,
                            is_entry ? STALL_CALL : STALL_RETURN, thread->call);
    thread->call = is_entry ? thread->call : NO_CALL;
    hold_for(self, thread, order.micros);
}

/* A stopped thread can be killed at any moment, as by another's exit. What was read of it counts
 * only if it is still there afterwards. */
static bool is_still_stopped(const traced_thread *thread) {
    return ptrace(PTRACE_GETSIGINFO, thread->id, 0, &(siginfo_t){0}) == 0;
}

/* Whether the SIGTRAP came of our step or breakpoint. */
static bool take_own_trap(tracer *self, traced_thread *thread) {
    siginfo_t cause = {0};
    ptrace(PTRACE_GETSIGINFO, thread->id, 0, &cause);
    hold order = {0};
    if (cause.si_code == SI_KERNEL) {
        uint64_t address = machine_trap_address(thread->id);
        if (!traps_hit(&self->traps, thread->process, thread->id, address, &order)) {
            /* It may be ours all the same, if the process hides its memory. */
            if (traps_are_hidden(thread->process) && is_still_stopped(thread))
                self->trial->obstacle = OBSTACLE_PRIVILEGES;
            return false;
        }
        machine_go_to(thread->id, address);
    } else if (cause.si_code != TRAP_TRACE || !thread->has_stepped) {
        return false;
    }
    self->trial->has_hit_trap = true;
    thread->lifted = self->is_ending ? 0 : order.trap;
    hold_for(self, thread, order.micros);
    return true;
}

/* Children die of others, such as SIGPIPE and SIGTERM, in the normal course of things. */
static bool is_fault(int signal) {
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
           signal == SIGABRT || signal == SIGTRAP || signal == SIGSYS;
}

static void on_signal(tracer *self, traced_thread *thread, int signal) {
    trial *attempt = self->trial;
    bool matters = is_fault(signal) || (thread->process->pid == self->command && signal != SIGCHLD);
    task about;
    if (matters && !self->is_ending && !attempt->fatal_signal && task_read(thread->id, &about) &&
        is_still_stopped(thread)) {
        if (task_dies_of(&about, signal)) {
            attempt->fatal_signal = signal;
            alarm_set(&self->alarm, 0);
            if (attempt->watchdog)
                vigil_keep_scene(attempt,
                                 watchdog_at_signal(attempt->watchdog, thread->id, signal));
        }
        attempt->survived_trap |= signal == SIGTRAP && !attempt->fatal_signal;
    }
    wakeups_undo_if_ignored(thread->id, signal);
    resume(self, thread, signal);
}

static void on_event(tracer *self, pid_t id, int status) {
    traced_thread *thread = g_hash_table_lookup(self->threads, GINT_TO_POINTER(id));
    if (!WIFSTOPPED(status)) {
        on_death(self, id, thread);
        return;
    }
    bool is_announced = thread;
    if (!thread)
        thread = add_thread(self, id, NULL);
    if (thread->lifted)
        traps_rearm(thread->process, thread->lifted);
    thread->lifted = 0;

    int signal = WSTOPSIG(status), event = status >> 16;
    if (event == PTRACE_EVENT_EXEC)
        on_exec(self, thread);
    else if (event && event != PTRACE_EVENT_STOP)
        on_birth(self, thread);
    else if (event && signal != SIGTRAP) /* stopped by job control, and so to stay */
        ptrace(PTRACE_LISTEN, id, 0, 0);
    else if (event && thread->is_newborn)
        on_first_stop(self, thread, is_announced);
    else if (event)
        on_second_stop(self, thread);
    else if (signal == CALL_STOP)
        on_call(self, thread);
    else if (signal != SIGTRAP || !take_own_trap(self, thread))
        on_signal(self, thread, signal);
}

/* Lets a hung JVM write its thread dump. */
static void serve(void *context) {
    tracer *self = context;
    self->is_ending = true;
    release_due(self, INT64_MAX);
    int status;
    for (pid_t id; (id = waitpid(-1, &status, OUR_TRACEES | WNOHANG)) > 0;)
        on_event(self, id, status);
}

static void start_late_stalls(tracer *self, int64_t now) {
    int64_t next = traps_next_start(&self->traps);
    self->traps.elapsed = now - self->start;
    if (!next || self->traps.elapsed < next)
        return;
    GHashTableIter all;
    g_hash_table_iter_init(&all, self->processes);
    for (traced_process *process; g_hash_table_iter_next(&all, NULL, (void **)&process);)
        traps_plant(&self->traps, process, task_living_thread(process->pid));
}

static int64_t next_duty(const tracer *self, int64_t check) {
    int64_t late = traps_next_start(&self->traps);
    int64_t due = late ? MIN(check, self->start + late) : check;
    for (guint i = 0; i < self->held->len; i++)
        due = MIN(due, ((traced_thread *)self->held->pdata[i])->release);
    return due;
}

static bool is_own_stop(tracer *self, int status) {
    return WIFSTOPPED(status) && (WSTOPSIG(status) == CALL_STOP || status >> 8 == SIGTRAP) &&
           self->own_stops++ < FREE_STOPS;
}

/* A parent gets its SIGCHLD when we take the news of the death, so that is looked at first. */
static pid_t next_event(tracer *self, int *status) {
    guint processes = g_hash_table_size(self->processes);
    if (processes < 2 || g_hash_table_size(self->threads) == processes)
        return waitpid(-1, status, OUR_TRACEES);
    siginfo_t news = {0};
    if (waitid(P_ALL, 0, &news, WEXITED | WNOWAIT | OUR_TRACEES) != 0)
        return -1;
    task dead;
    if (news.si_code != CLD_TRAPPED &&
        g_hash_table_contains(self->processes, GINT_TO_POINTER(news.si_pid)) &&
        task_read(news.si_pid, &dead) &&
        g_hash_table_contains(self->processes, GINT_TO_POINTER(dead.parent)))
        wakeups_forestall(dead.parent, SIGCHLD);
    return waitpid(news.si_pid, status, OUR_TRACEES | WNOHANG); /* a stop may be over by now */
}

static void follow(tracer *self) {
    int64_t begun = self->start, check = begun + vigil_patience(self->watch);
    while (!self->has_ended && !self->trial->obstacle) {
        alarm_set(&self->alarm, next_duty(self, check));
        int status = 0;
        int64_t before = g_get_monotonic_time();
        pid_t id = next_event(self, &status);
        if (id < 0 && errno != EINTR)
            break;
        int64_t now = g_get_monotonic_time();
        if (!self->held->len)
            vigil_count(self->watch, now - before - (is_own_stop(self, status) ? STOP_MICROS : 0));
        if (!self->trial->fatal_signal)
            self->trial->lost_seconds = (double)(now - begun - self->watch->spent) / G_USEC_PER_SEC;
        start_late_stalls(self, now);
        /* The event first: after an exec, a held thread's id may be the new program's. */
        if (id > 0)
            on_event(self, id, status);
        release_due(self, now);
        int64_t busy = g_get_monotonic_time() - now;
        self->start += busy > BIRTH_MICROS ? busy : 0;
        if (now >= check && !self->has_ended) {
            alarm_set(&self->alarm, 0);
            if (vigil_is_over(self->watch, id < 0 && !self->held->len))
                break;
            check = g_get_monotonic_time() + vigil_patience(self->watch);
        }
    }
}

void tracer_follow(vigil *watch, pid_t command) {
    tracer self = {watch, watch->trial, .traps.trial = watch->trial, .command = command};
    long options = PTRACE_O_EXITKILL | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK |
                   PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD;
    bool has_alarm = alarm_init(&self.alarm);
    if (!has_alarm || ptrace(PTRACE_SEIZE, command, 0, options) != 0) {
        self.trial->obstacle = OBSTACLE_FORBIDDEN;
        if (has_alarm)
            alarm_clear(&self.alarm);
        return;
    }
    self.threads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    self.processes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)traced_process_free);
    self.traps.counts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    self.held = g_ptr_array_new();
    add_thread(&self, command, NULL)->is_newborn = false;
    watch->tree.serve = serve;
    watch->tree.context = &self;
    keeper_open_gate(watch->keeper);
    self.start = g_get_monotonic_time();
    follow(&self);

    alarm_clear(&self.alarm);
    if (!self.has_ended)
        keeper_stop(watch->keeper);
    /* The keeper kills what is left, but it sees no death before we have. */
    int status;
    for (pid_t id; (id = TEMP_FAILURE_RETRY(waitpid(-1, &status, OUR_TRACEES))) > 0;) {
        if (WIFSTOPPED(status))
            kill(id, SIGKILL);
    }
    watch->tree.serve = NULL;
    watch->tree.context = NULL;
    g_hash_table_unref(self.threads);
    g_hash_table_unref(self.processes);
    g_hash_table_unref(self.traps.counts);
    g_ptr_array_unref(self.held);
}
