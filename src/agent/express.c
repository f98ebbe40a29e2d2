#include "agent/express.h"

#include "trace/encoder.h"

/* A shape that the chunk has needs no definitions. */
ALWAYS_INLINE bool try_encoding(encoding state, inq_kind kind, const record *r, uint32_t detail,
                                const inq_event *event) {
    uint32_t keys[] = {r->site % SITE_LIMIT, context_of(r), detail};
    if (!encode_known_shape(&state, key_of(kind, keys)))
        return false;
    encode_members(&state, kind, event);
    return true;
}

/* What merge.c does for a store or an allocation, if nothing is out of the ordinary. */
ALWAYS_INLINE bool try_common(encoding state, contents *trace, const record *r) {
    inq_event event;
    uint32_t id = id_of_hash(r->object);
    event.object = id;
    if (r->kind == RECORD_KIND(STORE) || r->kind == RECORD_KIND(STORE_ELEMENT)) {
        event.value = id_of_hash(r->value);
        event.index = r->detail;
        if (!is_introduced(trace, id) || !is_introduced(trace, (uint32_t)event.value))
            return false;
        return r->kind == RECORD_KIND(STORE) ? try_encoding(state, INQ_STORE, r, r->detail, &event)
                                             : try_encoding(state, INQ_STORE_ELEMENT, r, 0, &event);
    }
    event.length = r->value;
    bool is_written = id >= FIRST_OWN_ID &&
                      (r->kind == RECORD_KIND(ALLOC)
                           ? try_encoding(state, INQ_ALLOC, r, r->detail, &event)
                           : r->kind == RECORD_KIND(ALLOC_ARRAY) &&
                                 try_encoding(state, INQ_ALLOC_ARRAY, r, r->detail, &event));
    if (is_written)
        note_own_introduction(trace, id);
    return is_written;
}

/* `kind` is a constant. Returns the record's size, or 0 if the trace lacks something it names. */
ALWAYS_INLINE size_t try_frame_record(encoding state, const contents *trace, const record *r,
                                      inq_kind kind, uint32_t count) {
    inq_event event;
    uint32_t values[3];
    event.site = r->site % SITE_LIMIT;
    bool is_ready = trace->definitions.sites[event.site];
#pragma GCC unroll 3
    for (uint32_t i = 0; i < count; i++) {
        values[i] = id_of_hash(hashes_of(r)[i]);
        is_ready = is_ready && is_introduced(trace, values[i]);
    }
    if (UNLIKELY(!is_ready))
        return 0;
    event.index = r->detail;
    event.value = count ? values[0] : 0;
    if (kind != INQ_PARAMETER || event.value)
        encode(state, kind, &event);
#pragma GCC unroll 3
    for (uint32_t i = 0; i < count; i++) {
        event.index = r->detail >> 8 * i & UINT8_MAX;
        event.value = values[i];
        if (kind == INQ_ENTER && event.value)
            encode(state, INQ_PARAMETER, &event);
    }
    return RECORD_KIND(HEAD) + count * sizeof *values;
}

ALWAYS_INLINE size_t try_record(encoding state, contents *trace, const record *r) {
#define FRAME_CASE(name, count)                                                                    \
    case (RECORD_KIND(name) & ~3) + (count):                                                       \
        return try_frame_record(state, trace, r, INQ_##name, count);
    if (!is_of_frame(r))
        return try_common(state, trace, r) ? sizeof *r : 0;
    switch (r->kind) {
        FRAME_CASE(ENTER, 0)
        FRAME_CASE(ENTER, 1)
        FRAME_CASE(ENTER, 2)
        FRAME_CASE(ENTER, 3)
        FRAME_CASE(PARAMETER, 1)
        FRAME_CASE(LOCAL, 1)
        FRAME_CASE(EXIT, 0)
        FRAME_CASE(RETURN, 1)
        FRAME_CASE(UNWIND, 0)
    default:
        __builtin_unreachable();
    }
}

size_t express_write(trace_writer *writer, contents *trace, const uint8_t *first,
                     uint64_t available) {
    encoder *e = trace_writer_start_batch(writer);
    pen in_hand = e->pen;
    const uint64_t batch = (BATCH_EVENTS - 4) * sizeof(uint32_t); /* no event takes less */
    const uint8_t *end = first + (available < batch ? available : batch);
    const uint8_t *read = first;
    for (size_t size = 1; size && read < end; read += size) {
        __builtin_prefetch(read + 1024);
        size = try_record((encoding){.encoder = e, .pen = &in_hand}, trace, (const record *)read);
    }
    e->pen = in_hand;
    return (size_t)(read - first);
}
