/* Traces that are well formed but make no sense: ids that repeat or were never introduced, slots
 * that do not exist, roots that were never added. */
#ifndef TESTS_NONSENSE_TRACE_H
#define TESTS_NONSENSE_TRACE_H

#include "handmade_trace.h"

#include <stdbool.h>

/* clang-format off */
enum { CLASS_CLASS = OBJECT_ARRAY + 1, WEAK, CLASS_LIMIT };  /* classes */
enum { REFERENT = NEXT + 1, SHARED, FIELD_LIMIT };           /* fields */
/* clang-format on */

static inline uint32_t below(GRand *random, uint32_t limit) {
    return (uint32_t)g_rand_int_range(random, 0, (int)limit);
}

static inline void emit_any(trace_writer *to, GRand *random, uint32_t ids) {
    inq_kind kind = below(random, 2) ? INQ_ALLOC + below(random, INQ_OBSERVE - INQ_ALLOC)
                                     : INQ_ALLOC + below(random, INQ_CHECK_LOCAL - INQ_ALLOC);
    inq_object_id values[] = {below(random, ids), below(random, ids)};
    inq_event event = {kind, .values = {values, G_N_ELEMENTS(values)}, .text = "", .size = 24};
    event.thread = event.subject = below(random, 3);
    event.nanos = below(random, 1000000000);
    event.site = below(random, FREE_SITE);
    event.context = below(random, FREE_SITE);
    event.class_id = below(random, CLASS_LIMIT);
    event.field = below(random, FIELD_LIMIT);
    event.object = below(random, ids);
    event.value = event.loader = below(random, ids);
    event.index = below(random, 4);
    event.length = below(random, 4);
    event.root_kind = below(random, INQ_ROOT_KIND_COUNT);
    event.root_kinds = below(random, 1 << INQ_ROOT_KIND_COUNT);
    if (kind != INQ_CENSUS)
        trace_write(to, &event);
}

static inline const char *nonsense(guint32 seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    const char *path = scratch_path("nonsense.inq");
    trace_writer *to = begin_trace(path);
    EMIT(to, CLASS, .class_id = CLASS_CLASS, .descriptor = "Ljava/lang/Class;", .size = 96);
    EMIT(to, CLASS, .class_id = WEAK, .descriptor = "LWeak;", .size = 32, .strength = INQ_WEAK);
    EMIT(to, FIELD, .field = REFERENT, .class_id = WEAK, .name = "referent",
         .descriptor = "Ljava/lang/Object;", .flags = INQ_REFERENT);
    EMIT(to, FIELD, .field = SHARED, .class_id = WEAK, .name = "shared",
         .descriptor = "Ljava/lang/Object;", .flags = INQ_STATIC);
    uint32_t events = 10 << seed % 13, ids = 4 << seed % 5 * 3;
    for (uint32_t i = 0; i < events; i++)
        emit_any(to, random, ids);
    end_trace(to);
    return path;
}

#endif
