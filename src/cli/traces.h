/* For commands that replay a trace's heap. */
#ifndef INQUEST_CLI_TRACES_H
#define INQUEST_CLI_TRACES_H

#include "cli/cli.h"
#include "heap/future.h"

/* Shows on a terminal how far the trace has been read, under a new heading. */
void cli_show_reading(const char *activity, const inq_trace *trace);

/* The first pass over an open trace. NULL, with the call's error set, if it fails. */
future *cli_scan_trace(cli_call *call, inq_trace *trace);

#endif
