/*
 * Wrong on purpose: the snapshot barrier as a popular tutorial has it, which queues the old value
 * only if the holder is black. The references that matter are those of the other holders, which the
 * marker has yet to see.
 */
#include "gc/barriers.h"

static void enqueue_old_of_black(inq_marker *marker, const inq_write *write) {
    if (marker->colour(marker, write->holder) == INQ_BLACK)
        marker->enqueue(marker, write->old_value);
}

const inq_barrier barrier_satb_black = {INQ_BARRIER_VERSION, "satb-black",
                                        .write = enqueue_old_of_black,
                                        .weak_read = barrier_enqueue_referent};
