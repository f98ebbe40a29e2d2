#include "cli/text_traces.h"

#include "cli/progress.h"
#include "exchange/text/text_import.h"
#include "input/kind.h"

#include <glib/gstdio.h>
#include <unistd.h>

bool cli_is_text_trace(const char *path) {
    GStatBuf about;
    if (g_str_equal(path, "-") || (g_stat(path, &about) == 0 && S_ISFIFO(about.st_mode)))
        return true;
    g_autoptr(input) in = input_open(path);
    return input_kind_of(in) == INPUT_TEXT_TRACE;
}

typedef struct importing {
    const text_import *import;
    double size; /* 0 for a pipe */
} importing;

static double fraction_imported(const void *data) {
    const importing *work = data;
    return work->size > 0 ? (double)text_import_offset(work->import) / work->size : 0;
}

static inq_trace *open_imported(cli_call *call, text_import *import) {
    if (text_import_loss(import)) {
        cli_fail(call, "%s. `inquest import` makes a trace of the other lines",
                 text_import_loss(import));
        return NULL;
    }
    g_autofree char *imported = NULL;
    int fd = g_file_open_tmp("inquest-text-XXXXXX", &imported, &call->error);
    if (fd < 0)
        return NULL;
    int failure = text_import_write(import, fd);
    inq_trace *trace = failure ? NULL : cli_open_trace(call, imported);
    unlink(imported);
    if (failure)
        cli_fail(call, "cannot write to %s: %s", imported, g_strerror(failure));
    return trace;
}

inq_trace *cli_open_text_trace(cli_call *call, const char *path) {
    g_auto(rotation) log = rotation_find(path, true);
    g_autoptr(text_import) import = text_import_new(NULL, &call->error);
    if (!import)
        return NULL;
    GStatBuf about;
    importing work = {import, g_stat(path, &about) == 0 ? (double)about.st_size : 0};
    progress_start("Importing", fraction_imported, &work);
    inq_trace *trace =
        text_import_read_log(import, &log, &call->error) ? open_imported(call, import) : NULL;
    if (!trace) /* else the trace's own progress has taken over */
        progress_stop();
    return trace;
}
