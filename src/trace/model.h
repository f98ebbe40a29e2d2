/*
 * What the encoder and the decoder both know about a chunk so far.
 *
 * Programs repeat themselves: the same lines run in the same order, and each line names objects in
 * the same way ("the newest", "the third newest", "the same table as last time"). So an event's
 * kind and KEY members form a *shape*, which remembers the shapes that followed it and the ids that
 * it named. Most events then take one token byte and nothing else:
 *
 *       7   6   5   4   3   2   1   0
 *     | second id |  first id | shape |     how each was guessed, or where to read it
 *
 * What cannot be guessed goes to a stream of its own sort, so that zstd sees like with like. The
 * model starts afresh in each chunk.
 */
#ifndef INQUEST_TRACE_MODEL_H
#define INQUEST_TRACE_MODEL_H

#include "inquest/events.h"

#include <stddef.h>
#include <string.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

typedef enum stream_name {
    STREAM_TOKENS,
    STREAM_SHAPES,
    STREAM_RECENT,
    STREAM_DELTAS,
    STREAM_NUMBERS,
    STREAM_LISTS,
    STREAM_COUNT
} stream_name;

enum {
    STREAM_LIMIT = 4 << 20,
    SHAPE_LIMIT = 1 << 16,
    SHAPE_KEYS = 3,
    RECENT_COUNT = 256,
    VARINT_LIMIT = 10,
    /* Bounds are checked once a batch: no event but for its lists adds more to any stream. */
    BATCH_EVENTS = 256,
    BATCH_BYTES = BATCH_EVENTS * 8 * VARINT_LIMIT,
};

typedef enum shape_mode {
    SHAPE_LAST_SUCCESSOR,
    SHAPE_OTHER_SUCCESSOR,
    SHAPE_NUMBERED,
    SHAPE_NEW,
} shape_mode;

typedef enum id_mode {
    ID_SAME_AGE,
    ID_SAME,
    ID_NULL,
    ID_PREVIOUS_FIRST,
    ID_PREVIOUS_SECOND,
    ID_RECENT,
    ID_FROM_NEWEST,
    ID_FROM_LAST,
} id_mode;

typedef struct shape_key {
    uint32_t kind;
    uint32_t keys[SHAPE_KEYS];
} shape_key;

typedef struct shape {
    shape_key key;
    uint32_t successors[2];
    uint64_t last[2]; /* for each id member: its value last time, */
    uint64_t age[2];  /* and how far that was behind the newest id */
    uint64_t number;  /* the last NUMBER */
} shape;

typedef struct model {
    shape *previous;
    uint64_t newest;
    uint64_t previous_ids[2];
    uint32_t shape_count;
    uint64_t recent[RECENT_COUNT];
    _Alignas(64) shape shapes[SHAPE_LIMIT]; /* the first stands before the chunk's first event */
} model;

static inline void model_reset(model *m) {
    memset(m, 0, offsetof(model, shapes) + sizeof(shape));
    m->previous = m->shapes;
    m->shape_count = 1;
}

ALWAYS_INLINE void model_follow(model *m, uint32_t successor) {
    m->previous->successors[1] = m->previous->successors[0];
    m->previous->successors[0] = successor;
}

ALWAYS_INLINE void model_learn_id(model *m, shape *s, int position, uint64_t id) {
    s->last[position] = id;
    s->age[position] = m->newest - id;
    m->previous_ids[position] = id;
}

ALWAYS_INLINE uint8_t recent_place(uint64_t id) {
    return (uint8_t)((id * UINT64_C(0x9E3779B97F4A7C15)) >> 56);
}

ALWAYS_INLINE uint64_t zigzag(uint64_t difference) {
    return (difference << 1) ^ -(difference >> 63);
}

ALWAYS_INLINE uint64_t unzigzag(uint64_t coded) {
    return (coded >> 1) ^ -(coded & 1);
}

#endif
