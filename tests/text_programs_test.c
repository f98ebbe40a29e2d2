/* The benchmark's programs end with the same heap after a trip through the text format. One runs
 * by default, and all of them with `-m slow`. */
#include "support/ending.h"
#include "support/jvm.h"
#include "workloads.h"

static void test_program(gconstpointer data) {
    const workload *program = data;
    if (!g_test_slow() && !g_str_equal(program->name, "h2-threads")) {
        g_test_skip("only h2-threads runs without -m slow");
        return;
    }
    const char *trace = record_java("", WORDS("-cp", WORKLOADS, program->main_class, "1")).trace;
    ending recorded = ending_of(trace);
    g_assert_cmpuint(recorded.edges.count, >, 10000);
    assert_same_ending(recorded, ending_of(through_text(trace, (program - workloads) % 2)));
}

static void test_frames(void) {
    const char *trace = record_java("level=frames", WORDS("Frames")).trace;
    ending recorded = ending_of(trace);
    g_assert_cmpuint(recorded.locals.count, >, 100);
    g_assert_cmpuint(recorded.roots.count, >, 400);
    assert_same_ending(recorded, ending_of(through_text(trace, true)));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/text-programs/frames", test_frames);
    for (const workload *each = workloads; each < workloads + G_N_ELEMENTS(workloads); each++)
        g_test_add_data_func(text_of("/text-programs/%s", each->name), each, test_program);
    return g_test_run();
}
