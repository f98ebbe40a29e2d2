/*
 * Compares the locals that the JVM reports at a checkpoint with the replayed stacks.
 *
 * The JVM leaves out frames that hold no reference, so a thread agrees if its reported frames can
 * be found in the replayed stack in order, each with all its values. Only the top may be in flight:
 * its exit is recorded already, or the thread's next record is of that local.
 */
#ifndef INQUEST_HEAP_VERIFY_LOCALS_H
#define INQUEST_HEAP_VERIFY_LOCALS_H

#include "heap/stacks.h"

typedef struct reported_local {
    inq_thread_id thread;
    inq_site_id site;
    uint32_t depth, slot, checkpoint;
    inq_object_id actual, recorded;
    bool is_in_flight;
    guint earlier; /* what `awaited` had before it: a thread may sleep through checkpoints */
} reported_local;

typedef struct local_checks {
    stacks replayed;
    GArray *reported;    /* at the checkpoint under way, each thread's oldest frame first */
    GArray *differences; /* of reported_local */
    GHashTable *awaited; /* by thread: one more than the place of a difference in its top frame */
    uint32_t checkpoint;
    uint64_t checked, in_flight;
} local_checks;

void local_checks_init(local_checks *checks, const inq_trace *trace);
void local_checks_clear(local_checks *checks);
/* Call with every event. */
void local_checks_follow(local_checks *checks, const inq_event *event);
/* Forgets the checkpoint under way. */
void local_checks_withdraw(local_checks *checks);

#endif
