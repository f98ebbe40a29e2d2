/* `inquest FILE`, and what is said of a mistyped command or option. */
#include "handmade_trace.h"
#include "input/spelling.h"
#include "support/commands.h"
#include "support/hs_err.h"

#include <elf.h>
#include <glib/gstdio.h>

#define DUMP                                                                                       \
    "Full thread dump OpenJDK 64-Bit Server VM (17.0.9+9 mixed mode):\n\n"                         \
    "\"main\" #1 prio=5 os_prio=0 tid=0x00007f0000001000 nid=0x10 runnable  [0x00007f00000020]\n"  \
    "   java.lang.Thread.State: RUNNABLE\n\tat shop.Shop.main(Shop.java:3)\n\n"
#define JIT_LOG                                                                                    \
    "<?xml version='1.0' encoding='UTF-8'?>\n<hotspot_log version='160 1' process='1'>\n<tty>\n"   \
    "</tty>\n</hotspot_log>\n"
#define CHATTER(lines) "yes 'INFO served an order' | head -n " #lines

/* Runs in the directory of the files below, where `inquest` is ours. */
static outcome shell(const char *script) {
    return run_command("bash", "-c", text_of("PATH=$0:$PATH; %s", script), BUILD_DIR);
}

static void put(const char *name, const void *bytes, gssize size) {
    g_assert_true(g_file_set_contents(name, bytes, size, NULL));
}

static void put_elf(const char *name, Elf64_Half type, Elf64_Half machine) {
    Elf64_Ehdr header = {.e_ident = ELFMAG "\2\1\1", .e_type = type, .e_machine = machine};
    put(name, &header, sizeof header);
}

static void make_files(void) {
    g_assert_no_errno(g_chdir(scratch_path(".")));
    trace_writer *trace = begin_trace("a.inq");
    emit_order(trace, ORDER, 1);
    EMIT(trace, ROOT_ADD, .root_kind = INQ_ROOT_JNI_GLOBAL, .object = 1);
    end_trace(trace);
    put("crash.log", SEGV JVM, -1);
    put("dump.txt", DUMP, -1);
    put("jit.log", JIT_LOG, -1);
    put("jfr.json", "{\n  \"recording\": {\n    \"events\": []\n  }\n}\n", -1);
    put("build.json", "[\n{\"directory\": \"/\", \"command\": \"cc -c a.c\", \"file\": \"a.c\"}]",
        -1);
    put("core.xz",
        "\xfd"
        "7zXZ",
        6);
    put("notes.txt", "Nothing to see.\n", -1);
    put_elf("core.1", ET_CORE, EM_RISCV);
    put_elf("riscv.o", ET_REL, EM_RISCV);
    put_elf("arm.so", ET_DYN, EM_AARCH64);
    assert_status(
        shell(
            "set -e; inquest export a.inq --to hprof -o a.hprof;"
            "inquest export a.inq --to classes -o class.txt;"
            "cp '" SOURCE_DIR "/examples/gc/lost-object.txt' trace.txt;"
            "gzip -k a.hprof crash.log; mkdir logs; cp crash.log logs; : >empty;"
            "cp dump.txt 'my dump'; cp dump.txt ./-d; cp jit.log old.log;"
            "iconv -t UTF-16 dump.txt >wide.txt; tar cf all.tar logs;"
            "{ head -c 9000 /dev/zero; cat dump.txt; } >truncated.log;"
            "{ " CHATTER(
                20000) "; cat dump.txt; } >hung.log;"
                       "mkdir hangs; cp dump.txt hung.log notes.txt hangs; cp dump.txt logs/a.txt;"
                       "cat dump.txt hung.log crash.log >died.log"),
        0);
}

static void test_same_as_with_the_verb(void) {
    static const char *const cases[][2] = {
        {"a.inq", "summary a.inq"},
        {"--json a.inq", "summary a.inq --json"},
        {"--top 3 a.inq --json", "summary a.inq --top 3 --json"},
        {"a.inq --fail-on=leak", "leaks a.inq --fail-on=leak"},
        {"--at peak a.inq", "heap a.inq --at peak"},
        {"a.inq --collector stw", "gc a.inq --collector stw"},
        {"a.inq --to ndjson", "export a.inq --to ndjson"},
        {"a.hprof.gz", "heap a.hprof.gz"},
        {"a.hprof a.hprof.gz", "leaks a.hprof a.hprof.gz"},
        {"crash.log.gz", "crash crash.log.gz"},
        {"logs", "crash logs"},
        {"logs crash.log", "crash logs crash.log"},
        {"hangs", "threads hangs/dump.txt hangs/hung.log"},
        {"died.log", "crash died.log"},
        {"hung.log", "threads hung.log"},
        {"truncated.log", "threads truncated.log"},
        {"wide.txt 'my dump'", "threads wide.txt 'my dump'"},
        {"--json -- -d", "threads ./-d --json"},
        {"jit.log", "jit jit.log"},
        {"jfr.json", "jit jfr.json"},
        {"old.log jit.log", "jit --compare old.log jit.log"},
        {"trace.txt -f", "import trace.txt -f"},
        {"class.txt trace.txt -f", "import --classes class.txt trace.txt -f"},
        {"trace.txt --explore", "gc trace.txt --explore"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        outcome guessed = shell(text_of("inquest %s", cases[i][0]));
        assert_status(guessed, 0);
        assert_contains(guessed.err, text_of(": running `inquest %s`\n", cases[i][1]));
        g_assert_cmpstr(guessed.out, !=, "");
        g_assert_cmpstr(guessed.out, ==, shell(text_of("inquest %s", cases[i][1])).out);
    }
}

/* These files are bare headers, so only the choice is checked. */
static void test_binaries(void) {
    static const char *const cases[][2] = {
        {"core.1", "core.1 is a core dump: running `inquest crash --core core.1`"},
        {"crash.log core.1", "`inquest crash crash.log --core core.1`"},
        {"riscv.o", "`inquest lint riscv.o`"},
        {"arm.so arm.so", "`inquest asmdiff arm.so arm.so`"},
        {"riscv.o riscv.o", "`inquest asmdiff riscv.o riscv.o`"},
        {"build.json build.json", "`inquest bisect flags build.json build.json`"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(shell(text_of("inquest %s", cases[i][0])).err, cases[i][1]);
}

static json_int_t dumps_in(outcome result) {
    assert_status(result, 0);
    return (json_int_t)json_array_size(json_object_get(outcome_json(result), "dumps"));
}

static void test_pipes(void) {
    g_assert_cmpstr(shell("cat a.hprof.gz | inquest -").out, ==,
                    shell("inquest heap - <a.hprof").out);
    outcome died = shell("gzip <died.log | inquest --json -");
    assert_status(died, 0);
    assert_contains(died.err, "standard input is an hs_err crash log: running `inquest crash - ");
    g_assert_cmpint(dumps_in(shell("inquest --json <(cat hung.log) - <dump.txt")), ==, 2);
}

static void test_long_pipe(void) {
    const char *both_ends = "cat dump.txt; " CHATTER(7000000) "; cat dump.txt";
    g_assert_cmpint(dumps_in(shell(text_of("{ %s; } | inquest - --json", both_ends))), ==, 2);
    g_assert_cmpint(dumps_in(shell(text_of("inquest <(%s) --json", both_ends))), ==, 2);
}

static void test_flight_recording(void) {
    outcome result = shell("export JAVA_HOME='" BUILD_JDK "';"
                           "$JAVA_HOME/bin/java -XX:StartFlightRecording=filename=a.jfr -version "
                           "&>/dev/null && inquest a.jfr --json");
    assert_status(result, 0);
    assert_contains(result.err, " a.jfr | inquest jit - --json`");
    assert_contains(result.out, "A flight recording has no inlining");
}

static void expect_refusals(const char *const (*cases)[2], size_t count) {
    for (size_t i = 0; i < count; i++) {
        outcome result = shell(text_of("inquest %s", cases[i][0]));
        assert_status(result, 2);
        assert_contains(result.err, cases[i][1]);
        g_assert_cmpstr(result.out, ==, "");
    }
}

static void test_other_files(void) {
    static const char *const cases[][2] = {
        {"notes.txt", "notes.txt is of no known kind"},
        {"empty", "empty is empty"},
        {"- </dev/null", "standard input is empty"},
        {"gone.log", "gone.log: cannot open: No such file"},
        {"dump.txt gone", "gone: cannot open: No such file"},
        {"all.tar", "unpack it first"},
        {"core.xz", "compressed with xz"},
        {"arm.so", "give two"},
        {"class.txt", "give it with its trace.txt"},
        {"a.inq a.inq", "give one at a time"},
        {"crash.log dump.txt", "crash.log is an hs_err crash log, and dump.txt is a thread dump"},
        {"- <a.inq", "name its file"},
        {"--json", "expected a command or a file"},
    };
    expect_refusals(cases, G_N_ELEMENTS(cases));
}

static void test_slips(void) {
    static const char *const cases[][2] = {
        {"sumary a.inq", "did you mean `inquest summary`?"},
        {"hepa a.inq", "did you mean `inquest heap`?"},
        {"LEAKS", "did you mean `inquest leaks`?"},
        {"rec -- java", "did you mean `inquest record`?"},
        {"deadlock", "did you mean `inquest threads`?"},
        {"dump", "did you mean `inquest heap` or `inquest threads`?"},
        {"help lekas", "did you mean `inquest leaks`?"},
        {"bisect comits", "did you mean `inquest bisect commits`?"},
        {"bisect-commits", "did you mean `inquest bisect commits`?"},
        {"commits", "did you mean `inquest bisect commits`?"},
        {"bisetc jvm", "did you mean `inquest bisect`?"},
        {"bisect good", "see `inquest bisect --help`"},
        {"xylophone", "no such file: see `inquest --help`"},
        {"bash -c true", "try `inquest record -- bash …`"},
        {"4242", "try `inquest threads --pid 4242`"},
        {"--verison", "did you mean `--version`?"},
        {"--jsno a.inq", "did you mean `--json`?"},
        {"leaks --failon=leak a.inq", "leaks has no option --failon: did you mean `--fail-on`?"},
        {"summary -json a.inq", "did you mean `--json`?"},
        {"summary --at end a.inq", "summary has no option --at, which is for heap, why"},
        {"summary --xylophone a.inq", "see `inquest summary --help`"},
    };
    expect_refusals(cases, G_N_ELEMENTS(cases));
    g_assert_cmpstr(shell("inquest --top 1 summary a.inq --json").out, ==,
                    shell("inquest summary a.inq --json").out);
}

static void test_family(void) {
    outcome help = run_inquest("bisect", "--help"), bare = run_inquest("bisect");
    assert_status(help, 0);
    assert_status(bare, 2);
    g_assert_cmpstr(bare.err, ==, help.out);
    g_assert_cmpstr(run_inquest("help", "bisect").out, ==, help.out);
    for (words name = command_names(); *name; name++)
        g_assert_cmpint(strstr(help.out, text_of("\n  %s ", *name)) != NULL, ==,
                        g_str_has_prefix(*name, "bisect "));
    assert_contains(help.out, "  inquest bisect commits ");
}

static void test_spelling(void) {
    g_assert_cmpuint(spelling_distance("kitten", "sitting"), ==, 3);
    g_assert_cmpuint(spelling_distance("heap", "ehpa"), ==, 2);
    g_assert_cmpuint(spelling_distance("", "gc"), ==, 2);
    g_assert_cmpuint(spelling_distance(keep(g_strnfill(5000, 'a')), "a"), ==, 127);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    make_files();
    g_test_add_func("/verbless/same-as-with-the-verb", test_same_as_with_the_verb);
    g_test_add_func("/verbless/binaries", test_binaries);
    g_test_add_func("/verbless/pipes", test_pipes);
    g_test_add_func("/verbless/other-files", test_other_files);
    g_test_add_func("/verbless/slips", test_slips);
    g_test_add_func("/verbless/family", test_family);
    g_test_add_func("/verbless/spelling", test_spelling);
    if (g_test_slow()) {
        g_test_add_func("/verbless/long-pipe", test_long_pipe);
        g_test_add_func("/verbless/flight-recording", test_flight_recording);
    }
    return g_test_run();
}
