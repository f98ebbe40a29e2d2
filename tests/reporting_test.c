/* The options that all reporting commands share. */
#include "handmade_trace.h"

#define LOST_OBJECT SOURCE_DIR "/examples/gc/lost-object.txt"

static const char *small_trace(void) {
    const char *path = scratch_path("app.inq");
    trace_writer *to = begin_trace(path);
    emit_order(to, ORDER, 1);
    end_trace(to);
    return path;
}

static void test_page_beside_other_forms(void) {
    const char *trace = small_trace(), *page = scratch_path("app.html");
    outcome result = run_inquest("summary", trace, "--html", page);
    assert_status(result, 0);
    g_assert_cmpstr(result.out, ==, run_inquest("summary", trace).out);
    g_assert_cmpstr(file_text(page), ==, run_inquest("summary", trace, "--html", "-").out);
    assert_contains(file_text(page), "shop.Order");
    outcome_json(run_inquest("summary", trace, "--json", "--html", page, "--force"));
}

static void test_page_refusals(void) {
    const char *trace = small_trace(), *old = scratch_file("old.html", "precious");
    const char *new = scratch_path("new.html");
    const struct {
        words arguments;
        const char *message;
    } cases[] = {
        {WORDS(trace, "--html", old), "--force"},
        {WORDS(trace, "--html", trace, "--force"), "is the input file"},
        {WORDS(trace, "--html", text_of("%s/page.html", new)), "No such file"},
        {WORDS(trace, "--html", g_get_tmp_dir(), "--force"), "Is a directory"},
        {WORDS(trace, "--html", "-", "--json"), "cannot share"},
        {WORDS("missing.inq", "--html", new), "missing.inq"},
        {WORDS("missing.inq", "--html", old, "--force"), "missing.inq"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        outcome result = run_words(concat_words(WORDS(INQUEST, "summary"), cases[i].arguments));
        assert_status(result, 2);
        assert_contains(result.err, cases[i].message);
        g_assert_cmpstr(result.out, ==, "");
    }
    g_assert_cmpstr(file_text(old), ==, "precious");
    g_assert_false(g_file_test(new, G_FILE_TEST_EXISTS));
    assert_status(run_inquest("summary", trace), 0);
}

static void test_half_a_page_is_removed(void) {
    const char *page = scratch_path("app.html");
    outcome result = run_command("sh", "-c", "trap '' XFSZ; ulimit -f 20; exec \"$@\"", "sh",
                                 INQUEST, "summary", small_trace(), "--html", page);
    assert_status(result, 2);
    assert_contains(result.err, "File too large");
    g_assert_false(g_file_test(page, G_FILE_TEST_EXISTS));
}

static void test_fail_on(void) {
    const struct {
        const char *barrier, *kinds;
        int status;
    } cases[] = {
        {"none", "lost_object", 1},
        {"none", "stalls, lost-object", 1},
        {"none", "error", 1},
        {"none", "warning", 1},
        {"none", "any", 1},
        {"none", "stalls", 0},
        {"satb", "lost_object,error", 0},
        {"none", "lost", 2},
        {"none", "", 2},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        outcome result = run_inquest("gc", LOST_OBJECT, "--explore", "--barrier", cases[i].barrier,
                                     "--fail-on", cases[i].kinds);
        assert_status(result, cases[i].status);
        assert_contains(cases[i].status == 2 ? result.err : result.out,
                        cases[i].status == 2 ? "choose from lost_object" : "Simulated");
    }
}

static void test_files_or_command(void) {
    for (words *bad = (words[]){WORDS("--"), WORDS("a.log", "--", "java"), WORDS("--json"), NULL};
         *bad; bad++) {
        outcome result = run_words(concat_words(WORDS(INQUEST, "jit"), *bad));
        assert_status(result, 2);
        assert_contains(result.err, "expected `inquest jit");
    }
    assert_contains(run_inquest("jit", "a.log", "--nonsense").err, "--nonsense");
    assert_contains(run_inquest("jit", "--", "no-such-java", "--help").err, "no-such-java");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/reporting/page-beside-other-forms", test_page_beside_other_forms);
    g_test_add_func("/reporting/page-refusals", test_page_refusals);
    g_test_add_func("/reporting/half-a-page-is-removed", test_half_a_page_is_removed);
    g_test_add_func("/reporting/fail-on", test_fail_on);
    g_test_add_func("/reporting/files-or-command", test_files_or_command);
    return g_test_run();
}
