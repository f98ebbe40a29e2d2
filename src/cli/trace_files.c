#include "cli/trace_files.h"

#include "inquest/trace.h"
#include "trace/chunk.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXTENSION ".inq"

/* Whether it is a regular file that starts like a trace, of any version. */
static bool is_trace_file(const char *path) {
    struct stat about;
    FILE *file = lstat(path, &about) == 0 && S_ISREG(about.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    file_header header;
    bool is_trace = fread(&header, sizeof header, 1, file) == 1 &&
                    memcmp(header.magic, TRACE_MAGIC, sizeof header.magic) == 0;
    fclose(file);
    return is_trace;
}

/* N if the name is `first` with .N before its extension, and otherwise 0. */
static uint64_t number_in_series(const char *name, const char *first) {
    size_t stem = strlen(first) - (g_str_has_suffix(first, EXTENSION) ? strlen(EXTENSION) : 0);
    if (strncmp(name, first, stem) != 0 || name[stem] != '.' || name[stem + 1] == '0')
        return 0;
    const char *digits = name + stem + 1;
    bool ends_alike = g_str_equal(digits + strspn(digits, "0123456789"), first + stem);
    return ends_alike ? g_ascii_strtoull(digits, NULL, 10) : 0;
}

/* The number that the agent gave the file, or 0. */
static uint64_t number_in_trace(const char *path) {
    inq_trace *trace = inq_trace_open(path);
    const inq_event *event;
    do
        event = inq_trace_next(trace);
    while (event && event->kind == INQ_PROPERTY);
    const char *text = inq_trace_property(trace, "number");
    uint64_t number = text ? g_ascii_strtoull(text, NULL, 10) : 0;
    inq_trace_close(trace);
    return number;
}

/* A copy, or a recording of its own, has another number inside than in its name. */
static void add_later_traces(cli_call *call, GPtrArray *recorded, const char *path) {
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *first = g_path_get_basename(path);
    g_autoptr(GDir) directory = g_dir_open(parent, 0, &call->error);
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        uint64_t number = number_in_series(name, first);
        g_autofree char *sibling = g_build_filename(parent, name, NULL);
        if (number < 2 || !is_trace_file(sibling))
            continue;
        if (number_in_trace(sibling) == number)
            g_ptr_array_add(recorded, g_steal_pointer(&sibling));
        else
            cli_say("keeping %s, which is no part of this recording", sibling);
    }
}

/* Only trying tells: access() says yes to root in /proc, and knows nothing of long names. */
static bool can_create_beside(const char *path) {
    g_autofree char *probe = g_strconcat(path, ".XXXXXX", NULL);
    int fd = g_mkstemp(probe);
    return fd >= 0 && close(fd) == 0 && unlink(probe) == 0;
}

GPtrArray *trace_files_claim(cli_call *call, const char *path, bool force) {
    struct stat file;
    bool exists = lstat(path, &file) == 0;
    if (!can_create_beside(path))
        cli_fail(call, "cannot write to %s: %s", path, g_strerror(errno));
    else if (exists && !S_ISREG(file.st_mode))
        cli_fail(call, "%s is not a regular file: choose another name with -o", path);
    else if (exists && file.st_size > 0 && !is_trace_file(path))
        cli_fail(call, "%s exists and is not a trace: choose another name with -o", path);
    g_autoptr(GPtrArray) recorded = g_ptr_array_new_with_free_func(g_free);
    if (exists)
        g_ptr_array_add(recorded, g_strdup(path));
    if (!call->error)
        add_later_traces(call, recorded, path);
    if (!call->error && recorded->len && !force)
        cli_fail(call, "%s exists: replace it with --force, or choose another name with -o",
                 (const char *)recorded->pdata[0]);
    return call->error ? NULL : g_steal_pointer(&recorded);
}

GPtrArray *trace_files_written(const char *notify_path) {
    GPtrArray *written = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *contents = NULL;
    if (!g_file_get_contents(notify_path, &contents, NULL, NULL))
        return written;
    g_auto(GStrv) lines = g_strsplit(contents, "\n", -1);
    for (char **path = lines; *path; path++) {
        if (g_file_test(*path, G_FILE_TEST_EXISTS) &&
            !g_ptr_array_find_with_equal_func(written, *path, g_str_equal, NULL))
            g_ptr_array_add(written, g_strdup(*path));
    }
    return written;
}
