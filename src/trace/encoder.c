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
    model_reset(&e->model);
    memset(e->numbers, 0, sizeof e->numbers);
}

bool encoder_is_full(const encoder *e) {
    for (int stream = 0; stream < STREAM_COUNT; stream++) {
        if (encoder_size(e, stream) >= (stream == STREAM_TOKENS ? CHUNK_EVENTS : STREAM_TARGET))
            return true;
    }
    return e->model.shape_count + BATCH_EVENTS >= SHAPE_LIMIT;
}

static uint16_t *number_of(encoder *e, shape_key key) {
    uint64_t low = key.kind | (uint64_t)key.keys[0] << 32;
    uint64_t high = key.keys[1] | (uint64_t)key.keys[2] << 32;
    uint64_t hash = (low + high * UINT64_C(0xC2B2AE3D27D4EB4F)) * UINT64_C(0x9E3779B97F4A7C15);
    for (size_t place = hash >> 47;; place = (place + 1) % (2 * (size_t)SHAPE_LIMIT)) {
        uint16_t *number = &e->numbers[place];
        if (*number == 0 || same_key(&e->model.shapes[*number].key, key))
            return number;
    }
}

shape_mode encoder_find_shape(encoder *e, shape_key key) {
    model *m = &e->model;
    uint32_t other = m->previous->successors[1];
    if (same_key(&m->shapes[other].key, key)) {
        model_follow(m, other);
        return SHAPE_OTHER_SUCCESSOR;
    }
    uint16_t *number = number_of(e, key);
    if (*number) {
        encoder_put(e, STREAM_SHAPES, *number);
        model_follow(m, *number);
        return SHAPE_NUMBERED;
    }
    *number = (uint16_t)m->shape_count++;
    m->shapes[*number] = (shape){.key = key};
    encoder_put(e, STREAM_SHAPES, key.kind);
    for (int i = 0; i < SHAPE_KEYS; i++)
        encoder_put(e, STREAM_SHAPES, zigzag((uint64_t)key.keys[i] - m->previous->key.keys[i]));
    e->kinds |= INQ_KIND_BIT(key.kind);
    model_follow(m, *number);
    return SHAPE_NEW;
}

id_mode encoder_spell_id(encoder *e, uint64_t id, uint64_t last) {
    uint64_t from_newest = zigzag(e->model.newest - id);
    uint64_t from_last = zigzag(id - last);
    uint64_t nearest = from_newest < from_last ? from_newest : from_last;
    uint8_t place = recent_place(id);
    /* Short steps repeat, and so compress better than places in the cache do. */
    if (nearest >= 0x80 && e->model.recent[place] == id) {
        *e->ends[STREAM_RECENT]++ = place;
        return ID_RECENT;
    }
    e->model.recent[place] = id;
    encoder_put(e, STREAM_DELTAS, nearest);
    return from_newest < from_last ? ID_FROM_NEWEST : ID_FROM_LAST;
}

void encode_TEXT(encoder *e, encoding *event, const char *text) {
    (void)event;
    size_t length = text ? strnlen(text, INQ_TEXT_LIMIT) : 0;
    uint8_t *out = e->ends[STREAM_LISTS];
    if (length)
        out = mempcpy(out, text, length);
    *out++ = 0;
    e->ends[STREAM_LISTS] = out;
}

void encode_OBJECTS(encoder *e, encoding *event, inq_objects objects) {
    (void)event;
    assert(objects.count <= INQ_VALUES_LIMIT);
    encoder_put(e, STREAM_NUMBERS, objects.count);
    uint8_t *out = e->ends[STREAM_LISTS];
    uint64_t last = e->model.newest;
    for (uint32_t i = 0; i < objects.count; i++) {
        uint64_t id = objects.ids[i];
        out = put_varint(out, id ? zigzag(id - last) + 1 : 0);
        last = id ? id : last;
    }
    e->ends[STREAM_LISTS] = out;
}
