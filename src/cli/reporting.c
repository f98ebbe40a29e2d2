#include "cli/reporting.h"
#include "cli/options.h"
#include "report/render.h"

#include <errno.h>
#include <unistd.h>

static const char *const severity_gates[] = {"error", "warning", "any", NULL};

void reporting_add_options(reporting *self, const cli_command *command, GArray *options) {
    const char *top_help = "Show N rows of each table in text (default 10; 0 for all)";
    const GOptionEntry forms[] = {
        CLI_FLAG_OPTION("json", 0, &self->json, "Print one JSON object, with every row"),
        {"top", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->tops,
         command->top_help ? command->top_help : top_help, command->top_help ? "N|KIND" : "N"},
        CLI_VALUE_OPTION("html", 0, &self->html, "FILE", "Also write the report as one web page"),
        CLI_FLAG_OPTION("force", 'f', &self->force, "Replace output files that exist"),
    };
    const GOptionEntry gates = {"fail-on",
                                0,
                                0,
                                G_OPTION_ARG_FILENAME_ARRAY,
                                &self->gates,
                                "Exit with 1 after a finding of one of these kinds",
                                "KIND,…"};
    g_array_append_vals(options, forms, G_N_ELEMENTS(forms));
    if (command->finding_kinds)
        g_array_append_val(options, gates);
}

char *reporting_gate_names(const cli_command *command) {
    g_autofree char *kinds = g_strjoinv(", ", (char **)command->finding_kinds);
    return g_strconcat(kinds, *kinds ? ", " : "", "error, warning (or worse), any", NULL);
}

static bool parse_tops(reporting *self, const cli_command *command, cli_call *call) {
    self->rows = REPORT_DEFAULT_ROWS;
    for (char **top = self->tops; top && *top; top++) {
        guint64 rows = 0;
        if (g_ascii_string_to_unsigned(*top, 10, 0, G_MAXINT, &rows, NULL)) {
            self->rows = rows;
        } else if (command->top_help && g_ascii_isalpha(**top)) {
            call->top_word = *top;
        } else {
            cli_fail(call, "--top needs a number of rows, which cannot be negative, not `%s`",
                     *top);
            return false;
        }
    }
    return true;
}

/* Leaves one kind in each element of `gates`. */
static bool parse_gates(reporting *self, const cli_command *command, cli_call *call) {
    if (!self->gates)
        return true;
    g_autofree char *all = g_strjoinv(",", self->gates);
    g_strfreev(self->gates);
    self->gates = *all ? g_strsplit(all, ",", -1) : g_strdupv((char *[]){"", NULL});
    for (char **gate = self->gates; *gate; gate++) {
        g_strdelimit(g_strstrip(*gate), "-", '_');
        if (!g_strv_contains(command->finding_kinds, *gate) &&
            !g_strv_contains(severity_gates, *gate)) {
            g_autofree char *names = reporting_gate_names(command);
            cli_fail(call, "--fail-on knows no `%s`: choose from %s", *gate, names);
            return false;
        }
    }
    return true;
}

static bool page_is_printed(const reporting *self) {
    return g_strcmp0(self->html, "-") == 0;
}

/* Any operand, and the value of any of the command's own options, may be an input. */
static bool check_page(const reporting *self, const cli_command *command, cli_call *call) {
    if (page_is_printed(self) && self->json) {
        cli_fail(call, "--json and --html - cannot share standard output");
        return false;
    }
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)call->operands);
    for (const GOptionEntry *option = command->options; option && option->long_name; option++) {
        if (option->arg == G_OPTION_ARG_FILENAME && *(char **)option->arg_data)
            g_strv_builder_add(builder, *(char **)option->arg_data);
    }
    g_auto(GStrv) inputs = g_strv_builder_end(builder);
    return cli_check_output(call, self->html, self->force, (const char *const *)inputs);
}

bool reporting_prepare(reporting *self, const cli_command *command, cli_call *call) {
    call->force = self->force;
    if (!parse_tops(self, command, call))
        return false;
    call->rows_shown = self->json || self->html || !self->rows ? SIZE_MAX : self->rows;
    return parse_gates(self, command, call) && (!self->html || check_page(self, command, call));
}

static bool wants_colour(void) {
    const char *no_colour = g_getenv("NO_COLOR");
    return isatty(STDOUT_FILENO) && !(no_colour && *no_colour) &&
           g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static bool write_page(const reporting *self, cli_call *call) {
    cli_call own = {0}; /* the call may have an error already, which is not to be lost */
    FILE *out = cli_open_output(&own, self->html, self->force, NULL);
    if (out) {
        report_render_html(call->report, out);
        if (cli_close_output(&own, out, self->html, ferror(out) ? errno : 0))
            return true;
        cli_discard_output(self->html);
    }
    cli_say("%s", own.error->message);
    g_error_free(own.error);
    return false;
}

int reporting_show(const reporting *self, cli_call *call, int status) {
    if (self->json)
        report_render_json(call->report, stdout);
    else if (!page_is_printed(self))
        report_render_text(call->report, (report_text_style){wants_colour(), self->rows}, stdout);
    fflush(stdout); /* an error comes after it, even when both go to one file */
    if (self->html && !write_page(self, call))
        return CLI_FAILED;
    for (char **gate = self->gates; gate && *gate && status == CLI_DONE; gate++) {
        if (report_has_finding(call->report, *gate))
            status = CLI_FOUND;
    }
    return status;
}

void reporting_clear(reporting *self) {
    g_free(self->html);
    g_strfreev(self->tops);
    g_strfreev(self->gates);
}
