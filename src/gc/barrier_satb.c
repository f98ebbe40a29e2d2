/*
 * Snapshot at the beginning, as in G1. Every overwritten reference is queued, whatever the holder's
 * colour, so no path that existed at the start is lost. A weak reference is no such path, so
 * reading one queues its referent.
 */
#include "gc/barriers.h"

static void enqueue_old(inq_marker *marker, const inq_write *write) {
    marker->enqueue(marker, write->old_value);
}

void barrier_enqueue_referent(inq_marker *marker, inq_ref referent) {
    marker->enqueue(marker, referent);
}

const inq_barrier barrier_satb = {INQ_BARRIER_VERSION, "satb", .write = enqueue_old,
                                  .weak_read = barrier_enqueue_referent};
