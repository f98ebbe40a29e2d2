/*
 * What a failed run looked like at its last moment: stacks, locks, state, a JVM's own reports.
 *
 *     scene = watchdog_at_hang(...), watchdog_at_signal(...) or watchdog_after_exit(...)
 *     if (watchdog_signature(scene) is new)
 *         watchdog_collect(scene);          the costly part, before the processes are killed
 *     kill the processes
 *     ...
 *     watchdog_report(scene, finding);      for the scenes that were kept
 *
 * Tracing. If the caller traces the processes, it calls from the tracing thread, and stops and
 * detaches nothing for our sake. The watchdog stops the threads that it needs and leaves them
 * stopped, so a scene is the end of a run: the caller sends SIGKILL next, and reaps as usual. No
 * wait status is consumed. Breakpoints may stay in place. gdb never attaches, since it is served
 * memory and registers from here. Untraced processes are seized for a moment, and where ptrace is
 * forbidden /proc tells what it can.
 *
 * Several threads may share one watchdog. Each scene belongs to one thread at a time.
 */
#ifndef INQUEST_STRESS_WATCHDOG_WATCHDOG_H
#define INQUEST_STRESS_WATCHDOG_WATCHDOG_H

#include "report/report.h"

#include <sys/types.h>

typedef struct watchdog watchdog;
typedef struct watchdog_scene watchdog_scene;

/* `shown` are gdb expressions to print at each collected scene. It ends with NULL, or is NULL. */
watchdog *watchdog_new(const char *const *shown);
/* Its scenes must be freed first. */
void watchdog_free(watchdog *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(watchdog, watchdog_free)

/* NULL, or a sentence that says why expressions cannot be shown. Ask before the first run. */
const char *watchdog_problem(const watchdog *self);

/* The processes of a run. Their descendants are found from them, so the first alone will do unless
 * some have lost their parents. Repeats, thread ids and ids of the dead do no harm. */
typedef struct watchdog_tree {
    const pid_t *pids;
    size_t count;
    /* A JVM has to run to write its thread dump. Meanwhile this is called about every millisecond,
     * to resume without stalls whatever is in a ptrace stop, and to pass signals on. It must not
     * block. NULL if nothing is traced. */
    void (*serve)(void *context);
    void *context;
} watchdog_tree;

/* Whether the run can never go on: every thread is in an untimed wait that only another of them
 * could end. False is no proof of health, so keep a timeout. It only reads /proc, disturbs nothing
 * and mostly takes some tens of microseconds: ask every 10 ms or so while a run is quiet. A thread
 * in a ptrace stop, as a stalled one is, counts as running. */
bool watchdog_is_stuck(const watchdog_tree *tree);

/* At a timeout, or when the run is stuck. Never NULL. */
watchdog_scene *watchdog_at_hang(watchdog *self, const watchdog_tree *tree);

/* The thread is in the ptrace stop for a fatal signal, or in the PTRACE_EVENT_EXIT stop that
 * followed it. If a handler caught a fault and then gave up, the scene is of that fault. Never
 * NULL. Afterwards the caller may also deliver the signal and let other processes run on: this
 * stops no other process, and only collecting stops the other threads. */
watchdog_scene *watchdog_at_signal(watchdog *self, pid_t thread, int number);

/* After any failed run, traced or not, with the path of the file that holds its output. If a JVM
 * crashed in it, gives the scene of its hs_err log, unless the one at its signal has that already.
 * Otherwise NULL. Freeing such a scene unreported removes the log, so that they do not pile up. */
watchdog_scene *watchdog_after_exit(watchdog *self, const char *output_path);

/* One line for people, the same for the same failure in every run, whatever its addresses and ids:
 * "SIGSEGV in pop (queue.c:41)", "deadlock in debit (bank.c:12) and credit (bank.c:20)". */
const char *watchdog_signature(const watchdog_scene *scene);

/* Whether threads wait for each other's locks in a circle, which no amount of time would end. */
bool watchdog_is_deadlock(const watchdog_scene *scene);

/* Gathers the full evidence. Call it at most once, from the thread that made the scene, and before
 * resuming or killing the processes. With expressions to show it takes some 300 ms. */
void watchdog_collect(watchdog_scene *scene);

/* Optional, after collecting: keeps a JVM's thread dump or crash log as `stem` with a suffix such
 * as ".threads.txt", which the report then names. Does nothing for other scenes. */
bool watchdog_save(watchdog_scene *scene, const char *stem, GError **error);

/* Adds the evidence to the finding about this failure, and below it. The processes may be long
 * gone. The report copies all that it needs. Call it at most once for a scene. */
void watchdog_report(watchdog_scene *scene, report_finding *finding);

void watchdog_scene_free(watchdog_scene *scene);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(watchdog_scene, watchdog_scene_free)

#endif
