/* When the JVM dies the trace survives, and when the recording fails the program does. */
#include "support/digest.h"
#include "support/jvm.h"

#include <signal.h>

enum {
    BATCH = 1000, /* as in Service.java */
    /* A trace is good up to its last second. */
    OVER_A_SECOND = 1500 * G_TIME_SPAN_MILLISECOND,
};

static child start_service(const char *trace, words arguments) {
    child service = child_start(agent_command(trace, "strict", arguments));
    child_await(&service, "ready");
    child_send_line(&service);
    child_await(&service, "served");
    g_usleep(OVER_A_SECOND);
    return service;
}

static void expect_incomplete(const char *trace) {
    g_assert_cmpint(inq_trace_status(digest_trace(trace)->trace), ==, INQ_INCOMPLETE);
    json_t *summary = outcome_json(run_inquest("summary", trace, "--json"));
    g_assert_true(json_is_false(json_object_get(summary, "complete")));
    g_assert_cmpint(json_count(summary, "events"), >, 0);
}

static void expect_what_service_did(const char *trace) {
    const digest *all = digest_trace(trace);
    expect_events(all, BATCH, INQ_ALLOC, "Service$Setting", .thread = "idle");
    expect_events(all, BATCH, INQ_ALLOC, "Service$Request", .thread = "main");
}

static void test_killed(void) {
    const char *trace = scratch_path("app.inq");
    child service = start_service(trace, WORDS("Service"));
    kill(service.pid, SIGKILL);
    assert_status(child_finish(&service), 128 + SIGKILL);
    expect_incomplete(trace);
    expect_what_service_did(trace);
}

static void test_crashed(void) {
    const char *trace = scratch_path("app.inq");
    child service = start_service(trace, WORDS("-XX:-CreateCoredumpOnCrash", "Service", "crash"));
    assert_contains(child_finish(&service).out, "SIGSEGV");
    expect_incomplete(trace);
    expect_what_service_did(trace);
}

static void test_terminated(void) {
    const char *trace = scratch_path("app.inq");
    child service = child_start(agent_command(trace, "strict,verify", WORDS("Service")));
    child_await(&service, "ready");
    kill(service.pid, SIGTERM);
    child_finish(&service);
    g_assert_cmpint(inq_trace_status(digest_trace(trace)->trace), ==, INQ_COMPLETE);
    expect_exact(trace);
}

static void test_full_heap_spares_the_reference_handler(void) {
    g_assert_cmpstr(record_java("", WORDS("-Xmx8m", "-Xmn6m", "-XX:+UseSerialGC", "FullHeap")).out,
                    ==, "true\n");
}

/* Such a JVM has no room to shut down, so it tells no agent that it is ending. */
static void test_death_by_full_heap(void) {
    const char *trace = scratch_path("app.inq");
    words program = WORDS("-Xmx16m", "-XX:+UseG1GC", "FullHeap", "die");
    assert_status(run_words(agent_command(trace, "strict", program)), 1);
    assert_contains(run_inquest("summary", trace).out, "the JVM exited");
}

/* The program must have run as if nothing had happened, and the agent must have said what did. */
static void expect_ran_on(outcome result, const char *output, const char *cause) {
    assert_status(result, 0);
    g_assert_cmpstr(result.out, ==, output);
    assert_contains(result.err, "inquest: ");
    assert_contains(result.err, cause);
}

static void test_full_disk(void) {
    const char *trace = scratch_path("app.inq");
    words program = WORDS("Churn", "2000000", "20000");
    words limited = WORDS("prlimit", "--fsize=4000000");
    outcome result = run_words(concat_words(limited, agent_command(trace, "strict", program)));
    expect_ran_on(result, plain_output(program), trace);
    expect_incomplete(trace);
}

static void expect_refusal(const char *trace, words program, const char *cause) {
    expect_ran_on(run_words(agent_command(trace, "", program)), "hello\n", cause);

    outcome strict = run_words(agent_command(trace, "strict", program));
    assert_status(strict, 2);
    assert_contains(strict.err, cause);
    g_assert_null(strstr(strict.out, "hello"));
    g_assert_false(g_file_test(trace, G_FILE_TEST_EXISTS));
}

static void test_unwritable_path(void) {
    const char *trace = scratch_path("missing/app.inq");
    expect_refusal(trace, WORDS("Hello"), trace);
}

static void test_unsupported_vm(void) {
    if (require_jvm_flags(WORDS("-zero")))
        expect_refusal(scratch_path("app.inq"), WORDS("-zero", "Hello"), "inquest: ");
}

static void test_restart_keeps_the_evidence(void) {
    const char *trace = scratch_file("app.inq", "the first JVM's trace");
    assert_status(run_words(agent_command(trace, "", WORDS("Hello"))), 0);
    g_assert_cmpstr(file_text(trace), ==, "the first JVM's trace");
    g_assert_cmpint(inq_trace_status(digest_trace(nth_trace(trace, 2))->trace), ==, INQ_COMPLETE);
}

static void test_each_jvm_of_a_script_has_a_trace(void) {
    const char *trace = scratch_path("app.inq");
    words record = WORDS(INQUEST, "record", "-o", trace, "--verify", "--");
    words script = WORDS("sh", "-c", "\"$@\" & \"$@\"; wait; exit 7", "sh");
    outcome result =
        run_words(concat_words(concat_words(record, script), java_command(WORDS("Hello"))));
    assert_status(result, 7);
    assert_contains(result.out, "hello");

    const inq_trace *first = digest_trace(trace)->trace;
    const inq_trace *second = digest_trace(nth_trace(trace, 2))->trace;
    g_assert_cmpstr(inq_trace_property(first, "pid"), !=, inq_trace_property(second, "pid"));
    expect_exact(trace);
    expect_exact(nth_trace(trace, 2));

    assert_status(run_inquest("record", "-o", trace, "--force", "true"), 0);
    g_assert_false(g_file_test(nth_trace(trace, 2), G_FILE_TEST_EXISTS));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/faults/killed", test_killed);
    g_test_add_func("/faults/crashed", test_crashed);
    g_test_add_func("/faults/terminated", test_terminated);
    g_test_add_func("/faults/full-heap", test_full_heap_spares_the_reference_handler);
    g_test_add_func("/faults/death-by-full-heap", test_death_by_full_heap);
    g_test_add_func("/faults/full-disk", test_full_disk);
    g_test_add_func("/faults/unwritable-path", test_unwritable_path);
    g_test_add_func("/faults/unsupported-vm", test_unsupported_vm);
    g_test_add_func("/faults/restart", test_restart_keeps_the_evidence);
    g_test_add_func("/faults/two-jvms", test_each_jvm_of_a_script_has_a_trace);
    return g_test_run();
}
