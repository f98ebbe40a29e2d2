/* `inquest FILE…`: picks the command from what the files are and which options come with them. */
#ifndef INQUEST_CLI_VERBLESS_H
#define INQUEST_CLI_VERBLESS_H

/* Returns the exit status. */
int cli_run_without_verb(char *const *arguments);

#endif
