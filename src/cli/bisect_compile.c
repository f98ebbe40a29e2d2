/*
 * What `bisect build` has others run:
 *
 *     bisect compile cc|c++ WORK ARGUMENT...       a build, as $CC and $CXX
 *     bisect compile reduced WORK PROJECT BUILD TEST MANNER RUNS GOOD.o BAD.o PART...     cvise
 */
#include "bisect/build/bug_kit.h"
#include "bisect/builder/wrapper.h"
#include "cli/bisecting.h"
#include "process/words.h"

#include <unistd.h>

enum {
    VERB,
    WORK,
    PROJECT,
    BUILD,
    TEST,
    MANNER,
    RUNS,
    GOOD_OBJECT,
    BAD_OBJECT,
    PARTS,
};

static int judge_reduction(cli_call *call, char **words) {
    if (g_strv_length(words) <= PARTS)
        return cli_fail(call, "this is for the script that `inquest bisect build` leaves");
    g_autofree char *good = g_canonicalize_filename(words[GOOD_OBJECT], NULL);
    g_autofree char *bad = g_canonicalize_filename(words[BAD_OBJECT], NULL);
    if (chdir(words[PROJECT]) != 0)
        return cli_fail(call, "the project is no longer in %s", words[PROJECT]);
    g_setenv("PWD", words[PROJECT], TRUE);
    g_autoptr(builder) build =
        builder_reopen(words[WORK], words[PROJECT], words[BUILD], &call->error);
    bisecting_plan plan = {.test = WORD_LIST("/bin/sh", "-c", words[TEST]),
                           .identity = WORD_LIST("reduced"),
                           .inputs = WORD_LIST(NULL)};
    bisecting *run = build ? bisecting_begin(call, &plan) : NULL;
    if (!run)
        return CLI_FAILED;
    reduction reduced = {words[MANNER],
                         (unsigned)g_ascii_strtoull(words[RUNS], NULL, 10),
                         {good, bad},
                         AS_WORDS(words + PARTS)};
    bool is_interesting = reduction_is_interesting(&reduced, build, &run->tester);
    builder_leave(build);
    return bisecting_end(run, call, is_interesting);
}

static int run(cli_call *call) {
    char **words = call->operands;
    return g_str_equal(words[VERB], "reduced")
               ? judge_reduction(call, words)
               : wrapper_run(words[WORK], g_str_equal(words[VERB], "c++"),
                             AS_WORDS(words + WORK + 1), &call->error);
}

static const GOptionEntry options[] = {BISECTING_OPTIONS, G_OPTION_ENTRY_NULL};

const cli_command cli_bisect_compile = {
    .name = "bisect compile",
    .operands = "cc|c++|reduced WORK ARGUMENT...",
    .summary = "The compiler wrapper of `inquest bisect build`",
    .examples = "",
    .options = options,
    .operand_count = 2,
    .takes_more = true,
    .runs_command = true,
    .is_internal = true,
    .run = run,
};
