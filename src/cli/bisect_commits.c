#include "bisect/commits/commits.h"
#include "bisect/commits/git.h"
#include "bisect/commits/range.h"
#include "cli/bisecting.h"
#include "process/words.h"

static char *build, **carried;
static gboolean is_incremental, first_parent_only;

static const GOptionEntry options[] = {
    CLI_VALUE_OPTION("build", 0, &build, "COMMAND",
                     "Run this once at each commit; skip it on failure"),
    CLI_FLAG_OPTION("incremental", 0, &is_incremental,
                    "Keep what the build of the last commit left"),
    {"carry", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &carried,
     "Use your copy of this at every commit; repeatable", "PATH"},
    CLI_FLAG_OPTION("first-parent", 0, &first_parent_only, "Do not look inside merged branches"),
    BISECTING_OPTIONS,
    {0},
};

static bool check_order(cli_call *call, const char *good, const char *bad) {
    const char *good_name = call->operands[0];
    const char *bad_name = call->operands[1];
    g_autofree char *is_ancestor = git_ask(NULL, "merge-base", "--is-ancestor", bad, good);
    if (g_str_equal(good, bad))
        cli_fail(call, "%s and %s are the same commit", good_name, bad_name);
    else if (is_ancestor)
        cli_fail(call,
                 "%s is older than %s: the good commit comes first. To find a fix, give a test "
                 "that fails once it is there",
                 bad_name, good_name);
    return !call->error;
}

static int search(cli_call *call, const char *good, const char *bad) {
    const char *const *test = AS_WORDS(call->command);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    add_words(builder, test);
    g_strv_builder_add(builder, build ? build : "");
    add_words(builder, AS_WORDS(carried));
    g_auto(GStrv) inputs = g_strv_builder_end(builder);
    g_autofree char *all_inputs = g_strjoinv("\n", inputs);
    bisecting *session =
        bisecting_begin(call, &(bisecting_plan){test,
                                                WORD_LIST("commits", good, bad, all_inputs,
                                                          is_incremental ? "incremental" : "clean"),
                                                .inputs = AS_WORDS(inputs)});
    if (!session)
        return CLI_FAILED;

    workshop_setup setup = {
        session->search, session->directory,           test, build, AS_WORDS(carried),
        is_incremental,  session->tester.setup.stalls, bad};
    g_autoptr(workshop) shop = workshop_new(&setup, &call->error);
    if (!shop)
        return bisecting_end(session, call, false);
    call->report = report_new("Commits from %s to %s", call->operands[0], call->operands[1]);
    bool is_found =
        commits_search(&(commit_search){session->search, shop, good, bad, call->operands[0],
                                        call->operands[1], first_parent_only, call->report});
    return bisecting_end(session, call, is_found);
}

static int run(cli_call *call) {
    g_autofree char *repository = git_ask(&call->error, "rev-parse", "--git-dir");
    g_autofree char *good = repository ? commit_resolve(call->operands[0], &call->error) : NULL;
    g_autofree char *bad = good ? commit_resolve(call->operands[1], &call->error) : NULL;
    return bad && check_order(call, good, bad) ? search(call, good, bad) : CLI_FAILED;
}

const cli_command cli_bisect_commits = {
    .name = "bisect commits",
    .operands = "GOOD BAD -- COMMAND...",
    .summary = "Find the commit that brought a failure, even a flaky one",
    .details =
        "Runs COMMAND at commits between GOOD and BAD, in a checkout of its own, as often as it\n"
        "takes to be sure. Exit status 0 is a pass, 125 skips the commit, and any other is a\n"
        "failure. Your files and your repository stay as they are.",
    .examples = "  inquest bisect commits v1.4 HEAD -- ./test.sh\n"
                "  inquest bisect commits --build 'make -j8' v1.4 main -- build/queue_test\n"
                "  inquest bisect commits --match 'expected 4' HEAD~200 HEAD -- mvn -q test\n",
    .options = options,
    .operand_count = 2,
    .reports = true,
    .needs_command = true,
    .run = run,
};
