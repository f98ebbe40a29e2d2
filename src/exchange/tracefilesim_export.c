/*
 * The simulator finds deaths by its own collections, and stops if a line names what it has freed.
 * So its roots must cover operand stacks and the VM too. Each object is therefore a root from its
 * birth until the trace has named it for the last time and no recorded root holds it. From then on
 * only slots keep it, and it becomes unreachable at the very event at which it died.
 */
#include "exchange/tracefilesim_export.h"
#include "exchange/backlog.h"
#include "exchange/class_words.h"

#include <errno.h>

enum {
    SIMULATED_THREADS = 50,
    /* The simulator keeps this much inside each object, whatever size it is given. */
    SIMULATED_HEADER = 16,
    SIMULATED_SLOT = 8,
};

typedef struct simulated {
    uint32_t id;
    uint8_t thread; /* whose root it is */
    bool is_root;
} simulated;

typedef struct exporter {
    backlog *lines;
    GArray *objects; /* of simulated, by heap_ref */
    uint32_t last_id;
} exporter;

static simulated *simulated_at(const exporter *self, heap_ref ref) {
    return &g_array_index(self->objects, simulated, ref);
}

static void put(sink *to, const char *label, uint64_t number) {
    sink_text(to, label);
    sink_number(to, number);
}

static void write_line(void *data, const backlog_line *line) {
    sink *to = &((exporter *)data)->lines->to;
    sink_bytes(to, &line->letter, 1);
    put(to, " T", line->thread);
    if (line->letter == 'w') {
        put(to, " P", line->object);
        put(to, " #", line->index);
        put(to, " O", line->value);
    } else {
        put(to, " O", line->object);
    }
    if (line->letter == 'a') {
        put(to, " S", line->size);
        put(to, " N", line->length);
        put(to, " C", line->index);
        put(to, "\n+ T", line->thread);
        put(to, " O", line->object);
    }
    sink_text(to, "\n");
}

static void introduce(exporter *self, const live_heap *heap, const inq_event *event) {
    const live_object *object = &heap->objects[heap->newest];
    if (self->objects->len < heap->ref_limit)
        g_array_set_size(self->objects, (guint)heap->ref_limit);
    simulated made = {++self->last_id, event->thread % SIMULATED_THREADS, true};
    *simulated_at(self, heap->newest) = made;
    uint64_t least_size = SIMULATED_HEADER + (uint64_t)SIMULATED_SLOT * object->slot_count;
    backlog_add(self->lines, (backlog_line){.letter = 'a',
                                            .thread = made.thread,
                                            .object = made.id,
                                            .size = MAX((uint64_t)object->size, least_size),
                                            .length = object->slot_count,
                                            .index = object->class_id});
}

static void note_store(void *data, const inq_event *event, heap_ref holder, uint32_t slot,
                       heap_ref value) {
    exporter *self = data;
    if (backlog_tells_of(self->lines, event, holder, slot, value))
        backlog_add(self->lines, (backlog_line){.letter = 'w',
                                                .thread = event->thread % SIMULATED_THREADS,
                                                .object = simulated_at(self, holder)->id,
                                                .value = simulated_at(self, value)->id,
                                                .index = slot});
}

static void release(void *data, const live_object *object, uint64_t number) {
    exporter *self = data;
    simulated *root = simulated_at(self, (heap_ref)(object - self->lines->replay.heap->objects));
    if (root->is_root)
        backlog_insert(self->lines, (backlog_line){.number = number,
                                                   .letter = '-',
                                                   .thread = root->thread,
                                                   .object = root->id});
    root->is_root = false;
}

static void pin(void *pins, const live_root *root) {
    ((bool *)pins)[root->ref] = true;
}

/* The VM holds classes and loaders by references that are in no slot, so those stay roots until
 * they die. The others go before the collection, which spreads their stamps. */
static void settle(exporter *self) {
    const live_heap *heap = self->lines->replay.heap;
    g_autofree bool *pins = g_new0(bool, heap->ref_limit);
    live_each_root(heap, pin, pins);
    for (inq_class_id id = inq_trace_limits(heap->trace).classes; id-- > 0;)
        pins[heap->classes[id].loader] = true;
    for (size_t i = 0; i < heap->count; i++) {
        const live_object *object = &heap->objects[heap->order[i]];
        if (!pins[heap->order[i]] && !object->is_mirror && !live_is_awaited(heap, object))
            release(self, object, object->needed);
    }
    backlog_settle(self->lines);
}

static void write_classes(const inq_trace *trace, FILE *names) {
    for (inq_class_id id = 0; id < inq_trace_limits(trace).classes; id++) {
        g_autofree char *name = internal_name(inq_trace_class(trace, id));
        g_autofree char *word = word_of(name);
        fprintf(names, "C%u %s\n", id, word);
    }
}

int tracefilesim_export(inq_trace *trace, const future *known, FILE *out, FILE *names) {
    g_autoptr(GArray) objects = g_array_new(FALSE, TRUE, sizeof(simulated));
    exporter self = {.objects = g_array_set_size(objects, 1)};
    self.lines = backlog_new(trace, known, release, write_line, &self, out);
    live_heap *heap = self.lines->replay.heap;
    heap->before_store = note_store;
    for (const inq_event *event;
         !self.lines->to.error && self.last_id < INT32_MAX && (event = inq_trace_next(trace));) {
        size_t count = heap->count;
        live_apply(heap, event);
        if (heap->count > count)
            introduce(&self, heap, event);
        if (backlog_is_due(self.lines))
            settle(&self);
    }
    settle(&self);
    sink_text(&self.lines->to, "% end"); /* the simulator misreads what follows a last newline */
    if (names)
        write_classes(trace, names);
    int error = backlog_close(self.lines);
    return self.last_id == INT32_MAX ? EOVERFLOW : error;
}
