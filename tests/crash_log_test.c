/* Reading hs_err logs: each dialect, wrapped, pasted, cut and damaged. */
#include "crash/parse/reader.h"
#include "crash/triage/case.h"
#include "support/hs_err.h"
#include "support/verdicts.h"

#include <sys/mman.h>
#include <unistd.h>

#define HEADER SEGV JVM FRAME("C  [libshop.so+0x1010]  checkout+0x10")
#define WHOLE                                                                                      \
    HEADER JAVA_THREAD("native") FRAMES("C  [libshop.so+0x1010]  checkout+0x10\nj  a.B.m()V+0")    \
        FAULT_AT("0x00007f1234567890") CODE("RAX=0x00007f1234567888", "48 8b 40 08")               \
            PROCESS HEAP SYSTEM END

static json_t *read_text(const char *text) {
    return triage_file(scratch_file("hs_err.log", text));
}

static void test_versions(void) {
    static const char *const cases[][4] = {
        {"6.0_38-b05", "(20.13-b02 mixed mode linux-x86 )", "jdk_major=6", "arch=x86"},
        {" (7.0_51-b13) (build )", "(24.51-b03 mixed mode windows-x86 )", "jdk_major=7",
         "os=windows"},
        {" () (build )", "(25.202-b03 mixed mode solaris-sparc )", "jdk_major=8", "arch=sparc"},
        {"OpenJDK (Zulu 8.7-CA-linux-x64) (8.0_392-b08) (build 1.8.0_392-b08)",
         "(25.392-b08 mixed mode linux-aarch32 )", "jdk_version=1.8.0_392-b08", "arch=arm"},
        {"Java(TM) SE (21.0+35) (build 21+35-2513)", "(21+35-2513, mixed mode, z gc, bsd-aarch64)",
         "gc=z", "os=macos"},
        {"OpenJDK (27.0) (fastdebug build 27-internal-adhoc.user.jdk)",
         "(fastdebug 27-internal, mixed mode, serial gc, linux-s390x)", "jdk_major=27",
         "arch=s390x"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        EXPECT_MEMBERS(
            read_text(text_of(SEGV "# JRE version: %s\n# Java VM: Java HotSpot(TM) VM %s\n",
                              cases[i][0], cases[i][1])),
            cases[i][2], cases[i][3], "header_only=yes");
}

static void test_message_like_a_header(void) {
    EXPECT_MEMBERS(read_text("#  Internal Error (exceptions.cpp:574), pid=7, tid=8\n"
                             "#  fatal error: Saw java.lang.Error: the child said:\n"
                             "#  Internal Error (secret.cpp:1), pid=1, tid=2\n"
                             "and died, aborting\n#\n"
                             "# JRE version: OpenJDK (25.0) (build 25+36)\n"),
                   "pid=7", "jdk_major=25");
}

static void test_cut_within_a_message(void) {
#define CUT CHECK_FAILED("a.cpp:9", "fatal error: Saw java.lang.Error: the child s")
    const char *chatter = keep(g_strnfill(1024, 'x'));
    EXPECT_MEMBERS(triage_files(WORDS(scratch_file("console", CUT WHOLE CUT NO_MALLOC("32")))),
                   "crashes=3", "logs.0.verdict.kind=requested_abort", "logs.0.jdk_major=-",
                   "logs.1.signal=SIGSEGV", "logs.1.truncated=no", "logs.3.error_kind=native_oom");
    EXPECT_MEMBERS(
        triage_files(WORDS(scratch_file(
            "console", text_of(CUT "%s\n#  SIGBUS (0x7) at pc=0x10, pid=9, tid=9\n", chatter)))),
        "logs.1.signal=SIGBUS");
}

static void test_frames(void) {
    static const char *const cases[][3] = {
        {"C  [libstdc++.so.6+0x9a]  std::vector<int>::operator[](unsigned long)+0x4",
         "libstdc++.so.6", "std::vector<int>::operator[](unsigned long)"},
        {"V  [libjvm.so+0x9a]  A::b(int) [clone .isra.0]+0x1c  (a.cpp:12)", "libjvm.so",
         "A::b(int) [clone .isra.0]"},
        {"V  [libjvm.dylib+0x9a]  _ZN1A1bEi+0x1c", "libjvm.dylib", "_ZN1A1bEi"},
        {"C  0x00007f0000001010", "-", "-"},
        {"J  a.B.m(I)V", "-", "a.B.m"},
        {"J 12% C2 a.B.m(I)V (9 bytes) @ 0x00007f0000001010 [0x00007f0000001000+0x10]", "-",
         "a.B.m"},
        {"J 12 jvmci c1.B.<init>()V java.base@21 (9 bytes) @ 0x1010 [0x1000+0x10]", "-",
         "c1.B.<init>"},
        {"J 12  c2.B.m()V (0 bytes) @ 0x1010 [0x1000+0x10]", "-", "c2.B.m"},
        {"v  ~StubRoutines::call_stub 0x00007f0000001010", "-", "~StubRoutines::call_stub"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        EXPECT_MEMBERS(read_text(text_of(SEGV JVM FRAME("%s"), cases[i][0])),
                       text_of("frame_kind=%c", *cases[i][0]),
                       text_of("frame_library=%s", cases[i][1]),
                       text_of("frame_method=%s", cases[i][2]));
}

static void test_collectors_of_old_jdks(void) {
    static const char *const cases[][2] = {
        {" PSYoungGen      total 1K, used 1K [0x1000, 0x2000, 0x3000)", "gc=parallel"},
        {" def new generation   total 1K\n tenured generation   total 1K", "gc=serial"},
        {" def new generation   total 1K\n concurrent mark-sweep generation total 1K", "gc=cms"},
        {" garbage-first heap   total 1K", "gc=g1"},
        {"Shenandoah Heap", "gc=shenandoah"},
        {"\nVM Arguments:\njvm_args: -XX:+UseG1GC -XX:-UseG1GC -XX:+UseSerialGC", "gc=serial"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        EXPECT_MEMBERS(
            read_text(text_of(SEGV JVM8_ON("linux-amd64") PROCESS "Heap:\n%s\n", cases[i][0])),
            cases[i][1]);
}

static void test_other_processors(void) {
    static const char *const cases[][3] = {
        {"linux-aarch64", "R0=0x0000000000000000\nR1=0x0000000000000000", "f9400420 d503201f"},
        {"bsd-aarch64", " x0=0x0000000000000000   x1=0x0000000000000000", "20 04 40 f9"},
        {"linux-riscv64", "pc      =" PC "\nx10(a0) =0x0000000000000000", "03 35 85 00"},
        {"linux-ppc64le", "pc =" PC "  lr =0x0\nr2 =0x0000000000000001  r3 =0x0000000000000000",
         "e8630008"},
        {"linux-ppc64", "r3 =0x0000000000000000", "e8630008"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        json_t *log = read_text(text_of(SEGV JVM_ON("g1", "%s") FRAME("C  [libshop.so+0x1010]")
                                            JAVA_THREAD("native") FAULT_AT("0x8") CODE("%s", "%s"),
                                        cases[i][0], cases[i][1], cases[i][2]));
        EXPECT_MEMBERS(log, text_of("arch=%s", strchr(cases[i][0], '-') + 1), "instruction~ld",
                       "verdict.evidence~reads 8 bytes", "verdict.title~read through a null");
    }
}

static void test_second_fault(void) {
    json_t *log = read_text(
        SEGV JVM
        "# Problematic frame:\n# \n[error occurred during error reporting "
        "(printing problematic frame), id 0x7, SIGBUS (0x7) at pc=0x10]\n" JAVA_THREAD("native")
            FAULT_AT("0x20") END);
    EXPECT_MEMBERS(log, "signal=SIGSEGV", "frame_kind=-", "secondary_error=yes",
                   "fault_address=0x20");
}

static void test_no_signal_is_invented(void) {
    EXPECT_MEMBERS(
        read_text(NO_MALLOC("32") JVM SYSTEM "SIGSEGV: [libjvm.so+0x10], sa_mask[0]=1\n" END),
        "error_kind=native_oom", "signal=-");
    EXPECT_MEMBERS(
        read_text(FATAL "#  INVALID (0xe0000002) at pc=0x0000000000000000, pid=1, tid=0x7\n"),
        "error_kind=native_oom", "signal=-");
    EXPECT_MEMBERS(
        read_text(FATAL "# java.lang.OutOfMemoryError: requested 32756 bytes for Chunk. Out of "
                        "swap space?\n#\n#  Internal Error (allocation.cpp:117), pid=1, tid=7\n"),
        "error_kind=native_oom", "verdict.evidence~32.0 KiB");
}

static void test_odd_bytes(void) {
    const char *long_line = keep(g_strnfill(3 << 20, 'x'));
    json_t *log = read_text(text_of(HEADER THREAD("JavaThread \"a \"b\" [id=9] \xd6\x5c\033[0m\"",
                                                  "") PROCESS "jvm_args: -D%s\n" END,
                                    long_line));
    EXPECT_MEMBERS(log, "thread_name~a \"b\" [id=9] ", "truncated=no");
}

static const char *replaced(const char *text, const char *pattern, const char *replacement) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    return keep(g_regex_replace(regex, text, -1, 0, replacement, 0, NULL));
}

static void test_wrapped_and_pasted(void) {
    const char *escaped = replaced(WHOLE, "\"", "\\\\\"");
    const char *forms[] = {
        replaced(
            escaped, "^(.*)\n",
            "{\"log\":\"\\1\\\\n\",\"stream\":\"stdout\",\"time\":\"2025-01-02T03:04:05.6Z\"}\n"),
        replaced(WHOLE, "^(.*)\n", "2025-01-02T03:04:05.678901234Z stdout F \\1\n"),
        replaced(WHOLE, "^(.*)\n", "Jan 02 03:04:05 box java[4100]: \\1\n"),
        replaced(WHOLE, "^(.*)\n", "<shop/17> \\1\n"),
        replaced(WHOLE, "^(.*)\n", "    \\1\r\n\r\n"),
        replaced(WHOLE, "^# *", ""),
        replaced(WHOLE, " ", "\u00a0"),
        replaced(WHOLE, "\"(.*?)\"", "\u201c\\1\u201d"),
        replaced(replaced(WHOLE, " +", " "), "\n+", "\n"),
        replaced(WHOLE, " at pc=0x0", "[thread 4107 also had an error]\n\\0"),
        replaced(WHOLE, "\n\\z", ""),
        "Starting the shop\nHeap\n" WHOLE "Starting the shop\nCurrent thread is busy\n",
    };
    const char *title = member_text(read_text(WHOLE), "verdict.title");
    g_assert_cmpstr(title, ==, "libshop.so read in unmapped memory, in checkout");
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_test_message("form %zu", i);
        EXPECT_MEMBERS(read_text(forms[i]), text_of("verdict.title=%s", title), "jdk_major=21",
                       "gc=g1", "thread_name=main", "truncated=no", "pid=4100");
    }
}

static void test_console_with_several(void) {
    const char *console = "one\n" HEADER "two\nTime: to restart\n" NO_MALLOC("32") "three\n" WHOLE;
    EXPECT_MEMBERS(triage_files(WORDS(scratch_file("console", console))), "logs.0.line=3",
                   "logs.0.header_only=yes", "logs.0.time=-", "logs.1.error_kind=native_oom",
                   "logs.2.truncated=no", "logs.0.duplicate_of=2", "crashes=2");
}

static void test_other_output_within(void) {
    json_t *log =
        read_text(replaced(NO_MEMORY("Cannot create GC thread."), "^# Cannot", "order 7\n\\0"));
    EXPECT_MEMBERS(log, "message=Cannot create GC thread.");
}

static void test_wrong_files(void) {
    const char *dump = scratch_file("dump", "Full thread dump OpenJDK (17):\n");
    outcome result = run_inquest("crash", dump);
    assert_status(result, 2);
    assert_contains(result.err, "try `inquest threads`");
    result = run_inquest("crash", "missing.log", scratch_file("good.log", WHOLE));
    assert_status(result, 2);
    assert_contains(result.err, "missing.log: cannot open");
    assert_contains(result.out, "libshop.so");
    assert_contains(run_inquest("crash", scratch_file("console", "started\nKilled\n")).err,
                    "A JVM that is killed");
    assert_contains(run_inquest("crash", INQUEST).err, "it is a program");
    assert_contains(run_inquest("crash", keep(g_path_get_dirname(dump))).err,
                    "no JVM crash report");
}

static void test_samples(void) {
    const char *directory = require_samples("hs_err");
    if (!directory)
        return;
    json_t *logs = json_object_get(triage_files(WORDS(directory)), "logs");
    g_auto(GStrv) rows = g_strsplit(file_text(text_of("%s/expected.tsv", directory)), "\n", 0);
    g_auto(GStrv) names = g_strsplit(rows[0], "\t", 0);
    size_t count = 0;
    for (; rows[count + 1] && *rows[count + 1]; count++) {
        g_auto(GStrv) values = g_strsplit(rows[count + 1], "\t", 0);
        json_t *log = json_array_get(logs, count);
        EXPECT_MEMBERS(log, text_of("file~%s", values[0]), "verdict.kind!unknown");
        for (size_t i = 1; !g_str_equal(names[i], "labelled_by"); i++)
            EXPECT_MEMBERS(log, text_of("%s=%s", names[i], values[i]));
        if (g_str_equal(member_text(log, "access.place"), "null"))
            EXPECT_MEMBERS(log, "verdict!orrupt");
    }
    g_assert_cmpuint(count, ==, json_array_size(logs));
    g_assert_cmpuint(count, >, 0);
}

static void add_case(crash_log *log, void *cases) {
    g_ptr_array_add(cases, crash_case_of(log, false));
    crash_log_free(log);
}

static GPtrArray *cases_in(const char *text, size_t length) {
    int file = memfd_create("log", 0);
    g_assert_cmpint(write(file, text, length), ==, length);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file);
    g_autoptr(input) in = input_open(path);
    close(file);
    GPtrArray *cases = g_ptr_array_new_with_free_func((GDestroyNotify)crash_case_free);
    crash_read(in, add_case, cases);
    crash_mark_copies(cases);
    return cases;
}

/* A cut log may say less than the whole one, but nothing else. */
static void cut_everywhere(const char *text, size_t every_byte_until, size_t stride) {
    size_t length = strlen(text);
    g_autoptr(GPtrArray) all = cases_in(text, length);
    const crash_case *whole = all->pdata[0];
    for (size_t at = 0; at < length; at += at < every_byte_until ? 1 : stride) {
        g_autoptr(GPtrArray) some = cases_in(text, at);
        g_assert_cmpuint(some->len, <=, 1);
        const crash_case *cut = some->len ? some->pdata[0] : whole;
#define PAIR(member)                                                                               \
    { cut->member, whole->member }
        const char *pairs[][2] = {
            PAIR(os),          PAIR(arch),          PAIR(gc),           PAIR(signal),
            PAIR(error_kind),  PAIR(frame_library), PAIR(frame_method), PAIR(thread_name),
            PAIR(thread_type), PAIR(fault_address), PAIR(jdk_version)};
        for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
            if (pairs[i][0] && g_strcmp0(pairs[i][0], pairs[i][1]) != 0)
                g_error("cut at %zu: %s, not %s", at, pairs[i][0], pairs[i][1]);
        }
    }
}

/* Bytes are overwritten with others from the same log, which keeps the damage plausible. */
static void damage(const char *text, int rounds) {
    g_autoptr(GRand) dice = g_rand_new_with_seed(g_str_hash(text));
    gint32 length = (gint32)strlen(text);
    for (int round = 0; round < rounds; round++) {
        g_autofree char *copy = g_strdup(text);
        for (int i = 0; i < 1 + length / 300; i++) {
            gint32 size = g_rand_int_range(dice, 1, 12);
            memcpy(copy + g_rand_int_range(dice, 0, length - size),
                   text + g_rand_int_range(dice, 0, length - size), (size_t)size);
            copy[g_rand_int_range(dice, 0, length)] = "\n\0 0("[i % 5];
        }
        g_autoptr(GPtrArray) cases = cases_in(copy, (size_t)length);
        for (guint i = 0; i < cases->len; i++)
            g_assert_nonnull(((crash_case *)cases->pdata[i])->verdict->title);
    }
}

static void test_cut_and_damaged(void) {
    cut_everywhere(WHOLE, SIZE_MAX, 1);
    damage(WHOLE, 2000);
}

static void test_cut_and_damaged_samples(void) {
    const char *directory = require_samples("hs_err");
    g_autoptr(GDir) listing = directory ? g_dir_open(directory, 0, NULL) : NULL;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (!g_str_has_suffix(name, ".log"))
            continue;
        g_test_message("%s", name);
        const char *text = file_text(text_of("%s/%s", directory, name));
        cut_everywhere(text, g_test_slow() ? 8000 : 0, g_test_slow() ? 101 : 2003);
        damage(text, g_test_slow() ? 300 : 5);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/crash/versions", test_versions);
    g_test_add_func("/crash/frames", test_frames);
    g_test_add_func("/crash/message-like-a-header", test_message_like_a_header);
    g_test_add_func("/crash/cut-within-a-message", test_cut_within_a_message);
    g_test_add_func("/crash/collectors-of-old-jdks", test_collectors_of_old_jdks);
    g_test_add_func("/crash/other-processors", test_other_processors);
    g_test_add_func("/crash/second-fault", test_second_fault);
    g_test_add_func("/crash/no-signal-is-invented", test_no_signal_is_invented);
    g_test_add_func("/crash/odd-bytes", test_odd_bytes);
    g_test_add_func("/crash/wrapped-and-pasted", test_wrapped_and_pasted);
    g_test_add_func("/crash/console-with-several", test_console_with_several);
    g_test_add_func("/crash/other-output-within", test_other_output_within);
    g_test_add_func("/crash/wrong-files", test_wrong_files);
    g_test_add_func("/crash/samples", test_samples);
    g_test_add_func("/crash/cut-and-damaged", test_cut_and_damaged);
    g_test_add_func("/crash/cut-and-damaged-samples", test_cut_and_damaged_samples);
    return g_test_run();
}
