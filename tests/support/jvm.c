#include "support/jvm.h"

/* Even the heap of a program that does nothing has more references than this. */
enum {
    FEWEST_EDGES = 5000
};

static const char *jdk_home(void) {
    const char *chosen = g_getenv("INQUEST_TEST_JDK");
    return chosen && *chosen ? chosen : BUILD_JDK;
}

const char *jdk_tool(const char *name) {
    return text_of("%s/bin/%s", jdk_home(), name);
}

int jdk_version(void) {
    static const char key[] = "JAVA_VERSION=\"";
    const char *release = file_text(text_of("%s/release", jdk_home()));
    assert_contains(release, key);
    return (int)g_ascii_strtoll(strstr(release, key) + strlen(key), NULL, 10);
}

bool require_jvm_flags(words flags) {
    if (run_words(java_command(concat_words(flags, WORDS("-version")))).status == 0)
        return true;
    g_autofree char *joined = g_strjoinv(" ", (char **)flags);
    g_test_skip_printf("this JDK %d does not start with %s", jdk_version(), joined);
    return false;
}

const char *compile_java(const char *source) {
    const char *classes = scratch_path("classes"), *programs = TEST_PROGRAMS;
    assert_status(run_command(jdk_tool("javac"), "-J-XX:TieredStopAtLevel=1", "-Xlint:all",
                              "-Werror", "-g", "-cp", programs, "-d", classes, source),
                  0);
    return text_of("%s:%s", classes, programs);
}

const char *java_agent_option(const char *class_name, const char *options) {
    const char *jar = scratch_path("agent.jar");
    const char *manifest = text_of("Premain-Class: %s\nCan-Redefine-Classes: true\n"
                                   "Can-Retransform-Classes: true\n",
                                   class_name);
    assert_status(run_command(jdk_tool("jar"), "cfm", jar, scratch_file("manifest", manifest)), 0);
    return text_of("-javaagent:%s=%s", jar, options);
}

words java_command(words arguments) {
    const char *programs = TEST_PROGRAMS;
    /* Without hsperfdata files, a killed JVM leaves nothing behind. */
    return concat_words(WORDS(jdk_tool("java"), "-XX:-UsePerfData",
                              text_of("-XX:ErrorFile=%s", scratch_path("hs_err.log")),
                              text_of("-Djava.library.path=%s/tests", BUILD_DIR), "-cp", programs),
                        arguments);
}

const char *plain_output(words arguments) {
    outcome result = run_words(java_command(arguments));
    assert_status(result, 0);
    g_assert_cmpstr(result.out, !=, "");
    return result.out;
}

words agent_command(const char *trace, const char *options, words arguments) {
    const char *agent =
        text_of("-agentpath:%s=output=%s%s%s", AGENT, trace, *options ? "," : "", options);
    return java_command(concat_words(WORDS(agent), arguments));
}

const char *nth_trace(const char *trace, int n) {
    int stem = (int)(strlen(trace) - strlen(".inq"));
    return n == 1 ? trace : text_of("%.*s.%d.inq", stem, trace, n);
}

recording record_java(const char *options, words arguments) {
    const char *trace = scratch_path("app.inq");
    const char *strict = *options ? text_of("strict,%s", options) : "strict";
    outcome result = run_words(agent_command(trace, strict, arguments));
    assert_status(result, 0);
    return (recording){.trace = trace, .out = result.out, .err = result.err};
}

json_t *verify_trace(const char *trace) {
    outcome result = run_inquest("verify", trace, "--json");
    json_t *verdict = outcome_json(result);
    assert_status(result, json_count(verdict, "mismatches") > 0);
    return verdict;
}

static json_int_t continuation_tails(const json_t *verdict) {
    size_t i;
    json_t *kept;
    json_array_foreach(json_object_get(verdict, "kept_by_vm"), i, kept) {
        if (g_str_equal(json_text(kept, "class"), "jdk.internal.vm.Continuation"))
            return json_count(kept, "edges");
    }
    return 0;
}

json_t *expect_exact(const char *trace) {
    return expect_exact_while_parked(trace, 0);
}

json_t *expect_exact_while_parked(const char *trace, int virtual_threads) {
    json_t *verdict = verify_trace(trace);
    json_int_t edges = json_count(verdict, "edges_checked");
    json_int_t tails =
        MIN(continuation_tails(verdict), virtual_threads * json_count(verdict, "checkpoints"));
    if (json_count(verdict, "mismatches") > 0 || edges < FEWEST_EDGES ||
        (json_count(verdict, "vm_owned") - tails) * 100 >= edges ||
        json_count(verdict, "vm_owned_in_application") > 0) {
        g_test_message("%s", run_inquest("verify", trace).out);
        g_test_fail_printf("%s is not exact", trace);
    }
    return verdict;
}

recording expect_faithful(const char *options, words arguments) {
    recording run = record_java(*options ? text_of("verify,%s", options) : "verify", arguments);
    g_assert_cmpstr(run.out, ==, plain_output(arguments));
    if (!json_is_true(json_object_get(expect_exact(run.trace), "complete")))
        g_test_fail_printf("the recording stopped early: %s", run.err);
    return run;
}
