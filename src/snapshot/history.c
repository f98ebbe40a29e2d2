#include "snapshot/history.h"

#include "heap/sieve.h"
#include "trace/members.h"
#include "trace/reading.h"

#define GET(event, member) (HAS_MEMBER(event, member) ? (event)->member : 0)

/* These are the recorder's own bookkeeping. */
static const uint64_t ignored_kinds =
    INQ_KIND_BIT(INQ_CHECK_OBJECT) | INQ_KIND_BIT(INQ_CHECK_LOCAL) | INQ_KIND_BIT(INQ_SURVIVORS);

typedef struct scanner {
    const history_query *query;
    mention_visitor *visit;
    void *data;
    id_map indexes; /* each id's, plus 1 */
} scanner;

static mention mention_of(const inq_event *event, uint32_t nth_value) {
    bool has_list = HAS_MEMBER(event, values) && nth_value < event->values.count;
    return (mention){
        .kind = event->kind,
        .number = event->number,
        .nanos = event->nanos,
        .thread = HAS_MEMBER(event, subject) ? event->subject : event->thread,
        .site = GET(event, site),
        .context = GET(event, context),
        .object = GET(event, object),
        .value = has_list ? event->values.ids[nth_value] : GET(event, value),
        .field = GET(event, field),
        .index = GET(event, index) + nth_value,
        .class_id = HAS_MEMBER(event, root_kind) ? event->root_kind : GET(event, class_id),
    };
}

static size_t find(const scanner *self, inq_object_id id) {
    return id_map_find(&self->indexes, id)->value;
}

static void tell(const scanner *self, const inq_event *event, uint32_t nth_value, size_t object,
                 size_t value) {
    mention each = mention_of(event, nth_value);
    if (value)
        self->visit(self->data, value - 1, &each);
    if (object && object != value && (self->query->wants_stores_into || !mention_is_store(&each)))
        self->visit(self->data, object - 1, &each);
}

static void look_at(void *data, const inq_event *event) {
    const scanner *self = data;
    if (ignored_kinds & INQ_KIND_BIT(event->kind))
        return;
    size_t object = HAS_MEMBER(event, object) ? find(self, event->object) : 0;
    if (!HAS_MEMBER(event, values)) {
        size_t value = HAS_MEMBER(event, value) ? find(self, event->value) : 0;
        if (object || value)
            tell(self, event, 0, object, value);
        return;
    }
    for (uint32_t i = 0; i < event->values.count; i++) {
        size_t value = find(self, event->values.ids[i]);
        if (object || value)
            tell(self, event, i, object, value);
    }
}

void history_scan(inq_trace *trace, const history_query *query, mention_visitor *visit,
                  void *data) {
    scanner self = {query, visit, .data = data};
    id_map_init(&self.indexes);
    for (size_t i = query->count; i-- > 0;) {
        if (query->ids[i])
            *id_map_place(&self.indexes, query->ids[i]) = i + 1;
    }
    sieve_trace(trace, &self.indexes, query->from, query->until, look_at, &self);
    id_map_clear(&self.indexes);
}

typedef struct keeper {
    history *histories;
    size_t limit;
} keeper;

/* Forgets all but the last `limit` of the mentions that follow the first `limit`. */
static void trim(history *self, size_t limit) {
    if (self->mentions->len <= 2 * limit)
        return;
    guint extra = self->mentions->len - 2 * limit;
    g_array_remove_range(self->mentions, limit, extra);
    self->left_out += extra;
}

static void keep_mention(void *data, size_t which, const mention *each) {
    const keeper *self = data;
    history *kept = &self->histories[which];
    g_array_append_vals(kept->mentions, each, 1);
    if (kept->mentions->len > 3 * self->limit)
        trim(kept, self->limit);
}

history *histories_read(inq_trace *trace, const history_query *query, size_t limit) {
    GArray *all = g_array_new(FALSE, FALSE, sizeof(history));
    while (all->len < query->count)
        g_array_append_val(all, (history){.mentions = g_array_new(FALSE, FALSE, sizeof(mention))});
    history *histories = (history *)g_array_free(all, FALSE);
    history_scan(trace, query, keep_mention, &(keeper){histories, limit});
    for (size_t i = 0; i < query->count; i++)
        trim(&histories[i], limit);
    return histories;
}

void histories_free(history *histories, size_t count) {
    for (size_t i = 0; i < count; i++)
        g_array_unref(histories[i].mentions);
    g_free(histories);
}

mention history_event(inq_trace *trace, uint64_t number) {
    inq_trace_rewind(trace);
    inq_trace_seek_event(trace, number);
    const inq_event *event = inq_trace_next(trace);
    return event ? mention_of(event, 0) : (mention){0};
}
