/* `inquest bisect build` under the builds that users have. The fault is a macro's, which is quick.
 */
#include "bisect_project.h"
#include "support/projects.h"

#include <string.h>

#define SIDES "--cc", "gcc", "--good=-DSIDE=0", "--bad=-DSIDE=1", "--no-sanitizers"
#define SEARCH(project, status, build)                                                             \
    bisect_build(project, status, SIDES, "--build", build, "--test", "./app")

/* Every object differs between the sides, and says which it is from. */
#define MARK                                                                                       \
    "__attribute__((used)) static const char mark[] = {'@', 's', 'i', 'd', 'e', '0' + SIDE};\n"
#define SOURCES                                                                                    \
    "side.h", "#ifndef SIDE\n#define SIDE 2\n#endif\n" MARK, "main.c",                             \
        "#include \"side.h\"\nint one(void), two(void);\n"                                         \
        "int main(void) { return one() + two() != 3; }\n",                                         \
        "one.c", "#include \"side.h\"\nint one(void) { return 1; }\n", "two.c",                    \
        "#include \"side.h\"\nint spare(void) { return SIDE; }\n"                                  \
        "int two(void) { return SIDE == 1 ? 5 : 2; }\n"

#define MAKEFILE                                                                                   \
    "app: main.o libparts.a\n\t$(CC) main.o -L. -lparts -o $@\n"                                   \
    "libparts.a: one.o two.o\n\tar rcs $@ $?\n"                                                    \
    "CFLAGS = -Werror -MMD -MP\n-include *.d\n"

static void expect_two(const json_t *report) {
    EXPECT_MEMBERS(report, "files=two.c", "functions=two", "cures=-DSIDE=0",
                   "cause=different_meaning");
}

/* The sides that the project's binaries hold: "0", "12" or "". */
static const char *sides_in(const char *project) {
    return run_in(project, "grep -raoh '@side[0-9]' . | sort -u | tr -dc 0-9").out;
}

static const char *state_of_sources(const char *project) {
    return run_in(project, "ls -l --full-time *.[ch] Makefile vendor.o && cksum *.[ch] vendor.o")
        .out;
}

static void test_built_tree(void) {
    const char *project = new_project(WORDS(SOURCES, "Makefile", MAKEFILE));
    assert_status(run_in(project, "make CC=gcc && echo 'int v;' | gcc -xc -c - -o vendor.o"), 0);
    const char *before = state_of_sources(project);
    assert_status(run_in(project, "ln -sf ../rule two.d"), 0);
    expect_two(SEARCH(project, 0, "make -j3"));
    g_assert_cmpstr(state_of_sources(project), ==, before);
    g_assert_cmpstr(sides_in(project), ==, "");
    g_assert_cmpstr(run_in(project, "find . ! -newermt 2000-01-01").out, ==, "");
    assert_contains(file_text(text_of("%s/../rule", project)), "\nside.h:\n");
    assert_status(run_in(project, "make CC=gcc"), 0);
    g_assert_cmpstr(sides_in(project), ==, "2");
}

/* It always compiles one file, so it does not look built. */
static void test_tree_that_is_partly_built(void) {
    const char *project = new_project(
        WORDS(SOURCES, "Makefile", MAKEFILE ".PHONY: main.o\nmain.o: main.c\n\t$(CC) -c $<\n"));
    assert_status(run_in(project, "make CC=gcc"), 0);
    expect_two(SEARCH(project, 0, "make"));
}

static void test_own_flags_are_overridden(void) {
    const char *project = new_project(WORDS(
        SOURCES, "Makefile", MAKEFILE "CFLAGS += -O2 -DSIDE=7\nclean:\n\trm -f app *.[oa]\n"));
    expect_two(SEARCH(project, 0, "make clean && make"));
}

static void expect_refusal(const char *project, words options, const char *message) {
    outcome result =
        run_words(in_project(project, concat_words(WORDS(INQUEST, "bisect", "build"), options)));
    assert_status(result, 2);
    assert_contains(result.err, message);
}

static void test_refusals(void) {
    const char *project = new_project(WORDS(SOURCES, "Makefile", "CC = gcc\n" MAKEFILE));
    expect_refusal(project, WORDS(SIDES, "--build", "make", "--test", "./app"), "make CC=\"$CC\"");
    expect_refusal(project, WORDS(SIDES, "--build", "make"), "--build and --test");
    expect_refusal(project, WORDS("--build", "make", "--test", "./app"),
                   "the two sides are the same");
    expect_refusal(project,
                   WORDS("--cc", "no-such-cc", "--bad=-O2", "--build", "make", "--test", "./app"),
                   "cannot run `no-such-cc`");
    expect_refusal(project, WORDS("--bad=-DSIDE=(", "--build", "$CC -c one.c", "--test", "./app"),
                   "fails on the bad side");
    expect_refusal(project, WORDS(SIDES, "--build", "make", "--test", "./app", "-o", "."),
                   "is not empty");
    /* ./app is there from the first of these. */
    expect_refusal(project,
                   WORDS("--bad=-DSIDE=(", "--build", "make CC=$CC; true", "--test", "touch ran"),
                   "main.c does not compile");
    assert_status(run_in(project, "test -e ran"), 1);
    expect_refusal(project, WORDS(SIDES, "--build", "$CC -c one.c -o ./one.c", "--test", "./app"),
                   "fails on the bad side");
    assert_contains(file_text(text_of("%s/one.c", project)), "int one(void)");
}

/* The sides of two.c and main.c do not link with each other, and the build hides that. The test
 * runs a copy, which a failed link leaves as it was. */
static void test_stale_program_is_never_run(void) {
    const char *project = new_project(WORDS(SOURCES));
    write_project_file(project, "side.h", MARK "#if SIDE\n#define two dos\n#endif\n");
    const char *build =
        "$CC -c *.c; if $CC *.o -o new; then cp new app; rm -f stale; else touch stale; fi";
    json_t *report = bisect_build(project, 0, SIDES, "--build", build, "--test",
                                  "if test -e stale; then touch ran-stale; fi; ./app");
    EXPECT_MEMBERS(report, "files=main.c\ntwo.c", "notes~skipped");
    assert_status(run_in(project, "test -e ran-stale"), 1);
}

static void test_ends_are_checked(void) {
    const char *project = new_project(WORDS(SOURCES));
    finding_of_kind(bisect_build(project, 1, SIDES, "--build", "$CC *.c -o app", "--test", "false"),
                    "good_fails");
    json_t *report =
        bisect_build(project, 1, SIDES, "--build", "$CC *.c -o app", "--test", "true", "--runs=3");
    finding_of_kind(report, "bad_passes");
    EXPECT_MEMBERS(report, "files=", "functions=", "cures=");
}

static void test_source_compiled_twice(void) {
    const char *project = new_project(
        WORDS(SOURCES, "two.c",
              "#include \"side.h\"\nint NAME(void) { return VALUE + (SIDE && VALUE == 2); }\n",
              "flags", "-DNAME=two '-DVALUE=(1 + 1)'"));
    json_t *report =
        SEARCH(project, 0,
               "$CC -DNAME=one -DVALUE=1 -c two.c -o first.o && $CC @flags -c two.c -o second.o"
               " && echo first.o second.o > objects && $CC main.c @objects -o app");
    expect_two(report);
    EXPECT_MEMBERS(culprit_of(report), "title~two.c (as second.o)");
}

/* Make removes made.c after each build. */
static void test_generated_source(void) {
    const char *project = new_project(WORDS(
        SOURCES, "copy.c",
        "#include <stdio.h>\nint main(void) { for (int c; (c = getchar()) > 0;) putchar(c); }\n",
        "Makefile",
        "app: main.o one.o made.o\n\t$(CC) $^ -o $@\nmade.c: two.c copy\n\t./copy < $< > $@\n"
        ".INTERMEDIATE: made.c\n"));
    json_t *report = SEARCH(project, 0, "make");
    EXPECT_MEMBERS(report, "files=made.c", "cures=-DSIDE=0", "functions=two");
}

/* As libtool does, the rule makes a file beside the object. */
#define STAND_INS                                                                                  \
    "app: main.lo one.lo two.lo\n\t$(CC) $(^:.lo=.o) -o $@\n"                                      \
    "%.lo: %.c\n\t$(CC) -c $< && touch $@\n"

static void test_stand_ins_for_objects(void) {
    const char *project = new_project(WORDS(SOURCES, "Makefile", STAND_INS));
    assert_status(run_in(project, "make CC=gcc"), 0);
    expect_two(SEARCH(project, 0, "make"));
    g_assert_cmpstr(run_in(project, "find . ! -newermt 2000-01-01").out, ==, "");
    assert_status(run_in(project, "make CC=gcc"), 0);
    g_assert_cmpstr(sides_in(project), ==, "2");
}

static void test_only_what_changes_is_made_again(void) {
    const char *project = new_project(WORDS(SOURCES, "Makefile", STAND_INS));
    json_t *report = SEARCH(project, 0, "make >> ../log");
    expect_two(report);
    const char *compiles = run_in(project, "grep -c 'c main.c' ../log").out;
    g_assert_cmpint(strtol(compiles, NULL, 10), <, json_count(report, "builds"));
}

/* It goes by which objects are there, and not by times. */
static void test_build_that_needs_force(void) {
    const char *project = new_project(WORDS(SOURCES));
    expect_two(SEARCH(
        project, 0, "for f in main one two; do test -e $f.o || $CC -c $f.c; done; $CC *.o -o app"));
}

static void test_cmake(gconstpointer generator) {
    if (!require_programs(WORDS("cmake", "ninja")))
        return;
    const char *project = new_project(
        WORDS(SOURCES, "CMakeLists.txt",
              "cmake_minimum_required(VERSION 3.13)\nproject(app C)\ninclude(CheckIncludeFile)\n"
              "check_include_file(absent.h ABSENT)\nadd_library(parts one.c two.c)\n"
              "add_executable(app main.c)\ntarget_link_libraries(app parts)\n"));
    const char *build =
        text_of("cmake -G '%s' -B out -DCMAKE_BUILD_TYPE=Release && cmake --build out",
                (const char *)generator);
    for (int search = 0; search < 2; search++) {
        json_t *report = bisect_build(project, 0, SIDES, "--build", build, "--test", "out/app");
        expect_two(report);
        EXPECT_MEMBERS(report, "sources=3");
        assert_status(run_in(project, "cmake --build out && out/app"), 0);
    }
}

static void test_probes(void) {
    const char *project =
        new_project(WORDS(SOURCES, "configure",
                          "echo 'int x = ;' > try$$.c; $CC -c try$$.c; rm -f try$$.*\n"
                          "echo 'int x[SIDE ? 1 : -1];' > conftest.c\n"
                          "if $CC -c conftest.c; then echo '#define FOUND 1'; else echo '#define "
                          "FOUND 0'; fi > config.h\n"
                          "rm -f conftest.*\n"));
    const char *build = "sh configure && $CC *.c -o app";
    expect_two(SEARCH(project, 0, build));
    write_project_file(project, "two.c",
                       "#include \"config.h\"\nint two(void) { return 2 + FOUND; }\n");
    EXPECT_MEMBERS(SEARCH(project, 0, build), "files=", "cause=configuration");
}

static void test_link_flags(void) {
    const char *project = new_project(
        WORDS("main.c",
              "extern char odd[] __attribute__((weak));\nint main(void) { return odd != 0; }\n"));
    json_t *report = bisect_build(project, 0, "--good=", "--bad=-Wl,-O1 -Wl,--defsym=odd=main",
                                  "--build", "$CC main.c -o app", "--test", "./app");
    EXPECT_MEMBERS(report, "files=", "cause=link", "cures=without -Wl,--defsym=odd=main");
}

static void test_several_culprits(void) {
    const char *project =
        new_project(WORDS(SOURCES, "one.c", "int one(void) { return 1 + SIDE; }\n"));
    json_t *apart = SEARCH(project, 0, "$CC *.c -o app");
    EXPECT_MEMBERS(apart, "files=one.c\ntwo.c", "functions=one\ntwo");
    EXPECT_MEMBERS(culprit_of(apart), "files=one.c");
    write_project_file(
        project, "main.c",
        "int one(void), two(void);\nint main(void) { return one() + two() == 7; }\n");
    EXPECT_MEMBERS(culprit_of(SEARCH(project, 0, "$CC *.c -o app")), "files=one.c\ntwo.c",
                   "functions=one\ntwo");
}

static void test_flaky_test(void) {
    const char *project = new_project(WORDS(SOURCES));
    const char *every_fourth = "echo >> ../runs; test $(($(wc -l < ../runs) % 4)) != 0 || ./app";
    expect_two(
        bisect_build(project, 0, SIDES, "--build", "$CC *.c -o app", "--test", every_fourth));
}

static size_t count_lines(const char *project, const char *command) {
    return strtoul(run_in(project, text_of("%s | wc -l", command)).out, NULL, 10);
}

static void test_cache_goes_by_content(void) {
    const char *project = new_project(WORDS(
        SOURCES, "counting-gcc", "echo \"$@\" >> ../calls; exec gcc \"$@\"\n", "late/value.h",
        "#define VALUE 1\n", "one.c", "#include <value.h>\nint one(void) { return VALUE; }\n"));
    words search = WORDS(SIDES, "--cc", "sh counting-gcc", "--build",
                         "$CC -Iearly -Ilate *.c -o app", "--test", "./app");
    const char *compiles = "grep 'main.c -c' ../calls";
    expect_two(bisect_build_with(project, 0, search));
    g_assert_cmpuint(count_lines(project, compiles), ==, 2);
    assert_status(run_in(project, "touch *.[ch]"), 0);
    expect_two(bisect_build_with(project, 0, search));
    g_assert_cmpuint(count_lines(project, compiles), ==, 2);

    write_project_file(project, "early/value.h", "#define VALUE 9\n"); /* it hides the other */
    finding_of_kind(bisect_build_with(project, 1, search), "good_fails");
}

static void test_killed_search(void) {
    const char *project = new_project(WORDS(SOURCES, "Makefile", MAKEFILE));
    const char *kill_when_mixed =
        "if test -e $XDG_CACHE_HOME.pid && test $(grep -aoh '@side.' *.o | sort -u | wc -l) = 2;"
        " then kill -KILL $(cat $XDG_CACHE_HOME.pid); rm $XDG_CACHE_HOME.pid; sleep 60; fi; ./app";
    words search =
        WORDS(INQUEST, "bisect", "build", SIDES, "--build", "make", "--test", kill_when_mixed);
    /* The pipe stays open until all is cleared up. */
    const char *start = "sh -c 'echo $$ > $XDG_CACHE_HOME.pid; exec \"$@\"' sh \"$@\" | cat; rm -f "
                        "$XDG_CACHE_HOME.pid";
    outcome killed =
        run_words(in_project(project, concat_words(WORDS("sh", "-c", start, "sh"), search)));
    g_assert_cmpstr(killed.out, ==, "");
    g_assert_cmpstr(sides_in(project), ==, "");
    json_t *report = bisect_build_with(project, 0, search + 3);
    expect_two(report);
    g_assert_cmpint(json_count(report, "resumed_runs"), >, 0);
}

#define PREBUILT                                                                                   \
    "echo 'int v;' | gcc -xc -c - -o v.o && ar rc libv.a v.o && cp libv.a libw.a && mv v.o "       \
    "prebuilt"

/* The build kills the search at its nth link. The pipe stays open until all is cleared up. */
static void kill_at_link(const char *project, const char *build, int nth) {
    const char *killing = text_of("%s && echo >> ../links && if test $(wc -l < ../links) = %d;"
                                  " then kill -KILL $(cat ../pid); sleep 60; fi",
                                  build, nth);
    const char *start = "sh -c 'echo $$ > ../pid; exec \"$@\"' sh \"$@\" | cat";
    words search = WORDS("sh", "-c", start, "sh", INQUEST, "bisect", "build", SIDES, "--build",
                         killing, "--test", "./app");
    g_assert_cmpstr(run_words(in_project(project, search)).out, ==, "");
}

/* The second build is the one for which every binary is aged. */
static void test_killed_search_spares_what_is_prebuilt(void) {
    const char *project =
        new_project(WORDS(SOURCES, "Makefile",
                          "app: main.o one.o two.s\n\tranlib libv.a && ar r libw.a one.o\n"
                          "\t$(CC) main.o two.s libv.a libw.a -o $@\n"
                          "two.s: two.c\n\t$(CC) -S $<\n"));
    assert_status(run_in(project, PREBUILT), 0);
    const char *state = "ls -l --full-time prebuilt && ar p libv.a v.o | cksum && ar t libw.a v.o";
    const char *before = run_in(project, state).out;
    kill_at_link(project, "make", 2);
    g_assert_cmpstr(run_in(project, state).out, ==, before);
    assert_status(run_in(project, "make CC=gcc && ./app"), 0);
    g_assert_cmpstr(sides_in(project), ==, "2");
}

/* Nothing is built yet, but a binary lies in the tree. */
static void test_fresh_tree_with_stand_ins(void) {
    const char *project = new_project(WORDS(SOURCES, "Makefile", STAND_INS));
    assert_status(run_in(project, PREBUILT), 0);
    expect_two(SEARCH(project, 0, "make"));
}

static void test_sources_from_1970(void) {
    const char *project = new_project(WORDS(SOURCES, "Makefile", MAKEFILE));
    assert_status(run_in(project, "touch -d @1 *"), 0);
    expect_two(SEARCH(project, 0, "make"));
    assert_status(run_in(project, "make CC=gcc"), 0);
    g_assert_cmpstr(sides_in(project), ==, "2");
}

static void test_odd_paths(void) {
    const char *project = text_of("%s/my $work #1", new_project(NULL));
    for (words file = WORDS(SOURCES); *file; file += 2)
        write_project_file(project, text_of("caf\xe9 s/%s", file[0]), file[1]);
    json_t *report = SEARCH(project, 0, "$CC \"$PWD\"/caf*/*.c -o app");
    EXPECT_MEMBERS(report, "files~ s/two.c", "functions=two");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/builder/built-tree", test_built_tree);
    g_test_add_func("/builder/refusals", test_refusals);
    g_test_add_func("/builder/stale-program", test_stale_program_is_never_run);
    g_test_add_func("/builder/prebuilt", test_killed_search_spares_what_is_prebuilt);
    if (g_test_slow()) {
        g_test_add_func("/builder/compiled-twice", test_source_compiled_twice);
        g_test_add_func("/builder/fresh-stand-ins", test_fresh_tree_with_stand_ins);
        g_test_add_func("/builder/incremental", test_only_what_changes_is_made_again);
        g_test_add_func("/builder/force", test_build_that_needs_force);
        g_test_add_func("/builder/1970", test_sources_from_1970);
        g_test_add_func("/builder/partly-built", test_tree_that_is_partly_built);
        g_test_add_func("/builder/own-flags", test_own_flags_are_overridden);
        g_test_add_func("/builder/ends", test_ends_are_checked);
        g_test_add_func("/builder/generated", test_generated_source);
        g_test_add_func("/builder/stand-ins", test_stand_ins_for_objects);
        g_test_add_data_func("/builder/cmake/ninja", "Ninja", test_cmake);
        g_test_add_data_func("/builder/cmake/make", "Unix Makefiles", test_cmake);
        g_test_add_func("/builder/probes", test_probes);
        g_test_add_func("/builder/link-flags", test_link_flags);
        g_test_add_func("/builder/several-culprits", test_several_culprits);
        g_test_add_func("/builder/flaky", test_flaky_test);
        g_test_add_func("/builder/cache", test_cache_goes_by_content);
        g_test_add_func("/builder/killed", test_killed_search);
        g_test_add_func("/builder/odd-paths", test_odd_paths);
    }
    return g_test_run();
}
