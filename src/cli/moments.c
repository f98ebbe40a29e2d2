#include "cli/moments.h"

#include "cli/options.h"

bool cli_parse_moment(cli_call *call, const char *option, const char *text, moment *when) {
    *when = (moment){.kind = g_strcmp0(text, "peak") == 0 ? MOMENT_PEAK : MOMENT_END};
    if (!text || when->kind == MOMENT_PEAK || g_str_equal(text, "end"))
        return true;

    g_autoptr(GString) digits = g_string_new(text);
    if (g_regex_match_simple("^\\d{1,3}(,\\d{3})+$", text, G_REGEX_RAW, 0))
        g_string_replace(digits, ",", "", 0); /* as a report prints it */
    when->kind = MOMENT_EVENT;
    if (g_ascii_string_to_unsigned(digits->str, 10, 0, UINT64_MAX, &when->value, NULL))
        return true;

    uint64_t millis = 0;
    if (g_regex_match_simple("^0+(\\.0+)? ?(ms|s)$", text, G_REGEX_RAW, 0) ||
        cli_parse_millis(call, option, text, &millis)) {
        *when = (moment){MOMENT_TIME, millis * 1000000};
        return true;
    }
    g_clear_error(&call->error);
    cli_fail(call, "%s needs " MOMENT_FORMS ", not `%s`", option, text);
    return false;
}
