/* Writing heap dumps byte by byte. */
#ifndef TESTS_HANDMADE_DUMP_H
#define TESTS_HANDMADE_DUMP_H

#include "exchange/hprof/hprof_format.h"
#include "support/run.h"

#include <string.h>

enum {
    OBJECT = 0x100 /* the id of the first class. A name from here on is a class's */
};

typedef struct writer {
    GByteArray *bytes;
    unsigned id_size;
    guint record;    /* where the open one's body starts */
    GArray *objects; /* where each ends */
} writer;

static inline void put(writer *to, unsigned size, uint64_t number) {
    number = GUINT64_TO_BE(number);
    g_byte_array_append(to->bytes, (const uint8_t *)&number + 8 - size, size);
}

/* Each of `sizes` is a digit, or `i` for an id. */
#define PUT(to, sizes, ...) put_all(to, sizes, (const uint64_t[]){__VA_ARGS__})
static inline void put_all(writer *to, const char *sizes, const uint64_t *numbers) {
    for (; *sizes; sizes++)
        put(to, *sizes == 'i' ? to->id_size : (unsigned)(*sizes - '0'), *numbers++);
}

static inline void end_record(writer *to) {
    uint32_t length = GUINT32_TO_BE(to->bytes->len - to->record);
    if (to->record)
        memcpy(to->bytes->data + to->record - 4, &length, 4);
}

static inline void start_record(writer *to, hprof_record tag) {
    end_record(to);
    PUT(to, "144", tag, 0, 0);
    to->record = to->bytes->len;
}

static inline void put_name(writer *to, uint64_t id, const char *name) {
    start_record(to, HPROF_UTF8);
    PUT(to, "i", id);
    g_byte_array_append(to->bytes, (const uint8_t *)name, strlen(name));
    if (id >= OBJECT) {
        start_record(to, HPROF_LOAD_CLASS);
        PUT(to, "4i4i", id, id, 0, id);
    }
}

static inline writer start_dump(unsigned id_size) {
    writer to = {keep(g_byte_array_new()), id_size,
                 .objects = keep(g_array_new(FALSE, FALSE, sizeof(guint)))};
    g_byte_array_append(to.bytes, (const uint8_t *)HPROF_MAGIC, sizeof HPROF_MAGIC);
    PUT(&to, "48", id_size, 86400000);
    return to;
}

/* Its statics and fields must follow. */
static inline void start_class(writer *to, uint64_t id, uint64_t super) {
    PUT(to, "1i4iiiiii42", HPROF_CLASS, id, 0, super, 0, 0, 0, 0, 0, 0, 0);
}

static inline const char *save(const GByteArray *bytes, size_t length) {
    const char *path = scratch_path("cart.hprof");
    g_assert_true(
        g_file_set_contents_full(path, (const char *)bytes->data, (gssize)length, 0, 0600, NULL));
    return path;
}

#endif
