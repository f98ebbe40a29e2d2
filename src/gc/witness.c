/*
 * A run keeps no history, but it is deterministic, so a second one knows which object to watch.
 *
 * The store that hid the object is the last to the slot where the verdict found it. The cut is
 * harder, since it can be anywhere upstream: in grey -> a -> b -> x, overwriting the first
 * reference loses x too. So the watch keeps one path from a grey object through white ones, and
 * looks for another whenever a store breaks it. The cut is the store after which there was none.
 */
#include "gc/witness.h"

#include "heap/mentions.h"
#include "trace/reading.h"

enum {
    SEARCH_LIMIT = 1000 /* each may visit the whole heap */
};

typedef struct watch {
    simulation *sim;
    gc_witness *story;
    void (*before_store)(void *listener, const inq_event *event, heap_ref holder, uint32_t slot,
                         heap_ref value);
    heap_ref object, holder;
    ref_list path;       /* from the object back to a grey one; the latest that it had */
    GHashTable *holders; /* of each of those but the last */
    bool has_path, needs_search;
    unsigned searches;
    gc_scene breaking; /* the store that has just broken the path */
    inq_colour breaking_holder, holder_then;
    GHashTable *grey_at_hide;
} watch;

typedef struct search {
    const uint8_t *colours;
    heap_ref *parents, from;
    ref_list queue;
} search;

static inline void extend(void *data, heap_ref ref) {
    search *self = data;
    if (self->colours[ref] != INQ_WHITE || self->parents[ref])
        return;
    self->parents[ref] = self->from;
    refs_push(&self->queue, ref);
}

static void find_path(watch *self) {
    const marker *state = &self->sim->marker;
    const live_heap *heap = state->heap;
    search walk = {state->colours, .parents = g_new0(heap_ref, heap->ref_limit)};
    for (size_t i = 0; i < heap->count; i++) {
        heap_ref ref = heap->order[i];
        if (state->colours[ref] == INQ_GREY || state->flags[ref] & IS_QUEUED)
            refs_push(&walk.queue, walk.parents[ref] = ref);
    }
    for (size_t next = 0; next < walk.queue.count && !walk.parents[self->object]; next++)
        live_each_strong(heap, walk.from = walk.queue.refs[next], extend, &walk);
    self->has_path = walk.parents[self->object] != 0;
    if (self->has_path) {
        heap_ref ref = self->object;
        g_hash_table_remove_all(self->holders);
        for (self->path.count = 0; walk.parents[ref] != ref; ref = walk.parents[ref]) {
            refs_push(&self->path, ref);
            g_hash_table_insert(self->holders, GUINT_TO_POINTER(ref),
                                GUINT_TO_POINTER(walk.parents[ref]));
        }
        refs_push(&self->path, ref);
    }
    g_free(walk.parents);
    refs_clear(&walk.queue);
    self->searches++;
}

static bool is_in_cycle(const watch *self) {
    const marker *state = &self->sim->marker;
    return state->is_marking && state->counts.cycles + 1 == self->story->loss.cycle && self->object;
}

static heap_ref holder_on_path(const watch *self, heap_ref ref) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(self->holders, GUINT_TO_POINTER(ref)));
}

static void watch_path(watch *self, const inq_event *event, heap_ref holder, uint32_t slot,
                       heap_ref value) {
    const marker *state = &self->sim->marker;
    heap_ref old = slot_value(state->heap, holder, slot);
    if (!self->searches)
        find_path(self);
    if (old == value)
        return;
    bool may_mend = !self->has_path && state->colours[holder] != INQ_BLACK;
    self->needs_search |= may_mend && (value == self->object || holder_on_path(self, value));
    if (self->has_path && holder_on_path(self, old) == holder) {
        self->needs_search = true;
        self->breaking = scene_of_store(state->heap, event, holder, slot, value);
        self->breaking_holder = state->colours[holder];
        self->holder_then = self->holder ? state->colours[self->holder] : INQ_WHITE;
    }
}

static void note_hiding(watch *self, gc_scene scene) {
    const marker *state = &self->sim->marker;
    self->story->hide = scene;
    self->story->holder_is_new = state->flags[self->holder] & IS_NEW;
    g_hash_table_remove_all(self->grey_at_hide);
    for (size_t i = 0; self->has_path && i < self->path.count; i++) {
        if (state->colours[self->path.refs[i]] == INQ_GREY)
            g_hash_table_add(self->grey_at_hide,
                             GSIZE_TO_POINTER(state->heap->objects[self->path.refs[i]].id));
    }
}

static void watch_store(void *listener, const inq_event *event, heap_ref holder, uint32_t slot,
                        heap_ref value) {
    watch *self = listener;
    if (is_in_cycle(self))
        watch_path(self, event, holder, slot, value);
    if (holder == self->holder && slot == self->story->loss.slot && value == self->object &&
        slot_value(self->sim->heap, holder, slot) != value)
        note_hiding(self, scene_of_store(self->sim->heap, event, holder, slot, value));
    self->before_store(self->sim, event, holder, slot, value);
}

/* If marking ended with this event, the object was still white, and so had no path. */
static void settle_path(watch *self) {
    gc_witness *story = self->story;
    bool had_path = self->has_path;
    self->needs_search = false;
    story->is_unsure |= self->searches == SEARCH_LIMIT;
    if (story->is_unsure)
        return;
    self->has_path = false;
    if (is_in_cycle(self))
        find_path(self);
    if (had_path && !self->has_path) {
        story->cut = self->breaking;
        story->cut_holder_at_cut = self->breaking_holder;
        story->holder_at_cut = self->holder_then;
    }
}

static void watch_event(watch *self, const inq_event *event) {
    gc_witness *story = self->story;
    const marker *state = &self->sim->marker;
    bool was_unseen = state->flags[self->object] & IS_UNSEEN;
    bool takes_it = (event->kind == INQ_LOCAL || event->kind == INQ_PARAMETER) &&
                    event->value == story->loss.object;
    if (takes_it && !story->loss.holder && is_in_cycle(self))
        note_hiding(self, scene_of_event(event));
    simulation_apply(self->sim, event);

    if (introduces_object(event) && event->object == story->loss.object) {
        self->object = state->heap->newest;
        story->object = scene_object(state->heap, self->object);
    } else if (introduces_object(event) && event->object == story->loss.holder) {
        self->holder = state->heap->newest;
    } else if (event->kind == INQ_REFERENT_READ && was_unseen &&
               !(state->flags[self->object] & IS_UNSEEN) &&
               state->counts.cycles + state->is_marking == story->loss.cycle) {
        story->read = scene_of_event(event);
        story->read.slot.holder = scene_object(state->heap, live_find(state->heap, event->object));
    }
    if (self->needs_search)
        settle_path(self);
}

typedef struct wanted {
    inq_object_id id;
    bool is_named;
} wanted;

static inline void compare_id(void *data, inq_object_id id) {
    wanted *self = data;
    self->is_named |= id == self->id;
}

gc_witness witness_find(inq_trace *trace, const future *known, const gc_setup *setup,
                        const gc_loss *loss) {
    gc_witness story = {.loss = *loss};
    g_autoptr(simulation) sim = simulation_new(trace, known, setup);
    watch self = {sim, &story, sim->heap->before_store, .holders = g_hash_table_new(NULL, NULL),
                  .grey_at_hide = g_hash_table_new(NULL, NULL)};
    sim->heap->before_store = watch_store;
    sim->heap->listener = &self;

    for (const inq_event *event; !story.use.kind && (event = next_happening(trace));) {
        if (event->number <= loss->ended) {
            watch_event(&self, event);
            continue;
        }
        if (!loss->is_awaited)
            break;
        wanted object = {loss->object, false};
        each_mention(event, compare_id, &object);
        if (object.is_named)
            story.use = scene_of_event(event);
    }
    if (story.is_unsure)
        story.cut.kind = 0;
    story.cut_holder_at_hide =
        g_hash_table_contains(self.grey_at_hide, GSIZE_TO_POINTER(story.cut.slot.holder.id))
            ? INQ_GREY
            : INQ_WHITE;
    refs_clear(&self.path);
    g_hash_table_unref(self.holders);
    g_hash_table_unref(self.grey_at_hide);
    return story;
}
