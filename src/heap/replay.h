/* The heap that a trace's events add up to, kept for chosen objects only. */
#ifndef INQUEST_HEAP_REPLAY_H
#define INQUEST_HEAP_REPLAY_H

#include "heap/id_set.h"
#include "heap/layouts.h"

typedef struct replayed_slot {
    inq_object_id value;
    /* The last event that set it. */
    inq_thread_id thread;
    inq_site_id site, context;
    uint32_t collections; /* how many had ended by then */
    inq_kind kind;        /* 0 if there was none */
} replayed_slot;

typedef struct replayed_object {
    inq_class_id class_id;
    uint32_t length, slot_count;
    uint32_t checked_at; /* the latest checkpoint that had it; `verify` sets this */
    replayed_slot introduction;
    replayed_slot slots[]; /* its elements, or the fields that layouts_fields() lists */
} replayed_object;

typedef struct bad_events {
    uint64_t count, first;
} bad_events;

typedef struct replay {
    inq_trace *trace;
    id_set *chosen, *introduced;
    GHashTable *objects;
    GHashTable *mirrored_classes; /* by the id of the class's java.lang.Class object */
    GHashTable *mirrors;          /* the reverse */
    layouts fields;
    GArray *statics; /* of replayed_slot, by field */
    uint32_t collections;
    bad_events misordered; /* name an object before its introduction, or introduce one twice */
    bad_events misplaced;  /* set a slot that their object does not have */
} replay;

void replay_init(replay *heap, inq_trace *trace, id_set *chosen);
void replay_clear(replay *heap);
void replay_apply(replay *heap, const inq_event *event);

/* NULL if it was not chosen, or has not been introduced. */
replayed_object *replay_object(const replay *heap, inq_object_id id);
replayed_slot *replay_static(replay *heap, inq_field_id field);
/* 0 if the object is not a loaded class's. */
inq_class_id replay_mirrored_class(const replay *heap, inq_object_id mirror);
/* 0 if the class has not been loaded. */
inq_object_id replay_mirror(const replay *heap, inq_class_id class_id);
#endif
