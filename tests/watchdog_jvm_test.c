/* JVMs that hang and crash under `inquest stress`, as an ordinary user. */
#include "support/hangs.h"
#include "support/jdks.h"
#include "support/mishaps.h"

#include <stdbool.h>

static json_t *failure_of(const char *home, words options, words java_arguments) {
    words java =
        WORDS("--", text_of("%s/bin/java", home), "-XX:-UsePerfData", "-cp", JAVA8_CLASSES);
    return only_failure(stress_json(as_ordinary_user(),
                                    concat_words(options, concat_words(java, java_arguments)), 1));
}

/* On a busy machine the timeout may come before the JVM has got as far as its hang. */
static json_t *hang_of(const char *home, words java_arguments, const char *signature) {
    json_t *failure = NULL;
    for (int millis = 500; millis < 60000; millis *= 3) {
        failure = failure_of(home, WORDS("--runs", "1", "--timeout", text_of("%dms", millis)),
                             java_arguments);
        if (g_str_has_prefix(json_text(failure, "signature"), signature))
            break;
    }
    assert_contains(json_text(failure, "signature"), signature);
    return failure;
}

static const char *java_place(const char *method, const char *text) {
    return text_of("Mishap.%s:%u", method, line_with(SOURCE_DIR "/tests/java8/Mishap.java", text));
}

static bool is_wanted(int version) {
    if (version == 17 || version == 25 || g_test_slow())
        return true;
    g_test_skip("only with -m slow");
    return false;
}

static void test_deadlock(int version, const char *home) {
    if (!is_wanted(version))
        return;
    json_t *failure =
        hang_of(home, WORDS("Mishap", "deadlock"), "Java deadlock in Mishap.transfer:");
    expect_finding(failure, "deadlock", "saver");
    expect_finding(threads_report(WORDS(json_text(failure, "thread_dump"))), "deadlock", "saver");
}

static void test_unattachable(void) {
    json_t *failure = hang_of(BUILD_JDK, WORDS("-XX:+DisableAttachMechanism", "Mishap", "lonely"),
                              text_of("hang in %s", java_place("lonely", "MEETING.await")));
    assert_contains(keep(json_dumps(json_object_get(failure, "evidence"), 0)),
                    "gave no thread dump");
}

static void expect_crash(const char *home, words options) {
    json_t *failure = failure_of(home, options, WORDS("Mishap", "crash"));
    g_assert_cmpstr(json_text(failure, "kind"), ==, "crashed");
    g_assert_cmpstr(json_text(failure, "signature"), ==,
                    "JVM crash (unsafe_access) in Mishap.crash");
    g_assert_cmpstr(json_text(json_array_get(json_object_get(failure, "findings"), 0), "kind"), ==,
                    "unsafe_access");
    const char *log = json_text(failure, "crash_log");
    assert_contains(file_text(log), "Mishap.crash");
    g_autofree char *logs = g_path_get_dirname(log), *working_directory = g_path_get_dirname(logs);
    g_assert_cmpstr(run_command("find", working_directory, "-name", "hs_err_pid*").out, ==, "");
}

static void test_crash(int version, const char *home) {
    if (is_wanted(version))
        expect_crash(home, WORDS("--runs", "2"));
}

static void test_untraced_crash(void) {
    expect_crash(BUILD_JDK, WORDS("--runs", "2", "--no-ptrace"));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    add_test_for_each_jdk("/watchdog/jvm/deadlock", 8, test_deadlock);
    add_test_for_each_jdk("/watchdog/jvm/crash", 8, test_crash);
    g_test_add_func("/watchdog/jvm/unattachable", test_unattachable);
    g_test_add_func("/watchdog/jvm/untraced-crash", test_untraced_crash);
    return g_test_run();
}
