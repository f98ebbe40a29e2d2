/* Breaks off one thread's waitpid() at a given time, since that has no timeout of its own. */
#ifndef INQUEST_STRESS_TRACER_ALARM_H
#define INQUEST_STRESS_TRACER_ALARM_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

typedef struct alarm_clock {
    timer_t timer;
    int64_t due;
} alarm_clock;

/* For the calling thread. */
bool alarm_init(alarm_clock *self);
void alarm_clear(alarm_clock *self);

/* `due` is a time of g_get_monotonic_time(), or 0 for never. From then on it rings again and again,
 * so a wait that starts just too late is broken off too. */
void alarm_set(alarm_clock *self, int64_t due);

#endif
