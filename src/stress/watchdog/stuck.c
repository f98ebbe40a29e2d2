/*
 * The proof that a run can never go on.
 *
 * Every thread must sleep, with no timeout, in a wait that only another thread of the run could
 * end: on a futex in private memory, for a child, or for a signal. At least one must be on a futex,
 * since a program that only waits for a signal expects one from outside. No timer may be able to
 * send one.
 *
 * Threads are read one after another, so all might be seen asleep although one was always awake.
 * Therefore all are read twice. A thread that slept at both readings, and has not left a CPU in
 * between, slept throughout. So there was a moment between the two passes when all slept.
 */
#include "process/tasks.h"
#include "stress/watchdog/watchdog.h"

#include <signal.h>
#include <unistd.h>

static bool is_in_private_memory(pid_t thread, uint64_t address) {
    g_autofree char *maps = task_file(thread, "maps");
    task_mapping each;
    for (char *rest = maps; task_next_mapping(&rest, &each);) {
        if (address >= each.start && address < each.end)
            return !each.is_shared;
    }
    return false;
}

/* alarm() and setitimer() do not show in /proc, but a handler for them does. */
static bool may_get_signal(const task *thread) {
    if (signal_is_in(thread->caught, SIGALRM) || signal_is_in(thread->caught, SIGIO))
        return true;
    g_autofree char *timers = task_file(thread->id, "timers");
    return timers && *timers;
}

static bool sleeps_for_good(const task *thread) {
    if (thread->state != 'S')
        return false;
    if (thread->wait == TASK_CHILD) /* only if we can be sure to know the children */
        return access("/proc/thread-self/children", F_OK) == 0;
    return thread->wait == TASK_SIGNAL ||
           (thread->wait == TASK_FUTEX && !thread->futex.has_timeout);
}

/* Adds each living thread, unless one of them may go on. */
static bool add_sleepers(pid_t process, GArray *sleepers) {
    g_autoptr(GArray) threads = task_threads(process);
    for (guint i = 0; i < threads->len; i++) {
        task thread;
        if (!task_read(g_array_index(threads, pid_t, i), &thread))
            return false;
        /* A parent hears of a death only after the tracer has. */
        bool awaits_tracer = thread.tracer && (thread.id != process || threads->len == 1);
        if (thread.wait == TASK_ENDED && !awaits_tracer)
            continue;
        if (!sleeps_for_good(&thread))
            return false;
        g_array_append_val(sleepers, thread);
    }
    return threads->len > 0;
}

/* Of task. NULL unless all sleep. */
static GArray *read_sleepers(const watchdog_tree *tree) {
    g_autoptr(GArray) sleepers = g_array_new(FALSE, FALSE, sizeof(task));
    g_autoptr(GArray) processes = task_processes(tree->pids, tree->count);
    for (guint i = 0; i < processes->len; i++) {
        if (!add_sleepers(g_array_index(processes, pid_t, i), sleepers))
            return NULL;
    }
    return g_steal_pointer(&sleepers);
}

static bool only_wait_for_each_other(const GArray *sleepers) {
    bool has_futex = false;
    for (guint i = 0; i < sleepers->len; i++) {
        const task *each = &g_array_index(sleepers, task, i);
        if ((i == 0 || each[-1].process != each->process) && may_get_signal(each))
            return false;
        if (each->wait != TASK_FUTEX)
            continue;
        if (!each->futex.is_private && !is_in_private_memory(each->id, each->futex.address))
            return false;
        has_futex = true;
    }
    return has_futex;
}

static bool none_has_stirred(const GArray *before, const GArray *after) {
    if (!after || after->len != before->len)
        return false;
    for (guint i = 0; i < before->len; i++) {
        const task *then = &g_array_index(before, task, i), *now = &g_array_index(after, task, i);
        if (then->id != now->id || then->switches != now->switches)
            return false;
    }
    return true;
}

/* Most runs are ruled out by their first process, and their descendants need not be listed. */
static bool first_may_be_stuck(const watchdog_tree *tree) {
    g_autoptr(GArray) sleepers = g_array_new(FALSE, FALSE, sizeof(task));
    task first;
    return tree->count > 0 &&
           (!task_read(tree->pids[0], &first) || add_sleepers(first.process, sleepers));
}

bool watchdog_is_stuck(const watchdog_tree *tree) {
    g_autoptr(GArray) before = first_may_be_stuck(tree) ? read_sleepers(tree) : NULL;
    if (!before || !only_wait_for_each_other(before))
        return false;
    g_autoptr(GArray) after = read_sleepers(tree);
    return none_has_stirred(before, after) && only_wait_for_each_other(after);
}
