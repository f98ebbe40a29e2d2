/* Replays a trace to see which cohorts grow, and then looks into the heap to see what holds them.
 */
#include "leaks/leaks.h"

#include "heap/moment.h"
#include "heap/occupancy.h"
#include "leaks/blame.h"
#include "leaks/findings.h"
#include "leaks/outside.h"

enum {
    LEAST_BYTES = 1 << 15,
    /* Where no line of the application is at work, or the JDK both makes and holds the objects, it
     * is mostly the JDK warming up. */
    LEAST_BYTES_OF_OTHERS = 1 << 18,
    LEAST_PART = LEAST_BYTES / 8,
    FEWEST_OWN_OBJECTS = 128, /* of an application's class, which no warm-up of the JDK's makes */
    FEWEST_JDK_ENTRIES = 32,  /* fewer are its lazily built tables, however large */
    MOST_SUSPECTS = 64,
};

typedef struct survey {
    cohorts *cohorts;
    occupancy live;
    GArray *samples; /* of outside_sample */
} survey;

static void note_death(void *data, const live_object *object, uint64_t died) {
    survey *self = data;
    cohorts_add_death(self->cohorts, object, died);
    occupancy_add_death(&self->live, object, died);
}

static void note_memory(void *data, const inq_event *event) {
    if (G_UNLIKELY(event->kind == INQ_MEMORY)) {
        outside_sample sample = outside_sample_of(event);
        g_array_append_val(((survey *)data)->samples, sample);
    }
}

/* The stage at whose start to look: the end, unless the growth had been let go by then. */
static int stage_to_examine(const cohorts *known) {
    int64_t totals[STAGE_COUNT + 1] = {0};
    for (guint i = 0; i < known->growing->len; i++) {
        const cohort *each = known->growing->pdata[i];
        for (int stage = TREND_ENDING; stage <= STAGE_COUNT; stage++)
            totals[stage] += MAX(each->bytes[stage] - each->bytes[each->growth.from], 0);
    }
    int fullest = STAGE_COUNT;
    for (int stage = STAGE_COUNT; stage >= TREND_ENDING; stage--)
        fullest = totals[stage] > totals[fullest] ? stage : fullest;
    for (guint i = 0; i < known->growing->len; i++) {
        if (((const cohort *)known->growing->pdata[i])->growth.is_released)
            return MIN(fullest, STAGE_COUNT - 1);
    }
    return STAGE_COUNT;
}

/* A line that calls a large library is the context of much that is unrelated. */
static bool share_blame(const inq_trace *trace, const suspect *a, const suspect *b) {
    bool is_same_class = suspect_payload(a)->class_name == suspect_payload(b)->class_name;
    bool is_same_store = a->stored_site == b->stored_site ||
                         (a->stored_by && inq_trace_site(trace, a->stored_site)->method ==
                                              inq_trace_site(trace, b->stored_site)->method);
    return a->stored_by == b->stored_by &&
           ((a->stored_by && is_same_class) || (is_same_store && !b->is_explained));
}

/* One line that stores several cohorts is one leak. */
static void merge_by_blame(const inq_trace *trace, GPtrArray *suspects) {
    for (guint i = 0; i < suspects->len; i++) {
        for (guint j = suspects->len; j-- > i + 1;) {
            if (share_blame(trace, suspects->pdata[i], suspects->pdata[j])) {
                suspect_absorb(suspects->pdata[i], suspects->pdata[j]);
                g_ptr_array_remove_index(suspects, j);
            }
        }
    }
    suspects_sort(suspects);
}

static bool is_slight(const suspect *each) {
    return suspect_weight(each) < LEAST_PART;
}

static bool is_innocent(const suspect *each) {
    if (each->is_explained || each->has_stopped)
        return true;
    const payload *what = suspect_payload(each);
    if (what->is_application && what->objects >= FEWEST_OWN_OBJECTS)
        return false;
    bool is_jdks_own = each->is_held_by_jdk && what->site != what->context;
    if (is_jdks_own && each->entries < FEWEST_JDK_ENTRIES && !each->cohort->is_one_array &&
        suspect_weight(each) == each->bytes)
        return true;
    return suspect_weight(each) <
           (each->stored_by && !is_jdks_own ? LEAST_BYTES : LEAST_BYTES_OF_OTHERS);
}

static void drop(GPtrArray *suspects, bool (*is_dropped)(const suspect *each)) {
    for (guint i = suspects->len; i-- > 0;) {
        if (i >= MOST_SUSPECTS || is_dropped(suspects->pdata[i]))
            g_ptr_array_remove_index(suspects, i);
    }
}

/* Whether the whole heap grew during the second half of the suspect's growth. */
static bool heap_grew_too(const survey *seen, const suspect *each, int examined) {
    const size_t *ticks = seen->cohorts->stages.first_tick;
    int middle = (each->cohort->growth.from + examined) / 2;
    uint64_t least = UINT64_MAX;
    for (size_t tick = ticks[middle]; tick <= ticks[(middle + examined) / 2]; tick++)
        least = MIN(least, seen->live.levels[tick].bytes);
    return seen->live.levels[ticks[examined]].bytes > least;
}

/* Growth that is let go at the end may be a leak that a clean shutdown hides, or a job's own data:
 * a database's rows, a compiler's symbols. The second sort is in use, or takes other data's place.
 */
static void find_working_data(const survey *seen, const GPtrArray *suspects, int examined) {
    for (guint i = 0; i < suspects->len; i++) {
        suspect *each = suspects->pdata[i];
        bool is_used = false;
        for (guint j = 0; j < suspects->len; j++) {
            const suspect *other = suspects->pdata[j];
            is_used |= other->is_in_use &&
                       (i == j || (each->stored_by && other->stored_by == each->stored_by));
        }
        each->is_working_data =
            each->cohort->growth.is_released && (is_used || !heap_grew_too(seen, each, examined));
    }
}

/* A program that fills a table and then leaks briefly has both in its last stages. */
static void demote_preludes(GPtrArray *suspects) {
    for (guint i = 0; i < suspects->len; i++) {
        suspect *each = suspects->pdata[i];
        for (guint j = 0; j < suspects->len; j++) {
            const suspect *other = suspects->pdata[j];
            each->is_prelude |= !other->is_working_data &&
                                each->cohort->growth.to <= other->cohort->growth.from + 2;
        }
    }
    suspects_sort(suspects);
}

/* The entry of a weak table whose key is dead stays until a collector tells the table's queue. A
 * reference that has no queue, or has been put into it, has no such excuse. */
static bool awaits_collector(const snapshot *graph, snapshot_node reference) {
    if (snapshot_edges(graph, reference)[snapshot_ignored_edge(graph, reference)])
        return false;
    snapshot_node queue = snapshot_follow(graph, reference, "queue");
    return queue && !g_str_has_suffix(snapshot_shape_of(graph, queue)->title, "Queue$Null");
}

/* Such entries and their values get PATH_WEAK. Those that are linked to them are judged apart. */
static void mark_lapsed(root_paths *paths) {
    for (uint32_t i = 0; i < paths->count; i++) {
        snapshot_node node = paths->order[i], parent = paths->parent[node];
        if (snapshot_ignored_edge(paths->heap, node) != SNAPSHOT_NO_EDGE
                ? awaits_collector(paths->heap, node)
                : parent && paths->sort[parent] == PATH_WEAK)
            paths->sort[node] = PATH_WEAK;
    }
}

typedef struct scene {
    live_heap *heap;
    snapshot *graph;
    root_paths *paths;
} scene;

static scene scene_of(live_heap *heap) {
    snapshot *graph = snapshot_of_heap(heap);
    root_paths *paths = paths_find(graph);
    mark_lapsed(paths);
    return (scene){heap, graph, paths};
}

static void scene_clear(scene *self) {
    paths_free(self->paths);
    snapshot_free(self->graph);
    live_heap_free(self->heap);
}

void leaks_find(inq_trace *trace, const future *known, const char *path, report *into) {
    g_autoptr(cohorts) all = cohorts_new(trace, future_timeline(known));
    g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(outside_sample));
    survey seen = {all, .samples = samples};
    occupancy_init(&seen.live, future_timeline(known));
    scene then = scene_of(heap_replay(trace, known, (moment){.kind = MOMENT_END},
                                      (replay_listener){note_memory, note_death, &seen}));
    occupancy_finish(&seen.live, then.heap);
    cohorts_finish(all, then.heap, then.paths);

    int stage = stage_to_examine(all);
    if (stage < STAGE_COUNT) {
        scene_clear(&then);
        uint64_t next = stage_first_event(&all->stages, stage);
        then = scene_of(heap_at(trace, known, (moment){MOMENT_EVENT, MAX(next, 1) - 1}));
    }
    g_autoptr(GPtrArray) suspects = suspects_find(all, then.heap, then.paths);
    drop(suspects, is_slight);
    suspects_blame(suspects, all, then.heap, then.paths);
    merge_by_blame(trace, suspects);
    find_working_data(&seen, suspects, stage);
    drop(suspects, is_innocent);
    demote_preludes(suspects);

    findings_report(&(leak_case){path, all, suspects, then.paths, &seen.live, samples}, into);
    scene_clear(&then);
    occupancy_clear(&seen.live);
}
