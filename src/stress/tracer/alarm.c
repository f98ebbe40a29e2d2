#include "stress/tracer/alarm.h"

#include <glib.h>
#include <signal.h>
#include <unistd.h>

enum {
    REPEAT_NANOS = 500000
};

static void ring(G_GNUC_UNUSED int number) {
}

bool alarm_init(alarm_clock *self) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGRTMIN);
    sigaction(SIGRTMIN, &(struct sigaction){.sa_handler = ring}, NULL);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGRTMIN};
    event._sigev_un._tid = gettid();
    self->due = 0;
    return timer_create(CLOCK_MONOTONIC, &event, &self->timer) == 0;
}

void alarm_clear(alarm_clock *self) {
    timer_delete(self->timer);
}

void alarm_set(alarm_clock *self, int64_t due) {
    struct itimerspec times = {{0, REPEAT_NANOS},
                               {due / G_USEC_PER_SEC, due % G_USEC_PER_SEC * 1000}};
    if (due != self->due)
        timer_settime(self->timer, TIMER_ABSTIME, &times, NULL);
    self->due = due;
}
