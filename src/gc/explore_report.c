/* Plays a schedule, and draws the whole heap after each step that changes something. */
#include "gc/explore.h"
#include "gc/mutator.h"
#include "heap/mentions.h"
#include "trace/reading.h"

#include <inttypes.h>

typedef struct line {
    size_t edge;
    bool is_shown, is_there;
} line;

typedef struct drawing {
    simulation *sim;
    telling *words;
    report_graph *graph;
    GHashTable *nodes; /* by label, plus 1 */
    GHashTable *lines; /* by their ends and label */
    report_colour colours[EXPLORE_OBJECT_LIMIT + 1];
    reach truth;
    const char *stored; /* what the current event has */
    bool has_begun;
} drawing;

static const char *name_of(const drawing *self, heap_ref ref) {
    return tell_object(self->words, scene_object(self->sim->heap, ref));
}

static size_t node_of(drawing *self, const char *label, report_colour colour) {
    if (!g_hash_table_contains(self->nodes, label))
        g_hash_table_insert(self->nodes, (char *)label,
                            GSIZE_TO_POINTER(report_add_node(self->graph, label, colour)));
    return GPOINTER_TO_SIZE(g_hash_table_lookup(self->nodes, label));
}

static size_t node_of_object(drawing *self, heap_ref ref) {
    if (!self->colours[ref])
        self->colours[ref] = self->has_begun ? REPORT_ABSENT : REPORT_WHITE;
    return node_of(self, name_of(self, ref), self->colours[ref]);
}

static void see_line(drawing *self, size_t from, heap_ref target, const char *label) {
    size_t to = node_of_object(self, target);
    const char *key = tell(self->words, "%zu %zu %s", from, to, label ? label : "");
    line *it = g_hash_table_lookup(self->lines, key);
    if (!it) {
        it = g_new(line, 1);
        *it = (line){report_add_edge(self->graph, from, to, label,
                                     self->has_begun ? REPORT_ABSENT : REPORT_PLAIN),
                     .is_shown = !self->has_begun};
        g_hash_table_insert(self->lines, (char *)key, it);
    }
    it->is_there = true;
}

static const char *tell_stack(const drawing *self, inq_thread_id thread) {
    return tell(self->words, "stack of \"%s\"", inq_trace_thread(self->words->trace, thread)->name);
}

static void see_root(void *data, const live_root *root) {
    drawing *self = data;
    const char *label = root->thread ? tell_stack(self, root->thread) : "roots";
    see_line(self, node_of(self, label, REPORT_PLAIN), root->ref, NULL);
}

/* Returns whether any line has come or gone. */
static bool see_lines(drawing *self) {
    const live_heap *heap = self->sim->heap;
    GHashTableIter each;
    void *value;
    for (g_hash_table_iter_init(&each, self->lines); g_hash_table_iter_next(&each, NULL, &value);)
        ((line *)value)->is_there = false;
    reach_each_root(heap, see_root, self);
    reach_update(&self->truth, heap);
    for (size_t i = 0; i < self->truth.inferred.count; i++)
        see_line(self, node_of(self, "some stack", REPORT_PLAIN), self->truth.inferred.refs[i],
                 NULL);
    for (size_t i = 0; i < heap->count; i++) {
        heap_ref ref = heap->order[i];
        size_t node = node_of_object(self, ref);
        for (uint32_t slot = 0; slot < heap->objects[ref].slot_count; slot++) {
            if (slot_value(heap, ref, slot))
                see_line(self, node, slot_value(heap, ref, slot),
                         tell_field(self->words, scene_slot(heap, ref, slot)));
        }
    }
    bool has_changed = false;
    for (g_hash_table_iter_init(&each, self->lines); g_hash_table_iter_next(&each, NULL, &value);)
        has_changed |= ((line *)value)->is_there != ((line *)value)->is_shown;
    return has_changed;
}

/* The verdict marks what it finds lost, but the picture must not. */
static void add_step(drawing *self, const char *caption) {
    static const report_colour paints[] = {REPORT_WHITE, REPORT_GREY, REPORT_BLACK};
    const marker *state = &self->sim->marker;
    see_lines(self);
    report_add_step(self->graph, "%s", caption);
    GHashTableIter each;
    void *value;
    for (g_hash_table_iter_init(&each, self->lines); g_hash_table_iter_next(&each, NULL, &value);) {
        line *it = value;
        if (it->is_shown != it->is_there)
            report_paint_edge(self->graph, it->edge, it->is_there ? REPORT_PLAIN : REPORT_ABSENT);
        it->is_shown = it->is_there;
    }
    for (size_t i = 0; i < state->heap->count; i++) {
        heap_ref ref = state->heap->order[i];
        report_colour colour =
            state->flags[ref] & IS_LOST ? REPORT_ALARM : paints[state->colours[ref]];
        if (colour != self->colours[ref])
            report_paint_node(self->graph, node_of_object(self, ref), colour);
        self->colours[ref] = colour;
    }
}

static const char *tell_move(const drawing *self, const gc_move *move) {
    const marker *state = &self->sim->marker;
    switch (move->kind) {
    case MOVE_START:
        return state->rules.stacks == INQ_STACKS_ONE_BY_ONE
                   ? "Marking starts, and shades the roots that are on no stack."
                   : "Marking starts, and shades the roots.";
    case MOVE_SCAN:
        return tell(self->words, "The marker scans %s.", name_of(self, (heap_ref)move->target));
    case MOVE_DEQUEUE:
        return tell(self->words, "The marker takes %s from a queue.",
                    name_of(self, (heap_ref)move->target));
    case MOVE_CLEAN_CARD:
        return tell(self->words, "The marker cleans a card of %s.",
                    name_of(self, state->table.placed.refs[state->table.first.refs[move->target]]));
    case MOVE_SCAN_STACK:
        return tell(self->words, "The marker scans the %s.",
                    move->target ? tell_stack(self, move->target) : "stacks that are left");
    case MOVE_FINISH:
        return "No grey object is left, and marking ends.";
    case MOVE_COLLECT_YOUNG:
        return "A young collection marks from the roots and the dirty cards.";
    default:
        return "A full collection marks every live object, which is then old.";
    }
}

static void note_store(void *listener, const inq_event *event, heap_ref holder, uint32_t slot,
                       heap_ref value) {
    drawing *self = listener;
    const char *store = tell(self->words, "%s = %s",
                             tell_slot(self->words, scene_slot(self->sim->heap, holder, slot)),
                             name_of(self, value));
    self->stored = self->stored ? tell(self->words, "%s, %s", self->stored, store) : store;
    mutator_store(&self->sim->marker, event, holder, slot, value);
}

static const char *tell_event(const drawing *self, const inq_event *event) {
    const live_heap *heap = self->sim->heap;
    gc_scene scene = scene_of_event(event);
    bool names_value = event->kind == INQ_LOCAL || event->kind == INQ_PARAMETER ||
                       event->kind == INQ_REFERENT_READ;
    const char *deed = NULL;
    if (self->stored)
        deed = tell(self->words, "sets %s", self->stored);
    else if (introduces_object(event))
        deed = tell(self->words, "allocates %s", name_of(self, heap->newest));
    else if (names_value)
        deed = tell(self->words, "%s %s", tell_use(&scene, event->value),
                    name_of(self, live_find(heap, event->value)));
    return deed ? tell(self->words, "Event %" PRIu64 ": %s %s.", event->number,
                       tell_author(self->words, &scene), deed)
                : NULL;
}

void explore_draw(inq_trace *trace, const future *known, const gc_setup *setup, telling *words,
                  report_finding *finding) {
    g_autoptr(GArray) no_moves = g_array_new(FALSE, FALSE, sizeof(gc_move));
    gc_setup by_hand = *setup;
    by_hand.script = no_moves;
    g_autoptr(simulation) sim = simulation_new(trace, known, &by_hand);
    g_autoptr(GHashTable) nodes = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) lines = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    report_graph *graph =
        report_add_graph(report_under_finding(finding), "picture", "The shortest schedule");
    drawing self = {sim, words, graph, nodes, .lines = lines};
    sim->heap->before_store = note_store;
    sim->heap->listener = &self;

    const gc_move *move = &g_array_index(setup->script, gc_move, 0);
    const gc_move *end = move + setup->script->len;
    for (const inq_event *event;
         !sim->marker.counts.lost_objects && (event = next_happening(trace));) {
        self.stored = NULL;
        simulation_apply(sim, event);
        const char *caption = self.has_begun ? tell_event(&self, event) : NULL;
        if (caption || (self.has_begun && see_lines(&self)))
            add_step(&self,
                     caption ? caption
                             : tell(words, "Event %" PRIu64 ": the roots change.", event->number));
        for (; move < end && move->after == event->number; move++) {
            see_lines(&self);
            self.has_begun = true;
            caption = tell_move(&self, move);
            simulation_move(sim, move);
            add_step(&self, caption);
        }
    }
    reach_clear(&self.truth);
}
