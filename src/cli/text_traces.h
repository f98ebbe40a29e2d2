/* For a command that takes a text trace as it is, with no `inquest import` first. */
#ifndef INQUEST_CLI_TEXT_TRACES_H
#define INQUEST_CLI_TEXT_TRACES_H

#include "cli/cli.h"

/* A pipe counts as one: it cannot be looked into and read again, and any other trace is a file. */
bool cli_is_text_trace(const char *path);

/* As cli_open_trace(). A line that is left out could be the one that matters, so it is an error. */
inq_trace *cli_open_text_trace(cli_call *call, const char *path);

#endif
