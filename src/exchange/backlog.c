#include "exchange/backlog.h"

backlog *backlog_new(inq_trace *trace, const future *known, death_listener *on_death,
                     void (*write)(void *data, const backlog_line *line), void *data, FILE *out) {
    inq_trace_rewind(trace);
    backlog *self = g_new0(backlog, 1);
    self->replay = (lifetimes){live_heap_new(trace, known), on_death, .data = data};
    self->replay.heap->listener = data;
    self->late = g_array_new(FALSE, FALSE, sizeof(backlog_line));
    self->write = write;
    self->to.out = out;
    return self;
}

int backlog_close(backlog *self) {
    sink_flush(&self->to);
    int error = self->to.error;
    live_heap_free(self->replay.heap);
    g_array_unref(self->late);
    g_free(self->lines);
    g_free(self);
    return error;
}

static int by_number(const void *left, const void *right) {
    const backlog_line *a = left, *b = right;
    if (a->number != b->number)
        return a->number > b->number ? 1 : -1;
    return (a->object > b->object) - (a->object < b->object);
}

void backlog_settle(backlog *self) {
    lifetimes_collect(&self->replay);
    g_array_sort(self->late, by_number);
    size_t next = 0;
    for (guint i = 0; i <= self->late->len; i++) {
        const backlog_line *late =
            i < self->late->len ? &g_array_index(self->late, backlog_line, i) : NULL;
        while (next < self->count && (!late || self->lines[next].number <= late->number))
            self->write(self->replay.data, &self->lines[next++]);
        if (late)
            self->write(self->replay.data, late);
    }
    self->count = 0;
    g_array_set_size(self->late, 0);
}
