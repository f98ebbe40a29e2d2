/* `inquest bisect jvm`, on real JVMs that run tests/java8/Fickle.java. */
#include "bisect/jvm/trials.h"
#include "support/hs_err.h"
#include "support/jdks.h"
#include "support/verdicts.h"

#define FICKLE "-cp", JAVA8_CLASSES, "Fickle"

/* In a directory of its own, which must stay empty. */
static json_t *bisect(int status, words arguments) {
    const char *directory = keep(g_path_get_dirname(scratch_path("unused")));
    outcome result = run_words(
        concat_words(WORDS("env", "-C", directory, INQUEST, "bisect", "jvm", "--json"), arguments));
    assert_status(result, status);
    g_assert_cmpstr(run_command("ls", directory).out, ==, "");
    return outcome_json(result);
}

static const char *java_of(const char *home) {
    return text_of("%s/bin/java", home);
}

#define BISECT(home, ...) bisect(0, WORDS("--", java_of(home), __VA_ARGS__))

static void expect_fast_throw(const json_t *found) {
    EXPECT_MEMBERS(found, "needs=jit", "compiler=C2", "methods=Fickle.lengthOf",
                   "workarounds.0.options=-XX:-OmitStackTraceInFastThrow",
                   "workarounds.1.options=-XX:CompileCommand=exclude,Fickle::lengthOf",
                   "findings.0.evidence~no bug");
}

/* The script hides the JVM's output and options. The pattern is also in the options that we add. */
static void test_script(void) {
    const char *script = text_of(
        "%s -Xbatch -XX:+OmitStackTraceInFastThrow -cp %s Fickle fast-throw 2>&1 | cut -c1-300",
        java_of(BUILD_JDK), JAVA8_CLASSES);
    expect_fast_throw(bisect(0, WORDS("--match", "Error|Exception", "--", "sh", "-c", script)));
}

static void test_fast_throw(G_GNUC_UNUSED int version, const char *home) {
    json_t *found = BISECT(home, "-Xbatch", FICKLE, "fast-throw");
    expect_fast_throw(found);
    EXPECT_MEMBERS(found, "trials!skipped"); /* so the JVM took every option */
}

static void test_hoisting(G_GNUC_UNUSED int version, const char *home) {
    EXPECT_MEMBERS(BISECT(home, FICKLE, "hoisting"), "compiler=C2", "methods=Fickle.spin",
                   "inlined=Fickle.isStopped", "workarounds~exclude,Fickle::spin",
                   "workarounds~dontinline,Fickle::isStopped");
}

static void test_collector(G_GNUC_UNUSED int version, const char *home) {
    EXPECT_MEMBERS(BISECT(home, "-Xmx64m", "-XX:+UseParallelGC", FICKLE, "big-array"),
                   "needs=collector", "collector=Parallel",
                   "workarounds.0.options=-XX:-UseParallelGC\n-XX:+UseG1GC",
                   "findings.0.evidence~It fails with Serial");
}

static void test_unsafe(G_GNUC_UNUSED int version, const char *home) {
    EXPECT_MEMBERS(BISECT(home, "-Xmx64m", FICKLE, "narrow-reference"), "needs=runtime",
                   "findings.0.title~compressed references",
                   "workarounds.0.options=-XX:-UseCompressedOops");
}

static void test_users_option(G_GNUC_UNUSED int version, const char *home) {
    json_t *found =
        BISECT(home, "-XX:+AlwaysPreTouch", "-Xmx32m", "-XX:+DisableExplicitGC",
               "-XX:MaxTenuringThreshold=3", "-Dpassword=hunter2", FICKLE, "collection");
    EXPECT_MEMBERS(found, "needs=option",
                   "findings.0.title=The failure needs -XX:+DisableExplicitGC");
    g_assert_null(strstr(keep(json_dumps(found, 0)), "hunter2"));
}

static void test_compiler_crash(G_GNUC_UNUSED int version, const char *home) {
    json_t *found = BISECT(home, "-Xbatch", "-XX:+UnlockDiagnosticVMOptions",
                           "-XX:+AbortVMOnCompilationFailure",
                           "-XX:CompileCommand=option,Fickle::sized,intx,MaxNodeLimit,60", FICKLE,
                           "negative-capacity");
    EXPECT_MEMBERS(found, "compiler=C2", "failure~SIGABRT", "methods=Fickle.sized",
                   "workarounds~exclude,Fickle::sized");
}

static void test_no_part(void) {
    EXPECT_MEMBERS(bisect(1, WORDS("--", java_of(BUILD_JDK), FICKLE, "always")), "needs=-",
                   "findings.0.kind=needs_no_part", "workarounds=");
}

/* JDK-8271459, which 11.0.1 has. */
static void test_miscompile(void) {
    const char *home = g_getenv("INQUEST_JDK11_0_1");
    if (!home) {
        g_test_skip("INQUEST_JDK11_0_1 is not set");
        return;
    }
    EXPECT_MEMBERS(BISECT(home, "-Xbatch", FICKLE, "negative-capacity"), "compiler=C2",
                   "methods=Fickle.sized", "workarounds.0.options=-XX:-OptimizeStringConcat");
}

/* For faults that no JVM here has. A real one is surveyed, and then `has` decides by the options.
 */
static json_t *bisect_pretence(int status, const char *decision) {
    return bisect(status,
                  WORDS("--", "sh", "-c",
                        text_of("has() { case $_JAVA_OPTIONS in *$1*) ;; *) false; esac; }\n"
                                "has PrintFlagsFinal && %s -XX:+UseG1GC -version; { %s; } || { "
                                "echo wrong; false; }",
                                java_of(BUILD_JDK), decision)));
}

static void test_pretences(void) {
    EXPECT_MEMBERS(bisect_pretence(0, "has -Xint || has -TieredCompilation"), "compiler=C1",
                   "methods=", "workarounds.0.options=-XX:-TieredCompilation");
    EXPECT_MEMBERS(bisect_pretence(0, "has -Xint || has -InlineUnsafeOps"), "compiler=any",
                   "workarounds.0.options=-XX:+UnlockDiagnosticVMOptions\n-XX:-InlineUnsafeOps");
    EXPECT_MEMBERS(bisect_pretence(0, "has -UseTLAB && has +UseSerialGC"), "needs=runtime",
                   "findings.0.title=The failure needs thread-local allocation or G1");
    EXPECT_MEMBERS(bisect_pretence(0, "has -UseG1GC || has -G1UseAdaptiveIHOP"),
                   "findings.0.title=The failure needs the G1 collector",
                   "workarounds.0.options=-XX:-G1UseAdaptiveIHOP");
    EXPECT_MEMBERS(
        bisect_pretence(1, "has -Xint && echo Error occurred during initialization of VM; false"),
        "needs=-", "experiments~skipped");
}

static void test_options_end(void) {
    static const struct {
        const char *command;
        unsigned end;
    } cases[] = {
        {"java Main -Xmx1g", 1},       {"/jdk/bin/java -cp a -Xint Main", 4},
        {"java -Xint -jar a.jar", 2},  {"java -jar -Xint a.jar", 3},
        {"java -p a -m b/c -Xint", 3}, {"java --add-opens a/b=c --module=d", 3},
        {"java @options Main", 0},     {"java -cp", 0},
        {"run-java Main", 0},
    };
    g_unsetenv("_JAVA_OPTIONS");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_assert_cmpuint(vm_options_end(keep(g_strsplit(cases[i].command, " ", -1))), ==,
                         cases[i].end);
}

static void test_failure_goes_away(void) {
    const char *script = text_of("[ -e %1$s ] || { case $_JAVA_OPTIONS in *PrintFlagsFinal*) %2$s "
                                 "-version; :>%1$s; esac; false; }",
                                 scratch_path("cured"), java_of(BUILD_JDK));
    outcome result = run_inquest("bisect", "jvm", "--any-failure", "--", "sh", "-c", script);
    assert_status(result, 2);
    assert_contains(result.err, "no longer fails");
}

static void test_no_jvm(void) {
    outcome result = run_inquest("bisect", "jvm", "--", "false");
    assert_status(result, 2);
    assert_contains(result.err, "starts no HotSpot JVM");
    EXPECT_MEMBERS(bisect(1, WORDS("--runs", "3", "--", "true")), "findings.0.kind=bad_passes");
}

/* Each group's switches together must be taken, in full, and must show in the flags. */
static void test_switches(int version, const char *home) {
    const char *log = scratch_path("vm.log");
    const char *survey =
        text_of("_JAVA_OPTIONS=" VM_SURVEY_OPTIONS
                " -XX:+UnlockExperimentalVMOptions -XX:+PrintFlagsFinal -XX:LogFile=%s",
                log);
    assert_status(run_command("env", survey, java_of(home), "-version"), 0);
    g_autoptr(vm_survey) jvm = vm_survey_read(keep(g_path_get_dirname(log)));
    assert_contains(jvm->version, version == 8 ? "1.8." : text_of("%d", version));
    for (vm_group group = VM_PARTS; group <= VM_JIT_BROADLY; group++) {
        g_autoptr(GArray) switches = vm_switches_of(jvm, group);
        g_assert_cmpuint(switches->len, >=, 3);
        g_autofree char *all = NULL;
        for (guint i = 0; i < switches->len; i++)
            all = vm_options_join(all, g_array_index(switches, vm_switch, i).options);
        outcome result = run_command("env", text_of("_JAVA_OPTIONS=%s", all), java_of(home),
                                     "-XX:+PrintFlagsFinal", "-version");
        assert_status(result, 0);
        assert_contains(result.err, text_of("Picked up _JAVA_OPTIONS: %s\n", all));
        if (group == VM_C2_LOOPS) {
            g_autoptr(GHashTable) flags = vm_flags_read(result.out);
            g_assert_cmpstr(((vm_flag *)g_hash_table_lookup(flags, "UseSuperWord"))->value, ==,
                            "false");
        }
    }
}

static void test_crash_advice(void) {
    static const char *const cases[][2] = {
        {"", "..."},
        {"jvm_args: -Xmx2g -XX:+UseG1GC\njava_command: app.jar\n",
         "-Xmx2g -XX:+UseG1GC -jar app.jar"},
        {"jvm_args: -XX:MaxNodeLimit=90 -Dkey=hunter2 -javaagent:a.jar=hunter2 "
         "-XX:OnError=hunter2\n"
         "java_command: a.Main --key hunter2\n",
         "-XX:MaxNodeLimit=90 ... -cp ... a.Main ..."},
        {"java_command: /home/hunter2/app.jar hunter2\n", "-jar .../app.jar ..."},
        {"java_command: C:\\hunter2 files\\app.jar\n", "..."},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *log = text_of(SEGV JVM FRAME("J 12 c2 a.B.m()V (5 bytes) @ " PC " [" PC "+0x0]")
                                      JAVA_THREAD("Java") FAULT_AT("0x0000000000000008") PROCESS
                                  "VM Arguments:\n%s" END,
                                  cases[i][0]);
        EXPECT_MEMBERS(triage_file(scratch_file("hs_err.log", log)), "verdict.kind=compiled_code",
                       text_of("verdict.commands=inquest bisect jvm -- java %s", cases[i][1]));
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_setenv("XDG_CACHE_HOME", scratch_path("a cache"), TRUE);
    g_test_add_func("/bisect-jvm/script", test_script);
    g_test_add_func("/bisect-jvm/options-end", test_options_end);
    g_test_add_func("/bisect-jvm/no-jvm", test_no_jvm);
    g_test_add_func("/bisect-jvm/crash-advice", test_crash_advice);
    if (g_test_slow()) {
        add_test_for_each_jdk("/bisect-jvm/switches", 8, test_switches);
        add_test_for_each_jdk("/bisect-jvm/fast-throw", 8, test_fast_throw);
        add_test_for_each_jdk("/bisect-jvm/collector", 8, test_collector);
        add_test_for_each_jdk("/bisect-jvm/unsafe", 8, test_unsafe);
        add_test_for_each_jdk("/bisect-jvm/users-option", 8, test_users_option);
        add_test_for_each_jdk("/bisect-jvm/compiler-crash", 11, test_compiler_crash);
        add_test_for_each_jdk("/bisect-jvm/hoisting", 8, test_hoisting);
        g_test_add_func("/bisect-jvm/pretences", test_pretences);
        g_test_add_func("/bisect-jvm/failure-goes-away", test_failure_goes_away);
        g_test_add_func("/bisect-jvm/no-part", test_no_part);
        g_test_add_func("/bisect-jvm/miscompile", test_miscompile);
    }
    return g_test_run();
}
