/* `inquest threads` on real JVMs that hang. */
#include "support/hangs.h"
#include "support/jdks.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#define SECRET "hunter2swordfish"
#define JAVA BUILD_JDK "/bin/java"
#define TWO_DUMPS "--dumps", "2", "--every", "300ms"

static const char *pid_of(const child *process) {
    return text_of("%d", process->pid);
}

static void expect_platform_deadlocks(const json_t *report) {
    assert_contains(expect_finding(report, "deadlock", "monitor-a"), "Hangs$Ledger");
    assert_contains(expect_finding(report, "deadlock", "lock-b"), "ReentrantLock");
    const json_t *holder = finding_about(report, "blocking_thread", "holder");
    g_assert_cmpint(json_count(holder, "blocked"), ==, 7);
}

static void expect_every_hang(const json_t *report) {
    expect_platform_deadlocks(report);
    assert_contains(expect_finding(report, "deadlock", "class-a"), "initialization");
    assert_contains(expect_finding(report, "blocking_thread", "holder"), "for the network");
    assert_contains(expect_finding(report, "exhausted_pool", "starved-1"), "wait for other tasks");
    assert_contains(expect_finding(report, "exhausted_pool", "exhausted-1"), "All 8 threads");
    assert_contains(expect_finding(report, "hidden_owner", "abandoned"), "without unlock()");
    assert_contains(expect_finding(report, "hidden_owner", "upgrader"), "Readers may hold it");
    assert_contains(expect_finding(report, "spinning", "spinner"), "Hangs.burn");
    assert_contains(expect_finding(report, "stuck", "reader"), "Hangs.query");
    g_assert_cmpint(json_count(report_dump(report, 1), "lock_cycles"), ==, 3);
    g_assert_cmpint(json_count(report_dump(report, 1), "deadlock_count"), ==, 2);
    const char *findings = keep(json_dumps(json_object_get(report, "findings"), 0));
    for (words healthy = WORDS("idle-", "waiter", "acceptor", "Finalizer"); *healthy; healthy++)
        g_assert_null(strstr(findings, *healthy));
}

static void test_platform_threads(G_GNUC_UNUSED int version, const char *home) {
    child jvm = hang(WORDS("env", "PASSWORD=" SECRET, text_of("%s/bin/java", home)),
                     WORDS("monitors", "locks", "classes", "convoy", "starved", "exhausted",
                           "abandoned", "upgrade", "reader", "healthy", "secret", "spin"));
    const char *saved = scratch_path("dumps.txt");
    expect_every_hang(threads_report(WORDS("--pid", pid_of(&jvm), TWO_DUMPS, "-o", saved)));
    g_assert_null(strstr(file_text(jvm.out_path), "Full thread dump"));
    assert_contains(file_text(saved), SECRET);
    g_assert_null(strstr(expect_same_when_redacted(saved), SECRET));

    /* Its console gets a dump through JMX, and one from kill -3, which lacks -l. */
    child_send_line(&jvm);
    child_await(&jvm, "round 1");
    size_t through_jmx = strlen(file_text(jvm.out_path));
    const char *jmx = scratch_file("jmx.txt", file_text(jvm.out_path));
    expect_platform_deadlocks(threads_report(WORDS(jmx)));
    g_assert_null(strstr(expect_same_when_redacted(jmx), SECRET));
    kill(jvm.pid, SIGQUIT);
    child_await(&jvm, "Found 2 deadlocks");
    const char *quit = scratch_file("quit.txt", child_finish(&jvm).out + through_jmx);
    expect_platform_deadlocks(threads_report(WORDS(quit)));
    expect_same_when_redacted(quit);
    if (version < 21) /* later ones saved their virtual threads too, and so are of another kind */
        assert_contains(expect_finding(threads_report(WORDS(saved, quit)), "multiplying", NULL),
                        "leak-*");
}

static const char *dump_to_file(const char *home, const child *jvm, const char *format) {
    const char *path = scratch_path(format);
    assert_status(run_command(text_of("%s/bin/jcmd", home), pid_of(jvm), "Thread.dump_to_file",
                              text_of("-format=%s", format), path),
                  0);
    return path;
}

static void test_virtual_threads(int version, const char *home) {
    child jvm =
        hang(WORDS(text_of("%s/bin/java", home), "-Djdk.virtualThreadScheduler.parallelism=8"),
             WORDS("crowd", "virtualMonitors", "virtualAndPlatform", "virtualLocks"));
    const char *saved = scratch_path("dumps.txt");
    const json_t *report = threads_report(WORDS("--pid", pid_of(&jvm), TWO_DUMPS, "-o", saved));
    const char *json = dump_to_file(home, &jvm, "json");
    child_finish(&jvm);
    g_assert_cmpint(json_count(report_dump(report, 1), "deadlock_count"), ==, 0);
    expect_finding(report, "possible_deadlock", "virtual-lock-a");
    const json_t *from_json = threads_report(WORDS(json));
    for (const json_t *const *each = (const json_t *[]){report, from_json, NULL}; *each; each++) {
        g_assert_cmpint(json_count(report_dump(*each, 0), "virtual_thread_count"), ==, 2005);
        g_assert_cmpint(json_count(json_array_get(json_object_get(*each, "stacks"), 0), "count"),
                        ==, 2000);
        if (version >= 25) {
            expect_finding(*each, "deadlock", "virtual-monitor-a");
            expect_finding(*each, "deadlock", "mixed-b");
        }
    }
    if (version < 25) {
        expect_finding(report, "possible_deadlock", "virtual-monitor-a");
        g_assert_cmpint(json_count(finding_about(report, "pinned_carriers", NULL), "pinned"), ==,
                        3);
    }
    expect_same_when_redacted(saved);
    expect_same_when_redacted(json);
}

static void test_pinned_carriers(G_GNUC_UNUSED int version, const char *home) {
    child jvm =
        hang(WORDS(text_of("%s/bin/java", home), "-Djdk.virtualThreadScheduler.parallelism=2"),
             WORDS("pinned"));
    const json_t *report = threads_report(WORDS("--pid", pid_of(&jvm), TWO_DUMPS));
    child_finish(&jvm);
    assert_contains(expect_finding(report, "pinned_carriers", NULL),
                    "2 of 2 carrier threads are pinned, and 4 virtual threads cannot run");
}

static void test_healthy_and_discreet(void) {
    child jvm =
        hang(WORDS("env", "PASSWORD=" SECRET, JAVA, "-Dpassword=" SECRET), WORDS("healthy"));
    outcome result =
        run_inquest("threads", "--pid", pid_of(&jvm), TWO_DUMPS, "--fail-on", "warning");
    assert_status(result, 0);
    assert_contains(run_inquest("threads", "--pid", pid_of(&jvm)).out, "No sign of a hang");
    g_assert_null(strstr(result.out, SECRET));
    g_assert_false(g_file_test(text_of("/tmp/.attach_pid%d", jvm.pid), G_FILE_TEST_EXISTS));
    assert_status(child_finish(&jvm), 0);
}

static void expect_refusal(child process, const char *cause) {
    outcome result = run_inquest("threads", "--pid", pid_of(&process));
    assert_status(result, 2);
    assert_contains(result.err, cause);
    outcome own = child_finish(&process);
    assert_status(own, 0);
    g_assert_null(strstr(own.out, "signalled"));
}

static child start_catcher(words before) {
    child shell = child_start(concat_words(
        before, WORDS("sh", "-c", "trap 'echo signalled' QUIT; echo ready; read line; exit 0")));
    child_await(&shell, "ready");
    return shell;
}

static void test_signals_nothing_else(void) {
    expect_refusal(child_start(WORDS("cat")), "not a HotSpot JVM");
    expect_refusal(start_catcher(NULL), "not a HotSpot JVM");
    expect_refusal(start_catcher(WORDS("env", "LD_PRELOAD=" BUILD_JDK "/lib/server/libjvm.so")),
                   "does not catch SIGQUIT");
    expect_refusal(hang(WORDS(JAVA, "-XX:+DisableAttachMechanism"), NULL), "DisableAttach");

    /* With -Xrs a JVM listens from the start, and SIGQUIT would kill it. */
    child jvm = hang(WORDS(JAVA, "-Xrs"), WORDS("monitors"));
    expect_finding(threads_report(WORDS("--pid", pid_of(&jvm))), "deadlock", "monitor-a");
    g_assert_cmpint(unlink(text_of("/tmp/.java_pid%d", jvm.pid)), ==, 0);
    expect_refusal(jvm, "does not catch SIGQUIT");
}

/* It has a pid, a /tmp and a network of its own. */
static void test_container(int version, const char *home) {
    words unshare =
        WORDS("unshare", "--user", "--map-root-user", "--pid", "--fork", "--mount-proc", "--net");
    if (run_words(concat_words(unshare, WORDS("mount", "-t", "tmpfs", "none", "/tmp"))).status !=
        0) {
        g_test_skip("namespaces are not allowed here");
        return;
    }
    /* The classes are in our /tmp, so it goes to them before that is covered. */
    const char *script = "cd \"$2\" && mount -t tmpfs none /tmp && cp * /tmp && cd /tmp && "
                         "exec \"$0\" -XX:-UsePerfData -cp . Hangs $4";
    child outer =
        hang(concat_words(unshare, WORDS("sh", "-c", script, text_of("%s/bin/java", home))),
             WORDS(version >= 25 ? "virtualMonitors" : "monitors"));
    const char *inner =
        g_strstrip((char *)text_of("%s", run_command("pgrep", "-P", pid_of(&outer)).out));
    const json_t *report = threads_report(WORDS("--pid", inner));
    expect_finding(report, "deadlock", NULL);
    g_assert_cmpint(json_count(report_dump(report, 0), "pid"), ==, 1);
    g_assert_cmpstr(
        run_command("ls", "-A", "--ignore=*.class", text_of("/proc/%s/root/tmp/", inner)).out, ==,
        ".java_pid1\n");
    assert_status(child_finish(&outer), 0);
}

/* JDK 8 answers only its own user. */
static void test_other_user(G_GNUC_UNUSED int version, const char *home) {
    if (geteuid() != 0) {
        g_test_skip("only root can start a JVM as another user");
        return;
    }
    /* It may read anything, since the JDK and the classes may be in root's own directories. */
    const char *script = "exec setpriv --reuid 54321 --regid 54321 --clear-groups "
                         "--securebits +no_setuid_fixup "
                         "--inh-caps +dac_read_search --ambient-caps +dac_read_search "
                         "\"$0\" -XX:-UsePerfData \"$@\"";
    child jvm = hang(WORDS("sh", "-c", script, text_of("%s/bin/java", home)), WORDS("monitors"));
    outcome result = run_inquest("threads", "--pid", pid_of(&jvm));
    assert_contains(result.out, "Deadlock");
    g_assert_cmpstr(result.err, ==, "");
    child_finish(&jvm);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    add_test_for_each_jdk("/hangs/platform-threads", 8, test_platform_threads);
    add_test_for_each_jdk("/hangs/virtual-threads", 21, test_virtual_threads);
    add_test_for_each_jdk("/hangs/pinned-carriers", 21, test_pinned_carriers);
    add_test_for_each_jdk("/hangs/container", 8, test_container);
    add_test_for_each_jdk("/hangs/other-user", 8, test_other_user);
    g_test_add_func("/hangs/healthy-and-discreet", test_healthy_and_discreet);
    g_test_add_func("/hangs/signals-nothing-else", test_signals_nothing_else);
    return g_test_run();
}
