#include "trace/decoder.h"

bool decoder_load(decoder *d, ZSTD_DCtx *zstd, const uint8_t *payload, size_t size,
                  uint32_t count) {
    for (int stream = 0; stream < STREAM_COUNT; stream++) {
        size_t frame = ZSTD_findFrameCompressedSize(payload, size);
        if (ZSTD_isError(frame))
            return false;
        size_t length = ZSTD_decompressDCtx(zstd, d->streams[stream], STREAM_LIMIT, payload, frame);
        if (ZSTD_isError(length))
            return false;
        d->cursors[stream] = d->streams[stream];
        d->ends[stream] = d->streams[stream] + length;
        payload += frame;
        size -= frame;
    }
    model_reset(&d->model);
    d->is_malformed = false;
    return size == 0 && d->ends[STREAM_TOKENS] - d->streams[STREAM_TOKENS] == count;
}

bool decoder_is_sound(const decoder *d) {
    for (int stream = 0; stream < STREAM_COUNT; stream++) {
        if (d->cursors[stream] > d->ends[stream])
            return false;
    }
    return !d->is_malformed;
}

/* 0, which has no kind, if the chunk has too many. */
static uint32_t read_new_shape(decoder *d) {
    model *m = &d->model;
    if (m->shape_count == SHAPE_LIMIT)
        return 0;
    shape_key key = {.kind = (uint32_t)decoder_get(d, STREAM_SHAPES)};
    for (int i = 0; i < SHAPE_KEYS; i++)
        key.keys[i] = m->previous->key.keys[i] + (uint32_t)unzigzag(decoder_get(d, STREAM_SHAPES));
    m->shapes[m->shape_count] = (shape){.key = key};
    return m->shape_count++;
}

shape *decoder_read_shape(decoder *d, shape_mode mode) {
    model *m = &d->model;
    uint64_t number = mode == SHAPE_OTHER_SUCCESSOR ? m->previous->successors[1]
                      : mode == SHAPE_NUMBERED      ? decoder_get(d, STREAM_SHAPES)
                                                    : read_new_shape(d);
    if (number >= m->shape_count)
        number = 0;
    model_follow(m, (uint32_t)number);
    return &m->shapes[number];
}

uint64_t decoder_read_id(decoder *d, id_mode mode, uint64_t last) {
    if (mode == ID_RECENT)
        return d->model.recent[*d->cursors[STREAM_RECENT]++];
    uint64_t step = unzigzag(decoder_get(d, STREAM_DELTAS));
    uint64_t id = mode == ID_FROM_NEWEST ? d->model.newest - step : last + step;
    d->model.recent[recent_place(id)] = id;
    return id;
}

const char *decode_TEXT(decoder *d, decoding *event) {
    (void)event;
    const uint8_t *text = d->cursors[STREAM_LISTS];
    const uint8_t *limit = d->ends[STREAM_LISTS];
    const uint8_t *end = text < limit ? memchr(text, 0, (size_t)(limit - text)) : NULL;
    if (!end) {
        d->is_malformed = true;
        return "";
    }
    d->cursors[STREAM_LISTS] = end + 1;
    return (const char *)text;
}

inq_objects decode_OBJECTS(decoder *d, decoding *event) {
    (void)event;
    uint64_t count = decoder_get(d, STREAM_NUMBERS);
    uint64_t last = d->model.newest;
    for (uint32_t i = 0; i < count; i++) {
        if (i == INQ_VALUES_LIMIT || d->cursors[STREAM_LISTS] >= d->ends[STREAM_LISTS]) {
            d->is_malformed = true;
            return (inq_objects){d->values, 0};
        }
        uint64_t coded = decoder_get(d, STREAM_LISTS);
        last += coded ? unzigzag(coded - 1) : 0;
        d->values[i] = coded ? last : 0;
    }
    return (inq_objects){d->values, (uint32_t)count};
}
