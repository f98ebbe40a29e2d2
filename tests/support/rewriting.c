#include "support/rewriting.h"

#include "classfile/rewrite.h"

#include <stdlib.h>
#include <string.h>

bool is_all_application;
static bool was_left_alone;
static uint32_t last_number;

/* So that ASan sees a name that lies outside the file. */
static void touch(span text) {
    g_free(g_memdup2(text.bytes, text.size));
}

static bool is_application(span name) {
    touch(name);
    return is_all_application;
}

static uint32_t number_method(span holder, span name, span descriptor, span file, bool is_own) {
    (void)is_own;
    touch(holder);
    touch(name);
    touch(descriptor);
    touch(file);
    return ++last_number;
}

static uint32_t number_site(uint32_t method, uint32_t line) {
    return (method * 31 + line) % (1 << 22) + 1;
}

static void note_store(field_store store) {
    touch(store.field.owner);
    touch(store.field.name);
    touch(store.field.descriptor);
}

static uint32_t number_stores(const field_store *stores, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        note_store(stores[i]);
    return stores->site;
}

static void note_left_alone(span class_name, span method_name, const char *cause) {
    touch(class_name);
    touch(method_name);
    g_assert_cmpstr(cause, !=, "");
    was_left_alone |= method_name.size == 0;
}

static bool wants_frames(span class_name) {
    return class_name.size % 2;
}

static void note_frame(uint32_t method, frame_shape shape) {
    g_assert_cmpuint(method, >, 0);
    g_assert_cmpuint(shape.body, >, 0);
}

/* The copy has no slack, so that ASan sees any read past its end. */
rewritten rewrite(const void *bytes, size_t size) {
    static const rewrite_host host = {
        .is_application = is_application,
        .method = number_method,
        .site = number_site,
        .probes = number_stores,
        .early_store = note_store,
        .left_alone = note_left_alone,
        .wants_frames = wants_frames,
        .has_frame = note_frame,
        .allocate = malloc,
    };
    g_autofree uint8_t *copy = g_memdup2(bytes, size);
    was_left_alone = false;
    last_number = 0;
    span result = rewrite_class(&host, (span){copy, size});
    g_assert_true(size == 0 || memcmp(copy, bytes, size) == 0);
    g_assert_false(result.size && was_left_alone);
    return (rewritten){result.size ? g_bytes_new_take((void *)result.bytes, result.size) : NULL,
                       was_left_alone};
}
