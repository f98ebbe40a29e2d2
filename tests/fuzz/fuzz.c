/* A libFuzzer target for any of Inquest's readers, by way of the commands that users run.
 *
 * $INQUEST_FUZZ is a line of tests/fuzz/targets: a reader's name, then the command's arguments, in
 * which @ stands for the input. scripts/fuzz builds and runs it. */
#include "fuzz/mutate_trace.h"
#include "support/rewriting.h"

#include <signal.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
int inquest_main(int argc, char **argv);

static char **target; /* the reader's name stands where the program's would */
static int input;
static clock_t budget; /* CPU time, so that a busy machine does not shorten the search */

enum {
    SLOWEST_INPUT = 20 * CLOCKS_PER_SEC,
};

int LLVMFuzzerInitialize(G_GNUC_UNUSED int *argc, G_GNUC_UNUSED char ***argv) {
    input = memfd_create("input", 0);
    const char *seconds = g_getenv("INQUEST_FUZZ_SECONDS");
    budget = seconds ? strtol(seconds, NULL, 10) * CLOCKS_PER_SEC : LONG_MAX;
    g_autoptr(GString) line = g_string_new(g_getenv("INQUEST_FUZZ"));
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", input);
    g_string_replace(line, "@", path, 0);
    g_assert_true(g_shell_parse_argv(line->str, NULL, &target, NULL));
    return 0;
}

static void read_input(const uint8_t *data, size_t size) {
    if (g_str_equal(target[0], "class")) {
        is_all_application = size % 2;
        g_bytes_unref(rewrite(data, size).result);
        return;
    }
    g_assert_no_errno(ftruncate(input, 0));
    g_assert_cmpint(pwrite(input, data, size, 0), ==, size);
    /* Parsing takes words out of the list. */
    int count = (int)g_strv_length(target);
    g_autofree char **arguments = g_memdup2(target, (count + 1) * sizeof *target);
    inquest_main(count, arguments);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    clock_t start = clock();
    read_input(data, size);
    g_assert_cmpint(clock() - start, <, SLOWEST_INPUT);
    if (start > budget)
        raise(SIGUSR1); /* libFuzzer's cue to finish */
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    return g_str_equal(target[0], "trace") ? mutate_trace(data, size, room, seed)
                                           : LLVMFuzzerMutate(data, size, room);
}
