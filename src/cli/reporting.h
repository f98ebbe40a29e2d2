/* What every reporting command takes: --json, --top, --html, --force and --fail-on. */
#ifndef INQUEST_CLI_REPORTING_H
#define INQUEST_CLI_REPORTING_H

#include "cli/cli.h"

typedef struct reporting {
    gboolean json, force;
    char *html;
    char **tops, **gates; /* as given */
    size_t rows;
} reporting;

/* Appends to an array of GOptionEntry. */
void reporting_add_options(reporting *self, const cli_command *command, GArray *options);

/* What --fail-on takes, as a list for people. The caller frees it. */
char *reporting_gate_names(const cli_command *command);

/* Before the work starts: refuses what would fail after it, and sets the call's error. */
bool reporting_prepare(reporting *self, const cli_command *command, cli_call *call);

/* Shows the call's report in the forms asked for, and returns the exit status. */
int reporting_show(const reporting *self, cli_call *call, int status);

void reporting_clear(reporting *self);

#endif
