/* What counts as a problem and what does not, on logs that are written here. */
#include "support/jit_logs.h"

#include <sys/resource.h>

#define HOT "method='a.B hot ()V' bytes='50' iicount='9000'"

#define NMETHOD(id, tier, stamp)                                                                   \
    "<nmethod compile_id='" id "' " tier " size='500' " HOT " stamp='" stamp "'/>\n"
#define C1 "compiler='c1' level='3'"
#define C2 "compiler='c2' level='4'"
#define TRAP(id, reason, action, stamp)                                                            \
    "<uncommon_trap thread='1' reason='" reason "' action='" action "' compile_id='" id            \
    "' stamp='" stamp "'>\n<jvms bci='4' " HOT "/>\n</uncommon_trap>\n"
#define RETIRED(id, more) "<make_not_entrant compile_id='" id "' " more "/>\n"
#define TASK(id, body, ending)                                                                     \
    "<task compile_id='" id "' " HOT " stamp='1.000'>\n" body "<task_done " ending "/>\n</task>\n"

static json_t *diagnose(const char *tty, const char *tasks) {
    return jit_json(jit_log_file("", tty, tasks));
}

static void assert_healthy(json_t *result) {
    assert_jit_value(result, "findings", "[]");
    assert_jit_value(result, "healthy", "true");
}

static void assert_first(json_t *result, const char *severity, const char *kind) {
    assert_jit_value(result, "findings.0.kind", kind);
    assert_jit_value(result, "findings.0.severity", severity);
    g_assert_nonnull(json_at(result, "findings.0.evidence.0"));
    g_assert_nonnull(json_at(result, "findings.0.advice.0"));
}

static void test_normal_life_is_healthy(void) {
    const char *tty = jit_repeated(
        100, "<nmethod compile_id='#1' " C1 " method='a.B m# ()V' stamp='1'/>\n"
             "<nmethod compile_id='#2' " C2
             " method='a.B m# ()V' stamp='2'/>\n" RETIRED("#1", "stamp='2'") RETIRED(
                 "#1", "zombie='1' stamp='9'") "<deoptimized reason='constraint' compile_id='#1'>\n"
                                               "<jvms bci='1' " HOT "/>\n</deoptimized>\n");
    const char *log = jit_log_file(
        "", text_of("%s<make_not_compilable level='3' reason='too big' " HOT "/>\n", tty),
        text_of(
            TASK("7", "%s", "success='1' stamp='1.1'")
                TASK("8", "<failure reason='stale task'/>\n", "success='0' stamp='1.0'"),
            jit_repeated(5000, "<uncommon_trap bci='#' reason='null_check' action='none'/>\n")));
    json_t *result = jit_json(log, "--fail-on", "any");
    assert_healthy(result);
    assert_jit_value(result, "made_not_entrant", "100");
    assert_jit_value(result, "zombies", "100");
    assert_jit_value(result, "traps_fired", "0");
    assert_jit_value(result, "tasks.stale", "1");
    assert_jit_value(result, "tiers.1.invalidated", "0");
    assert_contains(run_inquest("jit", log).out, "Healthy");
}

static void test_crowd_is_no_storm(void) {
    assert_healthy(
        diagnose(text_of(NMETHOD("1", C2, "1") "%s" RETIRED("1", "stamp='2'"),
                         jit_repeated(5000, TRAP("1", "unstable_if", "reinterpret", "2"))),
                 ""));
}

static void test_trickle_is_no_storm(void) {
    json_t *result = diagnose(jit_repeated(2000, TRAP("1", "unstable_if", "none", "#")), "");
    assert_first(result, "info", "repeated_trap");
}

static void test_storm_without_tasks(void) {
    const char *log =
        jit_log_file("", jit_repeated(2000, TRAP("1", "range_check", "none", "2")), "");
    json_t *result = jit_json(log);
    assert_first(result, "error", "deopt_storm");
    assert_jit_value(result, "findings.0.method", "a.B.hot");
    assert_jit_value(result, "findings.0.cause", "hot_exception");
    assert_status(run_inquest("jit", log, "--fail-on", "deopt_storm"), 1);
    assert_status(run_inquest("jit", log, "--fail-on", "megamorphic"), 0);
    outcome list = run_inquest("jit", log, "--top", "order", "--fail-on", "deopt_storm");
    assert_status(list, 1);
    assert_contains(list.out, "1 problem");
    g_assert_null(strstr(list.out, "Deoptimization storm"));
    assert_status(run_inquest("jit", log, "--top", "order", "--fail-on", "megamorphic"), 0);
}

/* Neither copy of the guard is fast enough by itself. */
static void test_storm_over_copies(void) {
    g_autoptr(GString) tty = g_string_new(NULL);
    for (int i = 0; i < 1200; i++)
        g_string_append_printf(tty, TRAP("%d", "null_check", "none", "%d"), 1 + i % 2, i / 120);
    json_t *result = diagnose(tty->str, "");
    assert_first(result, "error", "deopt_storm");
    assert_contains(json_string_value(json_at(result, "findings.0.evidence.0")), "up to 120 times");
}

/* The same reason and action can have either cause. Only the task tells. */
static void test_task_gives_cause(void) {
    json_t *result = diagnose(
        jit_repeated(2000, TRAP("1", "class_check", "none", "2")),
        TASK(
            "1",
            "<klass id='1' name='a.B'/>\n<type id='2' name='void'/>\n"
            "<method id='3' holder='1' name='hot' return='2'/>\n<parse method='3'>\n<bc bci='4'/>\n"
            "<observe that='trap_action_change' reason='class_check'/>\n</parse>\n",
            "success='1' stamp='1.1'"));
    assert_jit_value(result, "findings.0.cause", "recompile_limit");
}

static void test_advice_can_be_pasted(void) {
    const char *trap =
        "<uncommon_trap thread='1' reason='unstable_if' action='none' compile_id='1' stamp='2'>\n"
        "<jvms bci='4' " HOT "/>\n</uncommon_trap>\n"
        "<task_queued compile_id='2' method='a.B$C cell ()V' decompiles='1'/>\n";
    const char *tree = text_of(
        "<klass id='1' name='a.B'/>\n<klass id='4' name='a.B$C'/>\n<type id='2' name='void'/>\n"
        "<method id='3' holder='1' name='hot' return='2'/>\n"
        "<method id='5' holder='4' name='cell' return='2'/>\n<parse method='3'>\n%s</parse>\n",
        jit_repeated(210, "<bc bci='#'/>\n<parse method='5'>\n</parse>\n"));
    const char *log =
        jit_log_file("", jit_repeated(2000, trap), text_of(TASK("1", "%s", "success='1'"), tree));
    assert_contains(run_inquest("jit", log).out, "'-XX:CompileCommand=dontinline,a.B$C::cell'");
}

static long peak_kilobytes_on_storm(const char *thousands) {
    const char *storm =
        scratch_file("storm", jit_repeated(1000, TRAP("1", "null_check", "none", "#")));
    /* A sanitizer would hold on to what is freed. */
    outcome result = run_command("sh", "-c",
                                 "yes \"$1\" | head -n $2 | xargs cat | "
                                 "ASAN_OPTIONS=quarantine_size_mb=0 \"$3\" jit --json -",
                                 "sh", storm, thousands, INQUEST);
    assert_jit_value(outcome_json(result), "traps_fired", text_of("%s000", thousands));
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return usage.ru_maxrss;
}

/* The kernel keeps the highest peak of all children, so this needs a process of its own. */
static void test_storm_takes_no_memory(void) {
    if (!g_test_subprocess()) {
        g_test_trap_subprocess(NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
        g_test_trap_assert_passed();
        return;
    }
    long small = peak_kilobytes_on_storm("10");
    g_assert_cmpint(peak_kilobytes_on_storm("500") - small, <, 2048);
}

static void test_recompiles(void) {
    json_t *result =
        diagnose(jit_repeated(30, NMETHOD("#", C2, "#") TRAP("#", "unloaded", "reinterpret", "#")
                                      RETIRED("#", "stamp='#'")),
                 "");
    assert_first(result, "warning", "recompiled");
    assert_jit_value(result, "findings.0.count", "30");
    assert_contains(json_string_value(json_at(result, "findings.0.evidence.0")),
                    "unloaded trap at a.B.hot (bci 4)");

    result = diagnose(
        jit_repeated(
            30, NMETHOD("#", C2, "#") "<dependency_failed type='leaf_type' ctxk='a/A' "
                                      "witness='a/Sub#' stamp='#'/>\n" RETIRED("#", "stamp='#'")),
        "");
    assert_jit_value(result, "findings.0.cause", "dependency");
    assert_contains(json_string_value(json_at(result, "findings.0.evidence.0")),
                    "probably the loading of a.Sub30");

    assert_healthy(diagnose(
        jit_repeated(30, NMETHOD("#", C2, "#") RETIRED("#", "reason='not used' stamp='#'")), ""));
}

/* The C1 code that follows at once does not make it a change of tier. */
static void test_fall_to_lower_tier(void) {
    json_t *result =
        diagnose(NMETHOD("1", C2, "1") RETIRED("1", "stamp='2'") NMETHOD("2", C1, "2"), "");
    assert_jit_value(result, "tiers.0.invalidated", "1");
}

static void test_one_name_in_many_loaders(void) {
    json_t *result = diagnose(jit_repeated(30, NMETHOD("#", C2, "#")), "");
    assert_first(result, "info", "recompiled");
    assert_jit_value(result, "healthy", "true");
}

static void test_not_compilable(void) {
    json_t *result =
        diagnose("<make_not_compilable level='4' reason='MethodCompilable_not_at_tier' " HOT "/>\n",
                 TASK("2", "<failure reason='out of nodes'/>\n", "success='0' stamp='1.1'"));
    assert_first(result, "warning", "not_compilable");
    assert_jit_value(result, "findings.0.reason", "out of nodes");
    assert_first(diagnose("<make_not_compilable level='-1' reason='excluded by CompileCommand' " HOT
                          "/>\n",
                          ""),
                 "warning", "excluded");
    assert_first(jit_json(jit_log_file("-XX:TieredStopAtLevel=1", "", "")), "warning",
                 "no_optimizer");
}

static void test_stuck_in_tier3(void) {
    const char *failure =
        TASK("1#", "<failure reason='concurrent class loading'/>\n", "success='0' stamp='1'");
    assert_healthy(diagnose(NMETHOD("1", C1, "1"), jit_repeated(1, failure)));
    assert_first(diagnose(NMETHOD("1", C1, "1"), jit_repeated(3, failure)), "warning",
                 "stuck_in_tier3");
    assert_first(
        diagnose(NMETHOD("1", C1, "1") "<task_queued compile_id='2' " HOT " stamp='2'/>\n", ""),
        "warning", "stuck_in_tier3");
    assert_healthy(
        diagnose(NMETHOD("1", C1, "1") "<task_queued compile_id='2' " HOT " stamp='59'/>\n", ""));
}

static void test_code_cache(void) {
    assert_first(diagnose("<code_cache_full free_code_cache='100' stamp='3'/>\n", ""), "error",
                 "code_cache_full");
    assert_first(
        diagnose("", TASK("1", "<failure reason='CodeCache is full'/>\n", "success='0' stamp='1'")),
        "error", "code_cache_full");
    const char *task =
        TASK("1", "<code_cache free_code_cache='2000000'/>\n", "success='1' stamp='1'");
    assert_first(jit_json(jit_log_file("-XX:ReservedCodeCacheSize=16m", "", task)), "warning",
                 "code_cache_tight");
    assert_healthy(jit_json(jit_log_file("-XX:ReservedCodeCacheSize=3M", "", task)));
}

static void test_delays(void) {
    assert_first(diagnose("", TASK("1", "", "success='1' stamp='21'")), "warning", "slow_compile");
    assert_first(
        diagnose("", "<fragment>\n<![CDATA[\n<task compile_id='1' " HOT " stamp='1'>\n]]>\n"),
        "warning", "slow_compile");
    assert_first(
        diagnose("<task_queued compile_id='1' " HOT " stamp='1'/>\n" NMETHOD("1", C2, "31"), ""),
        "warning", "queue_delay");
}

/* A task whose one hot call, to a lambda, has this verdict. */
static const char *call_log(const char *lambda, int bytes, const char *verdict) {
    return jit_log_file(
        "", NMETHOD("1", C2, "1.1"),
        text_of(TASK("1",
                     "<klass id='1' name='a.B'/>\n<type id='2' name='void'/>\n<klass id='4' "
                     "name='%s'/>\n"
                     "<method id='3' holder='1' name='hot' return='2'/>\n"
                     "<method id='5' holder='4' name='run' return='2' bytes='%d' iicount='9000'/>\n"
                     "<parse method='3'>\n<bc bci='4'/>\n<call method='5' count='9000' "
                     "prof_factor='1'/>\n"
                     "%s\n</parse>\n",
                     "success='1' stamp='1.1'"),
                lambda, bytes, verdict));
}

#define INLINED "<inline_success reason='inline (hot)'/>"
#define TOO_BIG "<inline_fail reason='hot method too big'/>"

static void test_calls(void) {
    json_t *result = jit_json(call_log("a.C", 400, TOO_BIG));
    assert_first(result, "info", "not_inlined");
    assert_jit_value(result, "findings.0.method", "a.C.run");
    assert_jit_value(result, "healthy", "true");
    assert_healthy(jit_json(call_log("a.C", 40, "<inline_fail reason='too big'/>")));
    assert_first(jit_json(call_log("a.C", 8001, TOO_BIG)), "warning", "not_compilable");
}

static void test_compare(void) {
    const char *old = call_log("a.B$$Lambda$7/0x0000123", 300, INLINED);
    const char *grown = call_log("a.B$$Lambda/0x0000abc", 400, TOO_BIG);
    json_t *result = jit_json(grown, "--compare", old);
    assert_first(result, "warning", "inlining_lost");
    assert_contains(json_string_value(json_at(result, "findings.0.evidence.1")), "had 300 bytes");
    assert_status(run_inquest("jit", grown, "--compare", old, "--fail-on", "warning"), 1);
    assert_jit_value(jit_json(old, "--compare", grown), "inlining_gained.0.caller", "a.B.hot");

    const char *by_chance = call_log("a.B$$Lambda$9/456", 300,
                                     "<inline_fail reason='already compiled into a big method'/>");
    result = jit_json(by_chance, "--compare", old, "--fail-on", "any");
    assert_jit_value(result, "inlining_noise", "1");
}

static void test_compare_busy_machine(void) {
    json_t *result = jit_json(
        jit_log_file("", "", TASK("1", "", "success='1' stamp='21'")), "--compare",
        jit_log_file("", "", TASK("1", "", "success='1' stamp='2'")), "--fail-on", "warning");
    assert_first(result, "info", "slow_compile");
    assert_jit_value(result, "regressions", "0");
}

static void test_compare_storms(void) {
    const char *calm = jit_log_file("", NMETHOD("1", C2, "1"), "");
    const char *storm =
        jit_log_file("", jit_repeated(2000, TRAP("1", "null_check", "none", "2")), "");
    assert_first(jit_json(storm, "--compare", calm), "error", "deopt_storm");
    assert_jit_value(jit_json(storm, "--compare", storm), "findings", "[]");
    assert_jit_value(jit_json(calm, "--compare", storm), "old_problems.0.gone", "true");
}

static void test_trace_events(void) {
    const char *log = call_log("a.C", 9, INLINED), *events = scratch_path("jit.json");
    jit_json(log, "--trace-events", events);
    json_auto_t *trace = json_load_file(events, 0, NULL);
    json_t *slice = jit_row(trace, "traceEvents", "ph", "X");
    assert_jit_value(slice, "name", "a.B.hot");
    assert_jit_value(slice, "ts", "1000000");
    assert_jit_value(slice, "dur", "100000");
    assert_status(run_inquest("jit", log, "--trace-events", events), 2);
    assert_status(run_inquest("jit", log, "--trace-events", log, "--force"), 2);
}

static json_int_t lane_of(const json_t *trace, const char *category) {
    return json_count(jit_row(trace, "traceEvents", "cat", category), "tid");
}

/* Slices of one lane must not overlap. */
static void test_trace_events_of_jfr(void) {
    const char *compilations = jit_repeated(
        2, "{\"type\": \"jdk.Compilation\", \"values\": {\"compileId\": #, \"compiler\": \"c1\", "
           "\"startTime\": \"2024-05-01T10:00:0#Z\", \"duration\": \"PT5S\", \"compileLevel\": #, "
           "\"eventThread\": {\"javaName\": \"C1 CompilerThread#\"}}},\n");
    const char *events = scratch_path("jit.json");
    jit_json(
        scratch_file("jfr.json", text_of("{\"recording\": {\"events\": [%s{}]}}", compilations)),
        "--trace-events", events);
    json_auto_t *trace = json_load_file(events, 0, NULL);
    g_assert_cmpint(lane_of(trace, "tier 1"), !=, lane_of(trace, "tier 2"));
}

static void test_jfr(void) {
    const char *events = jit_repeated(
        1500,
        "{\"type\": \"jdk.Other\", \"values\": {\"text\": \"}{\\\"\\\\\"}},\n"
        "{\"type\": \"jdk.Deoptimization\", \"values\": {\"startTime\": "
        "\"2024-05-01T10:00:00.#+02:00\", "
        "\"compileId\": 9, \"compiler\": \"c2\", \"method\": {\"type\": {\"name\": \"a\\/B\"}, "
        "\"name\": \"hot\", \"descriptor\": \"()V\"}, \"lineNumber\": 12, \"bci\": 4, "
        "\"reason\": \"unstable_if\", \"action\": \"none\"}},\n");
    const char *outer = "{\"type\": \"jdk.Compilation\", \"values\": {\"compileId\": 9, "
                        "\"compiler\": \"c2\", \"method\": {\"name\": \"outer\"}}},\n";
    json_t *result = jit_json(scratch_file(
        "cut.json", text_of("$ echo \"\n{\"recording\": {\"events\": [%s%s{\"ty", events, outer)));
    assert_first(result, "error", "deopt_storm");
    assert_jit_value(result, "findings.0.method", "a.B.hot");
    assert_jit_value(result, "findings.0.line", "12");
    assert_jit_value(result, "traps_fired", "1500");
    assert_jit_value(result, "complete", "false");
}

static void test_bad_usage(void) {
    const char *log = jit_log_file("", NMETHOD("1", C2, "1"), "");
    const struct {
        words arguments;
        const char *message;
    } cases[] = {
        {WORDS(log, "--top", "bogus"), "code-size"},
        {WORDS(log, "--method", "cold"), "no method"},
        {WORDS(log, "--method", "hot", "--top", "traps"), "only one"},
        {WORDS(log, "--classpath", "missing.jar"), "missing.jar does not exist"},
        {WORDS(log, "--compare", "missing.log"), "missing.log: cannot open"},
        {WORDS("--", "true"), "wrote no log"},
        {WORDS("--", "true", "-XX:LogFile=x.log"), "take -XX:LogFile out"},
        {WORDS("-o", log, "--", "true"), "--force"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        outcome result = run_words(concat_words(WORDS(INQUEST, "jit"), cases[i].arguments));
        assert_status(result, 2);
        assert_contains(result.err, cases[i].message);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/jit/findings/normal-life-is-healthy", test_normal_life_is_healthy);
    g_test_add_func("/jit/findings/crowd-is-no-storm", test_crowd_is_no_storm);
    g_test_add_func("/jit/findings/trickle-is-no-storm", test_trickle_is_no_storm);
    g_test_add_func("/jit/findings/storm-without-tasks", test_storm_without_tasks);
    g_test_add_func("/jit/findings/storm-over-copies", test_storm_over_copies);
    g_test_add_func("/jit/findings/task-gives-cause", test_task_gives_cause);
    g_test_add_func("/jit/findings/advice-can-be-pasted", test_advice_can_be_pasted);
    g_test_add_func("/jit/findings/storm-takes-no-memory", test_storm_takes_no_memory);
    g_test_add_func("/jit/findings/recompiles", test_recompiles);
    g_test_add_func("/jit/findings/one-name-in-many-loaders", test_one_name_in_many_loaders);
    g_test_add_func("/jit/findings/not-compilable", test_not_compilable);
    g_test_add_func("/jit/findings/stuck-in-tier3", test_stuck_in_tier3);
    g_test_add_func("/jit/findings/code-cache", test_code_cache);
    g_test_add_func("/jit/findings/delays", test_delays);
    g_test_add_func("/jit/findings/calls", test_calls);
    g_test_add_func("/jit/findings/compare", test_compare);
    g_test_add_func("/jit/findings/compare-storms", test_compare_storms);
    g_test_add_func("/jit/findings/trace-events", test_trace_events);
    g_test_add_func("/jit/findings/trace-events-of-jfr", test_trace_events_of_jfr);
    g_test_add_func("/jit/findings/jfr", test_jfr);
    g_test_add_func("/jit/findings/bad-usage", test_bad_usage);
    g_test_add_func("/jit/findings/fall-to-lower-tier", test_fall_to_lower_tier);
    g_test_add_func("/jit/findings/compare-busy-machine", test_compare_busy_machine);
    return g_test_run();
}
