/* Rates, the text of stalls, signatures, and the runner that other commands build on. */
#include "stress/run/runner.h"
#include "stress/run/signature.h"
#include "stress/run/vigil.h"
#include "stress/statistics.h"
#include "stress/subject.h"
#include "support/stress.h"

#include <math.h>

/* The intervals are those of the standard tables. */
static void test_intervals(void) {
    static const struct {
        failure_rate seen;
        const char *text;
    } cases[] = {
        {{0, 30}, "below 9.5%"},      {{0, 5000}, "below 0.060%"}, {{5, 10}, "19% to 81%"},
        {{1, 100}, "0.025% to 5.4%"}, {{30, 30}, "above 90.5%"},   {{0, 0}, "unknown"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_assert_cmpstr(keep(rate_describe(cases[i].seen)), ==, cases[i].text);
    g_assert_cmpfloat_with_epsilon(rate_at_most((failure_rate){0, 7}, 0.01), 1 - pow(0.01, 1 / 7.0),
                                   1e-9);
    rate_interval half = rate_confidence((failure_rate){500000, 1000000});
    g_assert_cmpfloat_with_epsilon(half.high - half.low, 2 * 1.96 * 0.0005, 1e-5);
    g_assert_cmpuint(rate_clean_runs_needed(0.1, 0.05), ==, 29);
}

/* Fisher's lady, who tasted tea. */
static void test_exact_test(void) {
    g_assert_cmpfloat_with_epsilon(rate_chance_of_lead((failure_rate){4, 4}, (failure_rate){0, 4}),
                                   1 / 70.0, 1e-12);
    g_assert_cmpfloat_with_epsilon(rate_chance_of_lead((failure_rate){3, 4}, (failure_rate){1, 4}),
                                   17 / 70.0, 1e-12);
    g_assert_cmpfloat_with_epsilon(rate_chance_of_lead((failure_rate){0, 9}, (failure_rate){0, 9}),
                                   1, 1e-12);
}

static void test_stall_text(void) {
    static const char *const good[] = {
        "queue.c:42,hold=5ms",
        "src/a b.c:7#2,hold=0.15ms,from=threads,from=1200ms,skip=10,every=5,times=3",
        "libstdc++.so.6+0x1a2b,hold=1000ms", "before:futex,hold=2ms",
        "after:read,hold=2ms,times=9"};
    static const char *const bad[] = {"",
                                      "queue.c",
                                      "queue.c:0",
                                      "queue.c:4#0",
                                      "before:nothing",
                                      "a.c:1,hold=5",
                                      "a.c:1,every=0",
                                      "a.c:1,times=0",
                                      "a.c:1,skip=99999999999999999999",
                                      "a.c:1,",
                                      "a.c:1\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(good); i++) {
        stall_plan plan = {0};
        g_assert_true(stall_plan_add(&plan, good[i], NULL));
        g_assert_cmpstr(keep(stall_format(&plan.stalls[0])), ==, good[i]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_false(stall_plan_add(&(stall_plan){0}, bad[i], &error));
        assert_contains(error->message, "--stall");
    }
}

static void test_complaints(void) {
    static const char *const cases[][2] = {
        {"start\nFAIL: got 17, not -3.5, at 0x7ffd12 in pool.c:88\nbye\n",
         "FAIL: got N, not N, at N in pool.c:88"},
        {"==41==ERROR: AddressSanitizer: x\nSUMMARY: AddressSanitizer: heap-use-after-free a.c:3\n",
         "SUMMARY: AddressSanitizer: heap-use-after-free a.c:3"},
        {"\033[31merror: /tmp/x7Fq/db is locked\033[0m\r\n", "error: /tmp/N/db is locked"},
        {"all is well\n", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GBytes) output = g_bytes_new_static(cases[i][0], strlen(cases[i][0]));
        g_assert_cmpstr(keep(signature_of_complaint(output)), ==, cases[i][1]);
    }
}

static void test_runner(void) {
    const char *file = scratch_file("here", "text"),
               *log = scratch_file("log", "the longer output of an earlier run\n");
    run_setup setup = {
        WORDS("/bin/sh", "-c", "echo $WORD > /dev/stderr; read x < here; echo $x; exit 3"),
        .directory = keep(g_path_get_dirname(file)), .environment = WORDS("WORD=one"),
        .log_path = log};
    g_auto(run_result) result = {0};
    g_assert_true(run_once(&setup, &result, NULL));
    g_assert_cmpint(result.outcome, ==, RUN_FAILED);
    g_assert_cmpstr(result.signature, ==, "exit 3: text");
    g_assert_cmpstr(file_text(log), ==, "one\ntext\n");
    g_assert_cmpstr(run_command("stat", "-c", "%a", log).out, ==, "600\n");
}

static void test_last_line_is_not_that_of_make(void) {
    const char *text = "same id\nmake[1]: *** [Makefile:2: check] Error 3\n"
                       "make[1]: Leaving directory '/a'\nmake: *** [Makefile:9: check] Error 2\n";
    g_autoptr(GBytes) output = g_bytes_new_static(text, strlen(text));
    g_assert_cmpstr(keep(signature_of_last_line(output)), ==, "same id");
}

/* The test is the run's clock, so load cannot matter. */
static void test_output_extends_a_guessed_timeout(void) {
    run_setup setup = {WORDS("echo"), .match = NULL};
    trial attempt = {.timeout_seconds = 60, .is_length_unknown = true, .own_seconds = 50};
    vigil watch = {&attempt, .keeper = keeper_new(&setup, NULL)};
    int status;
    keeper_start(watch.keeper, false);
    g_assert_true(keeper_finish(watch.keeper, &status, NULL));
    g_assert_false(vigil_is_late(&watch));
    attempt.own_seconds = 109;
    g_assert_false(vigil_is_late(&watch));
    attempt.own_seconds = 111;
    g_assert_true(vigil_is_late(&watch));
    keeper_free(watch.keeper);
}

static void test_endless_output(void) {
    run_setup setup = {WORDS("sh", "-c", "echo first; head -c 70000000 /dev/zero; echo last"),
                       .match = NULL};
    g_auto(run_result) result = {0};
    g_assert_true(run_once(&setup, &result, NULL));
    size_t size;
    const char *output = g_bytes_get_data(result.output, &size);
    g_assert_cmpuint(size, <, 64 << 20);
    g_assert_cmpstr(output, ==, "first\n");
    g_assert_cmpstr(output + size - strlen("last\n"), ==, "last\n");
}

static void test_stalls_on_a_rebuilt_program(void) {
    if (!require_breakpoints())
        return;
    const char *program = scratch_path("program");
    stall_plan plan = {0};
    stall_plan_add(&plan, text_of("%s,hold=1ms,times=2", place_with(QUIRKS_SOURCE, "the hot line")),
                   NULL);
    g_autoptr(runner) again =
        runner_new(&(run_setup){WORDS(program, "fork"), .stalls = &plan}, NULL);
    for (words level = WORDS("-O0", "-O1"); *level; level++) {
        g_assert_cmpint(rename(build_program(QUIRKS_SOURCE, WORDS(*level)), program), ==, 0);
        g_auto(run_result) result = {0};
        g_assert_true(runner_run(again, &result, NULL));
        g_assert_cmpint(result.outcome, ==, RUN_PASSED);
        g_assert_cmpuint(result.holds, ==, 2);
    }
}

/* Returns how many runs count as hung, once one of `pass_seconds` has followed a silent minute. */
static uint64_t hangs_after(double pass_seconds) {
    subject *of = subject_new(WORDS("test"), MODE_NO_PTRACE);
    log_folder logs = {.path = (char *)scratch_path("")};
    trial silent = {
        .timeout_seconds = subject_timeout(of),
        .is_length_unknown = true,
        .result = {RUN_HUNG, RUN_HUNG, .signature = g_strdup("timeout"), g_bytes_new_static("", 0)},
        .has_timed_out = true,
        .own_seconds = 60};
    g_assert_true(subject_postpones(of, SORT_UNDISTURBED, &silent));
    g_assert_cmpuint(subject_total(of).runs, ==, 0);
    g_assert_cmpfloat(subject_timeout(of), ==, 600);
    g_assert_false(subject_never_ends(of));
    g_assert_true(
        subject_count(of, SORT_UNDISTURBED, &(trial){.own_seconds = pass_seconds}, &logs, NULL));
    g_assert_null(subject_unfinished(of));
    uint64_t hangs = failures_count(of->failures, RUN_HUNG);
    subject_free(of);
    return hangs;
}

static void test_only_a_pass_tells_a_hang_from_a_long_run(void) {
    g_assert_cmpuint(hangs_after(70), ==, 0);
    g_assert_cmpuint(hangs_after(2), ==, 1);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/stress/intervals", test_intervals);
    g_test_add_func("/stress/exact-test", test_exact_test);
    g_test_add_func("/stress/stall-text", test_stall_text);
    g_test_add_func("/stress/complaints", test_complaints);
    g_test_add_func("/stress/runner", test_runner);
    g_test_add_func("/stress/last-line-is-not-that-of-make", test_last_line_is_not_that_of_make);
    g_test_add_func("/stress/output-extends-a-guessed-timeout",
                    test_output_extends_a_guessed_timeout);
    g_test_add_func("/stress/endless-output", test_endless_output);
    g_test_add_func("/stress/stalls-on-a-rebuilt-program", test_stalls_on_a_rebuilt_program);
    g_test_add_func("/stress/only-a-pass-tells-a-hang-from-a-long-run",
                    test_only_a_pass_tells_a_hang_from_a_long_run);
    return g_test_run();
}
