/* Real JVMs, brought down in each way that can be provoked, must get the right verdict. */
#include "support/jdks.h"
#include "support/verdicts.h"

#include <signal.h>
#include <stdbool.h>
#include <sys/resource.h>

#define NATIVES BUILD_DIR "/tests/libtest-natives.so"
#define DIAGNOSTIC "-XX:+UnlockDiagnosticVMOptions"
#define WIDE_REFERENCES "-XX:-UseCompressedOops"
#define OWN_NATIVE_CODE "verdict.blame=application_native"

static words dying_command(const char *home, const char *log, words arguments) {
    return concat_words(WORDS(text_of("%s/bin/java", home), text_of("-XX:ErrorFile=%s", log),
                              text_of("-XX:ReplayDataFile=%s.replay", log), "-Xmx64m",
                              "-XX:-UsePerfData", "-Dnatives=" NATIVES, "-cp", JAVA8_CLASSES),
                        arguments);
}

typedef struct death {
    const char *log, *console;
} death;

static death die(const char *home, words arguments) {
    const char *log = scratch_path("hs_err.log");
    outcome result = run_words(dying_command(home, log, arguments));
    if (!g_file_test(log, G_FILE_TEST_EXISTS))
        g_error("no crash log, and the status is %d:\n%s%s", result.status, result.out, result.err);
    return (death){log, result.out};
}

typedef struct way {
    const char *name;
    const char *arguments[12], *claims[8];
    int oldest;
    bool is_common; /* tried on every JDK in a quick run. The others are then tried on 17 alone */
} way;

static const way ways[] = {
    {"null",
     {"Die", "native-null"},
     .claims = {"verdict.kind=native_crash", OWN_NATIVE_CODE, "verdict.suspect=libtest-natives.so",
                "verdict.confidence=high", "fault_address=0x18",
                "verdict.title~wrote through a null pointer", "verdict.evidence~Die.natively"},
     .is_common = true},
    {"memcpy",
     {"Die", "native-memcpy"},
     .claims = {"verdict.kind=native_crash", OWN_NATIVE_CODE, "frame_library~libc",
                "verdict.suspect!libc."}},
    {"unmapped",
     {"Die", "native-unmapped"},
     .claims = {"access.place=unmapped", "access.address=0x123456789000"}},
    {"misaligned",
     {"Die", "native-misaligned"},
     .claims = {"access.place=misaligned", "fault_address=0x0", "verdict.title!null"},
     .is_common = true},
    {"recursion",
     {"Die", "native-recursion"},
     .claims = {"verdict.kind=stack_overflow", OWN_NATIVE_CODE, "access.place=stack_guard"}},
    {"division",
     {"Die", "native-division"},
     .claims = {"signal=SIGFPE", "verdict.title~divided by zero"}},
    {"trap",
     {"Die", "native-trap"},
     .claims = {"signal=SIGILL", "verdict.kind=native_crash", "instruction=ud2"}},
    {"function-pointer",
     {"Die", "native-function-pointer"},
     .claims = {"verdict.kind=bad_jump", OWN_NATIVE_CODE},
     .is_common = true},
    {"bad-reference",
     {"Die", "native-bad-reference"},
     .claims = {"verdict.kind=jni_misuse", OWN_NATIVE_CODE, "frame_kind=V",
                "verdict.advice~-Xcheck:jni"},
     .is_common = true},
    {"bad-field", {"Die", "native-bad-field"}, .claims = {"verdict.kind=jni_misuse"}},
    {"native-thread",
     {"Die", "native-thread"},
     .claims = {"thread_type=native", "verdict.suspect=libtest-natives.so"}},
    {"at-exit",
     {"Die", "native-at-exit"},
     .claims = {"verdict.suspect=libtest-natives.so", "verdict.evidence~was exiting"}},
    {"agent",
     {"-agentpath:" NATIVES "=die", "Die"},
     .claims = {"verdict.suspect=libtest-natives.so"}},
    {"raise",
     {"Die", "native-raise"},
     .claims = {"verdict.kind=sent_signal", OWN_NATIVE_CODE, "fault_address=-"}},
    {"unsafe-null",
     {"Die", "unsafe-null"},
     .claims = {"verdict.kind=unsafe_access", "verdict.suspect=Die.inJava", "access.place=null"}},
    {"unsafe-wild",
     {"Die", "unsafe-wild"},
     .claims = {"verdict.kind=unsafe_access", "access.place=non_canonical"},
     .is_common = true},
    {"unsafe-compiled",
     {"-Xbatch", "Die", "unsafe-compiled"},
     .claims = {"verdict.kind=unsafe_access", "frame_kind=J", "verdict.suspect=Die.peek"}},
    {"damage-serial",
     {WIDE_REFERENCES, "-XX:+UseSerialGC", "Die", "damage-then-collect"},
     .claims = {"verdict.kind=heap_corruption", "gc=serial", "gc_phase=a full collection",
                "verdict.commands~record --verify", "verdict.undecided~who did it"},
     .is_common = true},
    {"damage-parallel",
     {WIDE_REFERENCES, "-XX:+UseParallelGC", "Die", "damage-then-collect"},
     .claims = {"verdict.kind=heap_corruption", "gc=parallel"}},
    {"damage-g1",
     {WIDE_REFERENCES, "-XX:+UseG1GC", "Die", "damage-then-collect"},
     .claims = {"verdict.kind=heap_corruption", "gc=g1"}},
    {"damage-used",
     {WIDE_REFERENCES, "Die", "damage-then-use"},
     .claims = {"verdict.kind=heap_corruption"},
     .oldest = 11},
    {"full-heap",
     {"-XX:+CrashOnOutOfMemoryError", "Die", "full-heap"},
     .claims = {"error_kind=internal_error", "signal=-", "verdict.kind=java_out_of_memory",
                "verdict.cause=heap"},
     .is_common = true},
    {"full-metaspace",
     {"-XX:+CrashOnOutOfMemoryError", "-XX:MaxMetaspaceSize=10m", "Die", "full-metaspace"},
     .claims = {"verdict.cause=metaspace"}},
    {"data-limit",
     {"-Xms8m", "-Xmx1g", "-XX:+UseSerialGC", "Die", "native-use-up-data"},
     .claims = {"error_kind=native_oom", "signal=-", "verdict.cause=rlimit"},
     .oldest = 11},
    {"exception",
     {DIAGNOSTIC, "-XX:AbortVMOnException=java.lang.ArithmeticException", "Die", "exception"},
     .claims = {"verdict.kind=requested_abort", "verdict.title~java.lang.ArithmeticException"},
     .oldest = 11},
    {"safepoint",
     {"-Xbatch", "-XX:+UseSerialGC", DIAGNOSTIC, "-XX:+SafepointTimeout",
      "-XX:SafepointTimeoutDelay=100", "-XX:+AbortVMOnSafepointTimeout", "Die", "missed-safepoint"},
     .claims = {"verdict.cause=safepoint_timeout"},
     .oldest = 11},
    {"compiler",
     {"-Xcomp", "-XX:-TieredCompilation", DIAGNOSTIC, "-XX:+AbortVMOnCompilationFailure",
      "-XX:MaxNodeLimit=1000", "-XX:NodeLimitFudgeFactor=400", "Die", "exception"},
     .claims = {"verdict.kind=compiler_crash", "verdict.blame=jit", "verdict.suspect~::"},
     .oldest = 11},
    {"compiler-memory",
     {"-Xbatch", "-XX:CompileCommand=MemLimit,Die::peek,1k~crash", "Die", "unsafe-compiled"},
     .claims = {"verdict.kind=compiler_crash", "verdict.advice~exclude,Die::peek"},
     .oldest = 25,
     .is_common = true},
};

static bool is_due(int version) {
    return version == 17 || g_test_slow();
}

static void test_ways(int version, const char *home) {
    for (const way *each = ways; each < ways + G_N_ELEMENTS(ways); each++) {
        if (version < each->oldest || !(each->is_common || is_due(version)))
            continue;
        g_test_message("%s", each->name);
        json_t *log = triage_file(die(home, each->arguments).log);
        EXPECT_MEMBERS(log, text_of("jdk_major=%d", version), "os=linux", "truncated=no");
        expect_members(log, each->claims);
    }
}

static void test_changed_files(int version, const char *home) {
    const char *log =
        die(home, WORDS("Die", "truncated-mapping", scratch_path("shrinking.dat"))).log;
    EXPECT_MEMBERS(triage_file(log), "verdict.kind=mapped_file", "verdict.suspect=shrinking.dat",
                   "verdict.confidence=high");
    if (version > 8)
        return;
    log = die(home, WORDS("Die", "overwritten-jar", scratch_path("app.jar"))).log;
    EXPECT_MEMBERS(triage_file(log), "verdict.suspect=app.jar",
                   "verdict.advice~disableMemoryMapping");
}

static guint64 kernel_setting(const char *name) {
    return g_ascii_strtoull(file_text(text_of("/proc/sys/vm/%s", name)), NULL, 10);
}

static void test_map_count(int version, const char *home) {
    if (!is_due(version) || kernel_setting("max_map_count") > 300000) {
        g_test_skip("needs -m slow, and a vm.max_map_count that is soon reached");
        return;
    }
    death end = die(home, WORDS("-Xms8m", "-XX:+UseSerialGC", "Die", "native-use-up-mappings"));
    EXPECT_MEMBERS(triage_file(end.log), "verdict.cause=map_count");
}

static void test_start(G_GNUC_UNUSED int version, const char *home) {
    if (kernel_setting("overcommit_memory") == 1) {
        g_test_skip("this kernel grants any request");
        return;
    }
    death end = die(home, WORDS("-Xms20000g", "-Xmx20000g", "-XX:+UseSerialGC", "Die"));
    json_t *both = triage_files(WORDS(end.log, scratch_file("console", end.console)));
    EXPECT_MEMBERS(both, "crashes=1", "logs.0.verdict.cause=physical_memory", "logs.0.signal=-",
                   "logs.0.verdict.title~could not start", "logs.1.header_only=yes",
                   "logs.1.error_kind=native_oom");
}

static void test_kill(G_GNUC_UNUSED int version, const char *home) {
    const char *log = scratch_path("hs_err.log");
    child jvm = child_start(dying_command(home, log, WORDS("Die", "wait")));
    child_await(&jvm, "waiting");
    kill(jvm.pid, SIGBUS);
    child_finish(&jvm);
    EXPECT_MEMBERS(triage_file(log), "verdict.kind=sent_signal", "verdict.blame=host",
                   "fault_address=-");
}

static void test_scattered_damage(int version, const char *home) {
    if (!is_due(version)) {
        g_test_skip("needs -m slow");
        return;
    }
    words logs = NULL;
    for (words victim = WORDS("field", "element", "loader"); *victim; victim++) {
        death end =
            die(home, WORDS(WIDE_REFERENCES, "-XX:+UseG1GC", "-XX:+ExplicitGCInvokesConcurrent",
                            "-XX:MaxTenuringThreshold=0", "Die", "damage-old", *victim));
        logs = concat_words(logs, WORDS(end.log));
    }
    json_t *all = triage_files(logs);
    g_assert_cmpuint(json_array_size(json_object_get(all, "findings")), ==, 1);
    EXPECT_MEMBERS(all, "findings.0.kind=heap_corruption",
                   "findings.0.title~3 crashes at 3 places, all during concurrent marking",
                   "findings.0~inquest record --verify");
}

static void assert_discreet(death end) {
    const char *page = scratch_path("report.html"), *console = scratch_file("console", end.console);
    const char *reports[] = {run_inquest("crash", end.log).out,
                             run_inquest("crash", "--json", end.log, console).out,
                             run_inquest("crash", console).out,
                             (run_inquest("crash", "--html", page, end.log), file_text(page))};
    for (size_t i = 0; i < G_N_ELEMENTS(reports); i++) {
        assert_contains(reports[i], "Likeliest to blame");
        g_assert_null(strstr(reports[i], "hunter2"));
        g_assert_null(strstr(reports[i], "327265746e7568")); /* the same, in a register */
    }
}

static void test_secrets(int version, const char *home) {
    words planted = WORDS("-Dpassword=hunter2", "-agentpath:" NATIVES "=hunter2",
                          "-XX:OnError=true hunter2", "-XX:HeapDumpPath=/hunter2");
    g_setenv("JAVA_TOOL_OPTIONS", "-Dtoken=hunter2", TRUE);
    g_setenv("USERNAME", "hunter2", TRUE);
    death end = die(home, concat_words(planted, WORDS("Die", "native-text", "hunter2hunter2")));
    assert_contains(file_text(end.log), "USERNAME=hunter2");
    assert_contains(file_text(end.log), "327265746e7568");
    EXPECT_MEMBERS(triage_file(end.log), "verdict.evidence~made of text");
    assert_discreet(end);
    const char *copy = scratch_path("public.log");
    assert_status(run_inquest("crash", "--redact", copy, keep(g_path_get_dirname(end.log))), 0);
    g_assert_null(strstr(file_text(copy), "hunter2"));
    EXPECT_MEMBERS(triage_file(copy), "verdict.kind=native_crash");
    if (version >= 21) {
        end = die(home, WORDS(DIAGNOSTIC, "-XX:AbortVMOnException=java.lang.ArithmeticException",
                              "Die", "exception", "hunter2"));
        assert_contains(end.console, "hunter2");
        assert_discreet(end);
    }
    g_unsetenv("JAVA_TOOL_OPTIONS");
    g_unsetenv("USERNAME");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    add_test_for_each_jdk("/crash/ways", 8, test_ways);
    add_test_for_each_jdk("/crash/changed-files", 8, test_changed_files);
    add_test_for_each_jdk("/crash/map-count", 8, test_map_count);
    add_test_for_each_jdk("/crash/start", 8, test_start);
    add_test_for_each_jdk("/crash/kill", 8, test_kill);
    add_test_for_each_jdk("/crash/scattered-damage", 11, test_scattered_damage);
    add_test_for_each_jdk("/crash/secrets", 8, test_secrets);
    return g_test_run();
}
