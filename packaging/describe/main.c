/* Run by the build: inquest-describe man|bash|zsh TEMPLATE OUTPUT */
#include "describe.h"

char *replace_all(const char *text, const char *pattern, const char *replacement) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    return g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
}

GArray *shown_options(const cli_command *command) {
    GArray *options = cli_options_of(command, NULL);
    for (guint i = options->len; i--;) {
        if (g_array_index(options, GOptionEntry, i).flags & G_OPTION_FLAG_HIDDEN)
            g_array_remove_index(options, i);
    }
    return options;
}

static bool fill(const char *form, const char *from, const char *to, GError **error) {
    g_autofree char *template = NULL;
    if (!g_file_get_contents(from, &template, NULL, error))
        return false;
    g_autoptr(GString) commands = g_string_new(NULL);
    (g_str_equal(form, "man")    ? describe_for_man
     : g_str_equal(form, "bash") ? describe_for_bash
                                 : describe_for_zsh)(commands);
    g_autoptr(GString) text = g_string_new(template);
    g_string_replace(text, "@VERSION@", INQUEST_VERSION, 0);
    g_string_replace(text, "# @COMMANDS@\n", commands->str, 1);
    return g_file_set_contents(to, text->str, -1, error);
}

int main(int argc, char **argv) {
    g_autoptr(GError) error = NULL;
    if (argc == 4 && fill(argv[1], argv[2], argv[3], &error))
        return CLI_DONE;
    cli_say("%s", error ? error->message : "expected man, bash or zsh, a template and an output");
    return CLI_FAILED;
}
