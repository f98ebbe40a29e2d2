/*
 * Neither clock will do alone. By time, a server that has gone idle has stopped leaking. By
 * allocation, a table that is loaded in the first second fills most of the trace. So a slice of
 * time counts as the square root of what was allocated in it: idleness as nothing, and a burst as
 * little.
 */
#include "leaks/stages.h"

#include <glib.h>
#include <math.h>

enum {
    SLICES = 512
};

/* The first tick after `from` that lies in a later slice of time, or the last tick. */
static size_t end_of_slice(const timeline *line, size_t from) {
    uint64_t length = line->ticks[line->count - 1].nanos / SLICES + 1;
    size_t tick = from + 1;
    while (tick < line->count - 1 &&
           line->ticks[tick].nanos / length == line->ticks[from].nanos / length)
        tick++;
    return tick;
}

/* For each tick, the work before it. */
static double *measure_work(const timeline *line) {
    double *work = g_new0(double, line->count);
    for (size_t from = 0, to; from + 1 < line->count; from = to) {
        to = end_of_slice(line, from);
        timeline_tick first = line->ticks[from], last = line->ticks[to];
        double slice = sqrt((double)(last.allocated - first.allocated) *
                            (double)(last.nanos - first.nanos + 1));
        for (size_t tick = from + 1; tick <= to; tick++)
            work[tick] = work[from] + slice * (double)(tick - from) / (double)(to - from);
    }
    return work;
}

void stages_init(stages *self, const timeline *line) {
    g_autofree double *work = measure_work(line);
    double total = MAX(work[line->count - 1], 1);
    self->line = line;
    int next = 0;
    for (size_t tick = 0; tick < line->count; tick++) {
        self->of_tick[tick] = (uint8_t)MIN(work[tick] / total * STAGE_COUNT, STAGE_COUNT - 1);
        while (next <= self->of_tick[tick])
            self->first_tick[next++] = tick;
    }
    while (next <= STAGE_COUNT)
        self->first_tick[next++] = line->count - 1;
}

uint64_t stage_first_event(const stages *self, int stage) {
    return MIN((uint64_t)self->first_tick[stage] << self->line->shift, self->line->events);
}

uint64_t stage_nanos(const stages *self, int stage) {
    return self->line->ticks[self->first_tick[stage]].nanos;
}
