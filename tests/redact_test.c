/* Redacted copies of crash logs have no secrets, and get the same verdicts. The copies of thread
 * dumps are checked wherever dumps are. */
#include "support/hs_err.h"
#include "support/jdks.h"

#include <stdbool.h>
#include <string.h>

#define SECRET "Zq7wXy9KpRv3Jm8T"

enum {
    WINDOW = 4 /* of the secret's bytes */
};

/* As text, as bytes in hex, or as a number. */
static bool has_part_of_secret(const char *text) {
    const char *lower = keep(g_ascii_strdown(text, -1));
    for (const char *at = SECRET; strlen(at) >= WINDOW; at++) {
        if (strstr(text, text_of("%.*s", WINDOW, at)) ||
            strstr(lower, text_of("%02x %02x %02x %02x", at[0], at[1], at[2], at[3])) ||
            strstr(lower, text_of("%02x%02x%02x%02x", at[3], at[2], at[1], at[0])))
            return true;
    }
    return false;
}

static const char *verdict_on(const char *path) {
    outcome result = run_inquest("crash", "--json", path);
    assert_status(result, 0);
    const json_t *log = json_array_get(json_object_get(outcome_json(result), "logs"), 0);
    GString *text = g_string_new(NULL);
    for (words key =
             WORDS("jdk_major", "os", "arch", "error_kind", "signal", "frame_kind", "frame_library",
                   "frame_method", "thread_type", "gc", "gc_phase", "instruction", "truncated",
                   "signature", "access.place", "access.misaligned", "verdict.kind",
                   "verdict.cause", "verdict.blame", "verdict.confidence");
         *key; key++) {
        g_auto(GStrv) steps = g_strsplit(*key, ".", -1);
        const json_t *value = json_object_get(log, steps[0]);
        value = steps[1] ? json_object_get(value, steps[1]) : value;
        g_assert_nonnull(value);
        g_string_append_printf(text, "%s=%s ", *key,
                               (char *)keep(json_dumps(value, JSON_ENCODE_ANY)));
    }
    return keep(g_string_free(text, FALSE));
}

static const char *expect_same_verdict(const char *path) {
    const char *copy = scratch_path("copy.log");
    assert_status(run_inquest("crash", "--redact", copy, path), 0);
    g_assert_cmpstr(verdict_on(copy), ==, verdict_on(path));
    return file_text(copy);
}

static const char *spill(const char *home, const char *option, const char *way) {
    const char *log = scratch_path("hs_err.log");
    run_command("sh", "-c", "ulimit -c 0; exec \"$@\"", "sh", "env", "USERNAME=" SECRET,
                "JAVA_TOOL_OPTIONS=-Dtoken=" SECRET, text_of("%s/bin/java", home), "-Xmx64m",
                "-Dpassword=" SECRET, "-XX:HeapDumpPath=/" SECRET, "-XX:+UnlockDiagnosticVMOptions",
                option, text_of("-XX:ErrorFile=%s", log), "-cp", JAVA8_CLASSES ":/" SECRET, "Spill",
                way, SECRET, keep(g_path_get_dirname(log)));
    return log;
}

static void expect_no_secret(const char *log, const char *useful) {
    g_assert_true(has_part_of_secret(file_text(log)));
    const char *copy = expect_same_verdict(log);
    if (has_part_of_secret(copy))
        g_error("the secret is in:\n%s", copy);
    assert_contains(copy, useful);
    assert_contains(copy, "-Xmx64m");
    assert_contains(copy, "Spill.main");
}

static void test_secrets(int version, const char *home) {
    const char *wild = spill(home, "-Xint", "wild");
    assert_contains(file_text(wild), "4b3979587737715a"); /* the secret's first eight bytes */
    expect_no_secret(wild, "SIGSEGV");
    if (version != 17 && !g_test_slow())
        return;
    expect_no_secret(spill(home, "-Xint", "short"), "si_addr");
    expect_no_secret(spill(home, "-Xint", "null"), "si_addr: 0x0000000000000010");
    if (version > 8) /* where only debug builds have the option */
        expect_no_secret(
            spill(home, "-XX:AbortVMOnException=java.lang.IllegalStateException", "null"),
            "Saw java.lang.IllegalStateException");
}

static void test_console(void) {
    const char *log = scratch_file(
        "console.log",
        "app | password " SECRET "\n"
        "app | # A fatal error has been detected by the Java Runtime Environment:\n"
        "app | #  SIGSEGV (0xb) at pc=0x4b3979587737715a, pid=7, tid=8\n"
        "app | # login " SECRET "\n"
        "app | # JRE version: (21.0.1+12) (build 21.0.1-internal-adhoc." SECRET ".jdk)\n"
        "app | # Problematic frame:\napp | # C  0x4b3979587737715a\n"
        "app | # Core dump will be written. Default location: /home/" SECRET "/core\n");
    g_assert_false(has_part_of_secret(expect_same_verdict(log)));
}

/* An account's number, which the heap happens to span. */
static void test_number_in_register(void) {
    const char *copy = expect_same_verdict(scratch_file(
        "hs_err.log",
        "# A fatal error has been detected by the Java Runtime Environment:\n"
        "#  SIGSEGV (0xb) at pc=0x00007f0000001000, pid=7, tid=8\n\n"
        "---------------  T H R E A D  ---------------\n\n"
        "Registers:\nRAX=0x0000000036bbbe6d, RBX=0x00007f0000001f80, RCX=0x0000000000000010\n\n"
        "---------------  P R O C E S S  ---------------\n\nDynamic libraries:\n"
        "30000000-70000000 rw-p 00000000 00:00 0\n"
        "7f0000000000-7f0000002000 r-xp 00000000 00:00 0\n"));
    g_assert_null(strstr(copy, "36bbbe6d"));
    assert_contains(copy, "rbx=0x00007f0000001f80");
    assert_contains(copy, "rcx=0x0000000000000010");
}

static const char *log_with_options(const char *lines) {
    return scratch_file("hs_err.log",
                        text_of(SEGV JVM FRAME("J 1 c2 a.B.m()V (9 bytes)") PROCESS "%s\n", lines));
}

/* Neither the copy nor the advised command may take a word of a value for an option. */
static void test_text_like_options(void) {
#define LIKE_OPTIONS " -ea -Xmx4711m -XX:+" SECRET " -XX:" SECRET "=a -XX:NewSize=4711 -Xss4711"
    for (words lines = WORDS("jvm_args: -Xint -Dchild=a" LIKE_OPTIONS,
                             "jvm_args: -Xint -XX:OnError=a" LIKE_OPTIONS,
                             "jvm_args: -Xint -javaagent:a.jar=" LIKE_OPTIONS
                             "\n[Global flags]\nsize_t NewSize = 1024 {product} {ergonomic}",
                             "Command Line: -Xint a.Main" LIKE_OPTIONS);
         *lines; lines++) {
        const char *log = log_with_options(*lines);
        for (words text = WORDS(run_inquest("crash", "--redact", "-", log).out,
                                run_inquest("crash", log).out);
             *text; text++) {
            assert_contains(*text, " -Xint");
            g_assert_false(has_part_of_secret(*text) || strstr(*text, "4711") ||
                           strstr(*text, "-ea"));
        }
    }
}

static void test_options_after_text(void) {
    const char *copy = expect_same_verdict(log_with_options(
        "jvm_args: --add-opens=a/b=c -ea -Dx=y -Xms1g -Xmx4g -Xss2m -XX:-UseTLAB -XX:NewSize=8m "
        "-XX:MaxRAMPercentage=7.5 -XX:-UseGCLogFileRotation -javaagent:a.jar\n"
        "[Global flags]\n"
        "  size_t InitialHeapSize  = 1073741824 {product} {command line}\n"
        "  size_t MaxHeapSize      = 4294967296 {product} {command line}\n"
        "  double MaxRAMPercentage = 7.500000   {product} {command line}\n"
        "  size_t NewSize          = 8388608    {product} {command line}\n"
        "    intx ThreadStackSize  = 2048    {pd product} {command line}\n"
        "    bool UseTLAB          = false      {product} {command line}"));
    assert_contains(copy, "jvm_args: --add-opens=redacted -ea -Xms1g -Xmx4g -Xss2m -XX:-UseTLAB "
                          "-XX:NewSize=8m -XX:MaxRAMPercentage=7.5 -XX:-UseGCLogFileRotation "
                          "-javaagent:redacted\n");
}

static void test_output_is_kept_on_wrong_input(void) {
    const char *output = scratch_file("copy", "earlier");
    outcome result =
        run_inquest("threads", scratch_file("notes", "no dump\n"), "--redact", output, "--force");
    assert_status(result, 2);
    g_assert_cmpstr(file_text(output), ==, "earlier");
}

static void test_samples(void) {
    const char *samples = require_samples("hs_err");
    if (!samples)
        return;
    g_autoptr(GDir) directory = g_dir_open(samples, 0, NULL);
    unsigned count = 0;
    for (const char *name; (name = g_dir_read_name(directory));) {
        /* Each of the three runs loads the disassembler, so a quick run takes one in four. */
        if (g_str_has_suffix(name, ".log") && (g_test_slow() || g_str_hash(name) % 4 == 0)) {
            expect_same_verdict(text_of("%s/%s", samples, name));
            count++;
        }
    }
    g_assert_cmpuint(count, >, 0);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    add_test_for_each_jdk("/redact/secrets", 8, test_secrets);
    g_test_add_func("/redact/console", test_console);
    g_test_add_func("/redact/output-is-kept-on-wrong-input", test_output_is_kept_on_wrong_input);
    g_test_add_func("/redact/number-in-register", test_number_in_register);
    g_test_add_func("/redact/text-like-options", test_text_like_options);
    g_test_add_func("/redact/options-after-text", test_options_after_text);
    g_test_add_func("/redact/samples", test_samples);
    return g_test_run();
}
