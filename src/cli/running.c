#include "cli/running.h"

#include "cli/commands.h"
#include "cli/help.h"
#include "cli/slips.h"
#include "cli/wrong_files.h"

#include <string.h>

static bool has_right_operands(const cli_command *command, const cli_call *call) {
    unsigned given = g_strv_length(call->operands);
    if (command->needs_command)
        return given == command->operand_count && call->command && call->command[0];
    if (call->command)
        return given == 0 && call->command[0];
    return given == command->operand_count ||
           (given > command->operand_count && command->takes_more);
}

static int refuse_options(cli_call *call, const cli_command *command, const GError *error) {
    const char *unknown = strchr(error->message, '-');
    if (!unknown || !g_error_matches(error, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION))
        return cli_fail(call, "%s: see `inquest %s --help`", error->message, command->name);
    g_autofree char *complaint = slip_in_option(command, unknown);
    return cli_fail(call, "%s", complaint);
}

static int parse_and_run(const cli_command *command, char *const *arguments, cli_shared *shared,
                         cli_call *call) {
    g_autoptr(GArray) options = cli_options_of(command, shared);
    GOptionEntry operands = {G_OPTION_REMAINING, .arg = G_OPTION_ARG_FILENAME_ARRAY,
                             .arg_data = &call->operands};
    g_array_append_val(options, operands);
    g_autoptr(GOptionContext) context = g_option_context_new(command->operands);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_set_strict_posix(context, command->runs_command);
    g_option_context_add_main_entries(context, &g_array_index(options, GOptionEntry, 0), NULL);

    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "inquest");
    bool splits = command->may_run_command || command->needs_command;
    for (; *arguments && !(splits && g_str_equal(*arguments, "--")); arguments++)
        g_strv_builder_add(builder, *arguments);
    if (*arguments)
        call->command = (char **)arguments + 1;
    g_auto(GStrv) ours = g_strv_builder_end(builder);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse_strv(context, &ours, &error))
        return refuse_options(call, command, error);
    if (shared->help) {
        help_print_command(command, context);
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
    return reporting_prepare(&shared->forms, command, call) ? command->run(call) : CLI_FAILED;
}

int cli_run(const cli_command *command, char *const *arguments) {
    cli_shared shared = {0};
    cli_call call = {0};
    int status = parse_and_run(command, arguments, &shared, &call);
    if (call.report) {
        status = reporting_show(&shared.forms, &call, status);
        report_free(call.report);
    }
    if (call.error) {
        cli_say("%s", call.error->message);
        g_error_free(call.error);
    }
    g_strfreev(call.operands);
    reporting_clear(&shared.forms);
    return status;
}
