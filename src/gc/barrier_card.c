/*
 * Incremental update on cards, as in CMS and in a generational collector. Every store dirties its
 * card, whatever the colours, so a black object that points to a white one is on a dirty card.
 * Stacks have no cards, and must be scanned again.
 */
#include "gc/barriers.h"

static void dirty_card(inq_marker *marker, const inq_write *write) {
    marker->dirty_card(marker, write->holder, write->slot);
}

const inq_barrier barrier_card = {INQ_BARRIER_VERSION, "card", INQ_STACKS_TWICE,
                                  .write = dirty_card};
