/* What the program does to a marker: its stores and weak reads go through the barrier. */
#ifndef INQUEST_GC_MUTATOR_H
#define INQUEST_GC_MUTATOR_H

#include "gc/marker.h"

/* Gives the marker the services that barriers call. */
void mutator_attach(marker *self);

/* For live_heap.before_store. */
void mutator_store(marker *self, const inq_event *event, heap_ref holder, uint32_t slot,
                   heap_ref value);

/* After live_apply(), for an event that introduces an object. */
void mutator_admit(marker *self);

/* After live_apply(), for any other event. Only these kinds matter. */
#define MUTATOR_KINDS                                                                              \
    (INQ_KIND_BIT(INQ_REFERENT_READ) | INQ_KIND_BIT(INQ_CLASS_LOAD) | INQ_KIND_BIT(INQ_ROOT_ADD) | \
     INQ_KIND_BIT(INQ_ROOT_DELETE) | INQ_KIND_BIT(INQ_THREAD_END))
void mutator_apply(marker *self, const inq_event *event);

#endif
