/* --redact, for `crash` and `threads`. */
#ifndef INQUEST_CLI_REDACTION_H
#define INQUEST_CLI_REDACTION_H

#include "cli/options.h"
#include "redact/redact.h"

/* For a command's table of options. `path` is the address of a `char *`. */
#define CLI_REDACT_OPTION(path)                                                                    \
    CLI_VALUE_OPTION("redact", 0, path, "FILE",                                                    \
                     "Write a copy that is safe to publish, not a report")

/* Writes the copies of `paths`, which ends with NULL, one after another to `output`. `copy` is
 * redact_crash_logs or redact_thread_dumps. Returns the exit status. */
int cli_redact(cli_call *call, redaction *copy, char *const *paths, const char *output, bool force);

#endif
