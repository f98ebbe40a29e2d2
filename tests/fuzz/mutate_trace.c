#include "fuzz/mutate_trace.h"

#include "nonsense_trace.h"
#include "trace/chunk.h"
#include "trace/model.h"

#include <glib/gstdio.h>
#include <zstd.h>

enum {
    STREAM_ROOM = 1 << 16,
    GROWTH = 16, /* of a stream, in one mutation */
    RAW_ONE_IN = 50,
    HEADER_ONE_IN = 10,
};

static size_t new_trace(uint8_t *data, size_t room, unsigned seed) {
    const char *path = nonsense(seed % 5 * 13 + seed % 6);
    g_autofree char *bytes = NULL;
    size_t size = 0;
    g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    g_unlink(path);
    memcpy(data, bytes, MIN(size, room));
    return MIN(size, room);
}

/* Appends a chunk's payload with one of its streams changed. */
static void mutate_stream(GByteArray *out, const uint8_t *payload, chunk_header *header,
                          GRand *random) {
    static uint8_t plain[STREAM_ROOM + GROWTH], packed[2 * STREAM_ROOM];
    const uint8_t *frame = payload, *end = payload + header->size;
    uint32_t chosen = below(random, STREAM_COUNT);
    for (uint32_t stream = 0; frame < end; stream++) {
        size_t length = ZSTD_findFrameCompressedSize(frame, (size_t)(end - frame));
        length = ZSTD_isError(length) ? (size_t)(end - frame) : length;
        size_t size = stream == chosen ? ZSTD_decompress(plain, STREAM_ROOM, frame, length) : 0;
        if (stream != chosen || ZSTD_isError(size)) {
            g_byte_array_append(out, frame, length);
        } else {
            size = LLVMFuzzerMutate(plain, size, size + GROWTH);
            header->count = stream == STREAM_TOKENS ? size : header->count;
            g_byte_array_append(out, packed, ZSTD_compress(packed, sizeof packed, plain, size, 1));
        }
        frame += length;
    }
}

static void copy_chunk(GByteArray *out, chunk_header header, const uint8_t *payload,
                       GRand *mutation) {
    g_autoptr(GByteArray) body = g_byte_array_new();
    if (mutation && below(mutation, HEADER_ONE_IN)) {
        mutate_stream(body, payload, &header, mutation);
    } else {
        g_byte_array_append(body, payload, header.size);
        if (mutation)
            LLVMFuzzerMutate((uint8_t *)&header, sizeof header, sizeof header);
    }
    header.size = body->len;
    header.payload_checksum = chunk_payload_checksum(body->data, body->len);
    header.checksum = chunk_header_checksum(&header);
    g_byte_array_append(out, (const uint8_t *)&header, sizeof header);
    g_byte_array_append(out, body->data, body->len);
}

size_t mutate_trace(uint8_t *data, size_t size, size_t room, unsigned seed) {
    if (size < sizeof(file_header) + sizeof(chunk_header))
        return new_trace(data, room, seed);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    if (below(random, RAW_ONE_IN) == 0)
        return LLVMFuzzerMutate(data, size, room);

    g_autoptr(GByteArray) out = g_byte_array_append(g_byte_array_new(), data, sizeof(file_header));
    size_t spot = below(random, size);
    chunk_header header;
    for (size_t at = out->len; size - at >= sizeof header; at += sizeof header + header.size) {
        memcpy(&header, data + at, sizeof header);
        header.size = MIN(header.size, size - at - sizeof header);
        bool is_chosen = at <= spot && spot < at + sizeof header + header.size;
        copy_chunk(out, header, data + at + sizeof header, is_chosen ? random : NULL);
    }
    memcpy(data, out->data, MIN(out->len, room));
    return MIN(out->len, room);
}
