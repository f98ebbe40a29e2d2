#include "support/commands.h"

words all_matches(const char *pattern, const char *text) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GStrvBuilder) found = g_strv_builder_new();
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *group = g_match_info_fetch(match, 1);
        g_strv_builder_add(found, group);
    }
    return keep(g_strv_builder_end(found));
}

words command_names(void) {
    words names = all_matches("^  ([a-z]+(?: [a-z]+)?) +[A-Z][a-z]", run_inquest("--help").out);
    g_assert_true(g_strv_contains(names, "record"));
    return names;
}

words command_options(const char *name) {
    outcome help = run_command("sh", "-c", "\"$0\" $1 --help", INQUEST, name);
    words options = all_matches("^  (?:-\\w, )?(--[\\w-]+)", strstr(help.out, "Options:\n"));
    g_assert_true(g_strv_contains(options, "--help"));
    return options;
}
