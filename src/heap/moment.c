#include "heap/moment.h"

#include "heap/occupancy.h"

live_heap *heap_replay(inq_trace *trace, const future *known, moment when,
                       replay_listener listener) {
    g_assert(when.kind != MOMENT_PEAK);
    uint64_t last_event = when.kind == MOMENT_EVENT ? when.value : UINT64_MAX;
    uint64_t last_nanos = when.kind == MOMENT_TIME ? when.value : UINT64_MAX;
    lifetimes replay = {live_heap_new(trace, known), listener.on_death, .data = listener.data};
    feed source;
    feed_start(&source, trace, listener.on_event, listener.data);
    for (const inq_event *event;
         (event = feed_next(&source)) && event->number <= last_event && event->nanos <= last_nanos;)
        lifetimes_apply(&replay, event);
    feed_stop(&source);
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
