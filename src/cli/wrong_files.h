/* Telling someone who brought the wrong file what it is, and what to try. */
#ifndef INQUEST_CLI_WRONG_FILES_H
#define INQUEST_CLI_WRONG_FILES_H

#include "cli/cli.h"

/* False, with the call's error set, if `command` reads traces, and one of `paths` is plainly
 * nothing that it reads. Any other fault is left to the reader, which knows the place and cause. */
bool cli_check_kinds(cli_call *call, const cli_command *command, char *const *paths);

#endif
