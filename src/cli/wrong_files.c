#include "cli/wrong_files.h"

#include "input/kind.h"
#include "report/shell.h"

static const struct reader {
    const cli_command *command;
    input_kind other; /* what it reads besides a trace, if anything; that may be piped */
} readers[] = {
    {&cli_verify, INPUT_TRACE},  {&cli_summary, INPUT_TRACE}, {&cli_export, INPUT_TRACE},
    {&cli_leaks, INPUT_HPROF},   {&cli_heap, INPUT_HPROF},    {&cli_why, INPUT_HPROF},
    {&cli_gc, INPUT_TEXT_TRACE},
};

/* NULL unless the file is compressed. */
static const char *decompressor_of(const char *path) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    const char *bytes = file ? g_mapped_file_get_contents(file) : NULL;
    return !bytes || *bytes == '\x89' ? NULL : *bytes == '\x1f' ? "gzip" : "zstd";
}

static void check_kind(cli_call *call, const struct reader *reader, const char *path) {
    if (g_str_equal(path, "-") && reader->other == INPUT_TRACE)
        cli_fail(call, "a trace cannot come from standard input: name its file");
    if (g_str_equal(path, "-") || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return;
    g_autoptr(input) in = input_open(path);
    input_kind kind = input_kind_of(in);
    const char *decompressor = kind == INPUT_TRACE ? decompressor_of(path) : NULL;
    if (input_problem(in)) {
        cli_fail(call, "%s", input_problem(in));
    } else if (decompressor) {
        g_autofree char *word = shell_word(path);
        cli_fail(call, "%s is a compressed trace: unpack it with `%s -dc < %s > unpacked.inq`",
                 path, decompressor, word);
    } else if (kind != INPUT_TRACE && kind != reader->other && input_head(in).length) {
        cli_fail(call, "%s is %s: it is %s", path,
                 reader->other == INPUT_HPROF ? "neither a trace nor a heap dump" : "not a trace",
                 input_kind_description(kind));
    }
}

bool cli_check_kinds(cli_call *call, const cli_command *command, char *const *paths) {
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++) {
        for (size_t j = 0; readers[i].command == command && paths[j]; j++)
            check_kind(call, &readers[i], paths[j]);
    }
    return !call->error;
}
