#include "cli/redaction.h"

#include "cli/complaints.h"

#include <errno.h>

/* Returns how many reports it copied. The call's error says what is wrong with the file. */
static unsigned copy_file(cli_call *call, redactor *names, redaction *copy, const char *path) {
    g_autoptr(input) in = input_open(path);
    unsigned count = input_kind_of(in) >= INPUT_BINARY ? copy(names, in) : 0;
    if (!count || input_problem(in))
        cli_complain_of(call, in, copy == redact_crash_logs ? INPUT_CRASH_LOG : INPUT_THREAD_DUMP);
    return count;
}

int cli_redact(cli_call *call, redaction *copy, char *const *paths, const char *output,
               bool force) {
    if (!cli_check_output(call, output, force, (const char *const *)paths))
        return CLI_FAILED;
    g_autofree char *text = NULL; /* so that a wrong input leaves an existing output as it is */
    size_t length = 0;
    FILE *copies = open_memstream(&text, &length);
    g_autoptr(redactor) names = redactor_new(copies);
    unsigned count = 0;
    for (; *paths; paths++)
        count += copy_file(call, names, copy, *paths);
    fclose(copies);
    if (count == 0)
        return CLI_FAILED;
    int status = call->error ? CLI_FAILED : CLI_DONE;
    cli_say_error(call);
    FILE *out = cli_open_output(call, output, force, NULL);
    if (!out ||
        !cli_close_output(call, out, output, fwrite(text, 1, length, out) < length ? errno : 0))
        return CLI_FAILED;
    if (!g_str_equal(output, "-"))
        cli_say("wrote %s, which keeps the names of classes, methods and libraries", output);
    return status;
}
