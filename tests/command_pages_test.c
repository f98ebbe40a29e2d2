/* Every reporting command's page, in a real browser. Each reads input whose names are markup and
 * terminal controls, and those must stay text on the page and in what the command prints. */
#include "support/browser.h"
#include "support/commands.h"
#include "support/cores.h"
#include "support/hs_err.h"
#include "support/jit_logs.h"

#include <glib/gstdio.h>

#define MARKUP "</script><img src=x>"
#define HOSTILE MARKUP "\033[2J\a\xc2\x9b\u202e\u202c"
#define HOSTILE_CLASS "<img src=y>" /* a class's name has no slash */

/* A path that holds HOSTILE, and so has a directory named "<". */
static const char *hostile_path(const char *ending) {
    const char *path = text_of("%s%s", scratch_path(HOSTILE), ending);
    g_assert_cmpint(g_mkdir(keep(g_path_get_dirname(path)), 0700), ==, 0);
    return path;
}

static const char *hostile_file(const char *ending, const char *contents) {
    const char *path = hostile_path(ending);
    g_assert_true(g_file_set_contents(path, contents, -1, NULL));
    return path;
}

static void assert_harmless(const char *text) {
    g_assert_true(g_utf8_validate(text, -1, NULL));
    g_assert_false(g_regex_match_simple("(?![\\n\\t])[\\p{Cc}\\p{Cf}]", text, 0, 0));
}

/* By keyboard, on the first column whose cells differ, if the page has one. */
static void check_sorting(void) {
    const char *found = browser_ask(
        "Boolean(window.head = all('th:has(button)').find(head => {"
        "  window.cells = () => [...head.closest('table').tBodies[0].rows]"
        "    .filter(row => row.matches('.row')).map(row => row.cells[head.cellIndex].textContent);"
        "  return !head.closest('table').querySelector('.branch') && new Set(cells()).size > 1;"
        "}))");
    if (g_str_equal(found, "false"))
        return;
    browser_tab_to("head.firstChild");
    browser_press("Enter");
    const char *one_way = browser_ask("cells()");
    browser_press("Enter");
    g_assert_cmpstr(browser_ask("cells()"), !=, one_way);
}

/* Runs a command, and checks what all pages share. The page must show each of `shown`. */
static bool check_page(const char *name, words arguments, int status, words shown) {
    const char *path = scratch_path(text_of("%s.html", name));
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add(command, INQUEST);
    for (; *arguments && !g_str_equal(*arguments, "--"); arguments++)
        g_strv_builder_add(command, *arguments);
    g_strv_builder_add_many(command, "--html", path, NULL);
    g_auto(GStrv) start = g_strv_builder_end(command);
    outcome result = run_words(concat_words((words)start, arguments));
    assert_status(result, status);
    assert_harmless(result.out);
    assert_harmless(result.err);
    g_assert_null(strstr(file_text(path), "<img"));
    if (!browser_open(path))
        return false;
    check_sorting();
    browser_ask("all('details').forEach(each => each.open = true)");
    const char *text = browser_ask("all('img').length + texts('main')");
    g_assert_true(text[0] == '0');
    assert_harmless(text);
    g_assert_false(g_regex_match_simple("undefined(?! behaviour)|NaN|\\[object ", text, 0, 0));
    for (; *shown; shown++)
        assert_contains(text, *shown);
    return true;
}

/* One run of tests/java/Impostor.java serves all commands that ask a JVM or read its trace. */
static struct {
    child jvm;
    const char *trace, *pid;
} impostor;

static const char *running_jvm(void) {
    if (!impostor.pid) {
        const char *trace = scratch_path("app.inq");
        impostor.jvm = child_start(
            WORDS("env", "LC_ALL=C.UTF-8", BUILD_JDK "/bin/java", "-XX:TieredStopAtLevel=1",
                  text_of("-agentpath:%s/libinquest-agent.so=output=%s,verify", BUILD_DIR, trace),
                  "-cp", BUILD_DIR "/tests/programs.jar", "Impostor", HOSTILE));
        child_await(&impostor.jvm, "ready");
        impostor.trace = trace;
        impostor.pid = text_of("%d", impostor.jvm.pid);
    }
    return impostor.pid;
}

static const char *recorded_trace(void) {
    static const char *trace;
    if (!trace) {
        running_jvm();
        assert_status(child_finish(&impostor.jvm), 0);
        impostor.pid = NULL;
        trace = hostile_path(".inq");
        g_assert_cmpint(g_rename(impostor.trace, trace), ==, 0);
    }
    return trace;
}

static void test_window(void) {
    check_page("window", WORDS("window", "status", running_jvm()), 0, WORDS("has a window open"));
}

static void test_threads(void) {
    if (check_page("threads", WORDS("threads", "--pid", running_jvm()), 0,
                   WORDS("Deadlock: \"" MARKUP, HOSTILE_CLASS)))
        assert_page("all('.node[data-colour=alarm]').length", "2");
}

static void test_verify(void) {
    check_page("verify", WORDS("verify", recorded_trace()), 0, WORDS(MARKUP, "the JVM's own"));
}

static void test_summary(void) {
    if (!check_page("summary", WORDS("summary", recorded_trace()), 0, WORDS(HOSTILE_CLASS)))
        return;
    assert_contains(browser_ask("texts('td')"), "|" MARKUP);
    browser_tab_to("all('.flames button')[0]");
    browser_press("ArrowDown");
    browser_press("Enter");
    assert_page("all('.flames .above').length", "1");
}

static void test_leaks(void) {
    check_page("leaks", WORDS("leaks", recorded_trace()), 0, WORDS(MARKUP, "leaks " HOSTILE_CLASS));
}

static void test_heap(void) {
    const char *dump = hostile_path(".hprof");
    assert_status(run_inquest("export", recorded_trace(), "--to", "hprof", "-o", dump), 0);
    check_page("heap", WORDS("heap", dump), 0, WORDS(MARKUP, HOSTILE_CLASS));
}

static void test_why(void) {
    if (check_page("why", WORDS("why", HOSTILE_CLASS, recorded_trace()), 0, WORDS("Impostor.KEPT")))
        assert_contains(browser_ask("texts('td')"), "|" MARKUP);
}

static const char *small_text_trace(void) {
    g_autoptr(GString) text = g_string_new(file_text(SOURCE_DIR "/examples/gc/lost-object.txt"));
    g_assert_cmpuint(g_string_replace(text, "main", MARKUP, 0), >, 0);
    return hostile_file(".txt", text->str);
}

static void test_gc(void) {
    if (!check_page("gc", WORDS("gc", small_text_trace(), "--barrier", "none", "--explore"), 0,
                    WORDS("thread \"" MARKUP, "can lose 1 live object")))
        return;
    const char *state = "all('.player .status')[0].textContent.slice(0, 6) + ' ' +"
                        " all('.player')[0].querySelectorAll('.node[data-colour=black]').length";
    assert_page(state, "Step 1 0");
    browser_tab_to("all('.player .primary')[0]");
    browser_press("Enter");
    assert_page(state, "Step 2 1");
    browser_press("ArrowLeft");
    assert_page(state, "Step 1 0");
}

static void test_import(void) {
    const char *log =
        hostile_file(".txt", text_of("%s%s\n", file_text(small_text_trace()), HOSTILE));
    check_page("import", WORDS("import", log, "-o", scratch_path("app.inq")), 2,
               WORDS("1 line could not be read", MARKUP));
}

static void test_jit(void) {
    const char *method =
        "method='&lt;/script&gt;&lt;img m\u202e\u202c ()V' bytes='50' iicount='9000'";
    g_autoptr(GString) events = g_string_new(NULL);
    g_string_printf(events, "<nmethod compile_id='1' compiler='c2' level='4' %s stamp='1'/>\n",
                    method);
    for (int i = 0; i < 2000; i++)
        g_string_append_printf(
            events,
            "<uncommon_trap thread='1' reason='null_check' action='none' "
            "compile_id='1' stamp='2.%03d'>\n<jvms bci='4' %s/>\n</uncommon_trap>\n",
            i / 2, method);
    const char *storm = hostile_file(".log", jit_log_text("", events->str, ""));
    words shown = WORDS(MARKUP, "storm in <.script><img");
    check_page("jit", WORDS("jit", storm), 0, shown);
    check_page("jit-compare", WORDS("jit", storm, "--compare", jit_log_file("", "", "")), 0, shown);
}

static void test_crash(void) {
    const char *log =
        hostile_file(".log", SEGV JVM FRAME("C  [libpay.so+0x1010]  " HOSTILE "+0x10")
                                 THREAD("JavaThread \"" HOSTILE "\"", "_thread_in_native, ")
                                     FAULT_AT("0x0000000000000018") END);
    const char *other = scratch_file("hs_err.log", NO_MALLOC("1024") JVM END);
    check_page("crash", WORDS("crash", log), 0, WORDS("Thread" MARKUP, "]  " MARKUP));
    check_page("crashes", WORDS("crash", log, other), 0, WORDS("Crashes by signature", MARKUP));
    g_auto(victim) dead = victim_kill(BUILD_JDK, text_of("%d", VICTIM_NULL_FIELD), CORE_BY_KERNEL);
    check_page("core", WORDS("crash", "--core", dead.core, dead.log_path), 0, WORDS("set_balance"));
}

static void test_stress(void) {
    check_page("stress",
               WORDS("stress", "--runs", "2", "--no-stalls", "--logs", scratch_path("logs"), "--",
                     "sh", "-c", "echo \"$0\"; exit 3", HOSTILE),
               1, WORDS(MARKUP));
}

/* Makes a new directory the current one, and runs a script there. Its $0 is HOSTILE. */
static void prepare(const char *script) {
    g_assert_cmpint(g_chdir(keep(g_path_get_dirname(scratch_path("project")))), ==, 0);
    g_setenv("XDG_CACHE_HOME", scratch_path("cache"), TRUE);
    g_setenv("XDG_STATE_HOME", scratch_path("state"), TRUE);
    assert_status(run_command("sh", "-ec", script, HOSTILE), 0);
}

static void test_bisect_commits(void) {
    prepare("git init -q; for state in 0 0 1; do echo \"exit $state\" >check; git add check;"
            "git -c user.name=T -c user.email=t@example.invalid commit -q --allow-empty -m \"$0\"; "
            "done");
    check_page("bisect-commits", WORDS("bisect", "commits", "HEAD~2", "HEAD", "--", "sh", "check"),
               0, WORDS(MARKUP));
}

/* There is no such class, whatever the options. */
static void test_bisect_jvm(void) {
    prepare("true");
    check_page("bisect-jvm", WORDS("bisect", "jvm", "--", BUILD_JDK "/bin/java", HOSTILE), 1,
               WORDS("<.script><img src=x>"));
}

static void test_bisect_build(void) {
    prepare("echo 'int main(void) { return BAD; }' >main.c; echo \"Error: $0\" >message");
    if (check_page("bisect-build",
                   WORDS("bisect", "build", "--good=-DBAD=0", "--bad=-DBAD=1", "--no-sanitizers",
                         "--cures=1", "--build", "$CC main.c -o main", "--test",
                         "./main || ! cat message"),
                   0, WORDS(MARKUP, "main.c")))
        assert_page("all('.added').length > 0 && all('.removed').length > 0", "true");
}

static void test_bisect_flags(void) {
    check_page("bisect-flags",
               WORDS("bisect", "flags", scratch_file("good.log", "gcc -O1 -c a.c\n"),
                     scratch_file("bad.log", "gcc -O2 '-DNAME=" HOSTILE "' -c a.c\n")),
               0, WORDS(MARKUP, "-O2"));
}

static void test_asmdiff(void) {
    prepare("code() { printf '.type \"%s\", @function\\n\"%s\": %s\\n.size \"%s\", .-\"%s\"\\n'"
            " \"$0\" \"$0\" \"$1\" \"$0\" \"$0\" | cc -c -x assembler -o $2 -; };"
            "code ret a.o; code 'nop; ret' b.o");
    if (check_page("asmdiff", WORDS("asmdiff", "a.o", "b.o"), 1, WORDS(MARKUP)))
        assert_contains(browser_ask("texts('.added')"), "nop");
}

static void test_lint(void) {
    if (!keep(g_find_program_in_path("riscv64-linux-gnu-gcc"))) {
        g_test_skip("gcc-riscv64-linux-gnu is not installed");
        return;
    }
    const char *object = hostile_path(".o");
    assert_status(run_command("riscv64-linux-gnu-gcc", "-O2", "-g", "-c", "-o", object,
                              SOURCE_DIR "/examples/riscv-cas/update.c"),
                  0);
    check_page("lint", WORDS("lint", object), 1, WORDS(MARKUP, "lr.w"));
}

/* Those that ask the running JVM come first, so that it starts only once. */
static const struct {
    const char *command;
    GTestFunc test;
} cases[] = {
    {"window", test_window},
    {"threads", test_threads},
    {"verify", test_verify},
    {"summary", test_summary},
    {"leaks", test_leaks},
    {"heap", test_heap},
    {"why", test_why},
    {"gc", test_gc},
    {"import", test_import},
    {"jit", test_jit},
    {"crash", test_crash},
    {"stress", test_stress},
    {"bisect commits", test_bisect_commits},
    {"bisect jvm", test_bisect_jvm},
    {"bisect build", test_bisect_build},
    {"bisect flags", test_bisect_flags},
    {"asmdiff", test_asmdiff},
    {"lint", test_lint},
};

static bool has_case(const char *command) {
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        if (g_str_equal(cases[i].command, command))
            return true;
    }
    return false;
}

static void test_every_command_has_a_case(void) {
    size_t reporting = 0;
    for (words command = command_names(); *command; command++) {
        if (!g_strv_contains(command_options(*command), "--html"))
            continue;
        reporting++;
        if (!has_case(*command))
            g_test_fail_printf("`inquest %s` writes a page, but no case here opens it", *command);
    }
    g_assert_cmpuint(reporting, >=, G_N_ELEMENTS(cases));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_test_add_func(
            g_strdelimit(keep(g_strconcat("/command-pages/", cases[i].command, NULL)), " ", '-'),
            cases[i].test);
    g_test_add_func("/command-pages/every-command-has-a-case", test_every_command_has_a_case);
    return g_test_run();
}
