/* Events into one chunk's streams. Inline, because the agent's speed depends on it. */
#ifndef INQUEST_TRACE_ENCODER_H
#define INQUEST_TRACE_ENCODER_H

#include "trace/model.h"

#include <stdbool.h>

typedef struct encoder {
    uint8_t *ends[STREAM_COUNT];
    uint64_t kinds;
    model model;
    uint16_t numbers[2 * SHAPE_LIMIT]; /* an open hash table of the shapes */
    uint8_t streams[STREAM_COUNT][STREAM_LIMIT];
} encoder;

/* An event on its way in. */
typedef struct encoding {
    shape *shape;
    unsigned token;
    int id_count;
} encoding;

void encoder_reset(encoder *e);
/* Whether the chunk should end rather than take another batch of events or another list. */
bool encoder_is_full(const encoder *e);
shape_mode encoder_find_shape(encoder *e, shape_key key);
id_mode encoder_spell_id(encoder *e, uint64_t id, uint64_t last);
void encode_TEXT(encoder *e, encoding *event, const char *text);
void encode_OBJECTS(encoder *e, encoding *event, inq_objects objects);

static inline size_t encoder_size(const encoder *e, stream_name stream) {
    return (size_t)(e->ends[stream] - e->streams[stream]);
}

ALWAYS_INLINE uint8_t *put_varint(uint8_t *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

ALWAYS_INLINE void encoder_put(encoder *e, stream_name stream, uint64_t value) {
    e->ends[stream] = put_varint(e->ends[stream], value);
}

ALWAYS_INLINE bool same_key(const shape_key *a, shape_key b) {
    return ((a->kind ^ b.kind) | (a->keys[0] ^ b.keys[0]) | (a->keys[1] ^ b.keys[1]) |
            (a->keys[2] ^ b.keys[2])) == 0;
}

ALWAYS_INLINE encoding encode_begin(encoder *e, shape_key key) {
    model *m = &e->model;
    encoding event = {&m->shapes[m->previous->successors[0]], SHAPE_LAST_SUCCESSOR, 0};
    if (UNLIKELY(!same_key(&event.shape->key, key))) {
        event.token = encoder_find_shape(e, key);
        event.shape = &m->shapes[m->previous->successors[0]];
    }
    m->previous = event.shape;
    return event;
}

ALWAYS_INLINE void encode_end(encoder *e, const encoding *event) {
    *e->ends[STREAM_TOKENS]++ = (uint8_t)event->token;
}

#define encode_KEY(e, event, key) /* part of the shape */

ALWAYS_INLINE void encode_OBJECT(encoder *e, encoding *event, uint64_t id) {
    model *m = &e->model;
    shape *s = event->shape;
    int position = event->id_count++;
    /* One branch for all the guesses, since which of them is right is hard to predict. */
    unsigned right = (unsigned)(id == m->newest - s->age[position]) << ID_SAME_AGE |
                     (unsigned)(id == s->last[position]) << ID_SAME |
                     (unsigned)(id == 0) << ID_NULL |
                     (unsigned)(id == m->previous_ids[0]) << ID_PREVIOUS_FIRST |
                     (unsigned)(id == m->previous_ids[1]) << ID_PREVIOUS_SECOND;
    unsigned mode =
        LIKELY(right) ? (unsigned)__builtin_ctz(right) : encoder_spell_id(e, id, s->last[position]);
    event->token |= mode << (2 + 3 * position);
    model_learn_id(m, s, position, id);
}

ALWAYS_INLINE void encode_FRESH(encoder *e, encoding *event, uint64_t id) {
    int position = event->id_count++;
    if (UNLIKELY(id != e->model.newest + 1)) {
        event->token |= (unsigned)ID_FROM_NEWEST << (2 + 3 * position);
        encoder_put(e, STREAM_DELTAS, zigzag(e->model.newest - id));
    }
    e->model.newest = id;
}

ALWAYS_INLINE void encode_NUMBER(encoder *e, encoding *event, uint64_t number) {
    encoder_put(e, STREAM_NUMBERS, zigzag(number - event->shape->number));
    event->shape->number = number;
}

ALWAYS_INLINE void encode_PLAIN(encoder *e, encoding *event, uint64_t number) {
    (void)event;
    encoder_put(e, STREAM_NUMBERS, number);
}

#define KEY_IF_KEY(value) key.keys[key_count++] = (value);
#define KEY_IF_FRESH(value)
#define KEY_IF_OBJECT(value)
#define KEY_IF_NUMBER(value)
#define KEY_IF_PLAIN(value)
#define KEY_IF_TEXT(value)
#define KEY_IF_OBJECTS(value)
#define COLLECT_KEY(coding, member) KEY_IF_##coding(event->member)
#define ENCODE_MEMBER(coding, member) encode_##coding(e, &state, event->member);

/* Given a constant kind, this folds to the code for that kind alone. */
ALWAYS_INLINE void encode(encoder *e, inq_kind kind, const inq_event *event) {
    shape_key key = {.kind = kind};
    int key_count = 0;
#define CASE(code, NAME, name, members)                                                            \
    case INQ_##NAME:                                                                               \
        members break;
    switch (kind) { INQ_EVENTS(CASE, COLLECT_KEY) }
    encoding state = encode_begin(e, key);
    switch (kind) { INQ_EVENTS(CASE, ENCODE_MEMBER) }
#undef CASE
    encode_end(e, &state);
}

#endif
