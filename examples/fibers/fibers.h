/* Many fibers on a few threads. runtime.h tells how it works. */
#ifndef FIBERS_H
#define FIBERS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Fibers that are cancelled and waited for together. It may live on its owner's stack. */
typedef struct group {
    atomic_uint holds; /* by its owner, its members, and requests on their way to the driver */
    atomic_bool is_cancelled;
    unsigned sleepers; /* members with a timer, under the driver's lock */
    struct fiber *waiter;
} group;

#define GROUP_INIT                                                                                 \
    { .holds = 1 }

/* From a fiber, or before fibers_run. `owner` may be NULL. */
void fiber_spawn(group *owner, void (*body)(void *), void *argument);

/* Runs until all fibers have ended. If some never can, it dumps its state and returns false. */
bool fibers_run(void);

/* Makes a fatal signal print the stack. Call it first. */
void fibers_catch_crashes(void);

/* In nanoseconds. */
int64_t fibers_now(void);

/* The rest is for fibers to call. */

void fiber_yield(void);
/* Returns false, and early, if the fiber's group is cancelled. */
bool fiber_sleep(long microseconds);
bool fiber_is_cancelled(void);

/* Asks for the members to be cancelled, and returns at once. */
void group_cancel(group *self);
/* The owner calls this once. Afterwards the runtime no longer touches the group. */
void group_wait(group *self);

/* Faults that runtimes like this one have really had. Each puts back what its fix took away. */
typedef enum race {
    RACE_NONE,
    RACE_SLOT,  /* a parked fiber's slot is given away: slots.c, driver.c */
    RACE_FRAME, /* the driver reads a group in a dead stack frame: groups.c, driver.c */
    RACE_PARK,  /* a timer fires between the check and the parking: slots.c */
} race;

extern race fibers_race;

#endif
