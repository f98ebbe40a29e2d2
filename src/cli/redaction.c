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

/* It is opened by its first byte, so that a wrong input leaves an existing output as it is. */
typedef struct late_output {
    cli_call call; /* for its error, which is apart from those of the inputs */
    const char *path;
    bool force;
    FILE *file;
    int write_error;
} late_output;

static ssize_t write_late(void *cookie, const char *bytes, size_t size) {
    late_output *self = cookie;
    if (!self->file && !self->call.error)
        self->file = cli_open_output(&self->call, self->path, self->force, NULL);
    if (self->file && fwrite(bytes, 1, size, self->file) < size)
        self->write_error = errno;
    return (ssize_t)size;
}

int cli_redact(cli_call *call, redaction *copy, char *const *paths, const char *output,
               bool force) {
    if (!cli_check_output(call, output, force, (const char *const *)paths))
        return CLI_FAILED;
    late_output out = {*call, output, .force = force};
    FILE *copies = fopencookie(&out, "w", (cookie_io_functions_t){.write = write_late});
    g_autoptr(redactor) names = redactor_new(copies);
    unsigned count = 0;
    for (; *paths; paths++)
        count += copy_file(call, names, copy, *paths);
    fclose(copies);
    if (count == 0)
        return CLI_FAILED;
    int status = call->error ? CLI_FAILED : CLI_DONE;
    cli_say_error(call);
    call->error = out.call.error;
    if (!out.file || !cli_close_output(call, out.file, output, out.write_error))
        return CLI_FAILED;
    if (!g_str_equal(output, "-"))
        cli_say("wrote %s, which keeps the names of classes, methods and libraries", output);
    return status;
}
