/* What a collector can do between two events. A list of these is a schedule. */
#ifndef INQUEST_GC_MOVES_H
#define INQUEST_GC_MOVES_H

#include "gc/marker.h"

typedef struct gc_move {
    enum {
        MOVE_START,
        MOVE_SCAN,       /* an object */
        MOVE_DEQUEUE,    /* an object */
        MOVE_CLEAN_CARD, /* a card */
        MOVE_SCAN_STACK, /* a thread, or 0 for all that remain */
        MOVE_FINISH,
        MOVE_COLLECT_YOUNG, /* these two are a simulation's, not a marker's */
        MOVE_COLLECT_ALL,
    } kind;
    uint64_t target;
    uint64_t after; /* the number of an event */
} gc_move;

void moves_make(marker *self, const gc_move *move);
/* Appends each move that is open to a marker that is marking. `threads` is of inq_thread_id. */
void moves_list(const marker *self, const GArray *threads, GArray *moves);

#endif
