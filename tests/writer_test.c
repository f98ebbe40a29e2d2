/* ThreadSanitizer finds no race between the agent's writer and the threads that feed it. */
#include "support/digest.h"
#include "support/run.h"

static void test_no_race(void) {
    const int threads = 4, objects = g_test_slow() ? 5000000 : 100000;
    const char *trace = scratch_path("app.inq");
    /* Older runtimes cannot cope with as much randomness as newer kernels give to addresses. */
    outcome result =
        run_command("setarch", "--addr-no-randomize", BUILD_DIR "/tests/writer/busy-lanes",
                    text_of("output=%s", trace), text_of("%d", threads), text_of("%d", objects));
    assert_status(result, 0);
    g_assert_cmpstr(result.err, ==, "");

    const digest *all = digest_trace(trace);
    g_assert_cmpint(inq_trace_status(all->trace), ==, INQ_COMPLETE);
    expect_events(all, threads * objects, INQ_ALLOC_ARRAY);
    expect_events(all, threads * objects, INQ_STORE_ELEMENT);
    g_assert_cmpuint(count_events(all, INQ_ROOTS_END), >, 0);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/writer/no-race", test_no_race);
    return g_test_run();
}
