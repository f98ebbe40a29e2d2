/* For commands that look at one heap: that of a dump, or of a trace at some moment. */
#ifndef INQUEST_CLI_HEAPS_H
#define INQUEST_CLI_HEAPS_H

#include "cli/dumps.h"
#include "cli/moments.h"

typedef struct heap_source {
    const char *path;
    heap_dump *dump; /* or else these two */
    inq_trace *trace;
    future *known;
    GPtrArray *taken; /* the trace's snapshots */
} heap_source;

/* `option` names an option that was given and needs a trace, or is NULL. On failure the call's
 * error is set, and there is nothing to close. */
bool cli_open_heaps(cli_call *call, const char *path, const char *option, heap_source *source);
/* A dump has only one. It lasts until the source is closed. */
const snapshot *cli_heap_at(heap_source *source, moment when);
/* Adds the moment to a report's facts: the one that it is about, or the earlier of two. */
void cli_report_moment(const heap_source *source, const snapshot *heap, bool is_earlier,
                       report *to);
/* As cli_close_trace(). */
int cli_close_heaps(cli_call *call, heap_source *source, int status);

#endif
