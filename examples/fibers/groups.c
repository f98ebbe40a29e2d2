/* A group lasts until its last hold is released. Whoever does that wakes the owner. */
#include "runtime.h"

void hold_group(group *self) {
    self->holds++;
}

void release_group(group *self) {
    if (--self->holds > 0)
        return;
    fiber *waiter = self->waiter;
    waiter->has_joined = true; /* from here on, the group may be gone */
    wake(waiter);
}

void group_wait(group *self) {
    fiber *waiter = self->waiter = current_fiber();
    waiter->has_joined = false;
    release_group(self);
    park_until(&waiter->has_joined, "its group");
}

void group_cancel(group *self) {
    if (fibers_race != RACE_FRAME)
        hold_group(self); /* for the request, which points at it */
    request_cancel(self);
}

bool fiber_is_cancelled(void) {
    const group *own = current_fiber()->group;
    return own && own->is_cancelled;
}
