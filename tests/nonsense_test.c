/* No command that replays a trace may crash on one that makes no sense. */
#include "nonsense_trace.h"

static void test_command(const void *line) {
    g_auto(GStrv) arguments = g_strsplit(line, " ", -1);
    for (guint32 seed = 1; seed <= (g_test_slow() ? 260 : 13); seed++) {
        outcome result = run_words(
            concat_words(concat_words(WORDS(INQUEST), (words)arguments), WORDS(nonsense(seed))));
        bool lacks_subject = g_str_equal(arguments[0], "why") && result.status == 2;
        if (result.status != 0 && !lacks_subject)
            g_error("seed %u: status %d\n%s", seed, result.status, result.err);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    static const char *const lines[] = {
        "summary",
        "leaks",
        "heap --at=peak",
        "why shop.Order",
        "why 2",
        "gc",
        "gc --barrier=none",
        "export --to=hprof -o /dev/null",
        "export --to=pprof -o /dev/null",
        "export --to=elephant-tracks -o /dev/null",
        "export --to=tracefilesim -o /dev/null",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        g_test_add_data_func(text_of("/nonsense/%zu", i), lines[i], test_command);
    return g_test_run();
}
