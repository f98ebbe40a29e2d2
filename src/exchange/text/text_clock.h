/* The time marks of an imported trace, from the decorations of its lines. */
#ifndef INQUEST_EXCHANGE_TEXT_TEXT_CLOCK_H
#define INQUEST_EXCHANGE_TEXT_TEXT_CLOCK_H

#include "input/slice.h"
#include "trace/writer.h"

typedef struct text_clock {
    trace_writer *draft;
    GString *decorations; /* the latest */
    bool is_running, opens_part;
    bool has_restarted; /* a part began well before the last one ended */
    int64_t origin, nanos;
    char *started; /* in ISO 8601; NULL if the lines have no dates */
} text_clock;

void text_clock_init(text_clock *clock, trace_writer *draft);
void text_clock_clear(text_clock *clock);
void text_clock_start_part(text_clock *clock);
void text_clock_see(text_clock *clock, slice decorations);

#endif
