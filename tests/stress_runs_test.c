/* `inquest stress` counts runs rightly, invents no failure, and leaves nothing behind. */
#include "support/mishaps.h"
#include "support/stress.h"

#include <sched.h>
#include <signal.h>
#include <string.h>

static void test_outcomes(void) {
    const char *script = "echo >> \"$0\"; n=$(wc -l < \"$0\"); case $n in "
                         "2|5) echo \"lost $n of $$\"; exit 3;; 3) echo other; exit 3;; "
                         "4) kill -SEGV $$;; 7) exec sleep 1000;; esac";
    const char *counter = scratch_path("counter");
    json_t *report =
        stress("--runs", "9", "--timeout", "1.5", "--no-stalls", "--", "sh", "-c", script, counter);
    g_assert_cmpuint(strlen(file_text(counter)), ==, 9);
    g_assert_cmpint(json_count(report, "passed"), ==, 4);
    g_assert_cmpint(json_count(report, "failed"), ==, 3);
    g_assert_cmpint(json_count(report, "crashed"), ==, 1);
    g_assert_cmpint(json_count(report, "hung"), ==, 1);
    g_assert_cmpuint(json_array_size(json_at(report, "signatures")), ==, 4);
    g_assert_cmpstr(json_text(report, "signatures.0.signature"), ==, "exit 3: lost N of N");
    g_assert_cmpint(json_count(report, "signatures.0.count"), ==, 2);
    assert_contains(file_text(json_text(report, "signatures.0.log")), "lost 2 of");
    assert_says(report, "by the timeout");
}

static void test_runs_that_never_end(void) {
    g_assert_cmpint(json_count(stress("--timeout", "10ms", "--", "sleep", "1000"), "hung"), ==, 3);
}

static void test_long_silent_run(void) {
    json_t *report = stress("--runs", "1", "--", "sleep", "65");
    g_assert_cmpint(json_count(report, "runs"), ==, 1);
    g_assert_cmpint(json_count(report, "passed"), ==, 1);
}

static void test_clean_runs_prove_little(void) {
    outcome result = run_inquest("stress", "--runs", "30", "--", "true");
    assert_status(result, 0);
    assert_contains(result.out, "No failure in 30 runs: the rate is below 9.5%");
}

static void test_match(void) {
    json_t *report =
        stress("--runs", "3", "--match", "^torn \\d", "--", "printf", "ok\\ntorn 5\\n");
    g_assert_cmpint(json_count(report, "failures"), ==, 3);
    report = stress("--runs", "3", "--match", "torn", "--", "false");
    g_assert_cmpint(json_count(report, "failures"), ==, 0);
    g_assert_cmpint(json_count(report, "unmatched"), ==, 3);
}

/* Each run waits for all the others. */
static void test_jobs(void) {
    const char *script = "echo >> \"$0\"; until [ $(wc -l < \"$0\") = 3 ]; do sleep 0.01; done";
    json_t *report =
        stress("--runs", "3", "--jobs", "3", "--", "sh", "-c", script, scratch_path("n"));
    g_assert_cmpint(json_count(report, "passed"), ==, 3);
}

static void test_cpus(void) {
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    if (CPU_COUNT(&allowed) < 2) {
        g_test_skip("needs two CPUs");
        return;
    }
    json_t *report =
        stress("--runs", "6", "--cpus", "1,2", "--no-ptrace", "--", "sh", "-c", "[ $(nproc) = 2 ]");
    g_assert_cmpint(json_count(report, "cpus.0.failures"), ==, 3);
    g_assert_cmpint(json_count(report, "cpus.1.runs"), ==, 3);
    g_assert_cmpint(json_count(report, "cpus.1.failures"), ==, 0);
}

static void test_each_run_reads_the_input(void) {
    words launcher =
        WORDS("sh", "-c", "exec \"$@\" < \"$0\"", scratch_file("input", "word\n"), INQUEST);
    json_t *report = stress_through(launcher, WORDS("--runs", "3", "--", "grep", "word"));
    g_assert_cmpint(json_count(report, "passed"), ==, 3);
}

/* A short here-document is a pipe. It keeps its contents for whoever reads it next. */
static void test_each_run_reads_a_pipe(void) {
    const char *script = "{ \"$0\" stress --runs 3 -- grep word && cat; } <<END\nword\nEND";
    outcome result = run_command("sh", "-c", script, INQUEST);
    assert_contains(result.out, "3: 3 passed");
    assert_contains(result.out, "\nword\n");
}

static void test_live_counts(void) {
    const char *command = INQUEST " stress --runs 2 -- sleep 0.2";
    assert_contains(run_command("script", "-qec", command, "/dev/null").out,
                    " passed, 0 failed, 0 crashed, 0 hung\033[K");
}

static void test_bad_usage(void) {
    static const char *const cases[][3] = {{"--runs", "0", "--runs needs a number"},
                                           {"--time", "soon", "--time needs a duration"},
                                           {"--cpus", "1,9999", "how many CPUs"},
                                           {"--match", "(", "--match: "},
                                           {"--stall", "a.c", "is no place"},
                                           {"--against", "'a", "--against: "},
                                           {"--against", "/no/such", "cannot run /no/such"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        outcome result = run_inquest("stress", cases[i][0], cases[i][1], "--", "true");
        assert_status(result, 2);
        assert_contains(result.err, cases[i][2]);
    }
}

static void test_stalls_are_outside_the_timeout(void) {
    json_t *report = stress("--runs", "1", "--timeout", "1", "--stall",
                            "before:exit_group,hold=1.2s", "--", "true");
    g_assert_cmpint(json_count(report, "passed"), ==, 1);
    g_assert_cmpint(json_count(report, "duration_nanos"), >, 1200000000);
}

static void test_stall_that_misses(void) {
    assert_says(stress("--runs", "1", "--stall", "gone.c:1", "--", QUIRKS, "count"),
                "No stall took effect");
}

/* The first thread's hold ends just as another thread's exec takes over its id. */
static void test_exec_during_a_hold(void) {
    json_t *report =
        stress("--runs", "150", "--stall", "quirks.c:26,hold=0.25ms,skip=2,times=4", "--stall",
               "quirks.c:33,hold=0.22ms,from=threads,times=3", "--", QUIRKS, "exec");
    g_assert_cmpint(json_count(report, "failures"), ==, 0);
    g_assert_cmpint(json_count(report, "held_runs"), >, 100);
}

/* The process ends while its threads are at breakpoints that never hold them. */
static void test_exit_amid_breakpoints(void) {
    const char *stall = text_of("%s,skip=1000000", place_with(QUIRKS_SOURCE, "the hot line"));
    json_t *report =
        stress("--runs", g_test_slow() ? "2000" : "10", "--stall", stall, "--", QUIRKS, "fail");
    g_assert_cmpint(json_count(report, "failed"), ==, json_count(report, "runs"));
}

static void test_late_stall_without_first_thread(void) {
    const char *place = place_with(QUIRKS_SOURCE, "the hot line");
    json_t *report = stress("--runs", "3", "--stall", text_of("%s,skip=199", place), "--stall",
                            "quirks.c:1,from=20ms", "--", QUIRKS, "leave");
    g_assert_cmpint(json_count(report, "failures"), ==, 0);
    g_assert_cmpint(json_count(report, "held_runs"), ==, 3);
}

static void test_quirk(const void *name) {
    json_t *report = stress("--runs", g_test_slow() ? "500" : "20", "--", QUIRKS, name);
    g_assert_cmpint(json_count(report, "failures"), ==, 0);
    g_assert_cmpint(json_count(report, "held_runs"), >, 0);
}

/* That stall lets another thread take the signal that has ended the wait. */
static void test_ignored_signal_taken_by_another_thread(void) {
    json_t *report = stress("--runs", "3", "--stall", "after:epoll_wait", "--stall",
                            "after:clock_nanosleep,hold=100us,times=99", "--", QUIRKS, "crowd");
    g_assert_cmpint(json_count(report, "failures"), ==, 0);
}

static void test_deleted_program(void) {
    json_t *report = stress("--runs", "6", "--", "sh", "-c", "cp \"$0\" \"$1\" && \"$1\" vanish",
                            QUIRKS, scratch_path("doomed"));
    g_assert_cmpint(json_count(report, "passed"), ==, 6);
}

static void assert_repeated_plainly(json_t *report, const char *cause) {
    g_assert_cmpint(json_count(report, "passed"), ==, 20);
    g_assert_cmpuint(json_array_size(json_at(report, "signatures")), ==, 0);
    g_assert_true(json_is_false(json_at(report, "traced")));
    assert_says(report, cause);
}

static void test_untraceable(void) {
    assert_repeated_plainly(stress("--runs", "20", "--", QUIRKS, "trace"), "uses ptrace itself");
    assert_repeated_plainly(stress("--runs", "20", "--", QUIRKS, "refuse"),
                            "whenever it is traced");
    assert_repeated_plainly(stress("--runs", "20", "--no-stalls", "--", QUIRKS, "refuse"),
                            "whenever it is traced");
}

/* A sanitized inquest needs ptrace for its own check at exit. */
static void test_forbidden_ptrace(void) {
    words launcher = WORDS("env", "LSAN_OPTIONS=detect_leaks=0", QUIRKS, "forbid", INQUEST);
    assert_repeated_plainly(stress_through(launcher, WORDS("--runs", "20", "--", QUIRKS, "count")),
                            "ptrace is forbidden");
}

static void test_ordinary_user(void) {
    json_t *report =
        stress_json(as_ordinary_user(), WORDS("--runs", "20", "--", QUIRKS, "count"), 0);
    g_assert_cmpint(json_count(report, "held_runs"), >, 0);
}

static void test_hidden_memory(void) {
    stress_json(as_ordinary_user(), WORDS("--runs", "20", "--", QUIRKS, "hide"), 0);
}

static void test_set_user_id(void) {
    words user = as_ordinary_user(), privileged = WORDS(scratch_path("privileged"), "root");
    assert_status(run_command("install", "-m", "4755", QUIRKS, privileged[0]), 0);
    if (!user || run_words(concat_words(user, privileged)).status != 0) {
        g_test_skip("needs root, and a file system that heeds set-user-ID");
        return;
    }
    assert_repeated_plainly(
        stress_json(user, concat_words(WORDS("--runs", "20", "--"), privileged), 0),
        "privileged program");
}

static void test_sanitizer(const void *flag) {
    const char *program = build_program(QUIRKS_SOURCE, WORDS(flag));
    if (run_command(program, "count").status != 0) {
        g_test_skip("this sanitizer does not work here");
        return;
    }
    json_t *report = stress("--runs", g_test_slow() ? "300" : "8", "--", program, "count");
    g_assert_cmpint(json_count(report, "failures"), ==, 0);
    g_assert_cmpint(json_count(report, "held_runs"), >=, g_test_slow() ? 200 : 0);
    g_assert_true(json_is_true(json_at(report, "traced")));
    if (strstr(flag, "address"))
        assert_says(report, "LeakSanitizer fails under ptrace, so it was turned off");
}

static void test_real_program(const void *command) {
    const char *input = scratch_path("input");
    assert_status(run_command("sh", "-c", "seq 1 150000 | rev > \"$0\"", input), 0);
    const char *script = text_of(" (%s) | cksum", (const char *)command);
    const char *right = g_strchomp(keep(g_strdup(run_command("sh", "-c", script, input).out)));
    json_t *report = stress("--runs", "300", "--", "sh", "-c",
                            text_of("[ \"$(%s)\" = '%s' ]", script, right), input);
    g_test_message("held in %lld runs", json_count(report, "held_runs"));
    g_assert_cmpint(json_count(report, "failures"), ==, 0);
    g_assert_cmpint(json_count(report, "held_runs"), >=, 200);
}

static bool has_ended(pid_t pid) {
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", pid), *status = NULL;
    return !g_file_get_contents(path, &status, NULL, NULL) || strstr(status, ") Z ");
}

/* The run has a daemon, a stopped child, a child that ignores signals, and in the end a stall. */
static void interrupt(int signal, words options) {
    const char *script = "trap '' INT TERM HUP; (setsid sleep 1000 & echo $! >> \"$0\");"
                         "sleep 1000 & kill -STOP $!; echo $! $$ $PPID >> \"$0\"; exec sleep 1000";
    const char *list = scratch_file("pids", "");
    child inquest = child_start(concat_words(concat_words(WORDS(INQUEST, "stress"), options),
                                             WORDS("--", "sh", "-c", script, list)));
    g_auto(GStrv) pids = NULL;
    for (; !pids || g_strv_length(pids) < 5; g_usleep(2000)) {
        g_assert_cmpint(g_get_monotonic_time(), <, inquest.deadline);
        g_strfreev(pids);
        pids = g_strsplit_set(file_text(list), " \n", 0);
    }
    kill(inquest.pid, signal);
    outcome result = child_finish(&inquest);
    assert_status(result, 128 + signal);
    if (signal != SIGKILL)
        assert_contains(result.out, "Interrupted");
    for (char **pid = pids; **pid; pid++) {
        for (; !has_ended((pid_t)g_ascii_strtoll(*pid, NULL, 10)); g_usleep(2000))
            g_assert_true(signal == SIGKILL && g_get_monotonic_time() < inquest.deadline);
    }
}

static void test_interruption(void) {
    static const int signals[] = {SIGINT, SIGTERM, SIGKILL};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        interrupt(signals[i], NULL);
        interrupt(signals[i], WORDS("--no-ptrace"));
        interrupt(signals[i], WORDS("--stall", "before:clock_nanosleep,hold=1000s,times=9"));
    }
}

static void test_daemons_end_with_their_run(void) {
    const char *script =
        "[ -s \"$0\" ] && kill -0 $(cat \"$0\") && exit 1; (setsid sleep 1000 & echo $! > \"$0\")";
    json_t *report = stress("--runs", "6", "--", "sh", "-c", script, scratch_path("pid"));
    g_assert_cmpint(json_count(report, "passed"), ==, 6);
}

int main(int argc, char **argv) {
    static const char *const real_programs[][2] = {
        {"zstd", "zstd -T2 -B512K -c \"$0\" | zstd -d"},
        {"xz", "xz -T2 -0 --block-size=256K -c \"$0\""},
        {"sort", "LC_ALL=C sort --parallel=2 \"$0\""},
        {"pipeline", "head -5000 \"$0\" | sort | tr 1 2 | uniq | (yes | head -1; cat)"}};
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/stress/outcomes", test_outcomes);
    g_test_add_func("/stress/runs-that-never-end", test_runs_that_never_end);
    g_test_add_func("/stress/clean-runs-prove-little", test_clean_runs_prove_little);
    if (g_test_slow())
        g_test_add_func("/stress/long-silent-run", test_long_silent_run);
    g_test_add_func("/stress/match", test_match);
    g_test_add_func("/stress/jobs", test_jobs);
    g_test_add_func("/stress/cpus", test_cpus);
    g_test_add_func("/stress/each-run-reads-the-input", test_each_run_reads_the_input);
    g_test_add_func("/stress/each-run-reads-a-pipe", test_each_run_reads_a_pipe);
    g_test_add_func("/stress/live-counts", test_live_counts);
    g_test_add_func("/stress/bad-usage", test_bad_usage);
    g_test_add_func("/stress/stalls-are-outside-the-timeout", test_stalls_are_outside_the_timeout);
    g_test_add_func("/stress/stall-that-misses", test_stall_that_misses);
    g_test_add_func("/stress/exec-during-a-hold", test_exec_during_a_hold);
    g_test_add_func("/stress/exit-amid-breakpoints", test_exit_amid_breakpoints);
    g_test_add_func("/stress/late-stall-without-first-thread",
                    test_late_stall_without_first_thread);
    for (words name = WORDS("count", "fork", "vfork", "exec", "poll", "signals", "trap"); *name;
         name++)
        g_test_add_data_func(text_of("/stress/quirk/%s", *name), *name, test_quirk);
    g_test_add_func("/stress/ignored-signal-taken-by-another-thread",
                    test_ignored_signal_taken_by_another_thread);
    g_test_add_func("/stress/deleted-program", test_deleted_program);
    g_test_add_func("/stress/hidden-memory", test_hidden_memory);
    g_test_add_func("/stress/untraceable", test_untraceable);
    g_test_add_func("/stress/forbidden-ptrace", test_forbidden_ptrace);
    g_test_add_func("/stress/ordinary-user", test_ordinary_user);
    g_test_add_func("/stress/set-user-id", test_set_user_id);
    g_test_add_data_func("/stress/sanitizer/address", "-fsanitize=address", test_sanitizer);
    g_test_add_data_func("/stress/sanitizer/thread", "-fsanitize=thread", test_sanitizer);
    g_test_add_func("/stress/interruption", test_interruption);
    g_test_add_func("/stress/daemons-end-with-their-run", test_daemons_end_with_their_run);
    for (words name = WORDS("crowd", "stop"); g_test_slow() && *name; name++)
        g_test_add_data_func(text_of("/stress/quirk/%s", *name), *name, test_quirk);
    for (size_t i = 0; g_test_slow() && i < G_N_ELEMENTS(real_programs); i++)
        g_test_add_data_func(text_of("/stress/real/%s", real_programs[i][0]), real_programs[i][1],
                             test_real_program);
    return g_test_run();
}
