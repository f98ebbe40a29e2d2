#include "heap/moment.h"

#include "heap/lifetimes.h"
#include "heap/occupancy.h"

static bool is_after(const inq_event *event, moment when) {
    if (when.kind == MOMENT_END || (int)event->kind < INQ_FIRST_HAPPENING)
        return false;
    return (when.kind == MOMENT_TIME ? event->nanos : event->number) > when.value;
}

live_heap *heap_replay(inq_trace *trace, const future *known, moment when, death_listener *on_death,
                       void *data) {
    g_assert(when.kind != MOMENT_PEAK);
    inq_trace_rewind(trace);
    lifetimes replay = {live_heap_new(trace, known), on_death, .data = data};
    for (const inq_event *event; (event = inq_trace_next(trace)) && !is_after(event, when);)
        lifetimes_apply(&replay, event);
    lifetimes_collect(&replay);
    return replay.heap;
}

static void note_death(void *levels, const live_object *object, uint64_t died) {
    occupancy_add_death(levels, object, died);
}

static moment find_peak(inq_trace *trace, const future *known) {
    occupancy levels;
    occupancy_init(&levels, future_timeline(known));
    g_autoptr(live_heap) heap =
        heap_replay(trace, known, (moment){.kind = MOMENT_END}, note_death, &levels);
    occupancy_finish(&levels, heap);
    moment peak = {MOMENT_EVENT, occupancy_event_at(&levels, levels.peak)};
    occupancy_clear(&levels);
    return peak;
}

live_heap *heap_at(inq_trace *trace, const future *known, moment when) {
    return heap_replay(trace, known, when.kind == MOMENT_PEAK ? find_peak(trace, known) : when,
                       NULL, NULL);
}
