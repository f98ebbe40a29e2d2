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
    d->pen = model_reset(&d->model, d->streams[STREAM_TOKENS]);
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

/* The first shape, which has no kind, stands for one that cannot be read. */
static shape *read_new_shape(decoder *d) {
    uint64_t kind = decoder_get(d, STREAM_NEW_SHAPES);
    uint32_t keys[SHAPE_KEYS];
    for (int i = 0; i < SHAPE_KEYS; i++)
        keys[i] = member_in(d->pen.previous->key, i) +
                  (uint32_t)unzigzag(decoder_get(d, STREAM_NEW_SHAPES));
    if (d->model.shape_count == SHAPE_LIMIT || kind >= INQ_KIND_LIMIT || keys[0] >> 24)
        return d->model.shapes;
    return model_add_shape(&d->model, key_of((uint32_t)kind, keys));
}

shape *decoder_read_shape(decoder *d, shape_mode mode) {
    model *m = &d->model;
    if (mode == SHAPE_NEW)
        return model_follow(m, d->pen.previous, read_new_shape(d));
    uint16_t number = (uint16_t)d->pen.previous->other_successor;
    if (mode == SHAPE_NUMBERED) {
        memcpy(&number, d->cursors[STREAM_SHAPES], sizeof number);
        d->cursors[STREAM_SHAPES] += sizeof number;
    }
    return model_follow(m, d->pen.previous, &m->shapes[number < m->shape_count ? number : 0]);
}

uint64_t decoder_read_id(decoder *d, id_mode mode, uint64_t last) {
    if (mode == ID_RECENT)
        return d->model.recent[*d->cursors[STREAM_RECENT]++];
    d->is_malformed |= mode > ID_FROM_LAST;
    uint64_t coded = decoder_get(d, STREAM_DELTAS);
    uint64_t id = mode == ID_FROM_NEWEST ? d->pen.newest - unzigzag(coded) : last + unzigzag(coded);
    if (coded >= 0x80)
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
    uint64_t last = d->pen.newest;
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
