/* `inquest jit` on the logs of real JVMs, checked against what those JVMs say in other ways. */
#include "support/jdks.h"
#include "support/jit_logs.h"
#include "workloads.h"

#include <glib/gstdio.h>
#include <signal.h>

#define TOUR SOURCE_DIR "/tests/java8/JitTour.java"
#define LOGGING "-XX:+UnlockDiagnosticVMOptions", "-XX:+LogCompilation"
#define NULL_STORM "-Xbatch", "-XX:-OmitStackTraceInFastThrow", "NullStorm", "3000"
#define WORKLOADS BUILD_DIR "/bench/workloads.jar"

static words java(const char *home, words arguments) {
    return concat_words(WORDS(text_of("%s/bin/java", home), "-cp", JAVA8_CLASSES), arguments);
}

static json_t *launch(const char *home, words arguments) {
    return jit_json_of(concat_words(WORDS("--"), java(home, arguments)));
}

static const char *count_of(const char *text, const char *part) {
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return text_of("%d", count);
}

static const char *marked_line(const char *marker) {
    const char *source = file_text(TOUR);
    return count_of(text_of("\n%.*s", (int)(strstr(source, marker) - source), source), "\n");
}

static void check_oracles(int version, json_t *result, const char *printed, const char *traps) {
    assert_jit_value(result, "made_not_entrant", count_of(printed, "made not entrant"));
    assert_jit_value(result, "native_wrappers", count_of(printed, "(native)"));
    g_assert_cmpint(json_count(result, "nmethods"), ==,
                    json_count(json_at(result, "tasks"), "succeeded") +
                        json_count(result, "native_wrappers"));
    g_assert_cmpint(json_count(result, "made_not_entrant"), >, 10);
    if (version >= 21)
        assert_jit_value(result, "traps_fired", count_of(file_text(traps), "\n"));
}

static void check_findings(json_t *result) {
    g_assert_null(jit_finding(result, "deopt_storm"));
    assert_jit_value(jit_row(result, "findings", "method", "JitTour.setting"), "cause",
                     "dependency");
    assert_jit_value(jit_finding(result, "not_inlined"), "method", "JitTour.tooBig");
    assert_jit_value(jit_finding(result, "hot_throw"), "method", "JitTour.divide");
    assert_jit_value(jit_finding(result, "megamorphic"), "method", "JitTour.apply");
    assert_jit_value(jit_finding(result, "megamorphic"), "line", marked_line("@apply"));
}

static void check_life(const char *log) {
    json_t *method = json_at(
        jit_json(log, "--method", "JitTour.local", "--classpath", JAVA8_CLASSES), "methods.0");
    assert_jit_value(method, "history.0.event", "queued");
    assert_jit_value(method, "history.1.event", "compiled");
    assert_contains(json_string_value(
                        json_at(jit_row(method, "history", "event", "made not entrant"), "detail")),
                    "normal");
    json_t *best = jit_row(method, "compilations", "compiler", "C2");
    assert_jit_value(best, "intrinsics", "[\"java.lang.Integer.bitCount\"]");
    assert_jit_value(best, "inline_tree.0.children.0.method", "java.lang.Object.<init>");
    assert_jit_value(jit_row(best, "remarks", "what", "allocation removed"), "line",
                     marked_line("@allocation"));
    g_assert_nonnull(jit_row(best, "remarks", "what", "lock removed"));
}

static void test_tour(int version, const char *home) {
    const char *log = scratch_path("jit.log"), *traps = scratch_path("traps.txt");
    words flags =
        WORDS(LOGGING, text_of("-XX:LogFile=%s", log), "-Xbatch", "-XX:+PrintCompilation",
              version >= 21 ? text_of("-Xlog:deoptimization=debug:file=%s", traps) : NULL);
    outcome run = run_words(java(home, concat_words(flags, WORDS("JitTour", "4", "12"))));
    assert_status(run, 0);
    json_t *result = jit_json(log, "--classpath", JAVA8_CLASSES);
    check_oracles(version, result, run.out, traps);
    check_findings(result);
    check_life(log);
}

static void assert_storm(json_t *result, const char *method, const char *cause) {
    assert_jit_value(result, "findings.0.kind", "deopt_storm");
    assert_jit_value(result, "findings.0.method", method);
    assert_jit_value(result, "findings.0.cause", cause);
}

static void test_null_storm(G_GNUC_UNUSED int version, const char *home) {
    json_t *result = launch(home, WORDS(NULL_STORM));
    assert_storm(result, "NullStorm.length", "hot_exception");
    g_assert_null(strstr(keep(json_dumps(result, 0)), "Likely"));
}

static void test_branch_storm(G_GNUC_UNUSED int version, const char *home) {
    json_t *result = launch(home, WORDS("-Xbatch", "BranchStorm"));
    assert_storm(result, "BranchStorm.sum", "recompile_limit");
    assert_jit_value(result, "findings.0.culprit", "BranchStorm.cell");
}

/* The JVM may well die of it. */
static void test_full_cache(G_GNUC_UNUSED int version, const char *home) {
    words command =
        java(home, WORDS("-Xcomp", "-XX:TieredStopAtLevel=3", "-XX:ReservedCodeCacheSize=2500k",
                         "-XX:-UseCodeCacheFlushing", "JitTour", "1", "0"));
    outcome result = run_words(concat_words(WORDS(INQUEST, "jit", "--json", "--"), command));
    assert_jit_value(outcome_json(result), "findings.0.kind", "code_cache_full");
}

static void test_remedies_work(void) {
    assert_jit_value(launch(BUILD_JDK, WORDS("-Xbatch", "NullStorm", "3000")), "healthy", "true");
    assert_jit_value(
        launch(BUILD_JDK,
               WORDS("-Xbatch", "-XX:CompileCommand=dontinline,BranchStorm::cell", "BranchStorm")),
        "healthy", "true");
    assert_jit_value(
        launch(BUILD_JDK, WORDS("-Xbatch", "-XX:PerMethodRecompilationCutoff=10000",
                                "-XX:PerBytecodeRecompilationCutoff=10000", "BranchStorm")),
        "healthy", "true");
}

static void test_running_and_killed(void) {
    const char *log = scratch_path("jit.log");
    child jvm = child_start(java(BUILD_JDK, WORDS(LOGGING, text_of("-XX:LogFile=%s", log),
                                                  "-Xbatch", "JitTour", "4", "0", "wait")));
    child_await(&jvm, "waiting");
    json_t *running = jit_json(log);
    kill(jvm.pid, SIGKILL);
    child_finish(&jvm);
    json_t *killed = jit_json(log);
    g_autoptr(GRegex) side_file = g_regex_new("filename='(.*?)'", 0, 0, NULL);
    g_auto(GStrv) parts = g_regex_split(side_file, file_text(log), 0);
    for (char **part = parts; part[0] && part[1]; part += 2)
        g_remove(part[1]);
    assert_jit_value(running, "complete", "false");
    assert_jit_value(jit_finding(running, "megamorphic"), "method", "JitTour.apply");
    assert_jit_value(jit_finding(killed, "megamorphic"), "method", "JitTour.apply");
}

static void test_crashed(void) {
    const char *log = scratch_path("jit.log");
    child jvm =
        child_start(java(BUILD_JDK, WORDS(LOGGING, text_of("-XX:LogFile=%s", log), "-Xbatch",
                                          "-XX:-CreateCoredumpOnCrash",
                                          text_of("-XX:ErrorFile=%s", scratch_path("hs_err.log")),
                                          "JitTour", "4", "0", "wait")));
    child_await(&jvm, "waiting");
    kill(jvm.pid, SIGSEGV);
    child_await(&jvm, "A fatal error");
    child_finish(&jvm);
    assert_jit_value(jit_finding(jit_json(log), "megamorphic"), "method", "JitTour.apply");
}

static void test_script_and_compare(void) {
    const char *old = scratch_path("old run.log"), *same = scratch_path("same.log"),
               *now = scratch_path("now.log");
    const char *const runs[][2] = {{old, "1"}, {same, "1"}, {now, "4"}};
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++)
        jit_json_of(concat_words(WORDS("-o", runs[i][0], "--", "env"),
                                 java(BUILD_JDK, WORDS("-Xbatch", "JitTour", runs[i][1], "0"))));
    assert_jit_value(jit_json(same, "--compare", old), "regressions", "0");
    json_t *result = jit_json(now, "--compare", old);
    assert_jit_value(result, "regressions", "1");
    assert_jit_value(jit_finding(result, "inlining_lost"), "caller", "JitTour.apply");

    const char *jar = scratch_path("tour.jar");
    assert_status(run_command(BUILD_JDK "/bin/jar", "cf", jar, "-C", JAVA8_CLASSES, "."), 0);
    const char *all_jars = text_of("%s/*", (char *)keep(g_path_get_dirname(jar)));
    assert_jit_value(jit_json(now, "--top", "megamorphic", "--classpath", all_jars), "top.0.line",
                     marked_line("@apply"));
    assert_jit_value(jit_json(now, "--top", "intrinsics"), "top.0.intrinsic", "_bitCount_i");
    g_assert_nonnull(
        jit_row(jit_json(now, "--top", "allocations"), "top", "detail", "JitTour$Point"));
    g_assert_nonnull(
        jit_row(jit_json(now, "--top", "inline-failures"), "top", "reason", "hot method too big"));
}

static void test_flight_recording(void) {
    const char *recording = scratch_path("storm.jfr");
    assert_status(
        run_words(java(BUILD_JDK, WORDS(text_of("-XX:StartFlightRecording=filename=%s", recording),
                                        NULL_STORM))),
        0);
    outcome json = run_command(BUILD_JDK "/bin/jfr", "print", "--json", "--events",
                               "jdk.Deoptimization", recording);
    json_t *result = jit_json(scratch_file("storm.json", json.out));
    assert_storm(result, "NullStorm.length", "hot_exception");
    assert_jit_value(result, "traps_fired", count_of(json.out, "\"jdk.Deoptimization\""));
    assert_contains(run_inquest("jit", recording).err, "jfr print --json");
}

static void test_graal(void) {
    const char *home = g_getenv("INQUEST_JDK11");
    words flags = WORDS("-XX:+UnlockExperimentalVMOptions", "-XX:+UseJVMCICompiler",
                        "-XX:-TieredCompilation");
    if (!g_test_slow() || !home ||
        !strstr(run_words(java(home, WORDS("--list-modules"))).out, "jdk.internal.vm.compiler@")) {
        g_test_skip("it needs -m slow, and an INQUEST_JDK11 that has Graal");
        return;
    }
    json_t *result = launch(home, concat_words(flags, WORDS(NULL_STORM)));
    assert_jit_value(result, "tiers.0.tier", "4: Graal");
    g_assert_nonnull(jit_row(result, "traps", "method", "NullStorm.length"));
}

static void assert_no_false_alarm(const char *program, const char *percent) {
    json_t *result = jit_json("--", BUILD_JDK "/bin/java", "-cp", WORKLOADS, program, percent);
    g_assert_cmpint(json_count(result, "nmethods"), >, 0);
    g_assert_null(jit_finding(result, "deopt_storm"));
    g_assert_null(jit_row(result, "findings", "severity", "error"));
}

static void test_programs(void) {
    if (!g_file_test(WORKLOADS, G_FILE_TEST_EXISTS)) {
        g_test_skip("the benchmark's programs were not built");
        return;
    }
    assert_no_false_alarm("Rhino", "1");
    for (size_t i = 0; g_test_slow() && i < G_N_ELEMENTS(workloads); i++)
        assert_no_false_alarm(workloads[i].main_class, "100");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    add_test_for_each_jdk("/jit/jvms/tour", 8, test_tour);
    add_test_for_each_jdk("/jit/jvms/null-storm", 8, test_null_storm);
    add_test_for_each_jdk("/jit/jvms/branch-storm", 11, test_branch_storm);
    add_test_for_each_jdk("/jit/jvms/full-cache", 8, test_full_cache);
    g_test_add_func("/jit/jvms/remedies-work", test_remedies_work);
    g_test_add_func("/jit/jvms/running-and-killed", test_running_and_killed);
    g_test_add_func("/jit/jvms/crashed", test_crashed);
    g_test_add_func("/jit/jvms/script-and-compare", test_script_and_compare);
    g_test_add_func("/jit/jvms/flight-recording", test_flight_recording);
    g_test_add_func("/jit/jvms/graal", test_graal);
    g_test_add_func("/jit/jvms/programs", test_programs);
    return g_test_run();
}
