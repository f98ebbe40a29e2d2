/* The files of a recording: app.inq, then app.2.inq, app.3.inq... for later JVMs and windows. */
#ifndef INQUEST_CLI_TRACE_FILES_H
#define INQUEST_CLI_TRACE_FILES_H

#include "cli/cli.h"

/* Checks that traces can be written at this absolute path, and returns the files of an earlier
 * recording there. NULL, with the call's error set, if it cannot be, or they need `force`. */
GPtrArray *trace_files_claim(cli_call *call, const char *path, bool force);

/* The traces that the agent listed in its notify file, and which are still there. */
GPtrArray *trace_files_written(const char *notify_path);

#endif
