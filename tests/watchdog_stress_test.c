/* The watchdog as `inquest stress` uses it, mostly as an ordinary user. */
#include "support/mishaps.h"

static json_t *failure_under(words prefix, const char *mishap, words options) {
    words arguments = concat_words(options, WORDS("--runs", "4", "--", MISHAPS, mishap));
    json_t *report = stress_json(prefix, arguments, 1);
    g_assert_cmpint(json_count(report, "failures"), ==, 4);
    return only_failure(report);
}

static json_t *failure_of(const char *mishap, words options) {
    return failure_under(as_ordinary_user(), mishap, options);
}

static json_t *item(const json_t *object, const char *key, size_t index) {
    json_t *found = json_array_get(json_object_get(object, key), index);
    g_assert_nonnull(found);
    return found;
}

static const char *evidence_of(const json_t *failure) {
    return keep(json_dumps(json_object_get(failure, "evidence"), 0));
}

/* Its frames that have lines, as a signature writes them, with a space after each. */
static const char *frames_of(const json_t *stack) {
    const char *all = "";
    size_t i;
    json_t *frame;
    json_array_foreach(json_object_get(stack, "frames"), i, frame) {
        if (json_is_integer(json_object_get(frame, "line")))
            all = text_of("%s%s (%s:%d) ", all, json_text(frame, "function"),
                          (char *)keep(g_path_get_basename(json_text(frame, "file"))),
                          (int)json_count(frame, "line"));
    }
    return all;
}

static json_t *wait_for(const json_t *failure, const char *name) {
    for (size_t i = 0;; i++) {
        json_t *each = item(failure, "waits", i);
        if (g_strcmp0(json_string_value(json_object_get(each, "name")), name) == 0)
            return each;
    }
}

static void expect_deadlock(const json_t *failure) {
    g_assert_cmpstr(json_text(failure, "kind"), ==, "hung");
    g_assert_cmpstr(json_text(failure, "signature"), ==,
                    text_of("deadlock in %s and %s", mishap_place("credit", "credit waits"),
                            mishap_place("debit", "debit waits")));
    g_assert_true(json_is_true(json_object_get(failure, "proved_stuck")));
    g_assert_cmpint(json_count(failure, "lock_cycles"), ==, 1);
    json_t *first = wait_for(failure, "accounts[0].lock");
    json_t *second = wait_for(failure, "accounts[1].lock");
    g_assert_cmpint(json_count(first, "holder"), ==, json_count(second, "thread"));
    g_assert_cmpint(json_count(second, "holder"), ==, json_count(first, "thread"));
}

static void test_deadlock(void) {
    expect_deadlock(failure_of("deadlock", NULL));
    expect_deadlock(failure_under(NULL, "deadlock", NULL));
}

static void test_without_ptrace(void) {
    json_t *failure = failure_under(WORDS(MISHAPS, "without_ptrace"), "deadlock",
                                    WORDS("--show", "accounts[1].balance"));
    g_assert_cmpint(json_count(failure, "lock_cycles"), ==, 1);
    g_assert_cmpstr(json_text(wait_for(failure, "accounts[0].lock"), "kind"), ==, "mutex");
    assert_contains(evidence_of(failure), "without ptrace");
    g_assert_cmpstr(json_text(item(failure, "shown", 0), "value"), ==, "30");
}

/* Its first thread has ended, and the shell around it has none of the variables. */
static void test_lost_wake_up(void) {
    json_t *failure = only_failure(stress_json(
        as_ordinary_user(),
        WORDS("--runs", "4", "--show", "letters * 6", "--show", "/x accounts[0].balance", "--show",
              "no_such", "--", "sh", "-c", "\"$0\" lost_wake_up; exit", MISHAPS),
        1));
    const char *place = mishap_place("read_mail", "never checks for letters");
    g_assert_cmpstr(json_text(failure, "signature"), ==, text_of("hang in %s", place));
    json_t *readers = item(failure, "native_stacks", 0);
    g_assert_cmpint(json_count(readers, "thread_count"), ==, 4);
    g_assert_cmpstr(json_text(readers, "doing"), ==, "waiting for condition variable `has_mail`");
    assert_contains(frames_of(readers), place);
    g_assert_cmpstr(json_text(item(failure, "shown", 0), "value"), ==, "42");
    g_assert_cmpstr(json_text(item(failure, "shown", 1), "value"), ==, "0x46");
    assert_contains(json_text(item(failure, "shown", 2), "value"), "<gdb: No symbol \"no_such\"");
}

static void expect_crash_in_library(const json_t *failure) {
    const char *place = text_of("library_read (library.c:%u)",
                                line_with(SOURCE_DIR "/tests/mishaps/library.c", "through null"));
    g_assert_cmpstr(json_text(failure, "kind"), ==, "crashed");
    g_assert_cmpstr(json_text(failure, "signature"), ==, text_of("SIGSEGV in %s", place));
    json_t *stack = item(failure, "native_stacks", 0);
    g_assert_cmpstr(json_text(item(stack, "frames", 0), "library"), ==, "libmishaps.so");
    assert_contains(frames_of(stack),
                    text_of("%s %s", place, mishap_place("crash_in_library", "calls the library")));
    assert_contains(evidence_of(failure), "at address 0x8, through a null pointer");
}

static void test_crash_in_library(void) {
    json_t *failure =
        failure_of("crash_in_library", WORDS("--show", "place", "--show", "letters = 1"));
    expect_crash_in_library(failure);
    g_assert_cmpstr(json_text(item(failure, "shown", 0), "value"), ==, "(const int *) 0x0");
    assert_contains(json_text(item(failure, "shown", 1), "value"), "<gdb: Cannot access memory");
}

static void test_caught_crash(void) {
    json_t *failure = failure_of("caught_crash", NULL);
    expect_crash_in_library(failure);
    assert_contains(evidence_of(failure), "ended with SIGABRT");
}

static void test_abort(void) {
    json_t *failure = failure_of("failed_assertion", NULL);
    g_assert_cmpstr(json_text(failure, "signature"), ==,
                    text_of("SIGABRT in %s from %s", mishap_place("check_letters", "asserts"),
                            mishap_place("failed_assertion", "checks")));
    assert_contains(evidence_of(failure), "`letters > 0' failed");
}

static void test_static_program(void) {
    json_t *failure = only_failure(
        stress_json(NULL, WORDS("--runs", "2", "--", MISHAPS "-static", "failed_assertion"), 1));
    assert_contains(json_text(failure, "signature"),
                    mishap_place("SIGABRT in check_letters", "asserts"));
    expect_deadlock(only_failure(
        stress_json(NULL, WORDS("--runs", "2", "--", MISHAPS "-static", "deadlock"), 1)));
}

static void test_stack_overflow(void) {
    json_t *failure = failure_under(WORDS("prlimit", "--stack=2000000"), "ping", NULL);
    g_assert_cmpstr(json_text(failure, "signature"), ==, "SIGSEGV from a stack overflow in ping");
}

static void test_signal_from_outside(void) {
    g_assert_cmpstr(json_text(failure_of("killed", NULL), "signature"), ==, "SIGTERM");
}

static void test_missing_gdb(void) {
    outcome result = run_command("env", "PATH=/nonexistent", INQUEST, "stress", "--show", "letters",
                                 "--", MISHAPS, "deadlock");
    assert_status(result, 2);
    assert_contains(result.err, "--show needs gdb");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/watchdog/stress/deadlock", test_deadlock);
    g_test_add_func("/watchdog/stress/without-ptrace", test_without_ptrace);
    g_test_add_func("/watchdog/stress/lost-wake-up", test_lost_wake_up);
    g_test_add_func("/watchdog/stress/crash-in-library", test_crash_in_library);
    g_test_add_func("/watchdog/stress/caught-crash", test_caught_crash);
    g_test_add_func("/watchdog/stress/abort", test_abort);
    g_test_add_func("/watchdog/stress/static-program", test_static_program);
    g_test_add_func("/watchdog/stress/stack-overflow", test_stack_overflow);
    g_test_add_func("/watchdog/stress/signal-from-outside", test_signal_from_outside);
    g_test_add_func("/watchdog/stress/missing-gdb", test_missing_gdb);
    return g_test_run();
}
