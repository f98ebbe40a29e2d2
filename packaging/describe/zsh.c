/* The list of commands, and for each the arguments of zsh's _arguments. */
#include "describe.h"

static char *action_of(offer what) {
    static const char *const actions[] = {
        [OFFER_NOTHING] = " ",
        [OFFER_FILES] = "_files",
        [OFFER_DIRECTORIES] = "_files -/",
        [OFFER_PROCESSES] = "_inquest_jvms",
        [OFFER_PROGRAMS] = "_command_names -e",
    };
    g_auto(offer) owned = what;
    return owned.kind != OFFER_WORDS ? g_strdup(actions[owned.kind])
           : owned.is_list           ? g_strdup_printf("_values -s , choice %s", owned.words)
                                     : g_strdup_printf("(%s)", owned.words);
}

G_GNUC_PRINTF(2, 3) static void add_word(GString *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *word = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *plain = replace_all(word, "…", "...");
    g_autofree char *quoted = g_shell_quote(plain);
    g_string_append_printf(out, "        %s\n", quoted);
}

static void add_option(GString *out, const cli_command *command, const GOptionEntry *option) {
    const char *repeats = option->arg == G_OPTION_ARG_FILENAME_ARRAY ? "*" : "";
    g_autofree char *help = replace_all(option->description, "[][\\\\]", "\\\\\\0");
    bool has_value = cli_takes_value(option);
    g_autofree char *placeholder =
        replace_all(has_value ? option->arg_description : "", ":", "\\\\:");
    g_autofree char *action = action_of(offer_for_option(command, option));
    g_autofree char *value =
        has_value ? g_strdup_printf(":%s:%s", placeholder, action) : g_strdup("");
    add_word(out, "%s--%s%s[%s]%s", repeats, option->long_name, has_value ? "=" : "", help, value);
    if (option->short_name)
        add_word(out, "%s-%c[%s]%s", repeats, option->short_name, help, value);
}

static void add_command(GString *out, const cli_command *command) {
    g_string_append_printf(out, "    '%s') takes_line=%d specs=(\n", command->name,
                           takes_command_line(command));
    g_autoptr(GArray) options = shown_options(command);
    CLI_FOR_EACH_OPTION(option, options)
        add_option(out, command, option);
    if (command->runs_command)
        add_word(out, "(-)*::command:_normal");
    for (unsigned position = 0; position < 3 && !command->runs_command; position++) {
        g_auto(offer) what = offer_for_operand(command, position);
        if (what.kind == OFFER_NOTHING)
            break;
        g_autofree char *action =
            action_of((offer){what.kind, g_steal_pointer(&what.words), false});
        add_word(out, "%s:operand:%s", position == 2 ? "*" : "", action);
    }
    g_string_append(out, "    ) ;;\n");
}

void describe_for_zsh(GString *out) {
    g_string_append(out, "    '') specs=(\n");
    for (const cli_command *const *each = cli_public_commands(); *each; each++)
        add_word(out, "%s:%s", (*each)->name, (*each)->summary);
    g_string_append(out, "    ) ;;\n");
    for (const cli_command *const *each = cli_public_commands(); *each; each++)
        add_command(out, *each);
}
