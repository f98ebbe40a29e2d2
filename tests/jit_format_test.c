/* The LogCompilation format and its pitfalls, on logs that are written here and on public ones. */
#include "input/slice.h"
#include "jit/load.h"
#include "jit/reports.h"
#include "support/jit_logs.h"

#include <sys/mman.h>
#include <unistd.h>

#define RUN "method='a.Main run (La/Shape;[[IZJ)V' bytes='90' iicount='9000'"
#define QUEUED                                                                                     \
    "<task_queued compile_id='5' " RUN " count='5376' backedge_count='7' stamp='0.080'/>\n"
#define INSTALLED                                                                                  \
    "<nmethod compile_id='5' compiler='c2' level='4' size='672' " RUN " stamp='0.100'/>\n"
#define FIRED                                                                                      \
    "<uncommon_trap thread='140737488355328' reason='bimorphic_or_optimized_type_check' "          \
    "action='maybe_recompile' compile_id='5' compiler='c2' level='4' count='-1' stamp='0.200'>\n"  \
    "<jvms bci='3' method='a.Round area ()I' bytes='9' null_check_traps='-1'/>\n"                  \
    "<jvms bci='7' " RUN "/>\n</uncommon_trap>\n"
#define TASK_START                                                                                 \
    "<task compile_id='5' " RUN " stamp='0.090'>\n"                                                \
    "<type id='1' name='void'/>\n<type id='2' name='int'/>\n<type id='3' name='boolean'/>\n"       \
    "<type id='4' name='long'/>\n<klass id='10' name='a.Main'/>\n<klass id='11' "                  \
    "name='a.Shape'/>\n"                                                                           \
    "<klass id='12' name='a.Round'/>\n<klass id='13' name='a.Flat'/>\n<klass id='14' "             \
    "name='[[I'/>\n"                                                                               \
    "<method id='20' holder='10' name='run' return='1' arguments='11 14 3 4' bytes='90'/>\n"       \
    "<method id='21' holder='11' name='area' return='2' bytes='0'/>\n"                             \
    "<method id='22' holder='12' name='area' return='2' bytes='9' compile_id='2' level='3'/>\n"    \
    "<method id='23' holder='13' name='area' return='2' bytes='400'/>\n"
#define PARSE(body) "<parse method='20' uses='9000'>\n" body "</parse>\n"
#define TASK_END "<task_done success='1' nmsize='152' inlined_bytes='9' stamp='0.100'/>\n</task>\n"
#define BIMORPHIC                                                                                  \
    "<bc code='185' bci='7'/>\n"                                                                   \
    "<call method='21' count='9000' prof_factor='1.000000' virtual='1' inline='1' receiver='12' "  \
    "receiver_count='6000' receiver2='13' receiver2_count='3000'/>\n"                              \
    "<call method='22' count='9000' prof_factor='1' inline='1'/>\n"                                \
    "<inline_success reason='inline (hot)'/>\n"                                                    \
    "<call method='23' count='9000' prof_factor='1' inline='1'/>\n"                                \
    "<inline_fail reason='hot method too big'/>\n"                                                 \
    "<uncommon_trap bci='7' reason='bimorphic' action='maybe_recompile'/>\n"                       \
    "<parse method='22' uses='6000'>\n<branch taken='0' prob='never'/>\n</parse>\n"
#define TASK TASK_START PARSE(BIMORPHIC) TASK_END
#define TREE "methods.0.compilations.0.inline_tree"

static const char *plain_text(void) {
    return jit_log_text("", QUEUED INSTALLED FIRED, TASK);
}

static const char *replaced(const char *text, const char *pattern, const char *replacement) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    const char *result = keep(g_regex_replace(regex, text, -1, 0, replacement, 0, NULL));
    g_assert_cmpstr(result, !=, text);
    return result;
}

static json_t *life_in(const char *text) {
    return jit_json(scratch_file("jit.log", text), "--method", "Main::run");
}

static json_t *life_with_task(const char *task) {
    return life_in(jit_log_text("", QUEUED INSTALLED, task));
}

static void assert_same_life(const char *text) {
    g_assert_true(
        json_equal(json_at(life_in(text), "methods"), json_at(life_in(plain_text()), "methods")));
}

static void test_two_kinds_of_trap(void) {
    json_t *result = jit_json(scratch_file("jit.log", plain_text()));
    assert_jit_value(result, "nmethods", "1");
    assert_jit_value(result, "traps_fired", "1");
    assert_jit_value(result, "traps_planted", "1");
    assert_jit_value(result, "traps.0.method", "a.Round.area");
    assert_jit_value(result, "traps.0.bci", "3");
    assert_jit_value(result, "traps.0.reason", "bimorphic");
    assert_jit_value(result, "healthy", "true");
}

static void test_calls_before_parses(void) {
    json_t *life = life_in(plain_text());
    assert_jit_value(life, "methods.0.signature", "(La/Shape;[[IZJ)V");
    assert_jit_value(life, TREE ".0.method", "a.Round.area");
    assert_jit_value(life, TREE ".0.verdict", "inlined");
    assert_jit_value(life, TREE ".1.method", "a.Flat.area");
    assert_jit_value(life, TREE ".1.reason", "hot method too big");
    assert_jit_value(life, TREE ".1.count", "3000");
    g_assert_null(json_at(life, TREE ".2"));
    g_assert_null(json_at(life, "methods.1"));
}

static void test_refusal_before_intrinsic(void) {
    json_t *life = life_with_task(TASK_START PARSE(
        "<bc bci='1'/>\n<call method='22' count='1'/>\n"
        "<inline_fail reason='native method'/>\n<intrinsic id='_area'/>\n") TASK_END);
    assert_jit_value(life, TREE ".0.verdict", "intrinsic");
    assert_jit_value(life, "methods.0.compilations.0.intrinsics", "[\"a.Round.area\"]");
}

static void test_late_inline(void) {
    json_t *life = life_with_task(
        TASK_START PARSE("<bc bci='1'/>\n<call method='22' count='1'/>\n"
                         "<inline_success reason='inline'/>\n<parse method='22'>\n"
                         "<bc bci='4'/>\n<call method='21' count='8' virtual='1'/>\n"
                         "<inline_fail reason='virtual call'/>\n<inline_id id='27925877368050'/>\n"
                         "</parse>\n"
                         "<bc bci='4'/>\n<call method='21' count='8' "
                         "virtual='1'/>\n<virtual_call/>\n") "<call method='23' "
                                                             "count='8'/>\n<inline_success "
                                                             "reason='inline (hot)'/>\n"
                                                             "<late_inline method='21'  "
                                                             "inline_id='27925877368050'>\n"
                                                             "<jvms bci='4' method='22'/>\n<jvms "
                                                             "bci='1' "
                                                             "method='20'/>\n</late_inline>\n"
                                                             "<parse "
                                                             "method='23'>\n</parse>\n" TASK_END);
    assert_jit_value(life, TREE ".0.children.0.method", "a.Flat.area");
    assert_jit_value(life, TREE ".0.children.0.reason", "inline (hot)");
    assert_jit_value(life, TREE ".1.reason", "virtual call");
    g_assert_null(json_at(life, TREE ".2"));
}

static void test_retry(void) {
    assert_same_life(jit_log_text(
        "", QUEUED INSTALLED FIRED,
        TASK_START "<parse method='20'>\n<bc bci='1'/>\n<call method='21'/>\n"
                   "<failure reason='retry without subsuming loads'/>\n"
                   "<failure reason='retry without subsuming loads' phase='compile'/>\n" PARSE(
                       BIMORPHIC) TASK_END));
}

static void test_ids_end_with_task(void) {
    json_t *life =
        life_with_task("<task compile_id='4' method='b.B other ()V'>\n<klass id='30' name='b.B'/>\n"
                       "<method id='31' holder='30' name='stale'/>\n" TASK_END TASK_START PARSE(
                           "<bc bci='1'/>\n<call method='31'/>\n") TASK_END);
    assert_jit_value(life, TREE ".0.method", "(unknown)");
}

static void test_spellings(void) {
    const char *text = plain_text();
    assert_same_life(replaced(text, "\n", "\r\n"));
    assert_same_life(replaced(text, "(stamp='\\d+)\\.", "\\1,"));
    assert_same_life(replaced(text, "prof_factor='1[.0]*'", "prof_factor='0,1e+01'"));
    assert_same_life(replaced(text, "' (\\w+=)", "'   \\1"));
    assert_same_life(replaced(text, "'a\\.", "'a/"));
    assert_same_life(replaced(text, "compiler='c2'", "compiler='C2'"));
    assert_same_life(replaced(text, " level='4'", ""));
    assert_same_life(replaced(text, "(?m)^", "\033[36mweb-1  | \033[0m"));
    assert_same_life(replaced(text, "<bc ", "<novel bci='1'>\n</novel>\n<bc novel='' "));
    assert_same_life(replaced(text, "<nmethod", "some &lt;VM&gt; \xff\x01 text<nmethod"));
    assert_same_life(replaced(text, "size='672'", "size='672' stub_offset='-1146989256'"));
}

/* For the tests that read thousands of logs, without a process or a disk. It must be readable. */
static jit_log *load_text(slice text, const char *pattern) {
    int fd = memfd_create("log", 0);
    g_assert_cmpint(write(fd, text.start, text.length), ==, text.length);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    g_autoptr(input) in = input_open(path);
    g_autoptr(GError) error = NULL;
    jit_log *log = jit_load(in, pattern, &error);
    g_assert_no_error(error);
    close(fd);
    return log;
}

/* After a crash, whole lines of the tty can land anywhere in a task, and it can be in a fragment.
 */
static void test_splices(void) {
    const char *task = "<fragment>\n<![CDATA[\n" TASK "<task compile_id='6' meth]]>\n</fragment>\n";
    g_autoptr(GString) spliced = g_string_new(NULL);
    for (size_t at = strlen("<fragment>\n<![CDATA[\n"); at < strlen(task) - 40; at++) {
        g_string_printf(spliced, "%.*s<writer thread='3'/>\nVM text\n" FIRED "%s", (int)at, task,
                        task + at);
        g_autoptr(jit_log) log =
            load_text(slice_of(jit_log_text("", QUEUED INSTALLED, spliced->str)), NULL);
        g_assert_cmpuint(log->compilations->len, ==, 1);
        const jit_compilation *code = log->compilations->pdata[0];
        g_assert_cmpuint(log->traps_fired, ==, 1);
        g_assert_cmpstr(code->traps->place.method->name, ==, "a.Round.area");
        g_assert_cmpuint(code->tree->call_count, ==, 3);
        g_assert_cmpstr(code->tree->calls[2].callee->name, ==, "a.Flat.area");
        g_assert_cmpstr(code->tree->calls[2].reason, ==, "hot method too big");
        g_assert_cmpint(code->finished, ==, 100);
    }
}

static size_t whole_tags(slice text, const char *start) {
    size_t count = 0;
    while (slice_cut(&text, start, NULL) && slice_cut(&text, ">", NULL))
        count++;
    return count;
}

static void test_cut_anywhere(void) {
    const char *text = jit_log_text("", QUEUED INSTALLED FIRED FIRED, TASK);

    for (slice start = {text, 1}; start.length <= strlen(text); start.length++) {
        g_autoptr(jit_log) log = load_text(start, start.length % 2 ? "*" : NULL);
        g_assert_cmpuint(log->nmethods, ==, whole_tags(start, "<nmethod"));
        g_assert_cmpuint(log->traps_fired, ==, whole_tags(start, "<uncommon_trap thread"));
        g_assert_cmpuint(log->tasks, ==, whole_tags(start, "<task_done"));
        g_assert_cmpuint(log->is_complete, ==, whole_tags(start, "<hotspot_log_done"));
        g_autoptr(report) out = report_new("Cut");
        g_auto(jit_view) view = jit_view_new(log, out, NULL, NULL);
        jit_report_methods(&view);
        jit_report_overview(&view);
    }
}

static void test_mangled_bytes(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(7);

    for (int round = 0; round < 1000; round++) {
        g_autofree char *text = g_strdup(jit_log_text("", QUEUED INSTALLED FIRED, TASK TASK));
        for (int i = 0; i < 8; i++)
            text[g_rand_int_range(random, 60, (int)strlen(text))] =
                "<>'/ \n-9\\&]\xff"[g_rand_int_range(random, 0, 12)];
        g_autoptr(jit_log) log = load_text(slice_of(text), "*");
        g_assert_cmpuint(log->nmethods, <=, 1);
        g_autoptr(report) out = report_new("Mangled");
        g_auto(jit_view) view = jit_view_new(log, out, NULL, NULL);
        jit_report_methods(&view);
        jit_report_overview(&view);
        jit_report_changes(&view, log);
    }
}

static void test_names(void) {
    static const char *const names[][3] = {
        {"a/Caf\\u00e9 na\\u00efve ()V", "a.Café.naïve", "()V"},
        {"a.\xed\xa0\xb5\xed\xb4\xb8 \\ud835\\udd38 ()V", "a.𝔸.𝔸", "()V"},
        {"a.Spec adds (1 &amp; 2) well (I)I", "a.Spec.adds (1 & 2) well", "(I)I"},
        {"a/B$$Lambda$1/123 &lt;init&gt; (La/B;)V", "a.B$$Lambda$1/123.<init>", "(La/B;)V"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *tty = text_of("<nmethod compile_id='1' method='%s'/>\n", names[i][0]);
        json_t *result = jit_json(jit_log_file("", tty, ""), "--top", "order");
        assert_jit_value(result, "top.0.method", names[i][1]);
        assert_jit_value(result, "top.0.signature", names[i][2]);
    }
}

static void test_highest_tier_has_no_level(void) {
    const char *text =
        replaced(jit_log_text("-XX:TieredStopAtLevel=1", QUEUED, TASK), "'C2 ", "'C1 ");
    assert_jit_value(life_in(text), "methods.0.compilations.0.level", "1");
    assert_jit_value(life_in(text), "methods.0.compilations.0.compiler", "C1");
}

static void test_jdk7_numbers_osr_apart(void) {
    const char *tty = INSTALLED "<nmethod compile_id='5' compile_kind='osr' compiler='C2' "
                                "method='b/B loop ()V' stamp='0.3'/>\n";
    assert_jit_value(jit_json(jit_log_file("", tty, ""), "--top", "order"), "top.1.method",
                     "b.B.loop");
}

static void test_version_and_secrets(void) {
    const char *text = replaced(jit_log_text("-Dpassword=hunter2\x01\xe9", QUEUED, TASK),
                                "17.0.1\\+12\n</release>",
                                "25.472-b08\n</release>\n<info>\nVM (25.472-b08) for linux JRE "
                                "(1.8.0_472-b08), built\n</info>");
    const char *log = scratch_file("jit.log", text), *page = scratch_path("jit.html");
    json_t *result = jit_json(log, "--html", page);
    assert_jit_value(result, "jdk", "1.8.0_472-b08");
    g_assert_null(strstr(keep(json_dumps(result, 0)), "hunter2"));
    g_assert_null(strstr(file_text(page), "hunter2"));
    assert_contains(file_text(page), "Inline tree of Main.run");
}

static void test_graal_has_no_tree(void) {
    const char *text = replaced(
        jit_log_text("", QUEUED INSTALLED FIRED, "<task compile_id='5' " RUN ">\n" TASK_END),
        "compiler='c2'", "compiler='jvmci'");
    json_t *life = life_in(text);
    assert_jit_value(life, TREE, "null");
    assert_jit_value(life, "methods.0.history.2.reason", "optimized_type_check");
    assert_contains(json_string_value(json_at(life, "notes.0")), "unknown");
}

static void test_assembly(void) {
    static const char *const forms[] = {
        QUEUED "<writer thread='1'/>\nDecoding compiled method 0x00000a0:\n  mov &lt;rax&gt;\n"
               "<writer thread='2'/>\nother text\n<writer thread='1'/>\n"
               "<nmethod compile_id='5' address='0x0a0' " RUN "/>\n",
        QUEUED "<print_nmethod stamp='0.1'>\nCompiled method (c2)   108    5   4  a.Main::run\n"
               "  mov &lt;rax&gt;</print_nmethod>\n" INSTALLED,
        QUEUED INSTALLED
        "<print_nmethod compile_id='5'>\n\nheading\n  mov &lt;rax&gt;\n</print_nmethod>\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        json_t *life = life_in(jit_log_text("", forms[i], ""));
        assert_jit_value(life, "methods.0.compilations.0.assembly.1", "  mov <rax>");
        g_assert_null(json_at(life, "methods.0.compilations.0.assembly.2"));
    }
}

static void test_side_files(void) {
    const char *log = scratch_file(
        "jit.log",
        "<hotspot_log version='160 1'>\n<tty>\n"
        "<thread_logfile thread='9' filename='C:\\Temp\\\\hs_c9_pid7.log'/>\n" QUEUED
        "<task_queued compile_id='6' method='a.B mine ()V'/>\n<nmethod compile_id='5' comp");
    assert_contains(json_string_value(json_at(jit_json(log), "notes.1")), "hs_c*_pid*.log");

    const char *side = text_of("%s/hs_c9_pid7.log", (char *)keep(g_path_get_dirname(log)));
    const char *thread = "<start_compile_thread name='C2 CompilerThread0'/>\n";
    g_file_set_contents(
        side,
        text_of("%s%s" TASK "<task compile_id='6' method='a.B theirs ()V'>\n" TASK_END "<task com",
                thread, thread),
        -1, NULL);
    json_t *life = jit_json(log, "-m", "run");
    assert_jit_value(life, "complete", "false");
    assert_jit_value(life, TREE ".0.method", "a.Round.area");
    assert_jit_value(jit_json(log), "tasks.succeeded", "1");
    assert_jit_value(jit_json(side), "tasks.succeeded", "2");
}

static void assert_refused(const char *contents, const char *message) {
    outcome result = run_inquest("jit", scratch_file("input.txt", contents));
    assert_status(result, 2);
    assert_contains(result.err, message);
}

static void test_other_files(void) {
    assert_refused(
        "[0.031s][debug][jit,compilation]    1       3       java.lang.Object::<init> (1 bytes)\n",
        JIT_FLAGS);
    assert_refused("     31    1       3       java.lang.Object::<init> (1 bytes)\n",
                   "PrintCompilation");
    assert_refused("[0.003s][info][gc] Using G1\n", JIT_FLAGS);
    assert_refused("Full thread dump OpenJDK\n", "inquest threads");
    assert_refused("", "is empty");
    assert_refused(replaced(plain_text(), "'", "\""), "rewritten by an XML tool");
    assert_refused(text_of("%s%s", plain_text(), plain_text()), "second JVM");
}

static void test_damaged_archive(void) {
    const char *log = scratch_path("jit.log.gz");
    assert_status(run_command("sh", "-c",
                              "(cat \"$1\"; seq 200000) | gzip | head -c 300000 >\"$2\"", "sh",
                              scratch_file("jit.log", plain_text()), log),
                  0);
    outcome result = run_inquest("jit", "--json", log);
    assert_status(result, 2);
    assert_contains(result.err, "jit.log.gz");
    assert_jit_value(outcome_json(result), "nmethods", "1");
}

static void test_public_logs(void) {
    const char *samples = require_samples("jit-logs");
    if (!samples)
        return;
    g_auto(GStrv) rows = g_strsplit(file_text(text_of("%s/expected.tsv", samples)), "\n", -1);
    g_assert_cmpuint(g_strv_length(rows), >, 2);
    for (char **row = rows + 1; *row && **row; row++) {
        g_auto(GStrv) cells = g_strsplit(*row, "\t", -1);
        json_t *result = jit_json(text_of("%s/%s", samples, cells[0]));
        assert_jit_value(result, "nmethods", cells[1]);
        assert_jit_value(result, "traps_fired", cells[2]);
        g_assert_null(jit_finding(result, "deopt_storm"));
    }
}

/* Lines are counted in strides, each with a sum that must not overflow. */
static void test_counting_lines(void) {
    g_autofree char *text = g_strnfill(1000, '\n');
    for (size_t length = 0; length <= 1000; length++) {
        g_assert_cmpuint(slice_count((slice){text, length}, '\n'), ==, length);
        g_assert_cmpuint(slice_count((slice){text, length}, 'x'), ==, 0);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/jit/format/two-kinds-of-trap", test_two_kinds_of_trap);
    g_test_add_func("/jit/format/calls-before-parses", test_calls_before_parses);
    g_test_add_func("/jit/format/refusal-before-intrinsic", test_refusal_before_intrinsic);
    g_test_add_func("/jit/format/late-inline", test_late_inline);
    g_test_add_func("/jit/format/retry", test_retry);
    g_test_add_func("/jit/format/ids-end-with-task", test_ids_end_with_task);
    g_test_add_func("/jit/format/spellings", test_spellings);
    g_test_add_func("/jit/format/splices", test_splices);
    g_test_add_func("/jit/format/cut-anywhere", test_cut_anywhere);
    g_test_add_func("/jit/format/mangled-bytes", test_mangled_bytes);
    g_test_add_func("/jit/format/names", test_names);
    g_test_add_func("/jit/format/highest-tier-has-no-level", test_highest_tier_has_no_level);
    g_test_add_func("/jit/format/jdk7-numbers-osr-apart", test_jdk7_numbers_osr_apart);
    g_test_add_func("/jit/format/version-and-secrets", test_version_and_secrets);
    g_test_add_func("/jit/format/graal-has-no-tree", test_graal_has_no_tree);
    g_test_add_func("/jit/format/assembly", test_assembly);
    g_test_add_func("/jit/format/side-files", test_side_files);
    g_test_add_func("/jit/format/other-files", test_other_files);
    g_test_add_func("/jit/format/damaged-archive", test_damaged_archive);
    g_test_add_func("/jit/format/public-logs", test_public_logs);
    g_test_add_func("/jit/format/counting-lines", test_counting_lines);
    return g_test_run();
}
