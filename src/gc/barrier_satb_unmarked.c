/*
 * Shenandoah's snapshot barrier. It queues only what is not marked yet, and skips a copy into a new
 * array, whose slots are no part of the snapshot.
 */
#include "gc/barriers.h"

static void enqueue_if_white(inq_marker *marker, inq_ref object) {
    if (marker->colour(marker, object) == INQ_WHITE)
        marker->enqueue(marker, object);
}

static void enqueue_old(inq_marker *marker, const inq_write *write) {
    if (!write->is_copy || !write->holder_is_new)
        enqueue_if_white(marker, write->old_value);
}

const inq_barrier barrier_satb_unmarked = {INQ_BARRIER_VERSION, "satb-unmarked",
                                           .write = enqueue_old, .weak_read = enqueue_if_white};
