/* The benchmark's programs compute the same when recorded, and their traces are exact. They run
 * briefly, or at full size with `-m thorough`, which adds those of untuned.jar. */
#include "support/jvm.h"
#include "workloads.h"

static void test_program(gconstpointer data) {
    const workload *program = data;
    const char *percent = g_test_thorough() ? "100" : "2";
    expect_faithful("", WORDS("-cp", program->jar, program->main_class, percent));
}

static void test_frames(gconstpointer data) {
    const workload *program = data;
    if (g_test_thorough())
        expect_faithful("level=frames", WORDS("-cp", program->jar, program->main_class, "3"));
    else
        g_test_skip("the frames level runs only with -m thorough");
}

static void add_tests(const workload *programs, size_t count) {
    for (const workload *each = programs; each < programs + count; each++) {
        g_test_add_data_func(text_of("/programs/%s", each->name), each, test_program);
        g_test_add_data_func(text_of("/programs/frames/%s", each->name), each, test_frames);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    add_tests(workloads, G_N_ELEMENTS(workloads));
    if (g_test_thorough())
        add_tests(untuned_workloads, G_N_ELEMENTS(untuned_workloads));
    return g_test_run();
}
