/* For `crash` and `threads`, which report on the files that they can read, and name the others. */
#ifndef INQUEST_CLI_COMPLAINTS_H
#define INQUEST_CLI_COMPLAINTS_H

#include "cli/cli.h"
#include "input/kind.h"

/* Prints the call's error, if it has one, and so makes room for the next. */
void cli_say_error(cli_call *call);

/* Makes it the call's error that a file gave no report of the `wanted` kind, or not all. That is
 * INPUT_CRASH_LOG or INPUT_THREAD_DUMP. */
void cli_complain_of(cli_call *call, const input *in, input_kind wanted);

#endif
