/* Small traces written event by event, so that a test knows every answer. */
#ifndef TESTS_HANDMADE_TRACE_H
#define TESTS_HANDMADE_TRACE_H

#include "support/run.h"
#include "trace/writer.h"

#include <fcntl.h>

/* clang-format off */
enum { ORDER = 1, ORDER_AGAIN, OBJECT_ARRAY };                /* classes */
enum { NEXT = 1 };                                            /* fields */
enum { CHECKOUT = 1, GROW };                                  /* methods */
enum { CHECKOUT_10 = 1, CHECKOUT_20, GROW_237, FREE_SITE };   /* sites */
enum { MAIN = 1, WORKER = 31 };                               /* threads */
/* clang-format on */

#define EMIT(writer, KIND, ...) trace_write(writer, &(inq_event){.kind = INQ_##KIND, __VA_ARGS__})

/* A trace that defines the above, with MAIN running. Two loaders have defined shop.Order. */
static inline trace_writer *begin_trace(const char *path) {
    trace_writer *to = trace_writer_new(open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    EMIT(to, PROPERTY, .name = "main", .text = "shop.Shop");
    EMIT(to, CLASS, .class_id = ORDER, .descriptor = "Lshop/Order;", .size = 24);
    EMIT(to, CLASS, .class_id = ORDER_AGAIN, .descriptor = "Lshop/Order;", .size = 24);
    EMIT(to, CLASS, .class_id = OBJECT_ARRAY, .descriptor = "[Ljava/lang/Object;", .size = 16,
         .element_size = 4);
    EMIT(to, FIELD, .field = NEXT, .class_id = ORDER, .name = "next", .descriptor = "Lshop/Order;",
         .offset = 12);
    EMIT(to, METHOD, .method = CHECKOUT, .holder = "shop/Shop", .name = "checkout",
         .descriptor = "()V", .file = "Shop.java", .flags = INQ_APPLICATION);
    EMIT(to, METHOD, .method = GROW, .holder = "java/util/ArrayList", .name = "grow",
         .descriptor = "()V", .file = "ArrayList.java");
    EMIT(to, SITE, .site = CHECKOUT_10, .method = CHECKOUT, .line = 10);
    EMIT(to, SITE, .site = CHECKOUT_20, .method = CHECKOUT, .line = 20);
    EMIT(to, SITE, .site = GROW_237, .method = GROW, .line = 237);
    EMIT(to, THREAD, .subject = MAIN, .name = "main");
    EMIT(to, THREAD, .subject = WORKER, .name = "worker", .flags = INQ_VIRTUAL);
    EMIT(to, SWITCH, .thread = MAIN);
    return to;
}

static inline void emit_order(trace_writer *to, inq_class_id class_id, inq_object_id id) {
    EMIT(to, ALLOC, .site = CHECKOUT_10, .context = CHECKOUT_10, .class_id = class_id,
         .object = id);
}

static inline void end_trace(trace_writer *writer) {
    g_assert_cmpint(trace_writer_close(writer, NULL), ==, 0);
}

/* Compares JSON with `expected`, which is written with ' for ". */
static inline void assert_json(const json_t *actual, const char *expected) {
    g_autofree char *text = g_strdelimit(g_strdup(expected), "'", '"');
    json_auto_t *parsed = json_loads(text, JSON_DECODE_ANY, NULL);
    if (!json_equal(actual, parsed))
        g_error("expected %s\nbut got %s", text, json_dumps(actual, JSON_ENCODE_ANY));
}

#endif
