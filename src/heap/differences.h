/*
 * Differences between a checkpoint and the replay, and the later records that may excuse them.
 *
 * A checkpoint can stop a thread between a store and its record. So a difference is *in flight* if
 * a thread that was running then records that same slot in its first operation afterwards, with the
 * value that the JVM had. It may record a newer value only if another thread also stores there.
 *
 * Nothing else excuses one, except three records that may come at any later time: a collector's
 * write to a reference, the allocation of an object whose constructor had set a field before it
 * called Object's, and the loading of a class that had constants in its statics.
 */
#ifndef INQUEST_HEAP_DIFFERENCES_H
#define INQUEST_HEAP_DIFFERENCES_H

#include "heap/replay.h"

typedef struct difference {
    enum {
        DIFFERENT_FIELD = 1,
        DIFFERENT_ELEMENT,
        DIFFERENT_CLASS,
        DIFFERENT_LENGTH,
        SHARED_ID,     /* the JVM has a second object with this id */
        UNSEEN_OBJECT, /* `actual` counts its edges */
        UNSEEN_CLASS,  /* likewise those of its statics */
    } what;
    enum {
        UNEXPLAINED,
        IN_FLIGHT,
        KEPT_BY_VM,
    } explanation;
    inq_object_id object;
    inq_class_id class_id;
    uint32_t position; /* a field's id or an element's index */
    replayed_slot recorded;
    uint64_t actual;
    uint32_t checkpoint, collections;
    uint64_t nanos;
    /* Since then: whether a first operation set the slot, and the last thread that set it at all.
     */
    bool was_set_first, was_raced;
    inq_thread_id set_by;
    guint next; /* one more than the place of this object's difference before, or 0 */
} difference;

static inline bool is_unseen(const difference *each) {
    return each->what == UNSEEN_OBJECT || each->what == UNSEEN_CLASS;
}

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
