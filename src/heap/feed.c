#include "heap/feed.h"

#include "heap/mentions.h"
#include "trace/members.h"

#include <stdatomic.h>

enum {
    BATCH_EVENTS = 1 << 12,
    BATCH_VALUES = 1 << 12, /* and then those of one more event */
    BATCH_COUNT = 12,
    HANDED_BACK = 4, /* batches at once, since waking the other thread is dear */
    COLD_LIMIT = 1 << 12,
    RECENT_IDS = 1 << 13,
};

typedef struct batch {
    size_t count; /* 0 in the last one */
    packed_event packed[BATCH_EVENTS];
    GArray *whole;  /* of inq_event */
    GArray *values; /* their lists, one after another */
    size_t cold_count;
    inq_object_id cold[COLD_LIMIT + 1];
} batch;

struct feed_inside {
    inq_trace *trace;
    feed_plan plan;
    GThread *thread;
    GAsyncQueue *empty, *full;
    atomic_bool is_stopping;
    batch *current;
    size_t taken;
    guint whole_taken, values_taken;
    batch batches[BATCH_COUNT];

    /* The other thread's. */
    batch *filling;
    uint64_t next_number; /* a packed event's, which the taker works out from the one before */
    uint32_t recent[RECENT_IDS]; /* the low halves of ids, by their lowest bits */
};

static packed_event keep_whole(batch *into, const inq_event *event) {
    g_array_append_vals(into->whole, event, 1);
    if (HAS_MEMBER(event, values))
        g_array_append_vals(into->values, event->values.ids, event->values.count);
    return (packed_event){0};
}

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
        return keep_whole(into, event);
    }
}

/* Without a branch, which would be a coin toss. */
static inline void note_if_cold(void *data, inq_object_id id) {
    struct feed_inside *in = data;
    batch *into = in->filling;
    uint32_t *recent = &in->recent[id % RECENT_IDS];
    into->cold[into->cold_count] = id;
    into->cold_count += (*recent != (uint32_t)id) & (into->cold_count < COLD_LIMIT);
    *recent = (uint32_t)id;
}

static size_t fill(struct feed_inside *in, batch *into) {
    const feed_plan plan = in->plan;
    g_array_set_size(into->whole, 0);
    g_array_set_size(into->values, 0);
    into->cold_count = 0;
    in->filling = into;
    size_t count = 0;
    for (const inq_event *event; count < BATCH_EVENTS && into->values->len < BATCH_VALUES &&
                                 (event = inq_trace_next(in->trace)) &&
                                 event->number < plan.before;) {
        if (plan.listener)
            plan.listener(plan.data, event);
        if ((int)event->kind < INQ_FIRST_HAPPENING || (plan.wants && !plan.wants(plan.data, event)))
            continue;
        into->packed[count++] = G_LIKELY(event->number == in->next_number)
                                    ? pack(into, event)
                                    : keep_whole(into, event);
        in->next_number = event->number + 1;
        if (introduces_object(event))
            in->recent[event->object % RECENT_IDS] = (uint32_t)event->object;
        else if (plan.warm_up)
            each_mention(event, note_if_cold, in);
    }
    return count;
}

static void *decode_ahead(void *data) {
    struct feed_inside *in = data;
    batch *next = NULL;
    for (size_t count = 1, filled = 0; count; filled++) {
        next = filled % HANDED_BACK ? next + 1 : g_async_queue_pop(in->empty);
        next->count = count = in->is_stopping ? 0 : fill(in, next);
        g_async_queue_push(in->full, next);
    }
    return NULL;
}

void feed_start(feed *self, inq_trace *trace, feed_plan plan) {
    struct feed_inside *in = g_new0(struct feed_inside, 1);
    *self = (feed){.event.number = UINT64_MAX, .inside = in};
    in->trace = trace;
    in->plan = plan;
    in->plan.before = plan.before ? plan.before : UINT64_MAX;
    in->empty = g_async_queue_new();
    in->full = g_async_queue_new();
    for (batch *each = in->batches; each < in->batches + BATCH_COUNT; each++) {
        each->whole = g_array_new(FALSE, FALSE, sizeof(inq_event));
        each->values = g_array_sized_new(FALSE, FALSE, sizeof(inq_object_id), BATCH_VALUES);
        if ((each - in->batches) % HANDED_BACK == 0)
            g_async_queue_push(in->empty, each);
    }
    inq_trace_rewind(trace);
    if (plan.from)
        inq_trace_seek_event(trace, plan.from);
    in->thread = g_thread_new("decoder", decode_ahead, in);
}

/* False at the end. */
static bool take_batch(feed *self) {
    struct feed_inside *in = self->inside;
    if (in->current && in->current->count == 0)
        return false;
    if (in->taken && in->taken % HANDED_BACK == 0)
        g_async_queue_push(in->empty, in->current + 1 - HANDED_BACK);
    in->current = g_async_queue_pop(in->full);
    in->taken++;
    in->whole_taken = in->values_taken = 0;
    self->next = in->current->packed;
    self->end = self->next + in->current->count;
    if (in->plan.warm_up && !in->is_stopping)
        in->plan.warm_up(in->plan.cache, in->current->cold, in->current->cold_count);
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
    inq_event *event = &g_array_index(in->current->whole, inq_event, in->whole_taken++);
    self->event.number = event->number;
    self->event.nanos = event->nanos;
    self->event.thread = event->thread;
    event->text = ""; /* the reader's is gone */
    if (HAS_MEMBER(event, values)) {
        event->values.ids = &g_array_index(in->current->values, inq_object_id, in->values_taken);
        in->values_taken += event->values.count;
    }
    return event;
}
