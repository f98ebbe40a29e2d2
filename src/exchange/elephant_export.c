#include "exchange/elephant_export.h"
#include "exchange/backlog.h"
#include "exchange/class_words.h"
#include "exchange/elephant_names.h"
#include "heap/stacks.h"

enum {
    THREAD_MARK = 0 /* no line: it says in whose thread the next deaths are */
};

typedef struct exporter {
    inq_trace *trace;
    backlog *lines;
    elephant_names names;
    char **types; /* by class */
    stacks frames;
    const inq_event *event;
    unsigned snapshot_edges; /* 1 inside the first snapshot */
    inq_thread_id written_thread;
} exporter;

static void put(sink *to, uint64_t number) {
    sink_text(to, " ");
    sink_hex(to, number);
}

static void write_line(void *data, const backlog_line *line) {
    exporter *self = data;
    sink *to = &self->lines->to;
    if (line->letter != 'D')
        self->written_thread = line->thread;
    if (line->letter == THREAD_MARK)
        return;
    sink_bytes(to, &line->letter, 1);
    switch (line->letter) {
    case 'D':
        put(to, line->object);
        break;
    case 'U':
        put(to, line->old);
        put(to, line->object);
        put(to, line->value);
        put(to, line->index);
        break;
    case 'M':
    case 'E':
    case 'X':
        put(to, line->index);
        put(to, line->object);
        if (line->letter == 'X')
            put(to, 0); /* the exception is not recorded */
        break;
    default:
        put(to, line->object);
        put(to, line->size);
        sink_text(to, " ");
        sink_text(to, self->types[line->index]);
        put(to, line->site);
        put(to, line->length);
    }
    put(to, self->written_thread);
    sink_text(to, "\n");
}

static void note_birth(exporter *self, const inq_event *event) {
    bool is_found = event->kind == INQ_FOUND;
    bool is_array = inq_trace_class(self->trace, event->class_id)->element_size > 0;
    uint32_t site =
        is_found || !event->site ? 0 : elephant_site(&self->names, event->site, event->class_id);
    backlog_add(self->lines,
                (backlog_line){.letter = is_found   ? (self->snapshot_edges == 1 ? 'I' : 'P')
                                         : is_array ? 'A'
                                                    : 'N',
                               .thread = event->thread,
                               .object = event->object,
                               .size = event->size,
                               .site = site,
                               .length = is_array ? event->length : 0,
                               .index = event->class_id});
}

static void note_store(void *data, const inq_event *event, heap_ref holder, uint32_t slot,
                       heap_ref value) {
    exporter *self = data;
    if (!backlog_tells_of(self->lines, event, holder, slot, value))
        return;
    const live_heap *heap = self->lines->replay.heap;
    const live_object *object = &heap->objects[holder];
    bool is_element = heap->classes[object->class_id].holds_references;
    bool is_static =
        object->is_mirror && inq_trace_field(self->trace, event->field)->flags & INQ_STATIC;
    backlog_add(self->lines, (backlog_line){.letter = 'U',
                                            .thread = event->thread,
                                            .object = is_static ? 0 : object->id,
                                            .value = heap->objects[value].id,
                                            .old = heap->objects[live_slots(heap, object)[slot]].id,
                                            .index = is_element ? slot : event->field});
}

static void note_death(void *data, const live_object *object, uint64_t died) {
    backlog_insert(((exporter *)data)->lines,
                   (backlog_line){.number = died, .letter = 'D', .object = object->id});
}

static void note_call(exporter *self, char letter, const thread_stack *stack) {
    const stack_frame *top = stack_top(stack);
    backlog_add(self->lines, (backlog_line){.letter = letter,
                                            .thread = stack->thread,
                                            .index = top->method,
                                            .object = self->names.has_receiver[top->method]
                                                          ? stack_slot(stack, top, 0)
                                                          : 0});
}

static void note_exit(void *data, const thread_stack *stack) {
    exporter *self = data;
    note_call(self, self->event->kind == INQ_UNWIND ? 'X' : 'E', stack);
}

/* The stacks repair lost entries and exits, so that the calls written always nest. */
static void note_frame_event(exporter *self, const inq_event *event) {
    const thread_stack *stack = stacks_of(&self->frames, event->thread);
    size_t depth = stack ? stack->depth : 0;
    self->event = event;
    stacks_apply(&self->frames, event);
    stack = stacks_of(&self->frames, event->thread);
    if (stack && stack->depth > depth) {
        note_call(self, 'M', stack);
    } else if (event->kind == INQ_PARAMETER && event->index == 0 && self->lines->count > 0) {
        backlog_line *entry = &self->lines->lines[self->lines->count - 1];
        if (entry->letter == 'M' && self->names.has_receiver[entry->index])
            entry->object = event->value;
    }
}

static void note(exporter *self, const inq_event *event) {
    switch (event->kind) {
    case INQ_ALLOC:
    case INQ_ALLOC_ARRAY:
    case INQ_FOUND:
        note_birth(self, event);
        break;
    case INQ_SWITCH:
        backlog_add(self->lines, (backlog_line){.letter = THREAD_MARK, .thread = event->thread});
        break;
    case INQ_SNAPSHOT:
    case INQ_SNAPSHOT_END:
        self->snapshot_edges++;
        break;
    case INQ_ENTER:
    case INQ_PARAMETER:
    case INQ_LOCAL:
    case INQ_EXIT:
    case INQ_RETURN:
    case INQ_UNWIND:
    case INQ_THREAD_END:
        note_frame_event(self, event);
        break;
    default:
        break;
    }
}

int elephant_export(inq_trace *trace, const future *known, FILE *out, FILE *names) {
    inq_class_id class_limit = inq_trace_limits(trace).classes;
    g_auto(GStrv) types = g_new0(char *, class_limit + 1);
    for (inq_class_id id = 0; id < class_limit; id++)
        types[id] = word_of(inq_trace_class(trace, id)->descriptor);
    exporter self = {trace, .types = types};
    elephant_names_init(&self.names, trace);
    stacks_init(&self.frames, trace);
    self.frames.before_pop = note_exit;
    self.frames.listener = &self;
    self.lines = backlog_new(trace, known, note_death, write_line, &self, out);
    self.lines->replay.heap->before_store = note_store;

    for (const inq_event *event; !self.lines->to.error && (event = inq_trace_next(trace));) {
        if (backlog_is_due(self.lines) && event->kind != INQ_PARAMETER) /* which may amend a line */
            backlog_settle(self.lines);
        live_apply(self.lines->replay.heap, event);
        note(&self, event);
    }
    backlog_settle(self.lines);
    if (names)
        elephant_names_write(&self.names, names);
    elephant_names_clear(&self.names);
    stacks_clear(&self.frames);
    return backlog_close(self.lines);
}
