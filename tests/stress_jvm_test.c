/* `inquest stress` on JVMs, whose compiled code can be stalled only at system calls. */
#include "support/jvm.h"
#include "support/stress.h"

static json_t *stress_java(words options, words arguments) {
    return stress_through(
        WORDS(INQUEST), concat_words(options, concat_words(WORDS("--"), java_command(arguments))));
}

static void test_correct_program(void) {
    json_t *report =
        stress_java(WORDS("--runs", g_test_slow() ? "260" : "6"), WORDS("Overdraft", "locked"));
    g_assert_cmpint(json_count(report, "failures"), ==, 0);
    g_assert_cmpint(json_count(report, "held_runs"), >=, g_test_slow() ? 200 : 0);
    assert_says(report, "Breakpoints cannot go in a JIT's code");
    assert_says(report, "no source line");
}

static void test_race(void) {
    json_t *report = stress_java(WORDS("--runs", "300"), WORDS("Overdraft", "unlocked"));
    assert_contains(json_text(report, "signatures.0.signature"), "overdrawn");
    assert_contains(json_text(report, "reproduce.command"), ":write,");
}

/* A trace that is not exact stays, under its run's process id. */
static void test_recorder(void) {
    const char *script =
        "trace=$0$$.inq; '" INQUEST "' record --verify -o \"$trace\" -- \"$@\" && '" INQUEST
        "' verify \"$trace\" --json >\"$trace.json\" && grep -q '\"complete\": *true' "
        "\"$trace.json\" && rm \"$trace\" || { cat \"$trace.json\"; exit 1; }";
    words stress = WORDS("--runs", "150", "--in", "libinquest-agent.so", "--", "sh", "-c", script,
                         scratch_path(""));
    json_t *report =
        stress_through(WORDS(INQUEST), concat_words(stress, java_command(WORDS("Relay"))));
    assert_says(report, "No failure in 150 runs");
    g_assert_cmpint(json_count(report, "sites"), >, 500);
    g_assert_cmpint(json_count(report, "held_runs"), >, 75);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/stress/jvm/correct-program", test_correct_program);
    if (g_test_slow()) {
        g_test_add_func("/stress/jvm/race", test_race);
        g_test_add_func("/stress/jvm/recorder", test_recorder);
    }
    return g_test_run();
}
