/* Dijkstra's insertion barrier shades what is stored, so no black object points to a white one. */
#include "gc/barriers.h"

static void shade_new(inq_marker *marker, const inq_write *write) {
    marker->shade(marker, write->new_value);
}

const inq_barrier barrier_dijkstra = {INQ_BARRIER_VERSION, "dijkstra", INQ_STACKS_TWICE,
                                      .write = shade_new};
