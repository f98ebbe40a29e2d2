/* Decoding is nearly all of the work, so another thread sieves the second half meanwhile. */
#include "heap/sieve.h"

#include "trace/members.h"
#include "trace/twin.h"

enum {
    MESH_BITS = 18,
    LEAST_SHARED = 1 << 16, /* events */
};

typedef struct sieve {
    const id_map *chosen;
    uint64_t mesh[(1 << MESH_BITS) / 64]; /* by an id's low bits: spares nearly every look-up */
} sieve;

static inline bool is_chosen(const sieve *self, inq_object_id id) {
    return G_UNLIKELY(self->mesh[id / 64 % G_N_ELEMENTS(self->mesh)] >> id % 64 & 1) &&
           id_map_find(self->chosen, id)->id;
}

static inline bool names_chosen(void *self, const inq_event *event) {
    if ((is_chosen(self, event->object) && HAS_MEMBER(event, object)) ||
        (is_chosen(self, event->value) && HAS_MEMBER(event, value)))
        return true;
    for (uint32_t i = 0; HAS_MEMBER(event, values) && i < event->values.count; i++) {
        if (is_chosen(self, event->values.ids[i]))
            return true;
    }
    return false;
}

static void sieve_here(sieve *self, inq_trace *trace, uint64_t from, uint64_t until,
                       event_listener *listener, void *data) {
    if (from)
        inq_trace_seek_event(trace, from);
    for (const inq_event *event; (event = inq_trace_next(trace)) && event->number <= until;) {
        if (names_chosen(self, event))
            listener(data, event);
    }
}

void sieve_trace(inq_trace *trace, const id_map *chosen, uint64_t from, uint64_t until,
                 event_listener *listener, void *data) {
    g_autofree sieve *self = g_new0(sieve, 1);
    self->chosen = chosen;
    for (size_t i = 0; i <= chosen->mask; i++) {
        inq_object_id id = chosen->entries[i].id;
        self->mesh[id / 64 % G_N_ELEMENTS(self->mesh)] |= (uint64_t)(id != 0) << id % 64;
    }
    inq_trace_rewind(trace);
    uint64_t last = MIN(until, trace_known_length(trace));
    if (last < from || last - from < LEAST_SHARED) {
        sieve_here(self, trace, from, until, listener, data);
        return;
    }
    uint64_t middle = from + (last - from) / 2;
    inq_trace *twin = trace_twin(trace);
    feed rest;
    feed_start(&rest, twin, (feed_plan){middle + 1, last + 1, .wants = names_chosen, .data = self});
    sieve_here(self, trace, from, middle, listener, data);
    for (const inq_event *event; (event = feed_next(&rest));)
        listener(data, event);
    feed_stop(&rest);
    inq_trace_close(twin);
}
