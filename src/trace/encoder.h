/* Events into one chunk's streams. Inline, because the agent's speed depends on it. */
#ifndef INQUEST_TRACE_ENCODER_H
#define INQUEST_TRACE_ENCODER_H

#include "trace/model.h"

#include <stdbool.h>

typedef struct encoder {
    pen pen;
    uint8_t *ends[STREAM_COUNT]; /* but the tokens' is the pen's */
    uint64_t kinds;
    model model;
    uint16_t numbers[2 * SHAPE_LIMIT]; /* an open hash table of the shapes */
    uint8_t streams[STREAM_COUNT][STREAM_LIMIT];
} encoder;

/* An event on its way in. Its shape is the pen's previous one. */
typedef struct encoding {
    encoder *encoder;
    pen *pen;
    unsigned token;
    int id_count;
} encoding;

void encoder_reset(encoder *e);
/* Whether the chunk should end rather than take another batch of events or another list. */
bool encoder_is_full(const encoder *e);
size_t encoder_size(const encoder *e, stream_name stream);
shape *encoder_add_shape(encoder *e, shape *previous, shape_key key);
void encode_TEXT(encoding *event, const char *text);
void encode_OBJECTS(encoding *event, inq_objects objects);

ALWAYS_INLINE uint8_t *put_varint(uint8_t *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

ALWAYS_INLINE void encoder_put(encoder *e, stream_name stream, uint64_t value) {
    e->ends[stream] = put_varint(e->ends[stream], value);
}

ALWAYS_INLINE bool has_key(const shape *s, shape_key key) {
    return ((s->key.low ^ key.low) | (s->key.high ^ key.high)) == 0;
}

/* The number is 0 if the chunk has no such shape. */
ALWAYS_INLINE uint16_t *encoder_number_of(encoder *e, shape_key key) {
    uint64_t hash = (key.low + ((uint64_t)key.high << 40)) * UINT64_C(0x9E3779B97F4A7C15);
    for (size_t place = hash >> 47;; place = (place + 1) % (2 * (size_t)SHAPE_LIMIT)) {
        uint16_t *number = &e->numbers[place];
        if (LIKELY(has_key(&e->model.shapes[*number], key)) || *number == 0)
            return number;
    }
}

/* False, having written nothing, if the chunk has no such shape yet. */
ALWAYS_INLINE bool encode_known_shape(encoding *event, shape_key key) {
    encoder *e = event->encoder;
    shape *previous = event->pen->previous;
    if (LIKELY(has_key(previous->successor, key))) {
        event->pen->previous = previous->successor;
        return true;
    }
    uint32_t number = *encoder_number_of(e, key);
    if (UNLIKELY(number == 0))
        return false;
    /* With no branch, since which of the two it is cannot be predicted. */
    bool is_numbered = number != previous->other_successor;
    uint8_t *out = e->ends[STREAM_SHAPES];
    memcpy(out, &number, sizeof(uint16_t));
    e->ends[STREAM_SHAPES] = out + is_numbered * sizeof(uint16_t);
    event->token = SHAPE_OTHER_SUCCESSOR + is_numbered;
    event->pen->previous = model_follow(&e->model, previous, &e->model.shapes[number]);
    return true;
}

#define encode_KEY(event, key) /* part of the shape */

ALWAYS_INLINE id_mode spell_id(encoder *e, uint64_t id, uint64_t newest, uint64_t last) {
    if (id == 0)
        return ID_NULL;
    uint64_t from_newest = zigzag(newest - id);
    uint64_t from_last = zigzag(id - last);
    uint64_t nearest = from_newest < from_last ? from_newest : from_last;
    /* Short steps repeat, and so compress better than places in the cache do. */
    if (nearest >= 0x80) {
        uint8_t place = recent_place(id);
        if (e->model.recent[place] == id) {
            *e->ends[STREAM_RECENT]++ = place;
            return ID_RECENT;
        }
        e->model.recent[place] = id;
    }
    encoder_put(e, STREAM_DELTAS, nearest);
    return ID_FROM_LAST - (from_newest < from_last);
}

ALWAYS_INLINE void encode_OBJECT(encoding *event, uint64_t id) {
    const pen *p = event->pen;
    int position = event->id_count++;
    uint64_t last = p->previous->last[position];
    id_mode mode = p->newest - id == p->previous->age[position] ? ID_SAME_AGE
                   : id == last                                 ? ID_SAME
                                : spell_id(event->encoder, id, p->newest, last);
    event->token |= mode << (2 + 3 * position);
    model_learn_id(p, position, id);
}

ALWAYS_INLINE void encode_FRESH(encoding *event, uint64_t id) {
    int position = event->id_count++;
    if (UNLIKELY(id != event->pen->newest + 1)) {
        event->token |= (unsigned)ID_FROM_NEWEST << (2 + 3 * position);
        encoder_put(event->encoder, STREAM_DELTAS, zigzag(event->pen->newest - id));
    }
    event->pen->newest = id;
}

ALWAYS_INLINE void encode_NUMBER(encoding *event, uint64_t number) {
    shape *s = event->pen->previous;
    encoder_put(event->encoder, STREAM_NUMBERS, zigzag(number - s->number));
    s->number = number;
}

ALWAYS_INLINE void encode_PLAIN(encoding *event, uint64_t number) {
    encoder_put(event->encoder, STREAM_NUMBERS, number);
}

#define KEY_IF_KEY(value) keys[key_count++] = (value);
#define KEY_IF_FRESH(value)
#define KEY_IF_OBJECT(value)
#define KEY_IF_NUMBER(value)
#define KEY_IF_PLAIN(value)
#define KEY_IF_TEXT(value)
#define KEY_IF_OBJECTS(value)
#define COLLECT_KEY(coding, member) KEY_IF_##coding(event->member)
#define ENCODE_MEMBER(coding, member) encode_##coding(state, event->member);
#define CASE_OF(code, NAME, name, members)                                                         \
    case INQ_##NAME:                                                                               \
        members break;

/* Given a constant kind, each of these folds to the code for that kind alone. */

/* Ends an event whose shape is written. */
ALWAYS_INLINE void encode_members(encoding *state, inq_kind kind, const inq_event *event) {
    switch (kind) { INQ_EVENTS(CASE_OF, ENCODE_MEMBER) }
    *state->pen->token++ = (uint8_t)state->token;
}

ALWAYS_INLINE void encode(encoding state, inq_kind kind, const inq_event *event) {
    uint32_t keys[SHAPE_KEYS] = {0};
    int key_count = 0;
    switch (kind) { INQ_EVENTS(CASE_OF, COLLECT_KEY) }

    if (!encode_known_shape(&state, key_of(kind, keys))) {
        state.token = SHAPE_NEW;
        state.pen->previous =
            encoder_add_shape(state.encoder, state.pen->previous, key_of(kind, keys));
    }
    encode_members(&state, kind, event);
}

#endif
