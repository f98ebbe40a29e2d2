#include "bisect/build/hunt.h"
#include "bisect/scratch.h"
#include "cli/bisecting.h"
#include "process/words.h"
#include "report/shell.h"

#include <errno.h>
#include <unistd.h>

enum {
    DEFAULT_CURES = 5,
    MOST_CURES = 1000,
};

static struct {
    char *cc, *cxx, *build, *test, *kit, *cures;
    char *flags[2], *side_cc[2], *side_cxx[2];
    gboolean no_sanitizers;
} given;

static const GOptionEntry options[] = {
    CLI_VALUE_OPTION("cc", 0, &given.cc, "COMPILER", "GCC or Clang (default $CC, or cc)"),
    CLI_VALUE_OPTION("good", 0, &given.flags[SIDE_GOOD], "FLAGS", "With these the test passes"),
    CLI_VALUE_OPTION("bad", 0, &given.flags[SIDE_BAD], "FLAGS", "With these it fails"),
    CLI_VALUE_OPTION("build", 0, &given.build, "COMMAND",
                     "A shell line that builds with $CC or $CXX"),
    CLI_VALUE_OPTION("test", 0, &given.test, "COMMAND", "A shell line that fails on a bad build"),
    CLI_VALUE_OPTION("cxx", 0, &given.cxx, "COMPILER", "For C++ (default: g++ for gcc, and so on)"),
    CLI_VALUE_OPTION("good-cc", 0, &given.side_cc[SIDE_GOOD], "COMPILER", "--cc for the good side"),
    CLI_VALUE_OPTION("bad-cc", 0, &given.side_cc[SIDE_BAD], "COMPILER", "--cc for the bad side"),
    CLI_VALUE_OPTION("good-cxx", 0, &given.side_cxx[SIDE_GOOD], "COMPILER",
                     "--cxx for the good side"),
    CLI_VALUE_OPTION("bad-cxx", 0, &given.side_cxx[SIDE_BAD], "COMPILER", "--cxx for the bad side"),
    CLI_VALUE_OPTION("cures", 0, &given.cures, "N", "Stop at so many flags that cure (default 5)"),
    CLI_FLAG_OPTION("no-sanitizers", 0, &given.no_sanitizers, "Do not build with UBSan and ASan"),
    CLI_VALUE_OPTION("output", 'o', &given.kit, "DIRECTORY", "For the files of a bug report"),
    BISECTING_OPTIONS,
    G_OPTION_ENTRY_NULL,
};

static bool read_side(cli_call *call, build_side side, toolchain *chain) {
    const char *usual = g_getenv("CC") && *g_getenv("CC") ? g_getenv("CC") : "cc";
    const char *cc = given.side_cc[side] ? given.side_cc[side] : given.cc ? given.cc : usual;
    const char *cxx =
        given.side_cxx[side] || given.side_cc[side] ? given.side_cxx[side] : given.cxx;
    return toolchain_init(chain, cc, cxx, given.flags[side] ? given.flags[side] : "", &call->error);
}

static bool share_a_compiler(const toolchain *sides) {
    return g_strv_equal(AS_WORDS(sides[SIDE_GOOD].cc), AS_WORDS(sides[SIDE_BAD].cc)) &&
           g_strv_equal(AS_WORDS(sides[SIDE_GOOD].cxx), AS_WORDS(sides[SIDE_BAD].cxx));
}

static builder *open_builder(cli_call *call) {
    toolchain sides[2] = {0};
    if (read_side(call, SIDE_GOOD, &sides[SIDE_GOOD]) &&
        read_side(call, SIDE_BAD, &sides[SIDE_BAD]) && share_a_compiler(sides) &&
        g_strv_equal(AS_WORDS(sides[SIDE_GOOD].flags), AS_WORDS(sides[SIDE_BAD].flags)))
        cli_fail(call, "the two sides are the same: give --good=FLAGS and --bad=FLAGS, or "
                       "--good-cc and --bad-cc");
    if (call->error) {
        toolchain_clear(&sides[SIDE_GOOD]);
        toolchain_clear(&sides[SIDE_BAD]);
        return NULL;
    }
    g_autofree char *project = getcwd(NULL, 0);
    return builder_new(project ? project : "/", given.build, sides, &call->error);
}

static bool check_kit_directory(cli_call *call) {
    g_autoptr(GDir) entries = g_dir_open(given.kit, 0, NULL);
    if (entries && g_dir_read_name(entries) && !call->force)
        cli_fail(call, "%s is not empty: --force would replace the files of an earlier report",
                 given.kit);
    else if (g_mkdir_with_parents(given.kit, 0777) != 0 || access(given.kit, W_OK) != 0)
        cli_fail(call, "cannot write to %s: %s", given.kit, g_strerror(errno));
    return !call->error;
}

static char **test_options(void) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    if (bisecting_given.match)
        add_words(words, WORD_LIST("--match", bisecting_given.match));
    if (bisecting_given.timeout)
        add_words(words, WORD_LIST("--timeout", bisecting_given.timeout));
    for (char **each = bisecting_given.stalls; each && *each; each++)
        add_words(words, WORD_LIST("--stall", *each));
    return g_strv_builder_end(words);
}

static char *side_title(const toolchain *sides, build_side side) {
    g_auto(GStrv) words = joined_words(share_a_compiler(sides) ? NULL : AS_WORDS(sides[side].cc),
                                       AS_WORDS(sides[side].flags));
    return *words ? shell_line(AS_WORDS(words)) : g_strdup("no flags");
}

static bool search(cli_call *call, bisecting *run, builder *build, unsigned cures) {
    g_autofree char *good = side_title(build->plan.sides, SIDE_GOOD);
    g_autofree char *bad = side_title(build->plan.sides, SIDE_BAD);
    g_autofree char *kit =
        given.kit ? g_canonicalize_filename(given.kit, NULL) : builder_path(build, "report");
    g_auto(GStrv) for_script = test_options();
    if (!given.kit)
        scratch_remove(kit);
    call->report = report_new("Good with %s, bad with %s", good, bad);
    build_hunt hunt = {.search = run->search,
                       .tester = &run->tester,
                       .builder = build,
                       .enough_cures = cures,
                       .may_sanitize = !given.no_sanitizers,
                       .kit_directory = kit,
                       .test_options = AS_WORDS(for_script)};
    bool is_found = hunt_build(&hunt, call->report);
    bisect_activity(run->search, "clearing up");
    if (!builder_build_good(build))
        report_add_note(call->report, "The last build failed, so any copy that the build makes of "
                                      "a program may still mix the two sides.");
    builder_leave(build);
    object_cache_prune(&build->plan.cache, build->began / 1000000000 - 1);
    return is_found;
}

static int run(cli_call *call) {
    guint64 cures = DEFAULT_CURES;
    if (!given.build || !given.test)
        return cli_fail(call, "--build and --test are needed: see `inquest bisect build --help`");
    if (!cli_parse_count(call, "--cures", given.cures, MOST_CURES, &cures) ||
        (given.kit && !check_kit_directory(call)))
        return CLI_FAILED;
    g_autoptr(builder) build = open_builder(call);
    bisecting_plan plan = {.test = WORD_LIST("/bin/sh", "-c", given.test),
                           .identity = WORD_LIST("build", given.build),
                           .inputs = WORD_LIST(given.test, given.build)};
    bisecting *searching = build ? bisecting_begin(call, &plan) : NULL;
    if (!searching)
        return CLI_FAILED;
    bisect_activity(searching->search, "building both sides");
    GError *error = NULL;
    if (builder_survey(build, &error))
        return bisecting_end(searching, call, search(call, searching, build, cures));
    builder_leave(build);
    bisect_stop(searching->search, error);
    return bisecting_end(searching, call, false);
}

const cli_command cli_bisect_build = {
    .name = "bisect build",
    .operands = "--good=FLAGS --bad=FLAGS --build COMMAND --test COMMAND",
    .summary = "Find the file, flag and function that a build gets wrong",
    .details =
        "Run it in the project. The build gets a wrapper as $CC and $CXX, which puts one side's\n"
        "flags after the build's own. Sanitizer builds then look for undefined behaviour,\n"
        "and `inquest lint` for a compiler's bug.",
    .examples =
        "  inquest bisect build --cc gcc --good=-O0 --bad=-O2 --build 'make -j8' --test ./check\n"
        "  inquest bisect build --good= --bad=-DFAST_PATH --build 'make CC=\"$CC\"' --test 'make "
        "test'\n"
        "  inquest bisect build --good-cc gcc-12 --bad-cc gcc-13 \\\n"
        "      --build 'cmake -B bisect && cmake --build bisect' --test 'ctest --test-dir "
        "bisect'\n",
    .options = options,
    .reports = true,
    .run = run,
};
