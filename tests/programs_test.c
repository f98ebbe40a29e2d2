/* The benchmark's programs compute the same when recorded, and their traces are exact. They run
 * briefly, or at full size with `-m thorough`. */
#include "support/jvm.h"
#include "workloads.h"

static void test_program(gconstpointer data) {
    const workload *program = data;
    const char *percent = g_test_thorough() ? "100" : "2";
    expect_faithful("", WORDS("-cp", WORKLOADS, program->main_class, percent));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(workloads); i++)
        g_test_add_data_func(text_of("/programs/%s", workloads[i].name), &workloads[i],
                             test_program);
    return g_test_run();
}
