/* One chunk's streams back into events: the mirror of encoder.h. */
#ifndef INQUEST_TRACE_DECODER_H
#define INQUEST_TRACE_DECODER_H

#include "trace/model.h"

#include <stdbool.h>
#include <zstd.h>

typedef struct decoder {
    pen pen;
    const uint8_t *cursors[STREAM_COUNT]; /* but the tokens' is the pen's */
    const uint8_t *ends[STREAM_COUNT];
    bool is_malformed;
    model model;
    inq_object_id values[INQ_VALUES_LIMIT];
    uint8_t streams[STREAM_COUNT][STREAM_LIMIT + 2 * BATCH_BYTES];
} decoder;

/* An event on its way out. */
typedef struct decoding {
    shape *shape;
    unsigned token;
    int key_count, id_count;
} decoding;

/* False if the payload is not the streams of `count` events. */
bool decoder_load(decoder *d, ZSTD_DCtx *zstd, const uint8_t *payload, size_t size, uint32_t count);
/* Call this at least once a batch. */
bool decoder_is_sound(const decoder *d);
shape *decoder_read_shape(decoder *d, shape_mode mode);
uint64_t decoder_read_id(decoder *d, id_mode mode, uint64_t last);
const char *decode_TEXT(decoder *d, decoding *event);
inq_objects decode_OBJECTS(decoder *d, decoding *event);

ALWAYS_INLINE uint64_t decoder_get(decoder *d, stream_name stream) {
    const uint8_t *in = d->cursors[stream];
    uint64_t value = *in & 0x7f;
    for (int shift = 7; (*in++ & 0x80) && shift < 64; shift += 7)
        value |= (uint64_t)(*in & 0x7f) << shift;
    d->cursors[stream] = in;
    return value;
}

ALWAYS_INLINE decoding decode_begin(decoder *d) {
    decoding event = {.token = *d->pen.token++};
    shape_mode mode = event.token & 3;
    event.shape = LIKELY(mode == SHAPE_LAST_SUCCESSOR) ? d->pen.previous->successor
                                                       : decoder_read_shape(d, mode);
    d->pen.previous = event.shape;
    return event;
}

ALWAYS_INLINE uint32_t decode_KEY(decoder *d, decoding *event) {
    (void)d;
    return member_in(event->shape->key, event->key_count++);
}

ALWAYS_INLINE uint64_t decode_OBJECT(decoder *d, decoding *event) {
    shape *s = event->shape;
    int position = event->id_count++;
    id_mode mode = event->token >> (2 + 3 * position) & 7;
    const uint64_t guesses[] = {
        [ID_SAME_AGE] = d->pen.newest - s->age[position],
        [ID_SAME] = s->last[position],
        [ID_NULL] = 0,
    };
    uint64_t id =
        LIKELY(mode < ID_RECENT) ? guesses[mode] : decoder_read_id(d, mode, s->last[position]);
    model_learn_id(&d->pen, position, id);
    return id;
}

ALWAYS_INLINE uint64_t decode_FRESH(decoder *d, decoding *event) {
    int position = event->id_count++;
    if (UNLIKELY(event->token >> (2 + 3 * position) & 7))
        return d->pen.newest -= unzigzag(decoder_get(d, STREAM_DELTAS));
    return ++d->pen.newest;
}

ALWAYS_INLINE uint64_t decode_NUMBER(decoder *d, decoding *event) {
    return event->shape->number += unzigzag(decoder_get(d, STREAM_NUMBERS));
}

ALWAYS_INLINE uint64_t decode_PLAIN(decoder *d, decoding *event) {
    (void)event;
    return decoder_get(d, STREAM_NUMBERS);
}

#endif
