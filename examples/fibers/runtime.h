/*
 * What the parts of the runtime share.
 *
 *               spawn                take, or steal
 *     (new) ------------> runnable -----------------> running ------> (ended)
 *                          ^    ^        yield         |   |
 *                          |    +----------------------+   | park_until
 *                          +----------- parked <-----------+
 *                              wake
 *
 * Workers run fibers (scheduler.c). Each fiber has a slot in a table, on which it parks (slots.c).
 * The driver fires timers and carries out cancellations (driver.c, groups.c). The main thread is
 * the watchdog: it sleeps until nothing more can happen, and then looks at what is left.
 *
 * A fiber cannot park or free itself while it still stands on its own stack. So it switches to its
 * worker and leaves an errand, which the worker then does for it.
 */
#ifndef RUNTIME_H
#define RUNTIME_H

#include "fibers.h"

#include <ucontext.h>

enum {
    WORKERS = 2,
    SLOTS = 128,
};

typedef struct fiber fiber;

typedef struct timer {
    struct timer *next;
    int64_t deadline; /* nanoseconds */
    fiber *sleeper;
    unsigned slot;
    atomic_bool has_fired;
} timer;

/* What a parked fiber waits for. The flag is one of the fiber's own. */
typedef struct condition {
    const atomic_bool *is_over;
    const char *reason;
} condition;

/* These are reused but never freed, so a waker that comes too late does no harm: at worst some
 * fiber wakes, finds that its wait is not over, and parks again. */
struct fiber {
    unsigned id, slot;
    void (*body)(void *);
    void *argument;
    group *group;

    struct worker *worker; /* which runs it now */
    void (*errand)(fiber *);
    fiber *next; /* in a run queue, or among the spare ones */
    char *stack;
    ucontext_t context;

    condition wanted, parked_for;
    atomic_bool is_parked;
    atomic_bool has_joined; /* the group that it waits for is done */
    timer timer;

    bool is_alive;
    fiber *older; /* in the list of all that were ever made */
};

/* scheduler.c */

extern fiber *newest_fiber;

fiber *current_fiber(void);
void make_runnable(fiber *self);
void switch_to_worker(fiber *self, void (*errand)(fiber *));
_Noreturn void die(const char *what);

/* slots.c */

extern fiber *_Atomic fibers[SLOTS];
extern atomic_uint parked[SLOTS];

void take_slot(fiber *self);
void free_slot(fiber *self);
/* Whoever ends the wait sets the flag first, and then calls wake. */
void park_until(const atomic_bool *is_over, const char *reason);
void wake(fiber *self);

/* driver.c */

void *drive(void *unused);
void request_cancel(group *target);
void stop_driver(void);

/* groups.c */

void hold_group(group *self);
void release_group(group *self);

/* watchdog.c */

/* An activity is anything that can still make something happen: a fiber that is not parked, a timer
 * or a request. Each begins before the one that causes it ends. */
void begin_activity(void);
void end_activity(void);
/* Waits until there is no activity. If fibers are left, it says why and returns false. */
bool watch(void);

/* crash.c */

/* Gives this thread a stack on which to report the overflow of a fiber's. */
void prepare_thread_for_crashes(void);

#endif
