/* Logs of extreme shapes, each too large for any work that grows with the square of its size. */
#include "support/capped.h"
#include "support/jit_logs.h"

#define TASK(body)                                                                                 \
    "<task compile_id='1' method='a.B m ()V'>\n<klass id='1' name='a.B'/>\n"                       \
    "<type id='2' name='void'/>\n<method id='3' holder='1' name='m' return='2'/>\n"                \
    "<parse method='3'>\n" body "<task_done success='1'/>\n"

static const char *said_of(const char *tty, const char *tasks, const char *method) {
    outcome result = run_capped(MODEST_CAPS, "jit", jit_log_file("", tty, tasks), "-m", method);
    assert_status(result, 0);
    return result.out;
}

static void test_many_sites(void) {
    const char *traps = jit_repeated(
        60000, "<uncommon_trap thread='1' reason='unstable_if' action='none' compile_id='1'>\n"
               "<jvms bci='#' method='a.B m ()V'/>\n");
    assert_contains(said_of(traps, "", "m"), "unstable_if at bci 60000:");
}

static void test_many_methods(void) {
    const char *code =
        jit_repeated(40000, "<nmethod compile_id='#' method='a.B m# ()V' stamp='1'/>\n");
    assert_contains(said_of(code, "", "a.B"), "and 39,990 more");
}

static void test_deep_tree(void) {
    const char *deepest = text_of(TASK("%s"), jit_repeated(1000, "<parse method='3'>\n"));
    assert_contains(said_of("", deepest, "m"), "Inline tree of");
    const char *deeper = text_of(TASK("%s"), jit_repeated(100000, "<parse method='3'>\n"));
    assert_contains(said_of("", deeper, "m"), "Left out: 1 inline tree");
}

static void test_wide_tree(void) {
    const char *calls = jit_repeated(60000, "<bc bci='#'/>\n<call method='3'/>\n");
    assert_contains(said_of("", text_of(TASK("%s"), calls), "m"), "Left out: 1 inline tree");
}

static void test_endless_records(void) {
    const char *script =
        "{ echo '<hotspot_log>'; yes \"<sweeper free_code_cache='1'/>\"; } | \"$0\" jit -";
    outcome result = run_words(concat_words(capping((caps){.megabytes = 1024, .cpu_seconds = 10}),
                                            WORDS("sh", "-c", script, INQUEST)));
    assert_status(result, 2);
    assert_contains(result.err, "over 10 million");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/jit/limits/many-sites", test_many_sites);
    g_test_add_func("/jit/limits/many-methods", test_many_methods);
    g_test_add_func("/jit/limits/deep-tree", test_deep_tree);
    g_test_add_func("/jit/limits/wide-tree", test_wide_tree);
    if (g_test_slow())
        g_test_add_func("/jit/limits/endless-records", test_endless_records);
    return g_test_run();
}
