/*
 * Neither clock will do alone. By time, a server that has gone idle has stopped leaking. By
 * allocation, a table that is loaded in the first second fills most of the trace. So a slice of
 * time counts as the square root of what was allocated in it: idleness as nothing, and a burst as
 * little.
 */
#include "leaks/stages.h"

#include "leaks/effort.h"

#include <glib.h>
#include <math.h>

enum {
    SLICES = 512,
    LONGEST_STALL_NANOS = 50000000,
};

static uint64_t slice_length(const timeline *line) {
    return line->ticks[line->count - 1].nanos / SLICES + 1;
}

/* The first tick after `from` that lies in a later slice of time, or the last tick. */
static size_t end_of_slice(const timeline *line, size_t from) {
    uint64_t length = slice_length(line);
    size_t tick = from + 1;
    while (tick < line->count - 1 &&
           line->ticks[tick].nanos / length == line->ticks[from].nanos / length)
        tick++;
    return tick;
}

/* For each tick, the work before it. */
static double *measure_work(const timeline *line, const double *spent) {
    /* A slice lasts until the next tick, but a long rest after it is no part of its work. */
    uint64_t longest = MAX(2 * slice_length(line), LONGEST_STALL_NANOS);
    double *work = g_new0(double, line->count);
    for (size_t from = 0, to; from + 1 < line->count; from = to) {
        to = end_of_slice(line, from);
        double bytes = spent[to] - spent[from];
        double slice =
            sqrt(bytes * (double)MIN(line->ticks[to].nanos - line->ticks[from].nanos + 1, longest));
        for (size_t tick = from + 1; tick <= to; tick++)
            work[tick] = work[from] + (bytes > 0 ? slice * (spent[tick] - spent[from]) / bytes : 0);
    }
    return work;
}

/* A brief leak after a huge table would have too few stages to show a trend. It gets most of the
 * ending and no more, since it may as well be the brief end of a huge leak. */
static void stretch_last_phase(double *work, size_t from, size_t count) {
    double share = STAGES_OF_ENDING - 2, length = work[count - 1] - work[from];
    double wanted = work[from] * share / (STAGE_COUNT - share);
    for (size_t tick = from + 1; length < wanted && tick < count; tick++)
        work[tick] = work[from] + (work[tick] - work[from]) * wanted / length;
}

void stages_init(stages *self, inq_trace *trace, const timeline *line) {
    effort own = effort_measure(trace, line);
    g_autofree double *work = measure_work(line, own.bytes);
    g_free(own.bytes);
    stretch_last_phase(work, own.last_phase, line->count);
    double total = MAX(work[line->count - 1], 1);
    self->line = line;
    self->last_nanos = 0;
    int next = 0;
    for (size_t tick = 0; tick < line->count; tick++) {
        self->of_tick[tick] = (uint8_t)MIN(work[tick] / total * STAGE_COUNT, STAGE_COUNT - 1);
        if (tick && work[tick] > work[tick - 1])
            self->last_nanos = line->ticks[tick].nanos;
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
