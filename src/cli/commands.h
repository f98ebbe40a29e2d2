/* The list of commands and their options, from which the help, the man page and the shells'
 * completions are all made. */
#ifndef INQUEST_CLI_COMMANDS_H
#define INQUEST_CLI_COMMANDS_H

#include "cli/reporting.h"

#define CLI_COMMANDS(...) ((const cli_command *const[]){__VA_ARGS__, NULL})

typedef struct cli_question {
    const char *text;
    const cli_command *const *commands; /* that answer it; ends with NULL */
} cli_question;

/* Ends with one that has no text. */
extern const cli_question cli_questions[];

/* Those that are not internal, in the questions' order. Ends with NULL. */
const cli_command *const *cli_public_commands(void);

/* The command whose name the arguments start with, or NULL. `words` is the length of that name. */
const cli_command *cli_find_command(char *const *arguments, unsigned *words);

/* "jvm" for `bisect jvm` in the family "bisect". NULL if the command is not of that family. */
const char *cli_name_in_family(const cli_command *command, const char *family);
bool cli_is_family(const char *word);

/* What the options that commands share are parsed into. */
typedef struct cli_shared {
    reporting forms;
    gboolean help;
} cli_shared;

/* Each GOptionEntry that the command takes, then an empty one. `into` may be NULL, if they are only
 * to be looked at. */
GArray *cli_options_of(const cli_command *command, cli_shared *into);
#define CLI_FOR_EACH_OPTION(option, options)                                                       \
    for (const GOptionEntry *option = (GOptionEntry *)(void *)(options)->data; option->long_name;  \
         option++)

bool cli_takes_value(const GOptionEntry *option);

/* Whether the command takes an option, given as "--top", "--top=3" or "-f", and whether the next
 * argument is then its value. */
bool cli_has_option(const cli_command *command, const char *argument, bool *value_follows);

#endif
