/* `inquest bisect commits`, on repositories that shell scripts make. */
#include "bisect/commits/mentions.h"
#include "bisect/commits/moving_stalls.h"
#include "support/verdicts.h"

#include <signal.h>
#include <unistd.h>

/* `commit NAME [COMMAND]` commits what the command has changed, and tags it. */
#define PRELUDE                                                                                    \
    "set -e; commit() { eval \"$2\"; git add -A; git commit -q --allow-empty -m $1; git tag $1; "  \
    "}\n"

static const char *place; /* holds `project`, and whatever a test keeps beside it */

static words shell(const char *script) {
    return concat_words(WORDS("sh", "-c"),
                        WORDS(text_of(PRELUDE "cd %s/project\n%s", place, script)));
}

static const char *in_project(const char *script) {
    outcome result = run_words(shell(script));
    assert_status(result, 0);
    return g_strchomp(keep(g_strdup(result.out)));
}

static void new_project(const char *history) {
    place = scratch_path("place");
    assert_status(run_command("git", "init", "-q", "-b", "main", text_of("%s/project", place)), 0);
    g_setenv("TALLY", text_of("%s/tally", place), TRUE);
    in_project(history);
}

/* c0 to c8, of which c5 is the first with a file `bug`. */
static void new_line(void) {
    new_project(
        "for i in 0 1 2 3 4 5 6 7 8; do commit c$i 'echo $i >n; [ $i != 5 ] || :>bug'; done");
}

#define BISECT "exec " INQUEST " bisect commits "

static json_t *bisect(const char *arguments, int status) {
    outcome result = run_words(shell(text_of(BISECT "--json %s", arguments)));
    assert_status(result, status);
    return outcome_json(result);
}

static const char *hash_of(const char *name) {
    return in_project(text_of("git rev-parse %s", name));
}

static json_t *expect_culprit(const char *arguments, const char *name) {
    json_t *found = bisect(arguments, 0);
    g_assert_cmpstr(member_text(found, "commit"), ==, hash_of(name));
    return found;
}

static json_t *finding_of(const json_t *found, const char *kind) {
    json_t *first = json_array_get(json_object_get(found, "findings"), 0);
    g_assert_cmpstr(member_text(first, "kind"), ==, kind);
    return first;
}

static gint64 tally(void) {
    return g_ascii_strtoll(in_project("wc -l <$TALLY"), NULL, 10);
}

/* Every file's name, size and time, those under .git too. */
static const char *all_files(void) {
    return in_project("find . -printf '%p %s %T@\\n' | sort");
}

static void test_leaves_no_trace(void) {
    new_line();
    in_project("for hook in post-checkout reference-transaction post-index-change; do\n"
               "  printf '#!/bin/sh\\n:>../hooked' >.git/hooks/$hook; chmod +x .git/hooks/$hook\n"
               "done\n"
               "echo mine >n; git -c core.hooksPath=/dev/null add n; echo more >>n; :>notes");
    const char *before = all_files();
    json_t *found =
        expect_culprit("c0 c8 -- sh -c \"rm $PWD/n; git tag -f x; test ! -e bug\"", "c5");
    EXPECT_MEMBERS(found, "commits=8", "failure=exit 1", "carried=");
    g_assert_cmpint(json_count(found, "runs"), <=, 12);
    g_assert_cmpstr(all_files(), ==, before);
    g_assert_cmpstr(in_project("ls ..; ls $XDG_CACHE_HOME/inquest/bisect"), ==, "project");
}

static void test_linked_directory(void) {
    new_project(
        "commit c0 'mkdir sub; :>sub/f'; commit c1 ':>bug'; commit c2; ln -s project ../link\n"
        "echo 'cd $(dirname $0); rm sub/f; test ! -e bug' >test.sh");
    const char *before = all_files();
    assert_status(run_words(shell("cd ../link/sub; " BISECT "c0 c2 -- sh $(dirname $PWD)/test.sh")),
                  0);
    g_assert_cmpstr(all_files(), ==, before);
}

static void test_full_paths(void) {
    new_project(
        "commit c0 ':>f'; commit c1 ':>bug'; commit c2\n"
        "echo 'sh ../inner.sh' >../outer.sh; printf '# %s\\nrm %s/f' $PWD $PWD >../inner.sh");
    const char *before = all_files();
    outcome refused = run_words(shell(BISECT "c0 c2 -- sh ../outer.sh"));
    assert_status(refused, 2);
    assert_contains(refused.err, "inner.sh:2 names your work tree");
    outcome result = run_words(
        shell("export HOME=${PWD%/*} SOURCE=$PWD OUT=$PWD/out CLASSPATH=$PWD/classes; " BISECT
              "c0 c2 -- sh -c 'rm -f ~/project/f; [ ${CLASSPATH%%:*} = $PWD/classes -a ! -e "
              "$SOURCE/bug ]'"));
    assert_contains(result.out, text_of("The first bad commit is %.10s", hash_of("c1")));
    assert_contains(result.out, "$OUT points into your own tree");
    g_assert_cmpstr(all_files(), ==, before);
}

/* Each of the three would show the user's own `bug` at every commit. */
static void test_full_paths_in_files(void) {
    new_project(
        "commit c0 'printf \"check:\\n\\ttest ! -e %s/bug\\n\" $PWD >Makefile; ln -s $PWD top'\n"
        "commit c1; commit c2 ':>bug'; commit c3\n"
        "echo \"make -s && test ! -e top/bug -a ! -e '$PWD/bug'\" >new.sh");
    const char *before = all_files();
    EXPECT_MEMBERS(expect_culprit("c0 c3 -- sh new.sh", "c2"), "notes~Files such as Makefile");
    g_assert_cmpstr(all_files(), ==, before);
}

static void test_short_top(void) {
    g_autoptr(GRegex) mention = mentions_of(WORDS("/app"));
    const char *path =
        scratch_file("lib", "TOP=/app '/app/lib/x' '/app/login' '/app' $(A)/app /apple");
    const char *to = keep(g_path_get_dirname(path));
    g_assert_true(mentions_redirect_file(mention, path, to, NULL));
    g_assert_cmpstr(file_text(path), ==,
                    text_of("TOP=%s '%s/lib/x' '/app/login' '/app' $(A)/app /apple", to, to));
}

static void test_text(void) {
    new_line();
    outcome result = run_words(shell(BISECT "c0 HEAD -- test ! -e bug"));
    assert_status(result, 0);
    assert_contains(result.out, text_of("The first bad commit is %.10s \"c5\"", hash_of("c5")));
    assert_contains(result.out, text_of("Its parent %.10s passes", hash_of("c4")));
    assert_contains(result.out, "bug | 0");
}

static void test_scripts(void) {
    new_project("commit c0 'mkdir sub; :>sub/old'; commit c1 ':>bug'; commit c2\n"
                "commit c3 'echo \"test ! -e ../bug\" >sub/late.sh; echo \"exit 0\" >sub/lax.sh'\n"
                "echo '. ./helper.sh' >sub/mine.sh; cp sub/late.sh sub/helper.sh\n"
                "cp sub/late.sh sub/lax.sh; cp sub/late.sh ../outside.sh; mkdir empty; git add "
                "sub/helper.sh");
    static const char *const cases[][2] = {
        {"-- sh late.sh", "sub/late.sh"},
        {"-- sh lax.sh", "sub/lax.sh"},
        {"-- sh -c 'true && sh mine.sh'", "sub/mine.sh\nsub/helper.sh"},
        {"-- sh ../../outside.sh", "../outside.sh"},
        {"--carry helper.sh -- sh -c 'sh hel?er.sh'", "sub/helper.sh"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        outcome result =
            run_words(shell(text_of("cd sub; " BISECT "--json c0 c3 %s", cases[i][0])));
        assert_status(result, 0);
        EXPECT_MEMBERS(outcome_json(result), text_of("commit=%s", hash_of("c1")),
                       text_of("carried=%s", cases[i][1]));
    }
    assert_status(run_words(shell("cd empty; " BISECT "c0 c3 -- test ! -e ../bug")), 0);
}

/* Neither an uncommitted change to a source nor an old product may stand in for the commit's. */
static void test_build(void) {
    new_project(
        "commit c0 'echo app >.gitignore; echo true >source'; commit c1 'rm source'\n"
        "commit c2 'echo true >source'; commit c3 'echo false >source'; commit c4 'rm source'\n"
        "commit c5 'echo false >source'; echo 'exit 0' >source; cp /bin/true app");
    json_t *found =
        expect_culprit("--build 'test ! -e app && cp /bin/$(cat source) app' c0 c5 -- ./app", "c3");
    EXPECT_MEMBERS(found, "carried=");
    expect_culprit("--incremental --build 'echo >>count; cp count $TALLY' c2 c5 -- sh -c 'grep -q "
                   "true source'",
                   "c3");
    g_assert_cmpint(tally(), >, 2);

    found = bisect("--build 'echo first; cat source' c1 c5 -- sh -c 'grep -q true source'", 1);
    EXPECT_MEMBERS(finding_of(found, "untestable_end"), "title~Cannot test c1");
    EXPECT_MEMBERS(found, "build_output~first\ncat: source: No such file");
    EXPECT_MEMBERS(finding_of(bisect("c0 c5 -- ./app", 1), "untestable_end"),
                   "evidence~cannot run ./app");
}

static void test_skips(void) {
    new_line();
    json_t *found = bisect("c0 c8 -- sh -c 'grep -q [45] n && exit 125; test ! -e bug'", 1);
    EXPECT_MEMBERS(finding_of(found, "ambiguous_range"), "title~one of 3");
    EXPECT_MEMBERS(found, "commit=-");
    for (int i = 0; i < 3; i++)
        EXPECT_MEMBERS(json_array_get(json_object_get(found, "suspects"), i),
                       text_of("subject=c%d", 6 - i));
}

static void test_other_failures(void) {
    new_line();
    const char *test = "c0 c8 -- sh -c 'if grep -q [123] n; then echo no route to host; false\n"
                       "elif [ -e bug ]; then echo the sum is $$; false; fi'";
    expect_culprit(test, "c5");
    expect_culprit(text_of("--match 'sum is' %s", test), "c5");
    expect_culprit("--any-failure c0 c8 -- sh -c 'grep -q [0-2] n || exit $(cat n)'", "c3");
    expect_culprit("--match WRONG c0 c8 -- sh -c '[ -e bug ] && echo WRONG; true'", "c5");
}

static void test_ends(void) {
    new_line();
    EXPECT_MEMBERS(finding_of(bisect("--runs 5 c0 c4 -- test ! -e bug", 1), "bad_passes"),
                   "evidence~passed 5 runs");
    finding_of(bisect("c6 c8 -- test ! -e bug", 1), "good_fails");
    in_project("git checkout -q c6; commit cured 'rm bug'");
    EXPECT_MEMBERS(finding_of(bisect("cured c8 -- test ! -e bug", 1), "older_failure"),
                   "evidence~\"c6\"");
}

static void test_refusals(void) {
    new_line();
    static const char *const cases[][2] = {
        {"c8 c0 -- true", "c0 is older than c8"},
        {"c8 HEAD -- true", "the same commit"},
        {"c0 c9 -- true", "no commit `c9`"},
        {"c0 c8", "expected `inquest bisect commits GOOD BAD -- COMMAND"},
        {"--confidence 100 c0 c8 -- true", "--confidence needs"},
        {"--runs 0 c0 c8 -- true", "--runs needs"},
        {"--timeout soon c0 c8 -- true", "--timeout needs"},
        {"--match '(' c0 c8 -- true", "--match: "},
        {"--stall here c0 c8 -- true", "--stall here"},
        {"--carry nothing c0 c8 -- true", "--carry nothing: No such file"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        outcome result = run_words(shell(text_of(BISECT "%s", cases[i][0])));
        assert_status(result, 2);
        assert_contains(result.err, cases[i][1]);
    }
    assert_contains(run_words(shell("cd ..; " BISECT "c0 c8 -- true")).err, "not a git repository");
}

static void test_merges(void) {
    new_project(
        "commit base; commit m1 ':>m1'; commit m2 ':>caller'; commit m3 ':>m3'\n"
        "git checkout -q base; commit s1 ':>s1'; commit s2 ':>callee'; commit s3 ':>s3'\n"
        "git checkout -q main; git merge -q --no-commit s3; commit merge ':>slip'; commit tip");
    expect_culprit("base tip -- test ! -e callee", "s2");
    expect_culprit("m2 tip -- test ! -e s1", "s1");
    expect_culprit("--first-parent base tip -- test ! -e callee", "merge");
    json_t *found = expect_culprit("base tip -- test ! -e callee -o ! -e caller", "merge");
    EXPECT_MEMBERS(finding_of(found, "first_bad_commit"),
                   text_of("together=%s\n%s", hash_of("s2"), hash_of("m2")));
    found = expect_culprit("base tip -- test ! -e slip", "merge");
    EXPECT_MEMBERS(finding_of(found, "first_bad_commit"), "evidence~what the merge itself changed");
}

static void test_submodules(void) {
    new_project("git init -q ../lib; (cd ../lib; commit l0 ':>f'; commit l1 ':>bug')\n"
                "commit c0 'mkdir lib; :>lib/f'; git rm -qr lib\n"
                "git -c protocol.file.allow=always submodule -q add ../lib lib\n"
                "commit c1 'git -C lib checkout -q l0'; commit c2 ':>two'\n"
                "commit c3 'git -C lib checkout -q l1'; commit c4 ':>four'; rm -rf ../lib");
    const char *before = all_files();
    json_t *found =
        expect_culprit("c0 c4 -- sh -c 'test -e lib/f || exit 125; test ! -e lib/bug'", "c3");
    EXPECT_MEMBERS(finding_of(found, "first_bad_commit"), "evidence~moves the submodule lib");
    g_assert_cmpstr(all_files(), ==, before);
}

static void test_other_checkouts(void) {
    new_line();
    in_project("git worktree add -q ../linked c8; git clone -q --bare . ../bare\n"
               "git clone -q --depth 6 file://$PWD ../shallow");
    static const char *const checkouts[] = {"linked", "bare", "shallow"};
    for (size_t i = 0; i < G_N_ELEMENTS(checkouts); i++) {
        outcome result = run_words(shell(text_of(
            "cd ../%s; " BISECT "--json c3 HEAD -- sh -c 'git describe --tags | grep -q c[34]'",
            checkouts[i])));
        assert_status(result, 0);
        EXPECT_MEMBERS(outcome_json(result), text_of("commit=%s", hash_of("c5")));
    }
}

/* The test's seventh run waits to be interrupted. */
static void interrupt(int number) {
    in_project("rm -f $TALLY $TALLY.waits");
    child search =
        child_start(shell("(until [ -e $TALLY.waits ]; do sleep 0.02; done; echo now) &\n" BISECT
                          "c0 c8 -- sh test.sh"));
    child_await(&search, "now");
    kill(search.pid, number);
    g_assert_cmpint(child_finish(&search).status, ==, 128 + number);
}

static void test_resuming(void) {
    new_line();
    in_project("echo 'echo >>$TALLY; [ $(wc -l <$TALLY) != 7 ] || { :>$TALLY.waits; sleep 100; }\n"
               ". ./check.sh' >test.sh; echo 'test ! -e bug' >check.sh");
    const char *before = all_files();
    interrupt(SIGTERM);
    g_assert_cmpstr(all_files(), ==, before);
    json_t *found = expect_culprit("c0 c8 -- sh test.sh", "c5");
    EXPECT_MEMBERS(found, "resumed_runs=6");
    g_assert_cmpint(tally(), ==, json_count(found, "runs") + 1);

    interrupt(SIGKILL);
    in_project("echo 'grep -q [01] n' >check.sh");
    EXPECT_MEMBERS(expect_culprit("c0 c8 -- sh test.sh", "c2"), "resumed_runs=0");
}

static void test_edited_meanwhile(void) {
    new_project("commit c0; commit c1 ':>bug'; echo '[ ! -e bug ] && echo >>$0' >../test.sh");
    outcome result = run_words(shell(BISECT "c0 c1 -- sh ${PWD%/*}/test.sh"));
    assert_status(result, 2);
    assert_contains(result.err, "test.sh has changed during the search");
}

static void test_hang(void) {
    new_project("commit c0; commit c1 ':>bug'; commit c2");
    EXPECT_MEMBERS(expect_culprit("--timeout 2 c0 c2 -- sh -c '[ ! -e bug ] || sleep 100'", "c1"),
                   "failure=timeout");
}

static void test_proved_hang(void) {
    new_project("commit c0; commit c1 ':>bug'; cat >../stuck.c <<'.'\n"
                "#include <pthread.h>\n"
                "pthread_mutex_t lock;\n"
                "int main(void) { pthread_mutex_lock(&lock); pthread_mutex_lock(&lock); }\n"
                ".\n"
                "cc ../stuck.c -o ../stuck");
    EXPECT_MEMBERS(expect_culprit("c0 c1 -- sh -c '[ ! -e bug ] || exec ../stuck'", "c1"),
                   "failure=every thread waits");
}

static void test_moving_stalls(void) {
    new_project("commit old 'mkdir src; seq 1 10 >src/q.c'\n"
                "commit new 'printf \"%s\\n\" a b 1 2 3 6 7 x y 10 >src/q.c'\n"
                "commit moved 'rm src/q.c; printf \"%s\\n\" b 1 2 3 6 7 x y 10 a >r.c'");
    static const unsigned lines[][2] = {{3, 1}, {5, 3}, {6, 6}, {9, 9}, {10, 10}};
    g_autofree char *home = g_get_current_dir();
    g_assert_cmpint(chdir(text_of("%s/project/src", place)), ==, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        stall_plan plan = {0};
        g_assert_true(stall_plan_add(&plan, text_of("q.c:%u", lines[i][0]), NULL));
        commit_move_stalls(&plan, "new", "old");
        g_assert_cmpuint(plan.stalls[0].number, ==, lines[i][1]);
    }
    stall_plan plan = {0};
    g_assert_true(stall_plan_add(&plan, "q.c:1", NULL));
    commit_move_stalls(&plan, "new", "moved");
    g_assert_cmpstr(keep(stall_format_place(plan.stalls)), ==, "r.c:10");
    g_assert_cmpint(chdir(home), ==, 0);
}

/* The lock goes at c1, and each later commit moves the race's line down. */
static void test_stalls(void) {
    new_project("cat >race.c <<'.'\n"
                "#include <pthread.h>\n"
                "#include <unistd.h>\n"
                "pthread_mutex_t lock; volatile int count;\n"
                "void *add(void *late) { if (late) usleep(50000);\n"
                "  pthread_mutex_lock(&lock); int seen = count;\n"
                "  count = seen + 1;\n"
                "  pthread_mutex_unlock(&lock); return 0; }\n"
                "int main(void) { pthread_t other; pthread_create(&other, 0, add, &other);\n"
                "  add(0); pthread_join(other, 0); return count != 2; }\n"
                ".\n"
                "commit c0; commit c1 \"sed -i 's/pthread_mutex_[a-z]*(&lock);//' race.c\"\n"
                "for i in 2 3 4; do commit c$i \"sed -i '1i //' race.c\"; done");
    expect_culprit("--build 'cc -g race.c' --stall race.c:9,hold=500ms c0 c4 -- ./a.out", "c1");
}

/* Where there is a bug, one run in five fails. */
static void test_flaky(void) {
    new_line();
    in_project(
        "echo 'read s <$TALLY; s=$(((s * 1103515245 + 12345) % 2147483648)); echo $s >$TALLY\n"
        "[ ! -e bug -o $((s / 65536 % 5)) != 0 ]' >test.sh");
    unsigned trials = g_test_slow() ? 20 : 1;
    unsigned right = 0;
    for (unsigned seed = 1; seed <= trials; seed++) {
        outcome result = run_words(
            shell(text_of("echo %u >$TALLY; " BISECT "--json c0 c8 -- sh test.sh", seed)));
        right += g_str_equal(member_text(outcome_json(result), "commit"), hash_of("c5"));
    }
    g_test_message("%u of %u are right", right, trials);
    g_assert_cmpuint(right, >=, trials - trials / 20);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_setenv("XDG_CACHE_HOME", scratch_path("cache"), TRUE);
    g_setenv("GIT_CONFIG_GLOBAL",
             scratch_file("config", "[user]\nname = Test\nemail = test@localhost\n"), TRUE);
    g_test_add_func("/commits/leaves-no-trace", test_leaves_no_trace);
    g_test_add_func("/commits/linked-directory", test_linked_directory);
    g_test_add_func("/commits/full-paths", test_full_paths);
    g_test_add_func("/commits/full-paths-in-files", test_full_paths_in_files);
    g_test_add_func("/commits/short-top", test_short_top);
    g_test_add_func("/commits/text", test_text);
    g_test_add_func("/commits/scripts", test_scripts);
    g_test_add_func("/commits/build", test_build);
    g_test_add_func("/commits/skips", test_skips);
    g_test_add_func("/commits/other-failures", test_other_failures);
    g_test_add_func("/commits/ends", test_ends);
    g_test_add_func("/commits/refusals", test_refusals);
    g_test_add_func("/commits/merges", test_merges);
    g_test_add_func("/commits/submodules", test_submodules);
    g_test_add_func("/commits/resuming", test_resuming);
    g_test_add_func("/commits/edited-meanwhile", test_edited_meanwhile);
    g_test_add_func("/commits/proved-hang", test_proved_hang);
    g_test_add_func("/commits/moving-stalls", test_moving_stalls);
    g_test_add_func("/commits/flaky", test_flaky);
    if (g_test_slow()) {
        g_test_add_func("/commits/other-checkouts", test_other_checkouts);
        g_test_add_func("/commits/hang", test_hang);
        g_test_add_func("/commits/stalls", test_stalls);
    }
    return g_test_run();
}
