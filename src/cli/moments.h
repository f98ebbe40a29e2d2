/* The WHEN of --at. */
#ifndef INQUEST_CLI_MOMENTS_H
#define INQUEST_CLI_MOMENTS_H

#include "cli/cli.h"
#include "heap/moment.h"

#define MOMENT_FORMS "a time (30s), an event's number, peak or end"

/* NULL is the end. On failure it sets the call's error, which blames `option`. */
bool cli_parse_moment(cli_call *call, const char *option, const char *text, moment *when);

#endif
