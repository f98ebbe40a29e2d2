/* One table: see inquest.bash for its keys. */
#include "describe.h"

static void add_offer(GString *out, const cli_command *command, const char *key, offer what) {
    static const char *const kinds[] = {
        [OFFER_NOTHING] = "nothing",     [OFFER_WORDS] = "words ",
        [OFFER_FILES] = "files",         [OFFER_DIRECTORIES] = "directories",
        [OFFER_PROCESSES] = "processes", [OFFER_PROGRAMS] = "programs",
    };
    g_string_append_printf(out, "    '%s %s') echo '%s%s' ;;\n", command->name, key,
                           what.is_list ? "list " : kinds[what.kind], what.words ? what.words : "");
    offer_clear(&what);
}

static void add_command(GString *out, const cli_command *command) {
    g_autoptr(GArray) options = shown_options(command);
    g_autoptr(GString) names = g_string_new(NULL);
    CLI_FOR_EACH_OPTION(option, options) {
        g_autofree char *name = g_strconcat("--", option->long_name, NULL);
        g_string_append_printf(names, " %s", name);
        if (cli_takes_value(option))
            add_offer(out, command, name, offer_for_option(command, option));
        if (cli_takes_value(option) && option->short_name)
            add_offer(out, command, (char[]){'-', option->short_name, '\0'},
                      offer_for_option(command, option));
    }
    g_string_append_printf(out, "    '%s options') echo 'words%s' ;;\n", command->name, names->str);
    for (unsigned position = 0; position < 3; position++)
        add_offer(out, command, (char[]){(char)('0' + position), '\0'},
                  offer_for_operand(command, position));
    if (takes_command_line(command))
        add_offer(out, command, "--", (offer){.kind = OFFER_PROGRAMS});
}

void describe_for_bash(GString *out) {
    g_string_append(out, "    commands) printf '%s\\n'");
    for (const cli_command *const *each = cli_public_commands(); *each; each++)
        g_string_append_printf(out, " '%s'", (*each)->name);
    g_string_append(out, " ;;\n");
    for (const cli_command *const *each = cli_public_commands(); *each; each++)
        add_command(out, *each);
}
