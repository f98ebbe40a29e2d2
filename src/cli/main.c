/* Picks the command, parses its options, and shows what came of it. */
#include "cli/cli.h"
#include "report/render.h"
#include "report/unicode.h"

#include <errno.h>
#include <locale.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

static const cli_command *const commands[] = {
    &cli_record, &cli_window, &cli_verify, &cli_summary, &cli_leaks, &cli_heap,    &cli_why,
    &cli_gc,     &cli_export, &cli_import, &cli_jit,     &cli_crash, &cli_threads,
};

typedef struct common_options {
    gboolean help, json;
    int top;
} common_options;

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
    g_propagate_error(&call->error,
                      g_error_new_valist(G_OPTION_ERROR, G_OPTION_ERROR_FAILED, format, arguments));
    va_end(arguments);
    return CLI_FAILED;
}

static void print_overview(FILE *out) {
    fputs("Usage:\n  inquest COMMAND [OPTION…] …\n\nA forensic kit for the JVM.\n\nCommands:\n",
          out);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(out, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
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
    printf("%sExamples:\n%s", help, command->examples);
}

static bool wants_colour(void) {
    const char *no_colour = g_getenv("NO_COLOR");
    return isatty(STDOUT_FILENO) && !(no_colour && *no_colour) &&
           g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static void show_report(const report *result, const common_options *common) {
    if (common->json)
        report_render_json(result, stdout);
    else
        report_render_text(result, (report_text_style){wants_colour(), (size_t)common->top},
                           stdout);
    fflush(stdout); /* an error comes after it, even when both go to one file */
}

static int parse_and_run(const cli_command *command, char **arguments, common_options *common,
                         cli_call *call) {
    const GOptionEntry for_reports[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &common->json, "Print one JSON object, with every row",
         NULL},
        {"top", 0, 0, G_OPTION_ARG_INT, &common->top,
         "Show N rows of each table in text (default 10; 0 for all)", "N"},
        G_OPTION_ENTRY_NULL,
    };
    const GOptionEntry for_all[] = {
        {"help", 'h', 0, G_OPTION_ARG_NONE, &common->help, "Show this help", NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &call->operands, NULL, NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new(command->operands);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_set_strict_posix(context, command->runs_command);
    if (command->options)
        g_option_context_add_main_entries(context, command->options, NULL);
    if (command->reports)
        g_option_context_add_main_entries(context, for_reports, NULL);
    g_option_context_add_main_entries(context, for_all, NULL);

    int count = (int)g_strv_length(arguments);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(context, &count, &arguments, &error))
        return cli_fail(call, "%s: see `inquest %s --help`", error->message, command->name);
    if (common->help) {
        print_help(command, context);
        return CLI_DONE;
    }
    if (common->top < 0)
        return cli_fail(call, "--top cannot be negative");
    unsigned given = call->operands ? g_strv_length(call->operands) : 0;
    if (given < command->operand_count || (given > command->operand_count && !command->takes_more))
        return cli_fail(call, "expected `inquest %s %s`: see `inquest %s --help`", command->name,
                        command->operands, command->name);
    return command->run(call);
}

/* `arguments` starts with the command's name. */
static int run_command(char **arguments) {
    const cli_command *command = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (g_str_equal(commands[i]->name, arguments[0]))
            command = commands[i];
    }
    if (!command) {
        cli_say("there is no command `%s`: see `inquest --help`", arguments[0]);
        return CLI_FAILED;
    }

    common_options common = {.top = REPORT_DEFAULT_ROWS};
    cli_call call = {0};
    int status = parse_and_run(command, arguments, &common, &call);
    if (call.report) {
        show_report(call.report, &common);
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
