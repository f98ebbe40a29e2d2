/*
 * Wrong on purpose: Yuasa's deletion barrier, with stacks scanned one by one. It is right only if
 * they are all scanned at the start, since a thread can move an object from its grey stack into a
 * black object without deleting anything. This is Go's barrier without its second half.
 */
#include "gc/barriers.h"

static void shade(inq_marker *marker, inq_ref object) {
    marker->shade(marker, object);
}

static void shade_old(inq_marker *marker, const inq_write *write) {
    shade(marker, write->old_value);
}

const inq_barrier barrier_yuasa = {INQ_BARRIER_VERSION, "yuasa-one-by-one", INQ_STACKS_ONE_BY_ONE,
                                   shade_old, shade};
