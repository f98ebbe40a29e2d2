/* How `inquest record` runs a command and reaches its JVMs. A probe stands in for the agent. */
#include "support/jvm.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static const char probe_source[] = "#include <stdio.h>\n"
                                   "int Agent_OnLoad(void *vm, char *options, void *reserved) {\n"
                                   "    return fprintf(stderr, \"probe %s\\n\", options) < 0;\n"
                                   "}\n";

static const char *program; /* a copy of inquest, with the probe for an agent */

static const char *install(const char *directory_name, const char *bin, const char *lib) {
    const char *root = scratch_path(directory_name);
    bin = text_of("%s/%s", root, bin);
    lib = text_of("%s/%s", root, lib);
    assert_status(run_command("mkdir", "-p", bin, lib), 0);
    assert_status(run_command("cp", INQUEST, bin), 0);
    assert_status(run_command("cp", BUILD_DIR "/libinquest-launch.so", lib), 0);
    assert_status(run_command("cc", "-shared", "-fPIC", scratch_file("probe.c", probe_source), "-o",
                              text_of("%s/libinquest-agent.so", lib)),
                  0);
    return text_of("%s/inquest", bin);
}

static words recorded(words command) {
    return concat_words(WORDS(program, "record", "-o", scratch_path("app.inq"), "--"), command);
}

#define SHELL(script) WORDS("sh", "-c", script)

static unsigned occurrences(const char *text, const char *part) {
    unsigned count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void test_streams_and_status(void) {
    child process = child_start(recorded(SHELL("cat; echo out; echo err >&2; exit 42")));
    child_send_line(&process);
    outcome result = child_finish(&process);
    assert_status(result, 42);
    g_assert_cmpstr(result.out, ==, "\nout\n");
    g_assert_cmpstr(result.err, ==, "err\ninquest: no JVM was recorded while the command ran\n");
    g_assert_cmpstr(run_words(recorded(WORDS("printf", "%s|", "--", "-o", "", "\xff"))).out, ==,
                    "--|-o||\xff|");
    assert_status(run_words(recorded(WORDS(scratch_path("missing")))), 127);
    assert_status(run_words(recorded(WORDS(scratch_file("not-executable", "")))), 126);
}

static void test_inherited_state(void) {
    words state = WORDS("grep", "-E", "^Sig(Ign|Blk)", "/proc/self/status");
    words caller = WORDS("env", "--ignore-signal=HUP,CHLD", "--block-signal=USR1");
    g_assert_cmpstr(run_words(concat_words(caller, recorded(state))).out, ==,
                    run_words(concat_words(caller, state)).out);
    words files = WORDS("ls", "/proc/self/fd");
    g_assert_cmpstr(run_words(recorded(files)).out, ==, run_words(files).out);

    words preloading =
        WORDS("env", "LD_PRELOAD=libm.so.6", "ASAN_OPTIONS=verify_asan_link_order=0");
    outcome preload =
        run_words(concat_words(preloading, recorded(WORDS("printenv", "LD_PRELOAD"))));
    g_assert_true(g_str_has_prefix(preload.out, "libm.so.6:/"));
}

static void test_signals(void) {
    child trapping = child_start(
        recorded(SHELL("trap 'exit 7' TERM; echo ready; while sleep 0.01; do :; done")));
    child_await(&trapping, "ready");
    kill(trapping.pid, SIGTERM);
    assert_status(child_finish(&trapping), 7);

    child dying = child_start(recorded(SHELL("kill -USR2 $$")));
    siginfo_t end = {0};
    g_assert_no_errno(waitid(P_PID, dying.pid, &end, WEXITED | WNOWAIT));
    g_assert_cmpint(end.si_code, ==, CLD_KILLED);
    assert_status(child_finish(&dying), 128 + SIGUSR2);
}

/* The command leaves the terminal's foreground, so it gets a Ctrl-C only if that is passed on. */
static void test_terminal_signal_is_not_doubled(void) {
    const char *script = scratch_file("script", "trap 'echo got INT' INT; trap 'exit 7' TERM\n"
                                                "echo \"ready $PPID.\"\n"
                                                "while sleep 0.01; do :; done\n");
    g_autofree char *command = g_strjoinv("' '", (char **)recorded(WORDS("setsid", "sh", script)));
    child terminal =
        child_start(WORDS("script", "-qec", text_of("exec '%s'", command), "/dev/null"));
    child_await(&terminal, ".");
    pid_t recorder =
        (pid_t)g_ascii_strtoll(file_text(terminal.out_path) + strlen("ready "), NULL, 10);
    g_assert_cmpint(recorder, >, 1);
    g_assert_no_errno(write(terminal.input, "\003", 1));
    child_await(&terminal, "^C");
    kill(recorder, SIGTERM);
    child_await(&terminal, "no JVM");
    outcome result = child_finish(&terminal);
    assert_status(result, 7);
    g_assert_null(strstr(result.out, "got INT"));
}

static void test_command_dies_with_recorder(void) {
    const char *lock = scratch_file("lock", "");
    child process = child_start(concat_words(
        WORDS("env", text_of("TMPDIR=%s", scratch_path(""))),
        recorded(WORDS("flock", "--no-fork", lock, "sh", "-c", "echo ready; exec sleep 100"))));
    child_await(&process, "ready");
    kill(process.pid, SIGKILL);
    child_finish(&process);
    assert_status(run_command("flock", "--timeout", "30", lock, "true"), 0);
}

static void test_unusable_output(void) {
    const char *link = scratch_path("link.inq");
    g_assert_no_errno(symlink(scratch_file("target", ""), link));
    for (words path = WORDS(scratch_path("missing/app.inq"), link); *path; path++) {
        outcome result = run_command(program, "record", "--force", "-o", *path, "echo", "ran");
        assert_status(result, 2);
        assert_contains(result.err, *path);
        g_assert_cmpstr(result.out, ==, "");
    }
}

static void test_agent_options(void) {
    const char *directory = scratch_path("");
    outcome result = run_command(
        "env", "-C", directory, program, "record", "-o", "a, b\\.inq", "--verify", "--app", "x.y",
        "--app", "z", "--delay", "never", "--duration", "30s", "--every", "5m", "--max-pause",
        "200ms", "--max-size", "1.5G", "--level", "heap", jdk_tool("java"), "-version");
    assert_status(result, 0);
    assert_contains(result.err, "probe strict,verify,app=x.y,app=z,delay=never,duration=30000,"
                                "every=300000,max-pause=200,max-size=1610612736,output=/");
    assert_contains(result.err, "/a\\, b\\\\.inq,notify=/");
}

/* Each JVM loads the agent once, and the command prints what it would have. */
static void assert_reaches(unsigned jvms, words command) {
    outcome plain = run_words(command);
    outcome result = run_words(recorded(command));
    assert_status(plain, 0);
    assert_status(result, 0);
    g_assert_cmpuint(occurrences(result.err, "probe strict"), ==, jvms);
    g_assert_cmpstr(result.out, ==, plain.out);
    g_autoptr(GRegex) ours = g_regex_new("^(probe|inquest:) .*\n", G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *err = g_regex_replace_literal(ours, result.err, -1, 0, "", 0, NULL);
    g_assert_cmpstr(err, ==, plain.err);
}

static void test_launchers(void) {
    const char *java = jdk_tool("java");
    const char *classes = compile_java(scratch_file(
        "Echo.java", "public class Echo { public static void main(String[] arguments) {"
                     " System.out.println(String.join(\"|\", arguments)); } }"));
    const char *options = text_of("-cp \"%s\"", classes);
    const char *argument_file = text_of("@%s", scratch_file("args", text_of("%s Echo a", options)));

    assert_reaches(1, WORDS(java, argument_file, "@b", "-agentpath:libinquest-agent.so"));
    assert_reaches(1, WORDS("env", text_of("JDK_JAVA_OPTIONS=%s", options), java, "Echo", "a b"));
    assert_reaches(1, WORDS(jdk_tool("javac"), "-J-Xss2m", "-version"));
    assert_reaches(2, WORDS("sh", "-c", "\"$0\" -version && \"$0\" --version", java));

    /* Another JVM's directory on the library path makes the launcher execute itself again. */
    const char *decoy = scratch_path("lib/server");
    assert_status(run_command("install", "-D", "/dev/null", text_of("%s/libjvm.so", decoy)), 0);
    words repeating = WORDS("env", text_of("LD_LIBRARY_PATH=%s", decoy));
    outcome traced =
        run_words(concat_words(repeating, WORDS("_JAVA_LAUNCHER_DEBUG=1", java, "-version")));
    assert_contains(traced.out, "TRACER_MARKER:About to EXEC");
    assert_reaches(1, concat_words(repeating, WORDS(java, "-cp", classes, "Echo", "a")));
    assert_reaches(1, concat_words(repeating, WORDS(jdk_tool("javac"), "-version")));
}

static void test_installed_under_an_odd_name(void) {
    const char *installed = install("my tools, v=1:$LIB", "bin", "lib/inquest");
    g_setenv("XDG_RUNTIME_DIR", scratch_path(""), TRUE);
    outcome result = run_command(installed, "record", "-o", scratch_path("app.inq"),
                                 jdk_tool("java"), "-version");
    assert_status(result, 0);
    g_assert_true(g_str_has_prefix(result.err, "probe strict"));
}

static void test_names_traces_only_on_a_terminal(void) {
    const char *trace = scratch_file("written.inq", "12345");
    const char *script = scratch_file("script", "echo \"$1\" >>\"${INQUEST_AGENT##*notify=}\"\n");
    g_assert_cmpstr(run_words(recorded(WORDS("sh", script, trace))).err, ==, "");
    g_autofree char *command = g_strjoinv("' '", (char **)recorded(WORDS("sh", script, trace)));
    outcome result = run_command("script", "-qec", text_of("'%s'", command), "/dev/null");
    assert_contains(result.out, text_of("wrote %s (5 B)", trace));
    assert_contains(result.out, text_of("inquest summary '%s'", trace));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    program = install("inquest", ".", ".");
    g_test_add_func("/launch/streams-and-status", test_streams_and_status);
    g_test_add_func("/launch/inherited-state", test_inherited_state);
    g_test_add_func("/launch/signals", test_signals);
    g_test_add_func("/launch/terminal-signal-is-not-doubled", test_terminal_signal_is_not_doubled);
    g_test_add_func("/launch/command-dies-with-recorder", test_command_dies_with_recorder);
    g_test_add_func("/launch/unusable-output", test_unusable_output);
    g_test_add_func("/launch/agent-options", test_agent_options);
    g_test_add_func("/launch/launchers", test_launchers);
    g_test_add_func("/launch/installed-under-an-odd-name", test_installed_under_an_odd_name);
    g_test_add_func("/launch/names-traces-only-on-a-terminal",
                    test_names_traces_only_on_a_terminal);
    return g_test_run();
}
