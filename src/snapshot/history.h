/* What a trace says of a few objects. The replayed heap forgets it, so this reads it again. */
#ifndef INQUEST_SNAPSHOT_HISTORY_H
#define INQUEST_SNAPSHOT_HISTORY_H

#include "inquest/trace.h"

#include <glib.h>

/* An event that names an object. One with a list of values counts as an event for each. */
typedef struct mention {
    inq_kind kind;
    uint64_t number, nanos;
    inq_thread_id thread; /* for a root, the thread that has it */
    inq_site_id site, context;
    /* The event's `object`: the holder of a store, and 0 for a local. Then what was stored. */
    inq_object_id object, value;
    inq_field_id field; /* 0 for an element */
    uint32_t index;     /* of an element or a local */
    union {
        inq_class_id class_id; /* of what is introduced or loaded */
        inq_root_kind root_kind;
    };
} mention;

/* Whether it writes a slot, or shows what is in one. */
static inline bool mention_is_store(const mention *each) {
    return (each->kind >= INQ_STORE && each->kind <= INQ_OBSERVE_ELEMENTS) ||
           each->kind == INQ_REFERENT_CLEAR;
}

typedef struct history_query {
    const inq_object_id *ids;
    size_t count;
    uint64_t from, until;   /* the numbers of the first and the last event to look at */
    bool wants_stores_into; /* too, and not only the stores of them */
} history_query;

/* Rewinds the trace and reads it. `which` is the first index of the object in the query's ids. */
typedef void mention_visitor(void *data, size_t which, const mention *each);
void history_scan(inq_trace *trace, const history_query *query, mention_visitor *visit, void *data);

typedef struct history {
    GArray *mentions;  /* in order: the first ones, starting with its introduction, then the last */
    uint64_t left_out; /* between those */
} history;

/* A history for each id, with at most `limit` mentions from its start and as many from its end. */
history *histories_read(inq_trace *trace, const history_query *query, size_t limit);
void histories_free(history *histories, size_t count);

/* The event with this number, with the first of its values if it has a list. Kind 0 if none. */
mention history_event(inq_trace *trace, uint64_t number);

#endif
