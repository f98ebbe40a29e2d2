#include "snapshot/fate.h"

#include "heap/moment.h"
#include "snapshot/biography.h"
#include "snapshot/chain.h"
#include "snapshot/history.h"
#include "snapshot/naming.h"
#include "snapshot/why.h"
#include "trace/reading.h"

#include <inttypes.h>

typedef struct fate {
    inq_object_id id;
    bool is_known;
    live_object object;
    uint64_t died;
} fate;

static void note_death(void *data, const live_object *object, uint64_t died) {
    fate *self = data;
    if (object->id == self->id)
        *self = (fate){self->id, true, *object, died};
}

static fate find_fate(inq_trace *trace, const future *known, inq_object_id id) {
    fate found = {.id = id};
    g_autoptr(live_heap) end = heap_replay(trace, known, (moment){.kind = MOMENT_END},
                                           (replay_listener){.on_death = note_death, &found});
    for (size_t i = 0; i < end->count; i++)
        note_death(&found, &end->objects[end->order[i]], STILL_ALIVE);
    return found;
}

/* "Shop.ship:40 (through HashMap.remove:850) in thread main". */
static char *name_doer(const inq_trace *trace, const mention *event) {
    g_autofree char *context = name_site(trace, event->context);
    g_autofree char *site = name_site(trace, event->site);
    GString *text = g_string_new(context ? context : site ? site : "the VM");
    if (context && site && event->context != event->site)
        g_string_append_printf(text, " (through %s)", site);
    if (event->thread)
        g_string_append_printf(text, " in thread %s", inq_trace_thread(trace, event->thread)->name);
    return g_string_free(text, FALSE);
}

static bool cuts_edge(const root_paths *paths, snapshot_node node, const mention *event) {
    bool has_list = event->kind == INQ_COPY || event->kind == INQ_OBSERVE_ELEMENTS;
    return mention_is_store(event) && paths->heap->ids[paths->parent[node]] == event->object &&
           (has_list ||
            (chain_is_slot(paths, node, event) && event->value != paths->heap->ids[node]));
}

/* The object on its path that the event lets go of: a root, unless it cuts an edge. `paths` are
 * those just before the event. */
static snapshot_node find_released(const root_paths *paths, snapshot_node node,
                                   const mention *event) {
    while (paths->parent[node] && !cuts_edge(paths, node, event))
        node = paths->parent[node];
    return node;
}

static char *name_cause(const root_paths *paths, snapshot_node node, const mention *event) {
    const snapshot *heap = paths->heap;
    g_autofree char *doer = name_doer(heap->trace, event);
    snapshot_node top = find_released(paths, node, event);
    if (paths->parent[top]) {
        g_autofree char *edge = name_edge(heap, paths->parent[top], paths->edge[top]);
        g_autofree char *cut = name_briefly(snapshot_shape_of(heap, paths->parent[top])->title);
        return g_strdup_printf("%s overwrote %s of %s %" PRIu64, doer, edge, cut, event->object);
    }
    g_autofree char *holder = name_briefly(snapshot_shape_of(heap, top)->title);
    g_autofree char *root = name_root(heap, snapshot_root_at(heap, paths->edge[top]));
    if (paths->sort[node] == PATH_INFERRED)
        return g_strdup_printf("%s used %s%s for the last time", doer, top == node ? "it" : "the ",
                               top == node ? "" : holder);
    switch (event->kind) {
    case INQ_EXIT:
    case INQ_RETURN:
    case INQ_UNWIND:
        return g_strdup_printf("%s %s", doer, event->kind == INQ_UNWIND ? "threw" : "returned");
    case INQ_LOCAL:
        return g_strdup_printf("%s overwrote a local", doer);
    case INQ_THREAD_END:
        return g_strdup_printf("thread %s ended",
                               inq_trace_thread(heap->trace, event->thread)->name);
    default:
        return g_strdup_printf("it was no longer held by %s", root);
    }
}

/* A local often outlasts the store that took it out of the heap, but that store is the reason. */
static void add_last_loss(const snapshot *heap, snapshot_node top, report_finding *finding) {
    mention store;
    g_autofree char *loss = biography_last_loss(heap->trace, heap->ids[top], heap->now, &store);
    if (!loss)
        return;
    g_autofree char *brief = name_briefly(snapshot_shape_of(heap, top)->title);
    g_autofree char *time = name_moment(heap, store.nanos, store.number);
    g_autofree char *doer = name_doer(heap->trace, &store);
    report_add_evidence(finding, "At %s, %s %" PRIu64 " was %s, by %s.", time, brief,
                        heap->ids[top], loss, doer);
}

static void report_death(const snapshot *shown, const future *known, const fate *self, report *to) {
    inq_trace *trace = shown->trace;
    bool is_to_come = self->died > shown->now;
    mention event = history_event(trace, self->died);
    report_add_fact(to, "died.event", NULL, report_id(self->died));
    report_add_fact(to, "died.nanos", NULL, time_in(shown, event.nanos));
    report_add_fact(to, "died.context", NULL, place_of_site(trace, event.context));
    report_add_fact(to, "died.site", NULL, place_of_site(trace, event.site));
    g_autofree char *time = name_moment(shown, event.nanos, event.number);
    g_autofree char *opening = g_strdup_printf("It %s at %s", is_to_come ? "dies" : "died", time);
    if (self->died == self->object.born) {
        report_add_finding(to, REPORT_INFO, "death", "%s: no later event names it.", opening);
        return;
    }
    g_autoptr(live_heap) last = heap_at(trace, known, (moment){MOMENT_EVENT, self->died - 1});
    g_autoptr(snapshot) heap = snapshot_of_heap(last);
    heap->is_timeless = shown->is_timeless;
    g_autoptr(root_paths) paths = paths_find(heap);
    snapshot_node node = snapshot_find(heap, self->id);
    g_autofree char *cause = node ? name_cause(paths, node, &event) : g_strdup("it was last named");
    report_finding *finding =
        report_add_finding(to, REPORT_INFO, "death", "%s, when %s.", opening, cause);
    snapshot_node released = find_released(paths, node, &event);
    if (released && !paths->parent[released])
        add_last_loss(heap, released, finding);
    if (!has_every_local(trace))
        report_add_evidence(finding, "Locals are known only at snapshots of the roots, so the time "
                                     "may be out by the gap between two.");
    if (paths->parent[node] || paths->sort[node] != PATH_INFERRED)
        chains_report(paths, &(chain_request){report_under_finding(finding), node, is_to_come}, 1);
}

static void report_birth(const snapshot *shown, const fate *self, report *to) {
    inq_trace *trace = shown->trace;
    mention event = history_event(trace, self->object.born);
    g_autofree char *time = name_moment(shown, event.nanos, event.number);
    g_autofree char *doer = name_doer(trace, &event);
    g_autofree char *words = g_strdup_printf("at %s, by %s", time, doer);
    report_add_fact(to, NULL, "Allocated",
                    report_text(self->object.is_found ? "before recording, or by the VM" : words));
    report_add_fact(to, "born.event", NULL, report_id(self->object.born));
    report_add_fact(to, "born.nanos", NULL, time_in(shown, event.nanos));
    report_add_fact(to, "born.found", NULL, report_flag(self->object.is_found));
    report_add_fact(to, "born.context", NULL, place_of_site(trace, event.context));
    report_add_fact(to, "born.site", NULL, place_of_site(trace, event.site));
}

bool fate_report(const snapshot *heap, const future *known, inq_object_id id, report *to) {
    fate self = find_fate(heap->trace, known, id);
    if (!self.is_known)
        return false;
    snapshot_node node = snapshot_find(heap, id);
    if (node) {
        g_autoptr(root_paths) paths = paths_find(heap);
        why_object(paths, node, to);
    } else {
        report_add_fact(to, "class", "Class",
                        report_name(inq_trace_class(heap->trace, self.object.class_id)->name));
        report_add_fact(to, "bytes", "Bytes", report_bytes(self.object.size));
        report_add_fact(to, "alive", "Alive", report_flag(false));
    }
    report_birth(heap, &self, to);
    if (self.object.born > heap->now)
        report_add_finding(to, REPORT_INFO, "unborn",
                           "It does not exist yet: it comes with event %" PRIu64 ".",
                           self.object.born);
    if (self.died != STILL_ALIVE)
        report_death(heap, known, &self, to);
    else
        report_add_fact(to, "died", NULL, report_none());
    biography_report(heap, id, self.object.born, self.died, to);
    return true;
}
