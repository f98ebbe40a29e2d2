/*
 * Schedules are too many to try one by one, but most lead to the same few states, and nothing is
 * swept during one marking, so all of them see the same heap. The search therefore goes through the
 * trace once. Between two events it has every state that the marker can be in, each with the
 * shortest way there. It closes that set under the marker's moves, and then gives the next event to
 * each member. The marker and barrier are those of an ordinary run, loaded with one state at a
 * time.
 */
#include "gc/explore.h"

#include "gc/barriers.h"
#include "gc/mutator.h"
#include "heap/mentions.h"
#include "trace/reading.h"

#include <string.h>

typedef struct state {
    uint64_t dirty_cards;
    uint8_t colours[EXPLORE_OBJECT_LIMIT + 1], flags[EXPLORE_OBJECT_LIMIT + 1];
    uint8_t black_stacks;
    bool is_marking, has_grey_stacks;
    uint8_t padding[3];
} state;
G_STATIC_ASSERT(sizeof(state) == 48);

typedef struct way {
    state to;     /* first, so that a way is its own key */
    int64_t cost; /* moves, less the event after which marking started */
    guint last;   /* in `trails`, plus 1 */
    guint tried;  /* what that was when its moves were tried */
} way;

typedef struct trail {
    gc_move move;
    guint previous;
} trail;

typedef struct explorer {
    live_heap *heap;
    marker marker;
    GArray *threads, *trails;
    GPtrArray *ways;
    GHashTable *index;
    exploration result;
    uint64_t state_limit;
    int64_t shortest;
    guint shortest_trail;
    bool is_storing;
} explorer;

static guint hash_state(const void *key) {
    uint64_t hash = 0, word;
    for (size_t at = 0; at < sizeof(state); at += sizeof word) {
        memcpy(&word, (const char *)key + at, sizeof word);
        hash = (hash ^ hash >> 29 ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    }
    return (guint)(hash >> 32);
}

static gboolean states_equal(const void *a, const void *b) {
    return memcmp(a, b, sizeof(state)) == 0;
}

static void note_thread(GArray *threads, const inq_event *event) {
    inq_thread_id thread = event->kind == INQ_ROOT ? event->subject : event->thread;
    for (guint i = 0; i < threads->len; i++)
        thread = g_array_index(threads, inq_thread_id, i) == thread ? 0 : thread;
    if (thread)
        g_array_append_val(threads, thread);
}

char *explore_excess(inq_trace *trace) {
    g_autoptr(GArray) threads = g_array_new(FALSE, FALSE, sizeof(inq_thread_id));
    uint64_t objects = 0, elements = 0;
    for (const inq_event *event; (event = next_happening(trace));) {
        note_thread(threads, event);
        objects += introduces_object(event);
        if (introduces_object(event) && inq_trace_class(trace, event->class_id)->holds_references)
            elements += event->length;
        if (objects > EXPLORE_OBJECT_LIMIT)
            return g_strdup_printf("more than %d objects", EXPLORE_OBJECT_LIMIT);
        if (elements > EXPLORE_ELEMENT_LIMIT)
            return g_strdup_printf("more than %d array elements", EXPLORE_ELEMENT_LIMIT);
        if (threads->len > EXPLORE_THREAD_LIMIT)
            return g_strdup_printf("more than %d threads", EXPLORE_THREAD_LIMIT);
        if (event->number >= EXPLORE_EVENT_LIMIT)
            return g_strdup_printf("more than %d events", EXPLORE_EVENT_LIMIT);
    }
    return NULL;
}

static void load(explorer *self, const state *from) {
    marker *to = &self->marker;
    size_t limit = self->heap->ref_limit;
    memcpy(to->colours, from->colours, limit);
    memcpy(to->flags, from->flags, limit);
    to->is_marking = from->is_marking;
    to->has_grey_stacks = from->has_grey_stacks;
    to->counts.lost_objects = 0;
    queues_hand_over_all(&to->queued);
    to->grey.count = to->queued.handed_over.count = to->table.dirty.count = 0;
    for (heap_ref ref = 1; ref < limit; ref++) {
        if (from->colours[ref] == INQ_GREY && !(from->flags[ref] & IS_NEW))
            refs_push(&to->grey, ref);
        if (from->flags[ref] & IS_QUEUED)
            refs_push(&to->queued.handed_over, ref);
    }
    cards_place_all(&to->table);
    for (guint card = 0; card < to->table.is_dirty->len; card++) {
        to->table.is_dirty->data[card] = false;
        if (card < 64 && from->dirty_cards >> card & 1)
            cards_dirty(&to->table, card);
    }
    g_array_set_size(to->black_stacks, 0);
    for (guint i = 0; i < self->threads->len; i++) {
        if (from->black_stacks >> i & 1)
            g_array_append_val(to->black_stacks, g_array_index(self->threads, inq_thread_id, i));
    }
}

typedef struct card_check {
    const uint8_t *colours;
    bool hides_white;
} card_check;

static void note_white(void *data, heap_ref target) {
    card_check *check = data;
    check->hides_white |= check->colours[target] == INQ_WHITE;
}

/* If every store dirties its card, one that hides no white object might as well be clean. */
static bool is_dirty(const marker *from, guint card) {
    if (!from->table.is_dirty->data[card] || from->rules.barrier != &barrier_card)
        return from->table.is_dirty->data[card];
    card_check check = {from->colours, false};
    cards_visit(&from->table, card, from->colours, note_white, &check);
    return check.hides_white;
}

/* In the midst of a store, the card is dirty for a value that is not there yet. */
static state save(const explorer *self) {
    const marker *from = &self->marker;
    state to = {.is_marking = from->is_marking, .has_grey_stacks = from->has_grey_stacks};
    for (heap_ref ref = 0; ref < self->heap->ref_limit; ref++) {
        to.colours[ref] = from->colours[ref];
        to.flags[ref] = from->flags[ref] & ~(from->colours[ref] == INQ_WHITE ? 0 : IS_QUEUED);
    }
    for (guint card = 0; card < MIN(from->table.is_dirty->len, 64); card++)
        to.dirty_cards |=
            (uint64_t)(self->is_storing ? from->table.is_dirty->data[card] : is_dirty(from, card))
            << card;
    for (guint i = 0; from->has_grey_stacks && i < self->threads->len; i++)
        to.black_stacks |=
            !marker_stack_is_grey(from, g_array_index(self->threads, inq_thread_id, i)) << i;
    return to;
}

/* Nothing turns white again. Once marking is over, only a suspect can still prove lost. */
static bool can_still_lose(const explorer *self, const state *it) {
    for (heap_ref ref = 1; ref < self->heap->ref_limit; ref++) {
        if (it->is_marking ? it->colours[ref] == INQ_WHITE : it->flags[ref] & IS_SUSPECT)
            return true;
    }
    return false;
}

static guint extend_trail(explorer *self, guint last, const gc_move *move) {
    return move ? g_array_append_vals(self->trails, &(trail){*move, last}, 1)->len : last;
}

/* The marker has come to its state from `before`, by this move or else by an event. */
static void arrive(explorer *self, const way *before, const gc_move *move) {
    way next = {save(self), .cost = before->cost + (move != NULL)};
    int64_t length = next.cost + (int64_t)self->heap->now;
    if (length >= self->shortest)
        return;
    if (self->marker.counts.lost_objects) {
        self->shortest = length;
        self->shortest_trail = extend_trail(self, before->last, move);
    }
    if (self->marker.counts.lost_objects || !can_still_lose(self, &next.to)) {
        self->result.markings++;
        return;
    }
    way *known = g_hash_table_lookup(self->index, &next);
    if (known && known->cost <= next.cost)
        return;
    if (!known) {
        known = g_memdup2(&next, sizeof next);
        g_ptr_array_add(self->ways, known);
        g_hash_table_add(self->index, known);
    }
    known->cost = next.cost;
    known->last = extend_trail(self, before->last, move);
}

static void try_move(explorer *self, const way *from, const gc_move *move) {
    load(self, &from->to);
    moves_make(&self->marker, move);
    arrive(self, from, move);
}

/* Goes round until no state has been reached by a shorter way than its moves were tried from. */
static void try_all_moves(explorer *self) {
    way idle = {.to.colours = {INQ_BLACK}, .cost = -(int64_t)self->heap->now};
    try_move(self, &idle, &(gc_move){MOVE_START, .after = self->heap->now});
    g_autoptr(GArray) moves = g_array_new(FALSE, FALSE, sizeof(gc_move));
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (guint i = 0; i < self->ways->len; i++) {
            way *each = self->ways->pdata[i];
            if (each->tried == each->last || !each->to.is_marking)
                continue;
            self->result.is_given_up = ++self->result.states > self->state_limit;
            if (self->result.is_given_up)
                return;
            each->tried = each->last;
            has_changed = true;
            load(self, &each->to);
            moves_list(&self->marker, self->threads, g_array_set_size(moves, 0));
            way from = *each;
            for (guint move = 0; move < moves->len; move++)
                try_move(self, &from, &g_array_index(moves, gc_move, move));
        }
    }
}

typedef struct happening {
    const inq_event *event;
    heap_ref holder, value; /* if it is one slot of a store */
    uint32_t slot;
} happening;

static void tell_all_states(explorer *self, happening it) {
    g_autoptr(GPtrArray) before = self->ways;
    self->ways = g_ptr_array_new_with_free_func(g_free);
    g_hash_table_remove_all(self->index);
    self->is_storing = it.holder != 0;
    for (guint i = 0; i < before->len; i++) {
        const way *each = before->pdata[i];
        load(self, &each->to);
        if (it.holder)
            mutator_store(&self->marker, it.event, it.holder, it.slot, it.value);
        else if (introduces_object(it.event))
            mutator_admit(&self->marker);
        else
            mutator_apply(&self->marker, it.event);
        arrive(self, each, NULL);
    }
}

static void before_store(void *self, const inq_event *event, heap_ref holder, uint32_t slot,
                         heap_ref value) {
    tell_all_states(self, (happening){event, holder, value, slot});
}

static GArray *schedule_of(const explorer *self, guint last) {
    GArray *moves = g_array_new(FALSE, FALSE, sizeof(gc_move));
    for (; last; last = g_array_index(self->trails, trail, last - 1).previous)
        g_array_prepend_val(moves, g_array_index(self->trails, trail, last - 1).move);
    return moves;
}

static exploration explore_interleavings(inq_trace *trace, const future *known,
                                         const gc_setup *setup, uint64_t state_limit) {
    inq_trace_rewind(trace);
    g_autoptr(live_heap) heap = live_heap_new(trace, known);
    g_autoptr(GArray) threads = g_array_new(FALSE, FALSE, sizeof(inq_thread_id));
    g_autoptr(GArray) trails = g_array_new(FALSE, FALSE, sizeof(trail));
    g_autoptr(GHashTable) index = g_hash_table_new(hash_state, states_equal);
    explorer self = {heap,
                     .threads = threads,
                     trails,
                     g_ptr_array_new_with_free_func(g_free),
                     index,
                     .state_limit = state_limit,
                     .shortest = INT64_MAX};
    marker_init(&self.marker, heap, setup->rules);
    mutator_attach(&self.marker);
    self.marker.table.are_private = true;
    heap->before_store = before_store;
    heap->listener = &self;
    for (const inq_event *event; (event = next_happening(trace));)
        note_thread(threads, event);

    inq_trace_rewind(trace);
    for (const inq_event *event; !self.result.is_given_up && (event = next_happening(trace));) {
        live_apply(heap, event);
        if (introduces_object(event))
            mutator_admit(&self.marker); /* so that its tables can hold a state */
        tell_all_states(&self, (happening){.event = event});
        try_all_moves(&self);
    }
    if (self.shortest_trail)
        self.result.shortest = schedule_of(&self, self.shortest_trail);
    marker_clear(&self.marker);
    g_ptr_array_unref(self.ways);
    return self.result;
}

/* A collector that marks only in pauses can choose just when. What matters of the earlier pauses is
 * which objects they made old, so one after each allocation stands for them all. */
static exploration explore_pauses(inq_trace *trace, const future *known, const gc_setup *setup) {
    g_autoptr(GArray) allocations = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    inq_trace_rewind(trace);
    for (const inq_event *event; (event = inq_trace_next(trace));) {
        if (introduces_object(event))
            g_array_append_val(allocations, event->number);
    }
    exploration result = {0};
    uint64_t events = future_timeline(known)->events;
    int second = setup->collector->collect_young ? MOVE_COLLECT_YOUNG : MOVE_COLLECT_ALL;
    for (uint64_t gap = 1; gap < events && !result.shortest; gap++) {
        for (guint i = 0; i < allocations->len && !result.shortest; i++) {
            uint64_t first = g_array_index(allocations, uint64_t, i);
            if (first + gap >= events)
                break;
            const gc_move moves[] = {{MOVE_COLLECT_ALL, 0, first}, {second, 0, first + gap}};
            g_autoptr(GArray) script = g_array_new(FALSE, FALSE, sizeof(gc_move));
            gc_setup scripted = *setup;
            scripted.script = g_array_append_vals(script, moves, G_N_ELEMENTS(moves));
            g_autoptr(simulation) sim = simulation_new(trace, known, &scripted);
            simulation_run(sim);
            result.markings = ++result.states;
            if (sim->marker.counts.lost_objects)
                result.shortest = g_steal_pointer(&script);
        }
    }
    return result;
}

exploration explore(inq_trace *trace, const future *known, const gc_setup *setup,
                    uint64_t state_limit) {
    return setup->collector->step ? explore_interleavings(trace, known, setup, state_limit)
                                  : explore_pauses(trace, known, setup);
}
