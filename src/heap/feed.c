#include "heap/feed.h"

#include "trace/members.h"

#include <stdatomic.h>

enum {
    BATCH_EVENTS = 1 << 12,
    BATCH_VALUES = 1 << 14, /* and then those of one more event */
    BATCH_COUNT = 8,
};

typedef struct batch {
    size_t count; /* 0 in the last one */
    packed_event packed[BATCH_EVENTS];
    GArray *whole;  /* of inq_event */
    GArray *values; /* their lists, one after another */
} batch;

struct feed_inside {
    inq_trace *trace;
    event_listener *listener;
    void *data;
    GThread *thread;
    GAsyncQueue *empty, *full;
    atomic_bool is_stopping;
    batch *current;
    guint whole_taken, values_taken;
    batch batches[BATCH_COUNT];
};

static inline packed_event pack(batch *into, const inq_event *event) {
    packed_event packed = {event->kind,   event->site,   event->context, event->index,
                           event->length, event->object, event->value};
    switch (event->kind) {
    case INQ_ALLOC:
    case INQ_ALLOC_ARRAY:
    case INQ_FOUND:
        packed.detail = event->class_id;
        packed.value = event->size;
        return packed;
    case INQ_STORE:
    case INQ_OBSERVE:
        packed.detail = event->field;
        return packed;
    case INQ_STORE_ELEMENT:
    case INQ_REFERENT_READ:
    case INQ_ENTER ... INQ_UNWIND:
        return packed;
    default:
        g_array_append_vals(into->whole, event, 1);
        if (HAS_MEMBER(event, values))
            g_array_append_vals(into->values, event->values.ids, event->values.count);
        return (packed_event){0};
    }
}

static size_t fill(const struct feed_inside *in, batch *into) {
    g_array_set_size(into->whole, 0);
    g_array_set_size(into->values, 0);
    size_t count = 0;
    for (const inq_event *event; count < BATCH_EVENTS && into->values->len < BATCH_VALUES &&
                                 (event = inq_trace_next(in->trace));) {
        if (in->listener)
            in->listener(in->data, event);
        if ((int)event->kind >= INQ_FIRST_HAPPENING)
            into->packed[count++] = pack(into, event);
    }
    return count;
}

static void *decode_ahead(void *data) {
    struct feed_inside *in = data;
    for (size_t count = 1; count;) {
        batch *next = g_async_queue_pop(in->empty);
        next->count = count = in->is_stopping ? 0 : fill(in, next);
        g_async_queue_push(in->full, next);
    }
    return NULL;
}

void feed_start(feed *self, inq_trace *trace, event_listener *listener, void *data) {
    struct feed_inside *in = g_new0(struct feed_inside, 1);
    *self = (feed){.event.number = UINT64_MAX, .inside = in};
    in->trace = trace;
    in->listener = listener;
    in->data = data;
    in->empty = g_async_queue_new();
    in->full = g_async_queue_new();
    for (batch *each = in->batches; each < in->batches + BATCH_COUNT; each++) {
        each->whole = g_array_new(FALSE, FALSE, sizeof(inq_event));
        each->values = g_array_sized_new(FALSE, FALSE, sizeof(inq_object_id), BATCH_VALUES);
        g_async_queue_push(in->empty, each);
    }
    inq_trace_rewind(trace);
    in->thread = g_thread_new("decoder", decode_ahead, in);
}

/* False at the end. */
static bool take_batch(feed *self) {
    struct feed_inside *in = self->inside;
    if (in->current && in->current->count == 0)
        return false;
    if (in->current)
        g_async_queue_push(in->empty, in->current);
    in->current = g_async_queue_pop(in->full);
    in->whole_taken = in->values_taken = 0;
    self->next = in->current->packed;
    self->end = self->next + in->current->count;
    return in->current->count > 0;
}

void feed_stop(feed *self) {
    struct feed_inside *in = self->inside;
    in->is_stopping = true;
    while (take_batch(self))
        continue;
    g_thread_join(in->thread);
    for (batch *each = in->batches; each < in->batches + BATCH_COUNT; each++) {
        g_array_unref(each->whole);
        g_array_unref(each->values);
    }
    g_async_queue_unref(in->empty);
    g_async_queue_unref(in->full);
    g_free(in);
}

const inq_event *feed_next_slowly(feed *self) {
    struct feed_inside *in = self->inside;
    if (self->next == self->end)
        return take_batch(self) ? feed_next(self) : NULL;
    self->next++;
    inq_event *event = &self->event;
    *event = g_array_index(in->current->whole, inq_event, in->whole_taken++);
    event->text = ""; /* the reader's is gone */
    if (HAS_MEMBER(event, values)) {
        event->values.ids = &g_array_index(in->current->values, inq_object_id, in->values_taken);
        in->values_taken += event->values.count;
    }
    return event;
}
