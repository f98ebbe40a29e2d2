#include "bisect/build/cure_flags.h"

#include "process/patterns.h"
#include "report/shell.h"

#include <string.h>

static const telling_flag telling_flags[] = {
    {"-fno-strict-aliasing", LESSON_UNSANITIZED, "reading an object through another type"},
    {"-ftrivial-auto-var-init=zero", LESSON_UNSANITIZED, "a variable that is not initialised"},
    {"-ftrivial-auto-var-init=pattern", LESSON_UNSANITIZED, "a variable that is not initialised"},
    {"-fno-lifetime-dse", LESSON_UNSANITIZED, "a store outside its object's lifetime"},
    {"-fno-finite-loops", LESSON_UNSANITIZED, "a loop that never ends and does nothing"},
    {"-fwrapv", LESSON_SANITIZED, "signed overflow"},
    {"-fwrapv-pointer", LESSON_SANITIZED, "pointer overflow"},
    {"-fno-aggressive-loop-optimizations", LESSON_SANITIZED, "a loop that overruns an array"},
    {"-fno-delete-null-pointer-checks", LESSON_SANITIZED, "using a pointer before testing it"},
    {"-fno-strict-return", LESSON_SANITIZED, "a function that ends without a return"},
    {"-fno-fast-math", LESSON_FLOATING, "exact IEEE arithmetic"},
    {"-fno-unsafe-math-optimizations", LESSON_FLOATING, "exact IEEE arithmetic"},
    {"-fno-finite-math-only", LESSON_FLOATING, "NaN or infinity"},
    {"-fno-associative-math", LESSON_FLOATING, "the order of floating-point operations"},
    {"-fno-reciprocal-math", LESSON_FLOATING, "exact division"},
    {"-ffp-contract=off", LESSON_FLOATING, "a product being rounded before it is added"},
};

/* Clang cannot list its own. GCC's list lacks some of them, or does not say that they are on. */
static const char *const common_flags[] = {"-fno-inline",
                                           "-fno-builtin",
                                           "-fno-jump-tables",
                                           "-fno-unroll-loops",
                                           "-fno-optimize-sibling-calls",
                                           "-fno-omit-frame-pointer",
                                           NULL};
static const char *const clang_flags[] = {"-fno-vectorize", "-fno-slp-vectorize",
                                          "-fno-inline-functions", "-fno-strict-enums", NULL};

/* With these a program means something else, or does not link. */
static const char *const gcc_flags_to_keep[] = {"exceptions",
                                                "rtti",
                                                "threadsafe-statics",
                                                "asynchronous-unwind-tables",
                                                "unwind-tables",
                                                "short-enums",
                                                "short-wchar",
                                                "pack-struct",
                                                "signed-zeros",
                                                "trapping-math",
                                                "math-errno",
                                                "fp-int-builtin-inexact",
                                                "non-call-exceptions",
                                                "handle-exceptions",
                                                NULL};

cure_candidate *cure_candidate_new(const char *const *flags, const char *const *more,
                                   cure_origin origin) {
    cure_candidate *self = g_new(cure_candidate, 1);
    *self = (cure_candidate){shell_line(more), joined_words(flags, more), origin, NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(telling_flags); i++) {
        const telling_flag *each = &telling_flags[i];
        /* Among others, a flag says something only where no sanitizer can say more. */
        if (g_strv_contains(more, each->flag) && (!more[1] || each->lesson == LESSON_UNSANITIZED))
            self->telling = each;
    }
    return self;
}

void cure_candidate_free(cure_candidate *self) {
    g_free(self->name);
    g_strfreev(self->flags);
    g_free(self);
}

static void offer(GPtrArray *candidates, cure_candidate *candidate) {
    for (guint i = 0; i < candidates->len; i++) {
        if (g_str_equal(((cure_candidate *)candidates->pdata[i])->name, candidate->name)) {
            cure_candidate_free(candidate);
            return;
        }
    }
    g_ptr_array_add(candidates, candidate);
}

static void offer_each(GPtrArray *candidates, const char *const *flags, const char *const *words,
                       cure_origin origin) {
    for (; *words; words++)
        offer(candidates, cure_candidate_new(flags, WORD_LIST(*words), origin));
}

/* What an option sets: "-DSIZE" of -DSIZE=4, and "-march" of -march=native. */
static char *setting_of(const compile_argument *option) {
    char *whole = g_strconcat(option->name, option->value, NULL);
    if (!g_str_has_prefix(whole, "-W") && !g_str_has_prefix(whole, "--param"))
        whole[strcspn(whole, "=")] = '\0';
    return whole;
}

static bool are_alike(const compile_argument *a, const compile_argument *b) {
    return g_str_equal(a->name, b->name) && g_strcmp0(a->value, b->value) == 0;
}

static bool set_the_same(const compile_argument *a, const compile_argument *b) {
    g_autofree char *first = setting_of(a), *second = setting_of(b);
    return g_str_equal(first, second);
}

static bool has(const compile_command *side, const compile_argument *option,
                bool (*matches)(const compile_argument *, const compile_argument *)) {
    EACH_ARGUMENT(each, side) {
        if (matches(each, option))
            return true;
    }
    return false;
}

static char **without_setting(const compile_command *side, const compile_argument *option) {
    g_autoptr(GStrvBuilder) rest = g_strv_builder_new();
    EACH_ARGUMENT(each, side) {
        if (!set_the_same(each, option))
            add_words(rest, each->words);
    }
    return g_strv_builder_end(rest);
}

/* NULL if no flag says "without this one". */
static char *opposite_of(const compile_argument *option) {
    const char *name = option->name;
    if (g_str_equal(name, "-D") && option->value)
        return g_strdup_printf("-U%.*s", (int)strcspn(option->value, "=("), option->value);
    if (g_str_has_prefix(name, "-flto"))
        return g_strdup("-fno-lto");
    if (!g_str_has_prefix(name, "-f") || strchr(name, '='))
        return NULL;
    return g_str_has_prefix(name, "-fno-") ? g_strconcat("-f", name + strlen("-fno-"), NULL)
                                           : g_strconcat("-fno-", name + strlen("-f"), NULL);
}

static cure_origin origin_of(const compile_argument *option) {
    return option->role == ARGUMENT_PREPROCESSOR  ? CURE_MACRO
           : g_str_has_prefix(option->name, "-O") ? CURE_LEVEL
                                                  : CURE_GIVEN;
}

/* Each single step from the bad side's flags towards the good side's. */
static void offer_differences(GPtrArray *candidates, const char *const *good_flags,
                              const char *const *bad_flags) {
    g_autoptr(compile_command) good = compile_command_new("cc", good_flags, NULL);
    g_autoptr(compile_command) bad = compile_command_new("cc", bad_flags, NULL);
    EACH_ARGUMENT(each, good) {
        g_auto(GStrv) rest = without_setting(bad, each);
        if (!has(bad, each, are_alike) && origin_of(each) != CURE_LEVEL)
            offer(candidates, cure_candidate_new(AS_WORDS(rest), each->words, origin_of(each)));
    }
    EACH_ARGUMENT(each, bad) {
        if (has(good, each, set_the_same) || origin_of(each) == CURE_LEVEL)
            continue;
        g_auto(GStrv) rest = without_setting(bad, each);
        g_autofree char *opposite = opposite_of(each), *dropped = shell_line(each->words);
        cure_candidate *candidate =
            cure_candidate_new(AS_WORDS(rest), WORD_LIST(opposite), origin_of(each));
        if (!opposite) {
            g_free(candidate->name);
            candidate->name = g_strconcat("without ", dropped, NULL);
        }
        offer(candidates, candidate);
    }
}

/* The state of a flag such as -fdelete-null-pointer-checks is left blank, though it is on. */
static void offer_gcc_optimisers(GPtrArray *candidates, const char *const *flags,
                                 const char *directory, char **command) {
    g_autoptr(compile_command) parsed = compile_command_new("cc", AS_WORDS(command + 1), NULL);
    g_autoptr(GStrvBuilder) question = g_strv_builder_new();
    add_words(question, WORD_LIST("env", "LC_ALL=C", command[0]));
    EACH_ARGUMENT(each, parsed) {
        if (each->role == ARGUMENT_FLAG || each->role == ARGUMENT_INPUT)
            add_words(question, each->words);
    }
    g_auto(GStrv) words = g_strv_builder_end(question);
    g_autofree char *answer = NULL;
    run_tool(directory, words, WORD_LIST("-Q", "--help=optimizers"), &answer, NULL);
    g_autoptr(GRegex) enabled =
        pattern_new("^  -f([\\w-]+)[ \\t]*(?:\\[enabled\\]|\\[available in .*\\])?$", NULL);
    for (EACH_MATCH(match, enabled, answer)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_autofree char *off = g_strconcat("-fno-", name, NULL);
        if (!g_strv_contains(gcc_flags_to_keep, name))
            offer_each(candidates, flags, WORD_LIST(off), CURE_OPTIMISER);
    }
}

/* Those below the command's own, highest first. */
static const char *const *lower_levels(char **command) {
    static const char *const levels[] = {"-O3", "-O2", "-O1", "-O0", NULL};
    const char *level = "0";
    for (; *command; command++)
        level = g_str_has_prefix(*command, "-O") ? *command + 2 : level;
    return levels + (*level == 'f'                     ? 0
                     : *level >= '3' && *level <= '9'  ? 1
                     : *level == '0'                   ? 4
                     : !*level || strchr("1g", *level) ? 3
                                                       : 2);
}

GPtrArray *cure_candidates(const toolchain sides[2], const char *const *flags,
                           const compile_job *job) {
    const toolchain *bad = &sides[SIDE_BAD];
    GPtrArray *candidates = g_ptr_array_new();
    offer_differences(candidates, AS_WORDS(sides[SIDE_GOOD].flags), flags);
    if (!job)
        return candidates;
    g_auto(GStrv) command =
        toolchain_command(bad, job->is_cxx, AS_WORDS(job->options), flags, STAGE_OBJECT);
    if (asks_for_lto(AS_WORDS(command)))
        offer_each(candidates, flags, WORD_LIST("-fno-lto"), CURE_GIVEN);
    for (size_t i = 0; i < G_N_ELEMENTS(telling_flags); i++) {
        const char *flag = telling_flags[i].flag;
        bool is_second_best = !bad->is_clang && g_str_has_suffix(flag, "=pattern");
        if (!is_second_best)
            offer_each(candidates, flags, WORD_LIST(flag), CURE_OPTIMISER);
    }
    if (bad->is_clang)
        offer_each(candidates, flags, clang_flags, CURE_OPTIMISER);
    else
        offer_gcc_optimisers(candidates, flags, job->directory, command);
    offer_each(candidates, flags, common_flags, CURE_OPTIMISER);
    offer_each(candidates, flags, lower_levels(command), CURE_LEVEL);
    return candidates;
}
