/* What --help prints. */
#ifndef INQUEST_CLI_HELP_H
#define INQUEST_CLI_HELP_H

#include "cli/cli.h"

#include <stdio.h>

void help_print_overview(FILE *out);
/* `family` is the first word of its commands: "bisect". */
void help_print_family(const char *family, FILE *out);
void help_print_command(const cli_command *command, GOptionContext *context);

#endif
