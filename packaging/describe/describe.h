/* Writes the parts of the man page and of the completions that come from the commands' tables. */
#ifndef INQUEST_DESCRIBE_H
#define INQUEST_DESCRIBE_H

#include "cli/commands.h"

void describe_for_man(GString *out);
void describe_for_bash(GString *out);
void describe_for_zsh(GString *out);

/* What a shell should offer at one place of a command line. */
typedef struct offer {
    enum {
        OFFER_NOTHING,
        OFFER_WORDS,
        OFFER_FILES,
        OFFER_DIRECTORIES,
        OFFER_PROCESSES,
        OFFER_PROGRAMS,
    } kind;
    char *words;  /* with spaces between */
    bool is_list; /* of several words, with commas between */
} offer;

offer offer_for_option(const cli_command *command, const GOptionEntry *option);
/* `position` counts from 0. All after the second are alike. */
offer offer_for_operand(const cli_command *command, unsigned position);

static inline void offer_clear(offer *self) {
    g_free(self->words);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(offer, offer_clear)

/* The options that its help shows. */
GArray *shown_options(const cli_command *command);
/* Whether `--` starts a command line of the user's. */
bool takes_command_line(const cli_command *command);

char *replace_all(const char *text, const char *pattern, const char *replacement);

#endif
