/*
 * Differences between a checkpoint and the replay, and the later records that may excuse them.
 *
 * A checkpoint can stop a thread between a store and its record. So a difference is *in flight* if
 * a thread that was running then records that same slot in its first operation afterwards. Nothing
 * else excuses one, except that the reference handler reports a collector's writes when it can.
 */
#ifndef INQUEST_HEAP_DIFFERENCES_H
#define INQUEST_HEAP_DIFFERENCES_H

#include "heap/replay.h"

typedef struct difference {
    enum {
        DIFFERENT_FIELD,
        DIFFERENT_ELEMENT,
        DIFFERENT_CLASS,
        DIFFERENT_LENGTH,
        UNSEEN_OBJECT, /* `actual` counts its edges */
    } what;
    inq_object_id object;
    inq_class_id class_id;
    uint32_t position; /* a field's id or an element's index */
    replayed_slot recorded;
    uint64_t actual;
    uint32_t checkpoint, collections;
    uint64_t nanos;
    bool is_in_flight;
    guint next; /* one more than the place of this object's difference before, or 0 */
} difference;

typedef struct differences {
    const inq_trace *trace;
    GArray *all;
    id_set *objects;        /* that have any */
    GHashTable *latest;     /* by object, as difference.next */
    GHashTable *operations; /* by thread */
    inq_thread_id thread;
    struct operation *operation; /* that thread's */
    uint32_t checkpoint;         /* the latest one's number, from 1 */
    bool is_in_checkpoint;
} differences;

void differences_init(differences *found, const inq_trace *trace);
void differences_clear(differences *found);

void differences_add(differences *found, difference added);
/* Forgets those of the latest checkpoint. */
void differences_withdraw(differences *found);
/* Call with every event. */
void differences_follow(differences *found, const inq_event *event);

#endif
