/* Picks the command, parses its options, and shows what came of it. */
#include "cli/cli.h"
#include "cli/reporting.h"
#include "cli/wrong_files.h"
#include "report/unicode.h"

#include <errno.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const cli_command *const commands[] = {
    &cli_record,
    &cli_window,
    &cli_verify,
    &cli_summary,
    &cli_leaks,
    &cli_heap,
    &cli_why,
    &cli_gc,
    &cli_export,
    &cli_import,
    &cli_jit,
    &cli_crash,
    &cli_threads,
    &cli_stress,
    &cli_bisect_jvm,
    &cli_bisect_commits,
    &cli_bisect_build,
    &cli_bisect_flags,
    &cli_bisect_compile,
    &cli_asmdiff,
    &cli_lint,
};

void cli_say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *valid = unicode_repair(message);
    g_autofree char *printable = unicode_printable(valid);
    fprintf(stderr, "inquest: %s\n", printable);
}

int cli_fail(cli_call *call, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!call->error)
        call->error = g_error_new_valist(G_OPTION_ERROR, G_OPTION_ERROR_FAILED, format, arguments);
    va_end(arguments);
    return CLI_FAILED;
}

static void print_overview(FILE *out) {
    fputs("Usage:\n  inquest COMMAND [OPTION…] …\n\nA forensic kit for the JVM.\n\nCommands:\n",
          out);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (!commands[i]->is_internal)
            fprintf(out, "  %-15s %s\n", commands[i]->name, commands[i]->summary);
    }
    fputs("\nOptions:\n"
          "  -h, --help    Show this help, or after a command, that command's\n"
          "  --version     Show the version\n"
          "\nExamples:\n"
          "  inquest record -o app.inq -- java -jar app.jar\n"
          "  inquest summary app.inq\n",
          out);
}

static void print_help(const cli_command *command, GOptionContext *context) {
    g_autofree char *name = g_strconcat("inquest ", command->name, NULL);
    g_autofree char *summary =
        g_strconcat(command->summary, command->details ? ".\n\n" : ".", command->details, NULL);
    g_set_prgname(name);
    g_option_context_set_summary(context, summary);
    g_autofree char *help = g_option_context_get_help(context, TRUE, NULL);
    fputs(help, stdout);
    if (command->finding_kinds) {
        g_autofree char *names = reporting_gate_names(command);
        g_autoptr(GRegex) line = g_regex_new("(.{1,96})(?: |$)", 0, 0, NULL);
        g_autofree char *lines = g_regex_replace(line, names, -1, 0, "  \\1\n", 0, NULL);
        printf("Kinds for --fail-on:\n%s\n", lines);
    }
    printf("Examples:\n%s", command->examples);
}

static bool has_right_operands(const cli_command *command, const cli_call *call) {
    unsigned given = g_strv_length(call->operands);
    if (command->needs_command)
        return given == command->operand_count && call->command && call->command[0];
    if (call->command)
        return given == 0 && call->command[0];
    return given == command->operand_count ||
           (given > command->operand_count && command->takes_more);
}

static int parse_and_run(const cli_command *command, char **arguments, reporting *forms,
                         cli_call *call) {
    gboolean help = FALSE;
    const GOptionEntry for_all[] = {
        {"help", 'h', 0, G_OPTION_ARG_NONE, &help, "Show this help", NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &call->operands, NULL, NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new(command->operands);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_set_strict_posix(context, command->runs_command);
    if (command->options)
        g_option_context_add_main_entries(context, command->options, NULL);
    if (command->reports)
        reporting_add_options(forms, command, context);
    g_option_context_add_main_entries(context, for_all, NULL);

    int count = 0;
    bool splits = command->may_run_command || command->needs_command;
    while (arguments[count] && !(splits && g_str_equal(arguments[count], "--")))
        count++;
    if (arguments[count])
        call->command = arguments + count + 1;
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(context, &count, &arguments, &error))
        return cli_fail(call, "%s: see `inquest %s --help`", error->message, command->name);
    if (help) {
        print_help(command, context);
        return CLI_DONE;
    }
    if (!call->operands)
        call->operands = g_new0(char *, 1);
    if (!has_right_operands(command, call))
        return cli_fail(call, "expected `inquest %s %s`: see `inquest %s --help`", command->name,
                        command->operands, command->name);
    /* `why` must first tell its files from its subject, and `export` check its format. */
    bool checks_kinds = command == &cli_why || command == &cli_export;
    if (!checks_kinds && !cli_check_kinds(call, command, call->operands))
        return CLI_FAILED;
    return reporting_prepare(forms, command, call) ? command->run(call) : CLI_FAILED;
}

/* How many of the first arguments spell the command's name: none, if they do not. */
static unsigned words_matched(const cli_command *command, char **arguments) {
    g_autofree char *two_words = g_strjoin(" ", arguments[0], arguments[1], NULL);
    return g_str_equal(command->name, arguments[0]) ? 1
           : g_str_equal(command->name, two_words)  ? 2
                                                    : 0;
}

/* `arguments` starts with the command's name. */
static int run_command(char **arguments) {
    const cli_command *command = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(commands) && !command; i++) {
        unsigned words = words_matched(commands[i], arguments);
        if (words) {
            command = commands[i];
            arguments += words - 1;
        }
    }
    if (!command) {
        cli_say("there is no command `%s`: see `inquest --help`", arguments[0]);
        return CLI_FAILED;
    }

    g_auto(reporting) forms = {0};
    cli_call call = {0};
    int status = parse_and_run(command, arguments, &forms, &call);
    if (call.report) {
        status = reporting_show(&forms, &call, status);
        report_free(call.report);
    }
    if (call.error) {
        cli_say("%s", call.error->message);
        g_error_free(call.error);
    }
    g_strfreev(call.operands);
    return status;
}

static int dispatch(char **arguments) {
    const char *first = arguments[0];
    if (!first) {
        print_overview(stderr);
        return CLI_FAILED;
    }
    if (g_str_equal(first, "--version")) {
        puts("inquest " INQUEST_VERSION);
        return CLI_DONE;
    }
    if (g_strv_contains((const char *const[]){"--help", "-h", "help", NULL}, first)) {
        if (arguments[1])
            return run_command((char *[]){arguments[1], "--help", NULL});
        print_overview(stdout);
        return CLI_DONE;
    }
    return run_command(arguments);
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
