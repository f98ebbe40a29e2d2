/* Replays a trace to see which cohorts grow, then looks into the heap to see what holds them. */
#include "leaks/leaks.h"

#include "heap/bookmark.h"
#include "heap/moment.h"
#include "heap/occupancy.h"
#include "leaks/blame.h"
#include "leaks/findings.h"
#include "leaks/lapsed.h"
#include "leaks/outside.h"
#include "leaks/sifting.h"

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

typedef struct scene {
    snapshot *graph;
    root_paths *paths;
} scene;

static scene scene_of(lifetimes *replay) {
    lifetimes_collect(replay);
    snapshot *graph = snapshot_of_heap(replay->heap);
    root_paths *paths = paths_find(graph);
    lapsed_mark(paths);
    return (scene){graph, paths};
}

static void scene_clear(scene *self) {
    paths_free(self->paths);
    snapshot_free(self->graph);
}

void leaks_find(inq_trace *trace, const future *known, const char *path, report *into) {
    g_autoptr(cohorts) all = cohorts_new(trace, future_timeline(known));
    g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(outside_sample));
    survey seen = {all, .samples = samples};
    occupancy_init(&seen.live, future_timeline(known));

    /* Only the end shows which moment of the ending to examine. */
    lifetimes replay = {live_heap_new(trace, known), note_death, .data = &seen};
    uint64_t ending = stage_first_event(&all->stages, TREND_ENDING);
    heap_advance(&replay, 0, ending, note_memory);
    g_autoptr(bookmark) at_ending = bookmark_new(&replay);
    heap_advance(&replay, ending, future_timeline(known)->events, note_memory);
    scene then = scene_of(&replay);
    occupancy_finish(&seen.live, replay.heap);
    cohorts_finish(all, replay.heap, then.paths);

    int stage = stage_to_examine(all);
    if (stage < STAGE_COUNT) {
        scene_clear(&then);
        replay.on_death = NULL;
        uint64_t from = bookmark_return(at_ending, &replay) ? ending : 0;
        heap_advance(&replay, from, stage_first_event(&all->stages, stage), NULL);
        then = scene_of(&replay);
    }
    g_autoptr(live_heap) heap = replay.heap;
    g_autoptr(GPtrArray) suspects = suspects_find(all, heap, then.paths);
    suspects_drop_slight(suspects);
    suspects_blame(suspects, all, heap, then.paths);
    suspects_sift(suspects, all, &seen.live, stage);

    findings_report(&(leak_case){path, all, suspects, then.paths, &seen.live, samples}, into);
    scene_clear(&then);
    occupancy_clear(&seen.live);
}
