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
    STREAM_NEW_SHAPES,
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
    BATCH_EVENTS = 4096,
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
    ID_RECENT,
    ID_FROM_NEWEST,
    ID_FROM_LAST,
} id_mode;

/* The first KEY member shares a word with the kind, so it must be below INQ_ID_LIMIT. */
typedef struct shape_key {
    uint64_t low; /* the kind, and from bits 8 and 32 the first two members */
    uint32_t high;
} __attribute__((packed, aligned(4))) shape_key;

ALWAYS_INLINE shape_key key_of(uint32_t kind, const uint32_t members[SHAPE_KEYS]) {
    return (shape_key){kind | members[0] << 8 | (uint64_t)members[1] << 32, members[2]};
}

ALWAYS_INLINE uint32_t kind_in(shape_key key) {
    return (uint8_t)key.low;
}

ALWAYS_INLINE uint32_t member_in(shape_key key, int position) {
    return position == 0   ? (uint32_t)key.low >> 8
           : position == 1 ? (uint32_t)(key.low >> 32)
                           : key.high;
}

typedef struct shape {
    shape_key key;
    uint32_t other_successor;
    struct shape *successor;
    uint64_t last[2]; /* for each id member: its value last time, */
    uint64_t age[2];  /* and how far that was behind the newest id */
    uint64_t number;  /* the last NUMBER */
} shape;

/* What every event changes. It is apart, so that a loop can keep it in registers. */
typedef struct pen {
    shape *previous;
    uint64_t newest;
    uint8_t *token;
} pen;

typedef struct model {
    uint32_t shape_count;
    uint64_t recent[RECENT_COUNT];
    _Alignas(64) shape shapes[SHAPE_LIMIT]; /* the first stands before the chunk's first event */
} model;

static inline shape *model_add_shape(model *m, shape_key key) {
    m->shapes[m->shape_count] = (shape){.key = key, .successor = m->shapes};
    return &m->shapes[m->shape_count++];
}

static inline pen model_reset(model *m, uint8_t *tokens) {
    memset(m, 0, offsetof(model, shapes));
    return (pen){.previous = model_add_shape(m, (shape_key){0}), .token = tokens};
}

ALWAYS_INLINE shape *model_follow(model *m, shape *previous, shape *successor) {
    previous->other_successor = (uint32_t)(previous->successor - m->shapes);
    return previous->successor = successor;
}

ALWAYS_INLINE void model_learn_id(const pen *p, int position, uint64_t id) {
    p->previous->last[position] = id;
    p->previous->age[position] = p->newest - id;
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
