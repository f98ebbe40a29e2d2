/* The watchdog by itself, on processes that nobody traces. */
#include "process/tasks.h"
#include "report/render.h"
#include "stress/watchdog/watchdog.h"
#include "support/mishaps.h"

#include <signal.h>

static child start(const char *mishap) {
    return child_start(WORDS(MISHAPS, mishap));
}

static void stop(const child *process) {
    kill(process->pid, SIGKILL);
    child_finish(process);
}

static guint count_sleepers(const watchdog_tree *tree) {
    guint count = 0;
    g_autoptr(GArray) processes = task_processes(tree->pids, tree->count);
    for (guint i = 0; i < processes->len; i++) {
        g_autoptr(GArray) threads = task_threads(g_array_index(processes, pid_t, i));
        for (guint j = 0; j < threads->len; j++) {
            task about;
            count += task_read(g_array_index(threads, pid_t, j), &about) && about.state == 'S';
        }
    }
    return count;
}

static void test_no_proof(void) {
    static const struct {
        const char *mishap;
        guint sleepers;
    } cases[] = {{"spin", 0},         {"join_sleeper", 2}, {"join_pipe", 2},
                 {"timed_wait", 1},   {"await_alarm", 1},  {"await_timer", 1},
                 {"await_shared", 1}, {"await_signal", 1}, {"await_child", 2}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_test_message("%s", cases[i].mishap);
        child process = start(cases[i].mishap);
        watchdog_tree tree = {&process.pid, .count = 1};
        for (int rounds_asleep = 0; rounds_asleep < 5; g_usleep(1000)) {
            g_assert_cmpint(g_get_monotonic_time(), <, process.deadline);
            rounds_asleep += count_sleepers(&tree) == cases[i].sleepers;
            g_assert_false(watchdog_is_stuck(&tree));
        }
        stop(&process);
    }
}

static void await_proof(const child *process) {
    while (!watchdog_is_stuck(&(watchdog_tree){&process->pid, .count = 1})) {
        g_assert_cmpint(g_get_monotonic_time(), <, process->deadline);
        g_usleep(1000);
    }
}

static void test_stopped_is_no_proof(void) {
    child process = start("deadlock");
    watchdog_tree tree = {&process.pid, .count = 1};
    await_proof(&process);
    kill(process.pid, SIGSTOP);
    g_assert_false(watchdog_is_stuck(&tree));
    kill(process.pid, SIGCONT);
    await_proof(&process);
    stop(&process);
}

static watchdog *guard;

/* Returns the report's text on one line, since it is wrapped wherever the ids' lengths have it. */
static const char *examine(const char *mishap, const char *signature) {
    child process = start(mishap);
    await_proof(&process);
    g_autoptr(watchdog_scene) scene =
        watchdog_at_hang(guard, &(watchdog_tree){&process.pid, .count = 1});
    g_assert_cmpstr(watchdog_signature(scene), ==, signature);
    watchdog_collect(scene);
    stop(&process);
    g_autoptr(report) out = report_new("%s", mishap);
    watchdog_report(scene, report_add_finding(out, REPORT_ERROR, "hang", "%s", signature));
    g_autofree char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    report_render_text(out, (report_text_style){0}, stream);
    fclose(stream);
    return unwrapped(text);
}

static void test_priority_inheritance(void) {
    const char *text =
        examine("inheriting_deadlock",
                text_of("deadlock in %s and %s", mishap_place("credit", "credit waits"),
                        mishap_place("debit", "debit waits")));
    assert_contains(text, "for mutex `accounts[0].lock`, which thread");
}

static void test_abandoned_mutex(void) {
    const char *text =
        examine("abandoned", text_of("hang in %s", mishap_place("take_mailbox", "takes it")));
    assert_contains(text, "for mutex `mailbox_lock`");
    assert_contains(text, "it ended without unlocking");
}

static void test_own_mutex(void) {
    const char *text =
        examine("relock", text_of("deadlock in %s", mishap_place("relock", "again")));
    assert_contains(text, "for the mutex at 0x");
    assert_contains(text, "which it holds itself");
}

static void test_cycle_through_join(void) {
    const char *text =
        examine("join_reader", text_of("deadlock in %s", mishap_place("read_catalog", "reads it")));
    assert_contains(text, "for read-write lock `catalog_lock`, which thread");
    assert_contains(text, text_of("waits in %s for thread", mishap_place("join_reader", "joins")));
}

/* It is caught in its loop, in a PLT or in a library. */
static void test_running_thread(void) {
    child process = start("spin");
    child_await(&process, "spinning");
    for (int i = 0; i < 30; i++) {
        g_usleep(200);
        g_autoptr(watchdog_scene) scene =
            watchdog_at_hang(guard, &(watchdog_tree){&process.pid, .count = 1});
        g_assert_cmpstr(watchdog_signature(scene), ==, "hang in main (running)");
    }
    stop(&process);
}

static void test_fatal_signals(void) {
    child process = start("await_alarm");
    watchdog_tree tree = {&process.pid, .count = 1};
    task about;
    while (!task_read(process.pid, &about) || task_dies_of(&about, SIGALRM) ||
           !count_sleepers(&tree))
        g_assert_cmpint(g_get_monotonic_time(), <, process.deadline);
    g_assert_true(task_dies_of(&about, SIGSEGV));
    g_assert_false(task_dies_of(&about, SIGCHLD));
    g_assert_false(task_dies_of(&about, SIGSTOP));
    stop(&process);
}

static void test_old_log_is_left_alone(void) {
    const char *header =
        "#\n# A fatal error has been detected by the Java Runtime Environment:\n#\n"
        "#  SIGSEGV (0xb) at pc=0x00007f0000001000, pid=77, tid=78\n#\n"
        "# Problematic frame:\n# C  [libx.so+0x1000]  decode+0x10\n#\n";
    const char *log = scratch_file("hs_err_pid77.log", header);
    assert_status(run_command("touch", "-d", "1 hour ago", log), 0);
    const char *output = scratch_file(
        "output", text_of("%s# An error report file with more information is saved as:\n# %s\n",
                          header, log));
    watchdog_scene *scene = watchdog_after_exit(guard, output);
    assert_contains(watchdog_signature(scene), "decode");
    watchdog_scene_free(scene);
    g_assert_true(g_file_test(log, G_FILE_TEST_EXISTS));

    assert_status(run_command("touch", log), 0);
    watchdog_scene_free(watchdog_after_exit(guard, output));
    g_assert_false(g_file_test(log, G_FILE_TEST_EXISTS));
    g_assert_null(watchdog_after_exit(guard, scratch_file("plain", "assertion failed\n")));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    guard = watchdog_new(NULL);
    g_test_add_func("/watchdog/no-proof", test_no_proof);
    g_test_add_func("/watchdog/stopped-is-no-proof", test_stopped_is_no_proof);
    g_test_add_func("/watchdog/priority-inheritance", test_priority_inheritance);
    g_test_add_func("/watchdog/abandoned-mutex", test_abandoned_mutex);
    g_test_add_func("/watchdog/own-mutex", test_own_mutex);
    g_test_add_func("/watchdog/cycle-through-join", test_cycle_through_join);
    g_test_add_func("/watchdog/running-thread", test_running_thread);
    g_test_add_func("/watchdog/fatal-signals", test_fatal_signals);
    g_test_add_func("/watchdog/old-log-is-left-alone", test_old_log_is_left_alone);
    int status = g_test_run();
    watchdog_free(guard);
    return status;
}
