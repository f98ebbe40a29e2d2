/* What to complete, as far as a command's placeholders and `choices` tell. */
#include "describe.h"

#include <string.h>

static bool matches(const char *pattern, const char *text) {
    return g_regex_match_simple(pattern, text, 0, 0);
}

/* "open|close" is its own answer. */
static offer offer_for_placeholder(const char *text) {
    if (matches("^[a-z-]+(\\|[a-z-]+)+$", text))
        return (offer){OFFER_WORDS, .words = g_strdelimit(g_strdup(text), "|", ' ')};
    return (offer){.kind = matches("FILE|PATH|LOG|OLD|TXT", text)      ? OFFER_FILES
                           : matches("DIR", text)                      ? OFFER_DIRECTORIES
                           : matches("PID", text)                      ? OFFER_PROCESSES
                           : matches("COMMAND|COMPILER|PROGRAM", text) ? OFFER_PROGRAMS
                                                                       : OFFER_NOTHING};
}

offer offer_for_option(const cli_command *command, const GOptionEntry *option) {
    const char *placeholder = option->arg_description ? option->arg_description : "";
    g_autofree char *choices = g_str_equal(option->long_name, "fail-on") && command->finding_kinds
                                   ? reporting_gate_names(command)
                               : command->choices ? command->choices(option->long_name)
                                                  : NULL;
    if (!choices)
        return offer_for_placeholder(placeholder);
    return (offer){OFFER_WORDS, replace_all(choices, ",| \\(.*?\\)", ""),
                   strchr(placeholder, ',') != NULL};
}

offer offer_for_operand(const cli_command *command, unsigned position) {
    if (command->runs_command)
        return (offer){.kind = position ? OFFER_FILES : OFFER_PROGRAMS};
    if (position >= command->operand_count && !command->takes_more)
        return (offer){.kind = OFFER_NOTHING};
    g_auto(GStrv) placeholders = g_strsplit(command->operands, " ", -1);
    offer found = offer_for_placeholder(position < command->operand_count &&
                                                position < g_strv_length(placeholders)
                                            ? placeholders[position]
                                            : "");
    return found.kind == OFFER_NOTHING ? (offer){.kind = OFFER_FILES} : found;
}

bool takes_command_line(const cli_command *command) {
    return command->runs_command || command->may_run_command || command->needs_command;
}
