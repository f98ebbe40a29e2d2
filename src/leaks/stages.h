/* A trace cut into stages of equal work, which is the axis along which growth is judged. */
#ifndef INQUEST_LEAKS_STAGES_H
#define INQUEST_LEAKS_STAGES_H

#include "heap/timeline.h"
#include "inquest/trace.h"

enum {
    STAGE_COUNT = 128,
    /* A program may spend these last ones shutting down, and letting go of everything. */
    STAGES_OF_ENDING = STAGE_COUNT / 8,
};

typedef struct stages {
    const timeline *line;
    uint8_t of_tick[TIMELINE_TICK_LIMIT + 1]; /* the stage of the events that follow it */
    size_t first_tick[STAGE_COUNT + 1];       /* the last entry is the end of the trace */
    uint64_t last_nanos;                      /* of the program's last work */
} stages;

void stages_init(stages *self, inq_trace *trace, const timeline *line);

static inline int stage_of_event(const stages *self, uint64_t number) {
    return self->of_tick[number >> self->line->shift];
}

/* When a stage begins. STAGE_COUNT gives the end. */
uint64_t stage_first_event(const stages *self, int stage);
uint64_t stage_nanos(const stages *self, int stage);

#endif
