#include "cli/complaints.h"

void cli_say_error(cli_call *call) {
    if (call->error)
        cli_say("%s", call->error->message);
    g_clear_error(&call->error);
}

void cli_complain_of(cli_call *call, const input *in, input_kind wanted) {
    bool wants_crash = wanted == INPUT_CRASH_LOG;
    const char *what = wants_crash ? "JVM crash report" : "thread dump";
    const char *hint = wants_crash
                           ? ". A JVM that is killed (exit status 137) or calls abort() writes none"
                           : ": take one with `inquest threads --pid PID`";
    input_kind kind = input_kind_of(in);
    bool is_empty = input_head(in).length == 0;
    cli_say_error(call);
    if (input_problem(in))
        cli_fail(call, "%s", input_problem(in));
    else if (!is_empty && (kind == INPUT_UNKNOWN || kind == wanted))
        cli_fail(call, "%s has no %s in it%s", input_name(in), what, hint);
    else
        cli_fail(call, "%s has no %s in it: it is %s", input_name(in), what,
                 is_empty ? "empty" : input_kind_description(kind));
}
