/* Recording beside others who reach into the VM: Java agents and native threads. */
#include "support/digest.h"
#include "support/jvm.h"

/* The agent sees classes as they were compiled, and the code that it adds is recorded. */
static void test_weaving(gconstpointer retransforms) {
    const char *jar = scratch_path("weaver.jar");
    const char *manifest =
        scratch_file("manifest", "Premain-Class: Weaver\nCan-Retransform-Classes: true\n");
    assert_status(run_command(jdk_tool("jar"), "cfm", jar, manifest), 0);

    const char *option = text_of("-javaagent:%s=%s", jar, (const char *)retransforms);
    recording run = expect_faithful("", WORDS(option, "Weaver"));
    g_assert_cmpstr(run.out, ==, "true true\n");
    expect_events(digest_trace(run.trace), 1, INQ_ALLOC, "Weaver$Note",
                  .site = "Weaver$Plain.run:*");
}

static void test_native_thread(void) {
    g_assert_cmpstr(expect_faithful("", WORDS("Attach")).out, ==, "true\n");
}

static void test_flight_recorder(void) {
    const char *option = text_of("-XX:StartFlightRecording=filename=%s", scratch_path("app.jfr"));
    expect_faithful("", WORDS(option, "-Xlog:jfr+startup=off", "Hello"));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/other-agents/transformer", "false", test_weaving);
    g_test_add_data_func("/other-agents/retransformer", "true", test_weaving);
    g_test_add_func("/other-agents/native-thread", test_native_thread);
    g_test_add_func("/other-agents/flight-recorder", test_flight_recorder);
    return g_test_run();
}
