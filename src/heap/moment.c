#include "heap/moment.h"

#include "heap/occupancy.h"

static void advance(lifetimes *replay, feed_plan plan, uint64_t last_nanos) {
    plan.warm_up = live_warm_up;
    plan.cache = replay->heap;
    feed source;
    feed_start(&source, replay->heap->trace, plan);
    for (const inq_event *event; (event = feed_next(&source)) && event->nanos <= last_nanos;)
        lifetimes_apply(replay, event);
    feed_stop(&source);
}

void heap_advance(lifetimes *replay, uint64_t from, uint64_t before, event_listener *on_event) {
    if (from < before)
        advance(replay, (feed_plan){from, before, on_event, .data = replay->data}, UINT64_MAX);
}

live_heap *heap_replay(inq_trace *trace, const future *known, moment when,
                       replay_listener listener) {
    g_assert(when.kind != MOMENT_PEAK);
    lifetimes replay = {live_heap_new(trace, known), listener.on_death, .data = listener.data};
    advance(&replay,
            (feed_plan){.before = when.kind == MOMENT_EVENT ? when.value + 1 : 0,
                        .listener = listener.on_event,
                        .data = listener.data},
            when.kind == MOMENT_TIME ? when.value : UINT64_MAX);
    lifetimes_collect(&replay);
    return replay.heap;
}

static void note_death(void *levels, const live_object *object, uint64_t died) {
    occupancy_add_death(levels, object, died);
}

heap_peak heap_find_peak(inq_trace *trace, const future *known) {
    occupancy levels;
    occupancy_init(&levels, future_timeline(known));
    g_autoptr(live_heap) heap = heap_replay(trace, known, (moment){.kind = MOMENT_END},
                                            (replay_listener){.on_death = note_death, &levels});
    occupancy_finish(&levels, heap);
    heap_peak peak = {{MOMENT_EVENT, occupancy_event_at(&levels, levels.peak)},
                      levels.levels[levels.peak].bytes};
    occupancy_clear(&levels);
    return peak;
}

live_heap *heap_at(inq_trace *trace, const future *known, moment when) {
    return heap_replay(trace, known,
                       when.kind == MOMENT_PEAK ? heap_find_peak(trace, known).when : when,
                       (replay_listener){0});
}
