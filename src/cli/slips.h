/* Telling someone who mistyped what they probably meant. The caller frees each complaint. */
#ifndef INQUEST_CLI_SLIPS_H
#define INQUEST_CLI_SLIPS_H

#include "cli/cli.h"

/* For a first word that names no command and no file. */
char *slip_in_command(const char *word);
/* For a word that names none of the family's commands. */
char *slip_in_family(const char *family, const char *word);
/* For an option that the command does not take. With NULL, for one that no command takes. */
char *slip_in_option(const cli_command *command, const char *argument);

#endif
