/* Which functions of a fault's files are to blame, and how their instructions differ. The bad code
 * is compared with the nearest that passes, and each changed function is then tried by itself. */
#include "asmdiff/asmdiff.h"
#include "binary/demangle.h"
#include "bisect/build/hunt.h"
#include "bisect/build/splice.h"
#include "lint/lint.h"
#include "process/files.h"

#include <string.h>

enum {
    MOST_UNCONFIRMED = 10,
    MOST_LISTINGS = 3,
    LISTED_LINES = 40,
};

/* One source, as it passes and as it fails. */
typedef struct source_pair {
    asmdiff *diff; /* NULL for a CPU that we cannot decode */
    /* These have the flags of the latest attempt to swap. */
    asmdiff *separated;
    char *assembly[2];
} source_pair;

typedef struct candidate {
    unsigned source;
    char *symbol;
} candidate;

typedef struct swapping {
    build_hunt *hunt;
    build_fault *fault;
    const toolchain *sides[2];
    const char *const *flags[2];
    source_pair pairs[MOST_SOURCES];
    GArray *candidates;
    char **objects; /* of the latest trial */
} swapping;

static void add_listing(build_fault *fault, asmdiff *diff, const asmdiff_change *change) {
    if (!change || fault->functions->len > MOST_LISTINGS)
        return;
    g_autofree char *before = fault->instructions;
    g_autofree char *listing = asmdiff_listing(diff, change, LISTED_LINES);
    fault->instructions =
        g_strconcat(before ? before : "", before ? "\n" : "", change->name, ":\n", listing, NULL);
}

static void name_unconfirmed(build_fault *fault, asmdiff *diff) {
    for (guint i = 0; diff && i < diff->changed->len; i++) {
        const asmdiff_change *change = diff->changed->pdata[i];
        if (fault->functions->len == MOST_UNCONFIRMED)
            return;
        g_ptr_array_add(fault->functions, g_strdup(change->name));
        add_listing(fault, diff, change);
    }
}

static asmdiff *compare_objects(const object_cache *cache, const char *good, const char *bad) {
    if (!good || !bad)
        return NULL;
    g_autofree char *before = object_cache_path(cache, good),
                    *after = object_cache_path(cache, bad);
    return asmdiff_compare(before, after, NULL, NULL);
}

/* Flags under which no function counts on what another does with registers, or on where data lies;
 * and at best none is replaced by a clone. They may hide the fault, so fewer are tried in turn. */
typedef enum separation {
    SEPARATION_NONE,
    SEPARATION_SOME,
    SEPARATION_FULL,
} separation;

static char **flags_for(const swapping *self, build_side side, separation apart) {
    static const char *const for_gcc[] = {"-fno-ipa-sra",          "-fno-ipa-cp",
                                          "-fno-partial-inlining", "-fno-section-anchors",
                                          "-fno-ipa-ra",           NULL};
    static const char *const for_clang[] = {"-mno-global-merge", "-Qunused-arguments", NULL};
    g_auto(GStrv) quiet = joined_words(self->flags[side], WORD_LIST("-w", "-fno-lto"));
    return joined_words(AS_WORDS(quiet), apart == SEPARATION_NONE      ? NULL
                                         : self->sides[side]->is_clang ? for_clang
                                         : apart == SEPARATION_FULL    ? for_gcc
                                                                       : for_gcc + 3);
}

static asmdiff *compare_source(const swapping *self, const compile_job *job, separation apart) {
    const object_cache *cache = &self->hunt->builder->plan.cache;
    g_autofree char *good = NULL, *bad = NULL;
    for (build_side side = SIDE_GOOD; side <= SIDE_BAD; side++) {
        g_auto(GStrv) plain = flags_for(self, side, apart);
        g_auto(GStrv) flags = joined_words(AS_WORDS(plain), WORD_LIST("-g"));
        g_auto(compiled) result =
            object_cache_compile(cache, self->sides[side], job, AS_WORDS(flags), NULL);
        *(side == SIDE_GOOD ? &good : &bad) = g_steal_pointer(&result.digest);
    }
    return compare_objects(cache, good, bad);
}

static char *assembly_of(const swapping *self, const compile_job *job, build_side side,
                         separation apart) {
    g_auto(GStrv) flags = flags_for(self, side, apart);
    g_auto(GStrv) command = toolchain_job_command(self->sides[side], job, AS_WORDS(flags));
    g_autofree char *text = NULL;
    return run_tool(job->directory, command, WORD_LIST("-g0", "-fno-verbose-asm", "-S", "-o", "-"),
                    &text, NULL)
               ? g_steal_pointer(&text)
               : NULL;
}

static void add_candidate(swapping *self, unsigned source, const char *symbol) {
    g_array_append_val(self->candidates, ((candidate){source, g_strdup(symbol)}));
}

/* A function's cold part goes with it. */
static const asmdiff_change *change_to(const asmdiff *diff, const char *symbol) {
    g_autofree char *cold = g_strconcat(symbol, ".cold", NULL);
    const asmdiff_change *change = diff ? asmdiff_change_named(diff, symbol) : NULL;
    return change || !diff ? change : asmdiff_change_named(diff, cold);
}

static void clear_attempt(source_pair *pair) {
    g_clear_pointer(&pair->separated, asmdiff_free);
    g_clear_pointer(&pair->assembly[SIDE_GOOD], g_free);
    g_clear_pointer(&pair->assembly[SIDE_BAD], g_free);
}

static bool prepare_assembly(swapping *self, separation apart) {
    g_array_set_size(self->candidates, 0);
    for (unsigned i = 0; i < self->fault->sources->len; i++) {
        const compile_job *job = &SOURCE_OF(self->fault, i)->job;
        source_pair *pair = &self->pairs[i];
        clear_attempt(pair);
        for (build_side side = SIDE_GOOD; side <= SIDE_BAD; side++) {
            if (!(pair->assembly[side] = assembly_of(self, job, side, apart)))
                return false;
        }
        pair->separated = compare_source(self, job, apart);
        g_auto(GStrv) common =
            splice_common_functions(pair->assembly[SIDE_GOOD], pair->assembly[SIDE_BAD]);
        for (char **symbol = common; *symbol; symbol++) {
            if (!pair->separated || change_to(pair->separated, *symbol))
                add_candidate(self, i, *symbol);
        }
    }
    return self->candidates->len > 0;
}

/* Returns the object's digest, or NULL. One compiler's assembler may refuse the other's text. */
static char *assemble(const swapping *self, const compile_job *like, const char *text) {
    const builder *build = self->hunt->builder;
    g_autofree char *path = builder_path(build, "spliced.s");
    g_auto(GStrv) options = code_flags_of(AS_WORDS(like->options));
    char *digest = NULL;
    bool is_written = write_file(path, text, -1, 0600, NULL);
    for (int side = SIDE_BAD; side >= SIDE_GOOD && is_written && !digest; side--) {
        g_auto(GStrv) flags = joined_words(self->flags[side], WORD_LIST("-w", "-g0", "-fno-lto"));
        g_auto(compiled) result = object_cache_compile(
            &build->plan.cache, self->sides[side],
            &(compile_job){like->directory, like->is_cxx, options, path}, AS_WORDS(flags), NULL);
        digest = g_steal_pointer(&result.digest);
    }
    return digest;
}

static char *title_of(const char *symbol) {
    char *title = demangle_symbol(symbol);
    return title ? title : g_strdup(symbol);
}

static void describe_swap(const bool *chosen, bisect_trial *trial, void *context) {
    swapping *self = context;
    hunt_choose_fault(self->hunt, self->fault);
    unsigned count = 0;
    const char *last = NULL;
    bool is_assembled = true;
    for (unsigned i = 0; i < self->fault->sources->len; i++) {
        g_autoptr(GPtrArray) taken = g_ptr_array_new();
        for (guint j = 0; j < self->candidates->len; j++) {
            const candidate *each = &g_array_index(self->candidates, candidate, j);
            if (chosen[j] && each->source == i)
                g_ptr_array_add(taken, (char *)(last = each->symbol));
        }
        count += taken->len;
        g_ptr_array_add(taken, NULL);
        char **assembly = self->pairs[i].assembly;
        g_autofree char *text =
            splice_functions(assembly[SIDE_GOOD], assembly[SIDE_BAD], AS_WORDS(taken->pdata));
        g_free(self->objects[i]);
        self->objects[i] = assemble(self, &SOURCE_OF(self->fault, i)->job, text);
        self->hunt->choices[SOURCE_OF(self->fault, i)->part].object = self->objects[i];
        is_assembled &= self->objects[i] != NULL;
    }
    g_autofree char *what = count == 1 ? title_of(last) : g_strdup_printf("%u functions", count);
    hunt_describe(self->hunt, trial, "%s from the bad side", what);
    if (!is_assembled)
        g_clear_pointer(&trial->key, g_free);
}

static void name_confirmed(const swapping *self, const GArray *members) {
    for (guint i = 0; i < members->len; i++) {
        const candidate *each =
            &g_array_index(self->candidates, candidate, g_array_index(members, unsigned, i));
        const source_pair *pair = &self->pairs[each->source];
        asmdiff *diff = change_to(pair->diff, each->symbol) ? pair->diff : pair->separated;
        g_ptr_array_add(self->fault->functions, title_of(each->symbol));
        add_listing(self->fault, diff, change_to(diff, each->symbol));
    }
}

/* The blamed functions must fail among good ones, and all the others must pass together. */
static bool confirm_by_swapping(swapping *self, separation apart) {
    if (!prepare_assembly(self, apart))
        return false;
    bool is_rest_innocent = false;
    g_autoptr(GArray) sets =
        hunt_failing_sets(self->hunt, &(bisect_things){self->candidates->len, describe_swap, self},
                          &is_rest_innocent);
    for (guint i = 0; i < sets->len && is_rest_innocent; i++)
        name_confirmed(self, g_array_index(sets, bisect_subset, i).members);
    return self->fault->functions->len > 0;
}

static void clear_candidate(void *each) {
    g_free(((candidate *)each)->symbol);
}

static size_t suspect_loops(code_file *object) {
    if (((const code_member *)object->members->pdata[0])->set != ISA_RISCV64)
        return 0;
    g_autoptr(report) unseen = report_new("lint");
    linter *checker = linter_new(unseen, false);
    linter_check(checker, object);
    return linter_finish(checker);
}

static void search_sources(build_hunt *hunt, build_fault *fault) {
    const toolchain *sides = hunt->builder->plan.sides;
    const cure *nearest = nearest_cure(fault, true);
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(candidate));
    g_array_set_clear_func(candidates, clear_candidate);
    char *objects[MOST_SOURCES] = {0};
    swapping self = {hunt,
                     fault,
                     {&sides[nearest ? SIDE_BAD : SIDE_GOOD], &sides[SIDE_BAD]},
                     {AS_WORDS(nearest ? nearest->candidate->flags : sides[SIDE_GOOD].flags),
                      AS_WORDS(fault->flags)},
                     .candidates = candidates,
                     .objects = objects};
    for (unsigned i = 0; i < fault->sources->len; i++) {
        asmdiff *diff = self.pairs[i].diff =
            compare_source(&self, &SOURCE_OF(fault, i)->job, SEPARATION_NONE);
        fault->changed_functions += diff ? diff->changed->len : 0;
        fault->has_suspect_loop |= diff && suspect_loops(diff->after) > suspect_loops(diff->before);
    }
    for (int apart = SEPARATION_FULL; apart >= SEPARATION_NONE && !fault->is_confirmed; apart--)
        fault->is_confirmed = confirm_by_swapping(&self, apart);
    for (unsigned i = 0; i < fault->sources->len; i++) {
        if (!fault->is_confirmed)
            name_unconfirmed(fault, self.pairs[i].diff);
        g_clear_pointer(&self.pairs[i].diff, asmdiff_free);
        clear_attempt(&self.pairs[i]);
        g_free(objects[i]);
    }
}

/* The digests of all that the chosen build links, or NULL. */
static GPtrArray *link_programs(const build_hunt *hunt) {
    builder *build = hunt->builder;
    const GPtrArray *outputs = builder_part(build, LINKS_OF(build))->outputs;
    if (!builder_build(build, hunt->choices))
        return NULL;
    GPtrArray *digests = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < outputs->len; i++)
        g_ptr_array_add(digests, object_cache_add(&build->plan.cache, outputs->pdata[i]));
    return digests;
}

/* With LTO, only the linked programs hold instructions. */
static void search_programs(build_hunt *hunt, build_fault *fault) {
    hunt_choose_fault(hunt, fault);
    g_autoptr(GPtrArray) bad = link_programs(hunt);
    const cure *nearest = NULL;
    for (guint i = 0; i < fault->cures->len; i++) {
        const cure *each = fault->cures->pdata[i];
        if (!nearest || (each->candidate->origin == CURE_OPTIMISER &&
                         nearest->candidate->origin != CURE_OPTIMISER))
            nearest = each;
    }
    if (!nearest)
        return;
    hunt_apply_cure(hunt, fault, nearest);
    g_autoptr(GPtrArray) good = link_programs(hunt);
    fault->compared_with = nearest;
    for (guint i = 0; bad && good && i < bad->len; i++) {
        g_autoptr(asmdiff) diff =
            compare_objects(&hunt->builder->plan.cache, good->pdata[i], bad->pdata[i]);
        fault->changed_functions += diff ? diff->changed->len : 0;
        name_unconfirmed(fault, diff);
    }
}

void find_functions(build_hunt *hunt, build_fault *fault) {
    bisect_stage(hunt->search, "Functions");
    if (fault->objects) {
        fault->compared_with = nearest_cure(fault, true);
        search_sources(hunt, fault);
    } else if (fault->sources->len && fault->sources->len <= MOST_SOURCES) {
        search_programs(hunt, fault);
    }
}
