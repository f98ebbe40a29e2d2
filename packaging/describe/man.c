/* The man page's section on commands, in roff. */
#include "describe.h"

#include <string.h>

/* One or more lines, which roff is to take as they are. */
static void add_text(GString *out, const char *text) {
    static const char *const escapes[][2] = {
        {"\\\\", "\\\\e"}, {"-", "\\\\-"},     {"…", "..."},
        {"'", "\\\\(aq"},  {"\"", "\\\\(dq"},  {"`([^`]*)`", "\\\\fB\\1\\\\fR"},
        {"~", "\\\\(ti"},  {"\\^", "\\\\(ha"}, {"^\\.", "\\\\&."},
    };
    g_autofree char *escaped = g_strchomp(g_strdup(text));
    for (size_t i = 0; i < G_N_ELEMENTS(escapes); i++) {
        g_autofree char *before = escaped;
        escaped = replace_all(before, escapes[i][0], escapes[i][1]);
    }
    g_string_append_printf(out, "%s\n", escaped);
}

/* A paragraph with indented lines is a table, whose layout is kept. */
static void add_details(GString *out, const char *details) {
    g_auto(GStrv) paragraphs = g_strsplit(details ? details : "", "\n\n", -1);
    for (char **paragraph = paragraphs; *paragraph; paragraph++) {
        bool is_table = g_regex_match_simple("^ ", *paragraph, G_REGEX_MULTILINE, 0);
        g_string_append(out, is_table ? ".PP\n.nf\n" : ".PP\n");
        add_text(out, *paragraph);
        g_string_append(out, is_table ? ".fi\n" : "");
    }
}

static void add_option(GString *out, const cli_command *command, const GOptionEntry *option) {
    g_autoptr(GString) names = g_string_new(NULL);
    if (option->short_name)
        g_string_append_printf(names, "`-%c`, ", option->short_name);
    g_string_append_printf(names, "`--%s` %s", option->long_name,
                           option->arg_description ? option->arg_description : "");
    g_string_append(out, ".TP\n");
    add_text(out, names->str);
    g_auto(offer) values = offer_for_option(command, option);
    g_autofree char *listed = values.words ? replace_all(values.words, " ", ", ") : NULL;
    add_text(out, option->description);
    g_autofree char *first = listed ? g_strndup(listed, strcspn(listed, " ")) : NULL;
    if (listed && !strstr(option->description, first)) {
        g_string_append(out, ".br\n");
        g_autofree char *line = g_strconcat("(", listed, ")", NULL);
        add_text(out, line);
    }
}

static void add_command(GString *out, const cli_command *command) {
    g_autofree char *usage =
        g_strdup_printf("inquest %s [OPTION...] %s", command->name, command->operands);
    g_autofree char *summary = g_strconcat(command->summary, ".", NULL);
    g_string_append(out, ".SS ");
    add_text(out, usage);
    add_text(out, summary);
    add_details(out, command->details);
    g_autoptr(GArray) options = shown_options(command);
    CLI_FOR_EACH_OPTION(option, options) {
        if (!g_str_equal(option->long_name, "help"))
            add_option(out, command, option);
    }
    g_string_append(out, ".PP\n.EX\n");
    add_text(out, command->examples);
    g_string_append(out, ".EE\n");
}

static void add_question(GString *out, const cli_question *question) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (const cli_command *const *each = question->commands; *each; each++) {
        if (!(*each)->is_internal)
            g_string_append_printf(names, "%s`%s`", names->len ? ", " : "", (*each)->name);
    }
    g_string_append(out, ".TP\n");
    add_text(out, question->text);
    add_text(out, names->str);
}

void describe_for_man(GString *out) {
    for (const cli_question *question = cli_questions; question->text; question++)
        add_question(out, question);
    g_string_append(out, ".SH COMMANDS\n");
    for (const cli_command *const *each = cli_public_commands(); *each; each++)
        add_command(out, *each);
}
