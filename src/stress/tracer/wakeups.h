/*
 * The kernel drops a signal that a program ignores, unless the program is traced. Then it wakes a
 * thread, whose epoll_wait() or the like fails with EINTR. These start such a call again. It still
 * fails if a handler runs first.
 *
 * That can only be done while the thread is stopped for a signal or by PTRACE_INTERRUPT. But any
 * other thread may take the signal, and the one that was woken then never stops for it.
 */
#ifndef INQUEST_STRESS_TRACER_WAKEUPS_H
#define INQUEST_STRESS_TRACER_WAKEUPS_H

#include <sys/types.h>

/* At the stop for a signal. */
void wakeups_undo_if_ignored(pid_t thread, int signal);

/* Just before the signal is sent: makes sure that the threads in such a call will stop. */
void wakeups_forestall(pid_t process, int signal);

/* At the stop after a call that was interrupted. */
void wakeups_stop_again(pid_t thread);
/* At the stop that either of those brings. */
void wakeups_undo(pid_t thread);

#endif
