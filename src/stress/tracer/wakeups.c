#include "stress/tracer/wakeups.h"

#include "process/tasks.h"
#include "stress/sites/machine.h"

#include <sys/ptrace.h>
#include <sys/syscall.h>

void wakeups_undo_if_ignored(pid_t thread, int signal) {
    task about;
    if (machine_was_interrupted(thread) && task_read(thread, &about) &&
        task_ignores(&about, signal))
        machine_restart_call(thread);
}

/* Those that the kernel never restarts, and that have done nothing for as long as they sleep. */
static bool is_fragile(long call) {
    switch (call) {
#ifdef SYS_epoll_wait
    case SYS_epoll_wait:
#endif
    case SYS_epoll_pwait:
    case SYS_epoll_pwait2:
    case SYS_rt_sigtimedwait:
    case SYS_semop:
    case SYS_semtimedop:
        return machine_isa != ISA_UNKNOWN; /* nor could we */
    default:
        return false;
    }
}

void wakeups_forestall(pid_t process, int signal) {
    g_autoptr(GArray) threads = task_threads(process);
    for (guint i = 0; i < threads->len; i++) {
        task each;
        if (!task_read(g_array_index(threads, pid_t, i), &each))
            continue;
        if (!task_ignores(&each, signal))
            return;
        if (each.state == 'S' && is_fragile(each.call) && !signal_is_in(each.blocked, signal))
            wakeups_stop_again(each.id);
    }
}

void wakeups_stop_again(pid_t thread) {
    ptrace(PTRACE_INTERRUPT, thread, 0, 0);
}

void wakeups_undo(pid_t thread) {
    if (machine_was_interrupted(thread))
        machine_restart_call(thread);
}
