/* Picks what the arguments ask for. */
#include "cli/commands.h"
#include "cli/help.h"
#include "cli/running.h"
#include "cli/slips.h"
#include "cli/verbless.h"
#include "launch/launch.h"
#include "process/agent.h"

#include <errno.h>
#include <locale.h>

static int refuse(char *complaint) {
    cli_say("%s", complaint);
    g_free(complaint);
    return CLI_FAILED;
}

static bool asks_for_help(const char *word) {
    return word && g_strv_contains((const char *const[]){"--help", "-h", "help", NULL}, word);
}

static int print_agent_path(void) {
    g_autoptr(GError) error = NULL;
    g_autofree char *directory = agent_directory(&error);
    if (!directory)
        return refuse(g_strdup(error->message));
    printf("%s/" LAUNCH_AGENT_LIBRARY "\n", directory);
    return CLI_DONE;
}

/* `next` is none of the family's commands, and may be NULL. */
static int show_family(const char *family, const char *next) {
    if (next && *next != '-' && !asks_for_help(next))
        return refuse(slip_in_family(family, next));
    help_print_family(family, asks_for_help(next) ? stdout : stderr);
    return asks_for_help(next) ? CLI_DONE : CLI_FAILED;
}

static int show_help(char **topic) {
    unsigned words;
    if (!topic[0] || asks_for_help(topic[0])) {
        help_print_overview(stdout);
        return CLI_DONE;
    }
    const cli_command *command = cli_find_command(topic, &words);
    return command                   ? cli_run(command, (char *[]){"--help", NULL})
           : cli_is_family(topic[0]) ? show_family(topic[0], topic[1] ? topic[1] : "--help")
                                     : refuse(slip_in_command(topic[0]));
}

static int dispatch(char **arguments) {
    const char *first = arguments[0];
    if (!first) {
        help_print_overview(stderr);
        return CLI_FAILED;
    }
    if (g_str_equal(first, "--version")) {
        puts("inquest " INQUEST_VERSION);
        return CLI_DONE;
    }
    if (g_str_equal(first, "--agent-path"))
        return print_agent_path();
    if (asks_for_help(first))
        return show_help(arguments + 1);
    unsigned words;
    const cli_command *command = cli_find_command(arguments, &words);
    return command                ? cli_run(command, arguments + words)
           : cli_is_family(first) ? show_family(first, arguments[1])
                                  : cli_run_without_verb(arguments);
}

int main(G_GNUC_UNUSED int argc, char **argv) {
    setlocale(LC_CTYPE, ""); /* numbers look the same in every locale */
    int status = dispatch(argv + 1);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        cli_say("cannot write to standard output: %s", g_strerror(errno));
        return CLI_FAILED;
    }
    return status;
}
