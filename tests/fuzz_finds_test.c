/* Inputs that a fuzzer once failed on. Each is named after its reader in fuzz/targets, whose
 * commands may refuse it, but must not crash or hang. */
#include "support/run.h"

#define FINDS SOURCE_DIR "/tests/fuzz/finds"

static void test_find(gconstpointer name) {
    g_autofree char *reader = g_strndup(name, strcspn(name, "-"));
    g_auto(GStrv) lines = g_strsplit(file_text(SOURCE_DIR "/tests/fuzz/targets"), "\n", -1);
    unsigned tried = 0;
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) arguments = g_strsplit(*line, " ", -1);
        if (g_strcmp0(arguments[0], reader) != 0)
            continue;
        words command = WORDS("env", "-C", SOURCE_DIR, "timeout", "20", INQUEST);
        for (char **word = arguments + 1; *word; word++)
            command = concat_words(
                command,
                WORDS(g_str_equal(*word, "@") ? text_of(FINDS "/%s", (const char *)name) : *word));
        outcome result = run_words(command);
        if (result.status > 2 || strstr(result.err, "Sanitizer") ||
            strstr(result.err, "runtime error:"))
            g_test_fail_printf("%s: status %d: %s", *line, result.status, result.err);
        tried++;
    }
    g_assert_cmpuint(tried, >, 0);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_autoptr(GDir) finds = g_dir_open(FINDS, 0, NULL);
    for (const char *name; (name = g_dir_read_name(finds));)
        g_test_add_data_func(text_of("/fuzz-finds/%s", name), text_of("%s", name), test_find);
    return g_test_run();
}
