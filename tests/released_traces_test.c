/* A trace that a release has written opens, whole, in every later one. Never record these again. */
#include "support/run.h"

static const struct released {
    const char *path;
    json_int_t events, allocated_bytes, edges, locals; /* as that release counted them */
} traces[] = {
    {SOURCE_DIR "/tests/data/version-1.inq", 62949, 28776, 18067, 13},
};

static void test_trace(gconstpointer data) {
    const struct released *trace = data;
    json_t *summary = outcome_json(run_inquest("summary", "--json", trace->path));
    g_assert_true(json_is_true(json_object_get(summary, "complete")));
    g_assert_cmpint(json_count(summary, "events"), ==, trace->events);
    g_assert_cmpint(json_count(summary, "allocated_bytes"), ==, trace->allocated_bytes);

    json_t *verdict = outcome_json(run_inquest("verify", "--json", trace->path));
    g_assert_cmpint(json_count(verdict, "mismatches"), ==, 0);
    g_assert_cmpint(json_count(verdict, "edges_checked"), ==, trace->edges);
    g_assert_cmpint(json_count(verdict, "locals_checked"), ==, trace->locals);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(traces); i++)
        g_test_add_data_func(text_of("/released/version-%zu", i + 1), &traces[i], test_trace);
    return g_test_run();
}
