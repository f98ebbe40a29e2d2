#include "cli/commands.h"

#include "cli/options.h"

#include <string.h>

const cli_question cli_questions[] = {
    {"What did my program do to its heap?",
     CLI_COMMANDS(&cli_record, &cli_window, &cli_verify, &cli_summary)},
    {"What leaks, and which line keeps it? What was alive then, and why?",
     CLI_COMMANDS(&cli_leaks, &cli_heap, &cli_why)},
    {"Can my other tools read this?", CLI_COMMANDS(&cli_export, &cli_import)},
    {"What would this collector or barrier do with my program?", CLI_COMMANDS(&cli_gc)},
    {"Why is the JIT not making this fast?", CLI_COMMANDS(&cli_jit)},
    {"Why did it crash? Why does it hang?", CLI_COMMANDS(&cli_crash, &cli_threads)},
    {"It fails once in a thousand runs: where is the race?", CLI_COMMANDS(&cli_stress)},
    {"Is it my code, the JVM or the compiler?",
     CLI_COMMANDS(&cli_bisect_jvm, &cli_bisect_commits, &cli_bisect_build, &cli_bisect_flags,
                  &cli_bisect_compile, &cli_asmdiff, &cli_lint)},
    {0},
};

const cli_command *const *cli_public_commands(void) {
    static GPtrArray *commands;
    if (!commands) {
        commands = g_ptr_array_new_null_terminated(1, NULL, TRUE);
        for (const cli_question *question = cli_questions; question->text; question++) {
            for (const cli_command *const *each = question->commands; *each; each++) {
                if (!(*each)->is_internal)
                    g_ptr_array_add(commands, (void *)*each);
            }
        }
    }
    return (const cli_command *const *)commands->pdata;
}

const char *cli_name_in_family(const cli_command *command, const char *family) {
    size_t length = strlen(family);
    bool is_member = g_str_has_prefix(command->name, family) && command->name[length] == ' ';
    return is_member ? command->name + length + 1 : NULL;
}

bool cli_is_family(const char *word) {
    for (const cli_command *const *each = cli_public_commands(); *each; each++) {
        if (cli_name_in_family(*each, word))
            return true;
    }
    return false;
}

const cli_command *cli_find_command(char *const *arguments, unsigned *words) {
    for (const cli_question *question = cli_questions; question->text; question++) {
        for (const cli_command *const *each = question->commands; *each; each++) {
            const char *second = cli_name_in_family(*each, arguments[0]);
            *words = second ? 2 : 1;
            if (g_strcmp0(second ? second : (*each)->name, arguments[*words - 1]) == 0)
                return *each;
        }
    }
    return NULL;
}

GArray *cli_options_of(const cli_command *command, cli_shared *into) {
    static cli_shared unused;
    into = into ? into : &unused;
    GArray *options = g_array_new(TRUE, FALSE, sizeof(GOptionEntry));
    for (const GOptionEntry *own = command->options; own && own->long_name; own++)
        g_array_append_val(options, *own);
    if (command->reports)
        reporting_add_options(&into->forms, command, options);
    GOptionEntry help = CLI_FLAG_OPTION("help", 'h', &into->help, "Show this help");
    return g_array_append_val(options, help);
}

bool cli_takes_value(const GOptionEntry *option) {
    return option->arg != G_OPTION_ARG_NONE && !(option->flags & G_OPTION_FLAG_NO_ARG);
}

static bool is_spelled(const GOptionEntry *option, const char *argument) {
    if (!g_str_has_prefix(argument, "--"))
        return argument[1] == option->short_name && argument[1] && !argument[2];
    g_autofree char *name = g_strndup(argument + 2, strcspn(argument + 2, "="));
    return g_str_equal(name, option->long_name);
}

bool cli_has_option(const cli_command *command, const char *argument, bool *value_follows) {
    g_autoptr(GArray) options = cli_options_of(command, NULL);
    CLI_FOR_EACH_OPTION(option, options) {
        if (!is_spelled(option, argument))
            continue;
        if (value_follows)
            *value_follows = cli_takes_value(option) && !strchr(argument, '=');
        return true;
    }
    return false;
}
