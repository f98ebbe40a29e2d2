/* For commands that look at a trace's heap at some moment, at a dump, or at two dumps. */
#ifndef INQUEST_CLI_HEAPS_H
#define INQUEST_CLI_HEAPS_H

#include "cli/dumps.h"
#include "cli/moments.h"

typedef struct heap_source {
    const char *path;        /* the last one */
    snapshot *before, *heap; /* the first is NULL unless two are compared */

    heap_dump *earlier_dump, *dump; /* or else: */
    inq_trace *trace;
    future *known;
} heap_source;

/* `paths` ends with NULL. `at` and `since` are those options' values, or NULL. On failure the
 * call's error is set, and there is nothing to close. */
bool cli_open_heaps(cli_call *call, char *const *paths, const char *at, const char *since,
                    heap_source *source);
/* False, with the call's error set, for a time in a trace that has none. */
bool cli_check_moment(cli_call *call, const future *known, moment when);
/* Adds the moments to a report's facts. */
void cli_report_moments(const heap_source *source, report *to);
/* As cli_close_trace(). */
int cli_close_heaps(cli_call *call, heap_source *source, int status);

#endif
