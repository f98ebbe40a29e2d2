/* `inquest stress` finds races wherever their code is, and tells a fix from a disguise. */
#include "support/stress.h"

#include <string.h>

static const char marker[] = "window of the race";

static json_t *assert_found(const char *source, words command) {
    json_t *report = stress_through(WORDS(INQUEST), concat_words(WORDS("--"), command));
    g_assert_cmpstr(json_text(report, "suspects.0.place"), ==, place_with(source, marker));
    g_assert_cmpstr(json_text(report, "suspects.0.file"), ==, source);
    return report;
}

static void test_printed_command(void) {
    const char *source = RACE("lost_wakeup");
    if (!require_breakpoints())
        return;
    const char *program = build_program(source, NULL);
    json_t *report = assert_found(source, WORDS(program));
    g_assert_cmpint(json_count(report, "hung"), >=, 30);

    /* It names no address, so it outlives the build. A busy machine may spoil a run or two. */
    g_assert_cmpint(rename(build_program(source, WORDS("-O2", "-fno-pie", "-no-pie")), program), ==,
                    0);
    const char *logs = keep(g_path_get_dirname(scratch_path("log")));
    outcome again = run_command("env", text_of("TMPDIR=%s", logs), "sh", "-c",
                                json_text(report, "reproduce.command"));
    assert_status(again, 1);
    g_assert_true(g_regex_match_simple("passed, ([5-9]|10) hung", again.out, 0, 0));
}

static void test_linked(const void *flag) {
    const char *source = RACE("early_publication");
    if (require_breakpoints())
        assert_found(source, WORDS(build_program(source, WORDS(flag))));
}

static void test_library_loaded_late(void) {
    const char *source = RACE("early_publication");
    if (require_breakpoints())
        assert_found(source,
                     WORDS(QUIRKS, "load", build_program(source, WORDS("-shared", "-fPIC"))));
}

static void test_children_of_a_script(void) {
    const char *source = RACE("forked_counter");
    if (require_breakpoints())
        assert_found(source, WORDS("sh", "-c", "echo testing; \"$0\" || exit 7",
                                   build_program(source, NULL)));
}

static void test_late_race(void) {
    const char *source = RACE("last_round");
    if (!require_breakpoints())
        return;
    const char *program = build_program(source, NULL), *line = place_with(source, marker);
    if (g_test_slow())
        assert_found(source, WORDS(program));
    json_t *report =
        stress("--runs", "3", "--stall", text_of("%s,hold=50ms,skip=599", line), "--", program);
    g_assert_cmpint(json_count(report, "crashed"), >, 0);
    report = stress("--runs", "1", "--stall", text_of("%s,skip=600", line), "--", program);
    g_assert_cmpint(json_count(report, "held_runs"), ==, 0);
}

static void test_without_lines(void) {
    if (!require_breakpoints())
        return;
    json_t *report = stress("--", build_program(RACE("early_publication"), WORDS("-s")));
    assert_contains(json_text(report, "reproduce.stalls.0"), "program+0x");
    g_assert_true(json_is_null(json_at(report, "suspects.0.line")));
    assert_says(report, "there is no source line");
}

/* The file is made empty, and only then written. */
static void test_system_calls(void) {
    const char *script = "rm -f \"$0\"; (sleep 0.003; [ ! -e \"$0\" ] || [ -s \"$0\" ]) & echo "
                         "full > \"$0\"; wait $!";
    json_t *report = stress("--runs", "600", "--", "sh", "-c", script, scratch_path("file"));
    g_assert_cmpint(json_count(report, "stalled.failures"), >, 0);
    assert_says(report, "no source line");
}

static const char *verdict_of(json_t *report) {
    return json_text(report, "comparison.verdict");
}

static void test_fixed(void) {
    if (!require_breakpoints())
        return;
    const char *broken = build_program(RACE("lost_wakeup"), NULL);
    const char *fixed = build_program(RACE("lost_wakeup"), WORDS("-DFIXED"));
    json_t *report = stress("--against", broken, "--", fixed);
    g_assert_cmpstr(verdict_of(report), ==, "fixed");
    g_assert_cmpstr(json_text(report, "comparison.better"), ==, "command");
    g_assert_cmpint(json_count(report, "against.0.failures"), >, 10);
    g_assert_cmpstr(verdict_of(stress("--runs", "4", "--against", fixed, "--", broken)), ==,
                    "undecided");
}

/* A longer sleep makes the race rarer, and the lines move, so that the old stall misses. */
static void test_hidden(void) {
    if (!require_breakpoints())
        return;
    g_autoptr(GString) text = g_string_new(file_text(RACE("lost_wakeup")));
    g_assert_cmpuint(g_string_replace(text, "usleep(1000);", "\n\n\nusleep(3000);", 0), ==, 1);
    const char *broken = build_program(RACE("lost_wakeup"), NULL);
    const char *hidden = build_program(scratch_file("lost_wakeup.c", text->str), NULL);
    json_t *report = stress("--against", broken, "--", hidden);
    bool is_plain = json_count(report, "undisturbed.failures") &&
                    json_count(report, "against.0.undisturbed.failures");
    g_assert_cmpstr(verdict_of(report), ==, is_plain ? "not_fixed" : "hidden");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/stress/search/printed-command", test_printed_command);
    g_test_add_func("/stress/search/library-loaded-late", test_library_loaded_late);
    g_test_add_func("/stress/search/late-race", test_late_race);
    g_test_add_func("/stress/against/fixed", test_fixed);
    if (!g_test_slow())
        return g_test_run();
    g_test_add_data_func("/stress/search/static", "-static", test_linked);
    g_test_add_data_func("/stress/search/static-pie", "-static-pie", test_linked);
    g_test_add_data_func("/stress/search/unoptimised", "-O0", test_linked);
    g_test_add_data_func("/stress/search/sanitized", "-fsanitize=address", test_linked);
    g_test_add_func("/stress/search/children-of-a-script", test_children_of_a_script);
    g_test_add_func("/stress/search/without-lines", test_without_lines);
    g_test_add_func("/stress/search/system-calls", test_system_calls);
    g_test_add_func("/stress/against/hidden", test_hidden);
    return g_test_run();
}
