#include "cli/cli.h"

#include "report/unicode.h"

#include <stdarg.h>
#include <stdio.h>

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
