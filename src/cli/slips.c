#include "cli/slips.h"

#include "cli/commands.h"
#include "input/spelling.h"

#include <limits.h>
#include <string.h>

/* Other words for what a command does. */
static const struct {
    const char *word, *meant;
} synonyms[] = {
    {"run", "record"},       {"trace", "record"},      {"profile", "record"}, {"check", "verify"},
    {"stats", "summary"},    {"oom", "leaks"},         {"memory", "leaks"},   {"hprof", "heap"},
    {"jmap", "heap"},        {"dump", "heap"},         {"dump", "threads"},   {"convert", "export"},
    {"deopt", "jit"},        {"core", "crash"},        {"hs_err", "crash"},   {"hang", "threads"},
    {"deadlock", "threads"}, {"jstack", "threads"},    {"race", "stress"},    {"flaky", "stress"},
    {"diff", "asmdiff"},     {"version", "--version"}, {"help", "--help"},    {"analyze", "FILE"},
};

/* Those of the words offered that are nearest to what was typed. */
typedef struct nearest {
    char *typed;
    unsigned distance;
    GPtrArray *meant;
} nearest;

static nearest nearest_to(const char *typed) {
    return (nearest){g_ascii_strdown(typed, -1), UINT_MAX,
                     g_ptr_array_new_null_terminated(1, g_free, TRUE)};
}

static void nearest_clear(nearest *self) {
    g_free(self->typed);
    g_ptr_array_unref(self->meant);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(nearest, nearest_clear)

/* A word that was cut short or run on counts as one slip. */
static void offer(nearest *self, const char *word, const char *prefix, const char *meant) {
    size_t shorter = MIN(strlen(word), strlen(self->typed));
    unsigned distance = spelling_distance(self->typed, word);
    if (shorter >= 3 && strncmp(word, self->typed, shorter) == 0)
        distance = MIN(distance, 1);
    if (distance > (shorter + 1) / 3 || distance > self->distance)
        return;
    if (distance < self->distance)
        g_ptr_array_set_size(self->meant, 0);
    self->distance = distance;
    g_autofree char *whole = g_strconcat("`", prefix, meant, "`", NULL);
    if (!g_ptr_array_find_with_equal_func(self->meant, whole, g_str_equal, NULL))
        g_ptr_array_add(self->meant, g_steal_pointer(&whole));
}

static char *complain(const char *fault, const nearest *found, const char *help) {
    g_autofree char *meant = g_strjoinv(" or ", (char **)found->meant->pdata);
    return *meant ? g_strdup_printf("%s: did you mean %s?", fault, meant)
                  : g_strdup_printf("%s: see `inquest %s%s--help`", fault, help, *help ? " " : "");
}

char *slip_in_command(const char *word) {
    if (*word && !word[strspn(word, "0123456789")])
        return g_strdup_printf("there is no file %s: for that process, try `inquest threads --pid "
                               "%s`",
                               word, word);
    g_auto(nearest) found = nearest_to(word);
    for (const cli_command *const *each = cli_public_commands(); *each; each++) {
        g_auto(GStrv) parts = g_strsplit((*each)->name, " ", 2);
        offer(&found, parts[0], "inquest ", parts[0]);
        if (!parts[1])
            continue;
        offer(&found, parts[1], "inquest ", (*each)->name);
        if (spelling_distance(found.typed, (*each)->name) <= 1) /* bisect-jvm */
            offer(&found, found.typed, "inquest ", (*each)->name);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(synonyms); i++)
        offer(&found, synonyms[i].word, "inquest ", synonyms[i].meant);
    g_autofree char *program = g_find_program_in_path(word);
    if (program && found.distance > 1)
        return g_strdup_printf("there is no command `%s`: to record that program, try `inquest "
                               "record -- %s …`",
                               word, word);
    g_autofree char *fault = g_strdup_printf("there is no command `%s`%s", word,
                                             found.meant->len ? "" : ", and no such file");
    return complain(fault, &found, "");
}

char *slip_in_family(const char *family, const char *word) {
    g_auto(nearest) found = nearest_to(word);
    for (const cli_command *const *each = cli_public_commands(); *each; each++) {
        const char *name = cli_name_in_family(*each, family);
        if (name)
            offer(&found, name, "inquest ", (*each)->name);
    }
    g_autofree char *fault = g_strdup_printf("there is no command `%s %s`", family, word);
    return complain(fault, &found, family);
}

static void offer_options(nearest *self, const cli_command *command) {
    g_autoptr(GArray) options = cli_options_of(command, NULL);
    CLI_FOR_EACH_OPTION(option, options) {
        if (!(option->flags & G_OPTION_FLAG_HIDDEN))
            offer(self, option->long_name, "--", option->long_name);
    }
}

/* The commands that take the option, as a list for people. It may be empty. */
static char *owners_of(const char *option) {
    g_autoptr(GString) owners = g_string_new(NULL);
    for (const cli_command *const *each = cli_public_commands(); *each; each++) {
        if (cli_has_option(*each, option, NULL))
            g_string_append_printf(owners, "%s%s", owners->len ? ", " : "", (*each)->name);
    }
    return g_strdup(owners->str);
}

char *slip_in_option(const cli_command *command, const char *argument) {
    g_autofree char *option =
        g_strndup(argument, strcspn(argument, "=")); /* a value may be secret */
    g_auto(nearest) found = nearest_to(option + strspn(option, "-"));
    if (!command) {
        for (const cli_command *const *each = cli_public_commands(); *each; each++)
            offer_options(&found, *each);
        offer(&found, "version", "--", "version");
        offer(&found, "v", "--", "version");
        offer(&found, "agent-path", "--", "agent-path");
        g_autofree char *fault = g_strconcat("there is no option ", option, NULL);
        return complain(fault, &found, "");
    }
    offer_options(&found, command);
    g_autofree char *fault = g_strdup_printf("%s has no option %s", command->name, option);
    g_autofree char *owners = owners_of(option);
    if (found.meant->len || !*owners || !g_str_has_prefix(option, "--"))
        return complain(fault, &found, command->name);
    return g_strdup_printf("%s, which is for %s", fault, owners);
}
