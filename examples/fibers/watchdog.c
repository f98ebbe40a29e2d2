/*
 * Knows when the runtime has come to rest, and explains any fibers that are left.
 *
 * It counts activities and has no timeout, so a slow machine cannot fool it. And it prints only
 * once all is still, so its printing cannot hide a race.
 */
#include "runtime.h"

#include <pthread.h>
#include <stdio.h>

static atomic_uint activities;
static pthread_mutex_t rest_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t is_at_rest = PTHREAD_COND_INITIALIZER;

void begin_activity(void) {
    activities++;
}

void end_activity(void) {
    if (--activities > 0)
        return;
    pthread_mutex_lock(&rest_lock);
    pthread_cond_signal(&is_at_rest);
    pthread_mutex_unlock(&rest_lock);
}

static void dump_fiber(const fiber *self) {
    const fiber *entry = fibers[self->slot];
    fprintf(stderr, "  fiber %u is parked on slot %u for %s; the slot holds ", self->id, self->slot,
            self->parked_for.reason);
    if (entry)
        fprintf(stderr, "fiber %u\n", entry->id);
    else
        fputs("nothing\n", stderr);
}

static void point_out_contradictions(void) {
    for (const fiber *each = newest_fiber; each; each = each->older) {
        if (each->is_alive && *each->parked_for.is_over)
            fprintf(stderr, "contradiction: fiber %u is parked, but its wait for %s is over\n",
                    each->id, each->parked_for.reason);
    }
    for (unsigned slot = 0; slot < SLOTS; slot++) {
        if (parked[slot] && !fibers[slot])
            fprintf(stderr,
                    "contradiction: an empty slot is parked on: fibers[%u] == NULL, "
                    "parked[%u] == %u\n",
                    slot, slot, parked[slot]);
    }
}

bool watch(void) {
    pthread_mutex_lock(&rest_lock);
    while (activities > 0)
        pthread_cond_wait(&is_at_rest, &rest_lock);
    pthread_mutex_unlock(&rest_lock);
    unsigned left = 0;
    for (const fiber *each = newest_fiber; each; each = each->older) {
        if (each->is_alive && left++ == 0)
            fputs("watchdog: no fiber can run, no timer is set, and these are left:\n", stderr);
        if (each->is_alive)
            dump_fiber(each);
    }
    point_out_contradictions();
    return left == 0;
}
