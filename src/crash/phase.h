/* What the collector was doing at the crash. */
#ifndef INQUEST_CRASH_PHASE_H
#define INQUEST_CRASH_PHASE_H

#include "crash/stack.h"

typedef struct crash_phase {
    const char *name;  /* "concurrent marking"; NULL if none was under way, or it is unknown */
    crash_line line;   /* that shows it, or else that the thread is the collector's */
    bool in_collector; /* the crashed thread was doing the collector's work */
} crash_phase;

crash_phase crash_phase_of(const crash_log *log, const crash_stack *stack);

/* For a sentence: "G1", "the parallel collector"; "the collector" for NULL. */
const char *crash_collector_name(const char *gc);

#endif
