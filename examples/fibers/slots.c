/* The table of fibers, and parking and waking. */
#include "runtime.h"

#include <pthread.h>

/* Anyone may read these. The lock is for giving a slot away, and for starting to park on one. */
fiber *_Atomic fibers[SLOTS];
atomic_uint parked[SLOTS]; /* how many are parked on each: 0 or 1, if all is well */
static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;

static bool is_free(unsigned slot) {
    if (fibers_race == RACE_SLOT)
        return !fibers[slot];
    return !parked[slot] && !fibers[slot]; /* the entry is also empty while its fiber parks */
}

void take_slot(fiber *self) {
    pthread_mutex_lock(&table_lock);
    unsigned slot = 0;
    while (!is_free(slot)) {
        if (++slot == SLOTS)
            die("too many fibers");
    }
    self->slot = slot;
    fibers[slot] = self;
    pthread_mutex_unlock(&table_lock);
}

void free_slot(fiber *self) {
    fibers[self->slot] = NULL;
}

/* Of any number of wakers, one gets to do it. */
void wake(fiber *self) {
    if (!atomic_exchange(&self->is_parked, false))
        return;
    parked[self->slot]--;
    begin_activity();
    make_runnable(self);
}

/* The fiber leaves the table while its record is rewritten, so that no reader meets half of it. */
static void record_wait(fiber *self) {
    fiber *_Atomic *entry = &fibers[self->slot];
    pthread_mutex_lock(&table_lock);
    parked[self->slot]++;
    pthread_mutex_unlock(&table_lock);
    atomic_store_explicit(entry, NULL, memory_order_release);
    self->parked_for = self->wanted;                          /* window of RACE_SLOT */
    atomic_store_explicit(entry, self, memory_order_release); /* window of RACE_SLOT */
}

/* We set is_parked and then read the flag. A waker sets the flag and then reads is_parked. So at
 * least one of us sees what the other did. Checking only before parking has no such guarantee. */
static void park(fiber *self) {
    const atomic_bool *is_over = self->wanted.is_over;
    record_wait(self);
    bool was_over = *is_over;
    self->is_parked = true; /* window of RACE_PARK */
    if (fibers_race == RACE_PARK ? was_over : *is_over)
        wake(self);
    end_activity();
}

void park_until(const atomic_bool *is_over, const char *reason) {
    fiber *self = current_fiber();
    self->wanted = (condition){is_over, reason};
    while (!*is_over)
        switch_to_worker(self, park);
}
