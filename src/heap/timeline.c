#include "heap/timeline.h"

void timeline_add(timeline *line, timeline_tick tick) {
    if (line->count == TIMELINE_TICK_LIMIT) {
        for (size_t i = 0; i < line->count / 2; i++)
            line->ticks[i] = line->ticks[2 * i];
        line->count /= 2;
        line->shift++;
    }
    line->ticks[line->count++] = tick;
}

void timeline_end(timeline *line, uint64_t events, timeline_tick tick) {
    line->ticks[line->count++] = tick;
    line->events = events;
}
