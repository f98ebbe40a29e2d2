/* Parses a command's options, runs it, and shows what came of it. */
#ifndef INQUEST_CLI_RUNNING_H
#define INQUEST_CLI_RUNNING_H

#include "cli/cli.h"

/* `arguments` are those after the command's name, and end with NULL. Returns the exit status. */
int cli_run(const cli_command *command, char *const *arguments);

#endif
