#include "trace/encoder.h"

#include <assert.h>

enum {
    CHUNK_EVENTS = 2 << 20,
    STREAM_TARGET = 1 << 20
};
_Static_assert(STREAM_TARGET + (INQ_VALUES_LIMIT + 1) * VARINT_LIMIT < STREAM_LIMIT, "lists fit");
_Static_assert(STREAM_TARGET + 4 * (INQ_TEXT_LIMIT + VARINT_LIMIT) < STREAM_LIMIT, "texts fit");

void encoder_reset(encoder *e) {
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        e->ends[stream] = e->streams[stream];
    e->kinds = 0;
    e->pen = model_reset(&e->model, e->streams[STREAM_TOKENS]);
    memset(e->numbers, 0, sizeof e->numbers);
}

size_t encoder_size(const encoder *e, stream_name stream) {
    const uint8_t *end = stream == STREAM_TOKENS ? e->pen.token : e->ends[stream];
    return (size_t)(end - e->streams[stream]);
}

bool encoder_is_full(const encoder *e) {
    for (int stream = 0; stream < STREAM_COUNT; stream++) {
        if (encoder_size(e, stream) >= (stream == STREAM_TOKENS ? CHUNK_EVENTS : STREAM_TARGET))
            return true;
    }
    return e->model.shape_count + BATCH_EVENTS >= SHAPE_LIMIT;
}

shape *encoder_add_shape(encoder *e, shape *previous, shape_key key) {
    *encoder_number_of(e, key) = (uint16_t)e->model.shape_count;
    encoder_put(e, STREAM_NEW_SHAPES, kind_in(key));
    for (int i = 0; i < SHAPE_KEYS; i++)
        encoder_put(e, STREAM_NEW_SHAPES,
                    zigzag((uint64_t)member_in(key, i) - member_in(previous->key, i)));
    e->kinds |= INQ_KIND_BIT(kind_in(key));
    return model_follow(&e->model, previous, model_add_shape(&e->model, key));
}

void encode_TEXT(encoding *event, const char *text) {
    encoder *e = event->encoder;
    size_t length = text ? strnlen(text, INQ_TEXT_LIMIT) : 0;
    uint8_t *out = e->ends[STREAM_LISTS];
    if (length)
        out = mempcpy(out, text, length);
    *out++ = 0;
    e->ends[STREAM_LISTS] = out;
}

void encode_OBJECTS(encoding *event, inq_objects objects) {
    encoder *e = event->encoder;
    assert(objects.count <= INQ_VALUES_LIMIT);
    encoder_put(e, STREAM_NUMBERS, objects.count);
    uint8_t *out = e->ends[STREAM_LISTS];
    uint64_t last = event->pen->newest;
    for (uint32_t i = 0; i < objects.count; i++) {
        uint64_t id = objects.ids[i];
        out = put_varint(out, id ? zigzag(id - last) + 1 : 0);
        last = id ? id : last;
    }
    e->ends[STREAM_LISTS] = out;
}
