#include "cli/help.h"

#include "cli/commands.h"
#include "report/render.h"

#include <string.h>

/* Goes on from the column `indent`, and comes back to it after each break. */
static void print_wrapped(const char *text, int indent, FILE *out) {
    g_autofree char *pattern = g_strdup_printf("(.{1,%d})(?: |$)", REPORT_WIDTH - indent);
    g_autofree char *ending = g_strdup_printf("\\1\n%*s", indent, "");
    g_autoptr(GRegex) line = g_regex_new(pattern, 0, 0, NULL);
    g_autofree char *lines = g_regex_replace(line, text, -1, 0, ending, 0, NULL);
    fprintf(out, "%s\n", g_strchomp(lines));
}

static void print_summary(const cli_command *command, FILE *out) {
    print_wrapped(command->summary, fprintf(out, "  %-15s ", command->name), out);
}

void help_print_overview(FILE *out) {
    fputs("Usage:\n"
          "  inquest FILE…                 Recognise a trace, dump, log or core, and explain it\n"
          "  inquest COMMAND [OPTION…] …   Ask one of the questions below\n"
          "  inquest COMMAND --help        Show a command's options, with examples\n",
          out);
    for (const cli_question *question = cli_questions; question->text; question++) {
        unsigned shown = 0;
        for (const cli_command *const *each = question->commands; *each; each++) {
            if ((*each)->is_internal)
                continue;
            if (!shown++)
                fprintf(out, "\n%s\n", question->text);
            print_summary(*each, out);
        }
    }
    fputs("\nOptions:\n"
          "  -h, --help      Show this help\n"
          "  --version       Show the version\n"
          "  --agent-path    Show where the agent is, for -agentpath or to copy into a container\n"
          "\nExamples:\n"
          "  inquest hs_err_pid1234.log\n"
          "  inquest record -o app.inq -- java -jar app.jar\n"
          "  inquest leaks app.inq\n",
          out);
}

void help_print_family(const char *family, FILE *out) {
    g_autoptr(GString) examples = g_string_new(NULL);
    fprintf(out,
            "Usage:\n  inquest %s COMMAND [OPTION…] …\n  inquest %s COMMAND --help\n\nCommands:\n",
            family, family);
    for (const cli_command *const *each = cli_public_commands(); *each; each++) {
        if (!cli_name_in_family(*each, family))
            continue;
        print_summary(*each, out);
        const char *first = (*each)->examples, *next = strstr(first, "\n  inquest ");
        g_string_append_len(examples, first, next ? next + 1 - first : -1);
    }
    fprintf(out, "\nExamples:\n%s", examples->str);
}

void help_print_command(const cli_command *command, GOptionContext *context) {
    g_autofree char *name = g_strconcat("inquest ", command->name, NULL);
    g_autofree char *summary =
        g_strconcat(command->summary, command->details ? ".\n\n" : ".", command->details, NULL);
    g_set_prgname(name);
    g_option_context_set_summary(context, summary);
    g_autofree char *help = g_option_context_get_help(context, TRUE, NULL);
    fputs(help, stdout);
    if (command->finding_kinds) {
        g_autofree char *names = reporting_gate_names(command);
        fputs("Kinds for --fail-on:\n  ", stdout);
        print_wrapped(names, 2, stdout);
        putchar('\n');
    }
    printf("Examples:\n%s", command->examples);
}
