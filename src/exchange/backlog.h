/*
 * Lines that are held back until it is known what died among them.
 *
 * A collection dates every death since the collection before it. So an export keeps its lines that
 * long, then merges the deaths in and writes them all. It collects early if too many have piled up.
 */
#ifndef INQUEST_EXCHANGE_BACKLOG_H
#define INQUEST_EXCHANGE_BACKLOG_H

#include "exchange/sink.h"
#include "heap/lifetimes.h"

typedef struct backlog_line {
    uint64_t number; /* of the event that it stands for, or follows */
    uint64_t thread;
    uint64_t object;
    union {
        struct {
            uint64_t value, old; /* of a store */
        };
        struct {
            uint64_t size; /* of a new object */
            uint32_t length, site;
        };
    };
    uint32_t index; /* a slot, field, class or method */
    char letter;
} backlog_line;

typedef struct backlog {
    lifetimes replay;
    backlog_line *lines;
    size_t count, capacity;
    GArray *late; /* of backlog_line */
    void (*write)(void *data, const backlog_line *line);
    sink to;
} backlog;

/* Rewinds the trace. `data` goes to both functions. */
backlog *backlog_new(inq_trace *trace, const future *known, death_listener *on_death,
                     void (*write)(void *data, const backlog_line *line), void *data, FILE *out);
/* Returns the errno of a failed write, or 0. */
int backlog_close(backlog *self);

static inline void backlog_add(backlog *self, backlog_line line) {
    if (G_UNLIKELY(self->count == self->capacity)) {
        self->capacity = 2 * self->count + 1;
        self->lines = g_renew(backlog_line, self->lines, self->capacity);
    }
    line.number = self->replay.heap->now;
    self->lines[self->count++] = line;
}

/* Adds a line after those of an earlier event, which is no older than the last settling. */
static inline void backlog_insert(backlog *self, backlog_line line) {
    g_array_append_val(self->late, line);
}

/* Whether a store deserves a line. These formats know only strong references, and an observation is
 * news only if it changes the slot. */
static inline bool backlog_tells_of(const backlog *self, const inq_event *event, heap_ref holder,
                                    uint32_t slot, heap_ref value) {
    const live_heap *heap = self->replay.heap;
    const live_object *object = &heap->objects[holder];
    bool is_observed = event->kind == INQ_OBSERVE || event->kind == INQ_OBSERVE_ELEMENTS;
    return slot != live_weak_slot(heap, object) &&
           (!is_observed || live_slots(heap, object)[slot] != value);
}

static inline bool backlog_is_due(const backlog *self) {
    const size_t least_lines = 1 << 17;
    return lifetimes_weight(self->replay.heap) > self->replay.collect_all_at ||
           G_UNLIKELY(self->count > least_lines + self->replay.heap->count);
}

/* Collects, and writes every line. */
void backlog_settle(backlog *self);

#endif
