/* The thread that fires timers, when they are due or when their group is cancelled. */
#include "runtime.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

enum {
    SECOND = 1000000000
};

typedef struct request {
    struct request *next;
    group *target;
} request;

static pthread_mutex_t driver_lock = PTHREAD_MUTEX_INITIALIZER; /* for all below */
static pthread_cond_t has_news = PTHREAD_COND_INITIALIZER;
static timer *timers; /* earliest first */
static request *requests;
static bool is_dismissed;

int64_t fibers_now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

static void arm(fiber *sleeper, int64_t deadline) {
    timer **link = &timers, *self = &sleeper->timer;
    while (*link && (*link)->deadline <= deadline)
        link = &(*link)->next;
    self->next = *link;
    self->deadline = deadline;
    self->sleeper = sleeper;
    self->slot = sleeper->slot;
    self->has_fired = false;
    *link = self;
    if (sleeper->group)
        sleeper->group->sleepers++;
    begin_activity();
    if (link == &timers)
        pthread_cond_signal(&has_news);
}

bool fiber_sleep(long microseconds) {
    fiber *self = current_fiber();
    pthread_mutex_lock(&driver_lock);
    bool sleeps = !fiber_is_cancelled();
    if (sleeps)
        arm(self, fibers_now() + microseconds * 1000);
    pthread_mutex_unlock(&driver_lock);
    if (sleeps)
        park_until(&self->timer.has_fired, "its timer");
    return !fiber_is_cancelled();
}

/* Marks the timer before it looks for the sleeper, which may only be on its way to park. */
static void fire(timer **link) {
    timer *self = *link;
    *link = self->next;
    if (self->sleeper->group)
        self->sleeper->group->sleepers--;
    self->has_fired = true;
    fiber *sleeper = fibers_race == RACE_SLOT ? fibers[self->slot] : self->sleeper;
    if (sleeper)
        wake(sleeper);
    end_activity();
}

/* Members may end as soon as they see the flag. Then only a hold keeps the group alive. */
static void cancel(group *target) {
    timer **link = &timers;
    target->is_cancelled = true;
    while (target->sleepers > 0) { /* window of RACE_FRAME */
        if ((*link)->sleeper->group == target)
            fire(link);
        else
            link = &(*link)->next;
    }
}

static void serve_request(void) {
    request *first = requests;
    requests = first->next;
    cancel(first->target);
    if (fibers_race != RACE_FRAME)
        release_group(first->target);
    free(first);
    end_activity();
}

void request_cancel(group *target) {
    request *added = malloc(sizeof *added);
    if (!added)
        die("no memory for a request");
    begin_activity();
    pthread_mutex_lock(&driver_lock);
    *added = (request){requests, target};
    requests = added;
    pthread_cond_signal(&has_news);
    pthread_mutex_unlock(&driver_lock);
}

static void await_news_until(int64_t deadline) {
    struct timespec limit = {deadline / SECOND, deadline % SECOND};
    pthread_cond_clockwait(&has_news, &driver_lock, CLOCK_MONOTONIC, &limit);
}

void *drive(void *unused) {
    pthread_mutex_lock(&driver_lock);
    while (!is_dismissed) {
        if (requests)
            serve_request();
        else if (!timers)
            pthread_cond_wait(&has_news, &driver_lock);
        else if (timers->deadline > fibers_now())
            await_news_until(timers->deadline);
        else
            fire(&timers);
    }
    pthread_mutex_unlock(&driver_lock);
    return unused;
}

void stop_driver(void) {
    pthread_mutex_lock(&driver_lock);
    is_dismissed = true;
    pthread_cond_signal(&has_news);
    pthread_mutex_unlock(&driver_lock);
}
