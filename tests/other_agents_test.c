/* Recording beside others who reach into the VM: Java agents and native threads. */
#include "support/digest.h"
#include "support/jvm.h"

/* The agent sees classes as they were compiled, and the code that it adds is recorded. */
static void test_weaving(gconstpointer retransforms) {
    const char *option = java_agent_option("Weaver", retransforms);
    recording run = expect_faithful("", WORDS(option, "Weaver"));
    g_assert_cmpstr(run.out, ==, "true true\n");
    expect_events(digest_trace(run.trace), 1, INQ_ALLOC, "Weaver$Note",
                  .site = "Weaver$Plain.run:*");
}

static void test_native_thread(void) {
    g_assert_cmpstr(expect_faithful("", WORDS("Attach")).out, ==, "true\n");
}

static void test_hashing_beside_the_agent(void) {
    g_assert_cmpstr(record_java("", WORDS("SharedHashes")).out, ==, "0\n");
}

static void test_flight_recorder(void) {
    const char *option = text_of("-XX:StartFlightRecording=filename=%s", scratch_path("app.jfr"));
    expect_faithful("", WORDS(option, "-Xlog:jfr+startup=off", "Hello"));
}

static void test_jacoco(void) {
    const char *jar = "/usr/share/java/org.jacoco.agent.jar", *directory = scratch_path("");
    if (!g_file_test(jar, G_FILE_TEST_EXISTS) || jdk_version() > 17) {
        g_test_skip("this needs libjacoco-java, which cannot read the classes of JDKs after 17");
        return;
    }
    assert_status(run_command("env", "-C", directory, jdk_tool("jar"), "xf", jar), 0);
    const char *option = text_of("-javaagent:%s/jacocoagent.jar=destfile=%s/counts,includes=Churn*",
                                 directory, directory);
    recording run = expect_faithful("verify=60000", WORDS(option, "Churn", "1000", "100"));
    assert_status(run_command("grep", "--quiet", "Churn", text_of("%s/counts", directory)), 0);
    g_assert_cmpuint(count_events(digest_trace(run.trace), INQ_ALLOC, "org.jacoco.*"), >, 0);
}

#define JDWP "-agentlib:jdwp=transport=dt_socket,server=y,address=127.0.0.1:0"

static const char *await_port(child *patient) {
    child_await(patient, "\n");
    return g_strchomp(strrchr((char *)file_text(patient->out_path), ':') + 2);
}

/* Returns what the debugger saw. */
static const char *debug(words command) {
    child patient = child_start(command);
    const char *seen = plain_output(WORDS("Debugger", await_port(&patient)));
    outcome result = child_finish(&patient);
    assert_status(result, 0);
    assert_contains(result.out, "fever pill\n");
    return seen;
}

/* One checkpoint, at the end: a debugger that attaches during one stops the recording. */
static void test_debugger(gconstpointer level) {
    words program = WORDS(JDWP, "Debugger$Patient");
    const char *trace = scratch_path("app.inq"),
               *options = text_of("strict,verify=60000,level=%s", (const char *)level);
    static const char *unrecorded;
    if (!unrecorded)
        unrecorded = debug(java_command(program));
    g_assert_cmpstr(debug(agent_command(trace, options, program)), ==, unrecorded);
    expect_exact(trace);
}

/* Checkpoints follow so closely that the debugger suspends the agent's thread in some. Its own
 * agent comes first, so that it attaches before any. */
static outcome pester(const char *trace, const char *options, const char *action) {
    child waiter =
        child_start(concat_words(WORDS("env", "JAVA_TOOL_OPTIONS=" JDWP),
                                 agent_command(trace, options, WORDS("Debugger$Waiter"))));
    plain_output(WORDS("Debugger", await_port(&waiter), action));
    outcome result = child_finish(&waiter);
    assert_status(result, 0);
    assert_contains(result.out, "dismissed pill 39\n");
    return result;
}

static void test_debugger_edits_in_a_pause(void) {
    const char *trace = scratch_path("app.inq");
    pester(trace, "strict,verify=1", "edit");
    g_assert_cmpint(json_count(expect_exact(trace), "void_checkpoints"), >, 0);
}

static void test_debugger_runs_java_in_a_pause(void) {
    const char *trace = scratch_path("app.inq");
    assert_contains(pester(trace, "strict,verify=1,level=frames", "ask").err,
                    "recording stopped: a debugger");
    assert_contains(run_inquest("summary", trace).out, "a debugger");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/other-agents/transformer", "false", test_weaving);
    g_test_add_data_func("/other-agents/retransformer", "true", test_weaving);
    g_test_add_func("/other-agents/native-thread", test_native_thread);
    g_test_add_func("/other-agents/hashes", test_hashing_beside_the_agent);
    g_test_add_func("/other-agents/flight-recorder", test_flight_recorder);
    g_test_add_func("/other-agents/jacoco", test_jacoco);
    g_test_add_data_func("/other-agents/debugger/heap", "heap", test_debugger);
    g_test_add_data_func("/other-agents/debugger/frames", "frames", test_debugger);
    g_test_add_func("/other-agents/debugger/edits", test_debugger_edits_in_a_pause);
    g_test_add_func("/other-agents/debugger/runs-java", test_debugger_runs_java_in_a_pause);
    return g_test_run();
}
