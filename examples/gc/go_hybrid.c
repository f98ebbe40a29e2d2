/*
 * Go's hybrid barrier. Each stack is scanned once, at a time of its own, and is then black.
 *
 * Shading the old value keeps a thread from hiding an object on its black stack. Shading the new
 * one keeps a thread with a grey stack from hiding an object of its own in a black part of the
 * heap.
 *
 *     cc -shared -fPIC -I include examples/gc/go_hybrid.c -o go_hybrid.so
 *     inquest gc examples/gc/grey-stack.txt --plugin go_hybrid.so --explore
 */
#include <inquest/barrier.h>

static void shade_both(inq_marker *marker, const inq_write *write) {
    marker->shade(marker, write->old_value);
    if (write->stack_is_grey || write->is_copy)
        marker->shade(marker, write->new_value);
}

static void shade_referent(inq_marker *marker, inq_ref referent) {
    marker->shade(marker, referent);
}

const inq_barrier inq_plugin = {
    .version = INQ_BARRIER_VERSION,
    .name = "go-hybrid",
    .stacks = INQ_STACKS_ONE_BY_ONE,
    .write = shade_both,
    .weak_read = shade_referent,
};
