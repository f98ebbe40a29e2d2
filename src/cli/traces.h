/* For commands that replay a trace's heap. */
#ifndef INQUEST_CLI_TRACES_H
#define INQUEST_CLI_TRACES_H

#include "cli/cli.h"
#include "heap/future.h"

/* The first pass over an open trace. NULL, with the call's error set, if it fails. */
future *cli_scan_trace(cli_call *call, inq_trace *trace);

#endif
