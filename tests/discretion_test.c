/* The program cannot tell that it is recorded, and the trace tells none of its secrets. */
#include "support/digest.h"
#include "support/jvm.h"

static void test_program_sees_no_difference(gconstpointer level) {
    const char *plain = plain_output(WORDS("Mirror"));
    assert_contains(plain, "Cannot assign field \"next\" because \"local\" is null");
    recording run = record_java(text_of("verify,level=%s", (const char *)level), WORDS("Mirror"));
    if (!g_str_equal(run.out, plain)) {
        outcome diff =
            run_command("diff", scratch_file("plain", plain), scratch_file("recorded", run.out));
        g_test_message("%s", diff.out);
        g_test_fail();
    }
    g_assert_cmpstr(run.err, ==, "");
    expect_exact(run.trace);
}

static void test_trace_holds_no_secret(void) {
    g_setenv("PASSWORD", "hunter2-environment", true);
    recording run =
        record_java("verify", WORDS("-Dpassword=hunter2-property", "Secrets", "hunter2-argument"));
    g_assert_cmpstr(run.out, ==,
                    "hunter2-constant\nhunter2-argument\nhunter2-property\nhunter2-environment\n");

    const char *texts = digest_trace(run.trace)->texts->str;
    assert_contains(texts, "Secrets.java");
    g_assert_null(strstr(texts, "hunter2"));
    g_assert_null(strstr(texts, "PASSWORD"));
    assert_status(run_command("grep", "--quiet", "--text", "hunter2", run.trace), 1);
}

static void test_every_class_passes_the_verifier(gconstpointer level) {
    words program = WORDS("-Xverify:all", "LinkAll", WORKLOADS);
    recording run = record_java(text_of("level=%s", (const char *)level), program);
    g_assert_cmpstr(run.out, ==, plain_output(program));
    g_assert_null(strstr(run.out, "rejected"));
    g_assert_cmpint(g_ascii_strtoll(strrchr(run.out, ' '), NULL, 10), >, 12000);

    /* A class that was left as it came would pass too. Only a few giant tables may be. */
    const char *left_alone = inq_gap_name(INQ_GAP_METHOD);
    g_assert_cmpuint(count_events(digest_trace(run.trace), INQ_GAP, .reason = left_alone), <, 20);
}

static void test_classes_that_the_jvm_never_verifies(gconstpointer level) {
    if (jdk_version() < 25) {
        g_test_skip("the class file API needs JDK 25");
        return;
    }
    const char *classes = compile_java(SOURCE_DIR "/tests/java25/VerifyCore.java");
    recording run = record_java(
        text_of("level=%s", (const char *)level),
        WORDS("-Xverify:all", java_agent_option("VerifyCore", ""), "-cp", classes, "Hello"));
    for (words name = WORDS("Object", "Class", "String", "Throwable"); *name; name++)
        assert_contains(run.out, text_of("java/lang/%s rewritten []\n", *name));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/discretion/trace-holds-no-secret", test_trace_holds_no_secret);
    for (words level = WORDS("heap", "frames"); *level; level++) {
        g_test_add_data_func(text_of("/discretion/%s/no-difference", *level), *level,
                             test_program_sees_no_difference);
        g_test_add_data_func(text_of("/discretion/%s/verifier", *level), *level,
                             test_every_class_passes_the_verifier);
        g_test_add_data_func(text_of("/discretion/%s/verifier-of-core-classes", *level), *level,
                             test_classes_that_the_jvm_never_verifies);
    }
    return g_test_run();
}
