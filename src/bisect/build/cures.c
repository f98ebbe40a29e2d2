/*
 * Which changes of flags make a fault's files pass. Of two hundred flags most leave the object as
 * it is, so all are compiled, here and in parallel, and only the objects that differ are tested:
 * first those that change the fewest instructions, as they lie nearest to the cause.
 *
 * An object for LTO holds no instructions, and a link is no object. Then the build itself must
 * apply each flag, so only a few are tried by themselves, and the optimisations are bisected.
 */
#include "asmdiff/asmdiff.h"
#include "bisect/build/hunt.h"

#include <string.h>

void cure_free(cure *self) {
    cure_candidate_free(self->candidate);
    g_strfreev(self->objects);
    g_free(self);
}

typedef struct curing {
    build_hunt *hunt;
    build_fault *fault;
    const char *const *quieting; /* flags that keep equal code from giving unequal objects */
    GPtrArray *tries;            /* of cure */
    int compiled;
} curing;

/* A digest for each source, or NULL. */
static char **compile_sources(const curing *self, const char *const *flags) {
    const build_plan *plan = &self->hunt->builder->plan;
    g_auto(GStrv) quiet = joined_words(flags, self->quieting);
    g_auto(GStrv) digests = g_new0(char *, self->fault->sources->len + 1);
    for (guint i = 0; i < self->fault->sources->len; i++) {
        g_auto(compiled) result =
            object_cache_compile(&plan->cache, &plan->sides[SIDE_BAD],
                                 &SOURCE_OF(self->fault, i)->job, AS_WORDS(quiet), NULL);
        if (!(digests[i] = g_steal_pointer(&result.digest)))
            return NULL;
    }
    return g_steal_pointer(&digests);
}

static void choose(const curing *self, const cure *remedy) {
    hunt_choose_fault(self->hunt, self->fault);
    hunt_apply_cure(self->hunt, self->fault, remedy);
}

/* Make removes an intermediate source, so the wrapper must take a copy while it is there. */
static void preserve_source(const curing *self, suspect_source *source) {
    g_autofree char *original = compile_job_path(&source->job);
    if (g_file_test(original, G_FILE_TEST_EXISTS))
        return;
    g_autofree char *name = g_strdup_printf("sources/%u%s", source->part, strrchr(original, '/'));
    g_autofree char *copy = builder_path(self->hunt->builder, name);
    g_autofree char *from = g_path_get_dirname(original), *to = g_path_get_dirname(copy);
    g_mkdir_with_parents(to, 0700);
    hunt_choose_fault(self->hunt, self->fault);
    self->hunt->choices[source->part].source_copy = copy;
    if (!builder_build(self->hunt->builder, self->hunt->choices))
        return;
    g_auto(GStrv) options = source->job.options;
    source->job.options = joined_words(WORD_LIST("-iquote", from), AS_WORDS(options));
    g_free(source->job.source);
    source->job.source = g_steal_pointer(&copy);
}

/* Whether objects that are compiled here, with these flags, fail as the build's do. */
static bool adopt_flags(curing *self, const char *const *flags, const char *label) {
    cure same = {&(cure_candidate){.flags = (char **)flags},
                 .objects = compile_sources(self, flags)};
    choose(self, &same);
    if (!same.objects || hunt_judge(self->hunt, label) != BISECT_FAILS) {
        g_strfreev(same.objects);
        return false;
    }
    g_strfreev(self->fault->flags);
    self->fault->flags = g_strdupv((char **)flags);
    self->fault->objects = same.objects;
    return true;
}

static void take_over_compiling(curing *self) {
    static const char *const without_debugging[] = {"-w", "-g0", "-fno-record-gcc-switches", NULL};
    static const char *const without_warnings[] = {"-w", NULL};
    const toolchain *bad = &self->hunt->builder->plan.sides[SIDE_BAD];
    bool is_lto = false;
    for (guint i = 0; i < self->fault->sources->len; i++) {
        preserve_source(self, SOURCE_OF(self->fault, i));
        g_auto(GStrv) command = toolchain_job_command(bad, &SOURCE_OF(self->fault, i)->job, NULL);
        is_lto |= asks_for_lto(AS_WORDS(command));
    }
    g_auto(GStrv) flags = joined_words(AS_WORDS(bad->flags), WORD_LIST(is_lto ? "-fno-lto" : NULL));
    self->quieting = without_debugging;
    bool is_adopted = adopt_flags(self, AS_WORDS(flags), is_lto ? "-fno-lto" : "-g0");
    self->fault->fails_without_debugging = is_adopted;
    self->fault->is_without_lto = is_adopted && is_lto;
    if (is_adopted || is_lto)
        return;
    self->quieting = without_warnings;
    adopt_flags(self, AS_WORDS(flags), "-w");
}

static void compile_try(void *item, void *context) {
    cure *each = item;
    curing *self = context;
    each->objects = compile_sources(self, AS_WORDS(each->candidate->flags));
    each->breaks = !each->objects;
    g_atomic_int_inc(&self->compiled);
}

static void compile_tries(curing *self) {
    GThreadPool *pool =
        g_thread_pool_new(compile_try, self, (int)g_get_num_processors(), TRUE, NULL);
    for (guint i = 0; i < self->tries->len; i++)
        g_thread_pool_push(pool, self->tries->pdata[i], NULL);
    for (int done; (done = g_atomic_int_get(&self->compiled)) < (int)self->tries->len;
         g_usleep(20000))
        bisect_activity(self->hunt->search, "compiling with flag %d of %u", done + 1,
                        self->tries->len);
    g_thread_pool_free(pool, FALSE, TRUE);
}

static gint64 measure(const curing *self, char **objects) {
    const object_cache *cache = &self->hunt->builder->plan.cache;
    gint64 change = 0;
    for (guint i = 0; objects[i]; i++) {
        g_autofree char *cured = object_cache_path(cache, objects[i]);
        g_autofree char *bad = object_cache_path(cache, self->fault->objects[i]);
        g_autoptr(asmdiff) changes = asmdiff_compare(cured, bad, NULL, NULL);
        if (!changes)
            return -1;
        change += (gint64)changes->distance;
    }
    return change;
}

static bool is_void(const curing *self, const cure *each) {
    return each->breaks || (each->objects && self->fault->parts->len == self->fault->sources->len &&
                            g_strv_equal(AS_WORDS(each->objects), AS_WORDS(self->fault->objects)));
}

static void measure_tries(curing *self) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < self->tries->len; i++) {
        cure *each = self->tries->pdata[i];
        if (is_void(self, each))
            continue;
        char *key = digest_words(AS_WORDS(each->objects));
        const cure *twin = g_hash_table_lookup(seen, key);
        each->change = twin ? twin->change : measure(self, each->objects);
        g_hash_table_replace(seen, key, each);
    }
    self->fault->distinct_objects = g_hash_table_size(seen);
}

static int by_change(const void *a, const void *b) {
    const cure *first = *(cure *const *)a, *second = *(cure *const *)b;
    guint64 left = (guint64)first->change, right = (guint64)second->change; /* unknown is most */
    return (left > right) - (left < right);
}

static bool cures(const curing *self, const cure *each) {
    choose(self, each);
    bisect_verdict verdict = hunt_judge(self->hunt, each->candidate->name);
    self->fault->flags_skipped += verdict == BISECT_SKIPPED;
    return verdict == BISECT_PASSES;
}

static void accept_try(curing *self, guint index) {
    g_ptr_array_add(self->fault->cures, g_ptr_array_steal_index(self->tries, index));
}

/* Once there are enough cures, it goes on only with flags that would say something of the cause. */
static void test_single_flags(curing *self) {
    for (guint i = 0; i < self->tries->len;) {
        const cure *each = self->tries->pdata[i];
        bool is_wanted = each->candidate->origin < CURE_OPTIMISER || each->candidate->telling ||
                         (each->objects && self->fault->cures->len < self->hunt->enough_cures);
        bool is_possible = each->candidate->origin != CURE_LEVEL && !is_void(self, each);
        self->fault->objects_untested += is_possible && !is_wanted && each->objects;
        if (is_possible && is_wanted && cures(self, each))
            accept_try(self, i);
        else
            i++;
    }
}

typedef struct combining {
    curing *curing;
    GPtrArray *words;
    cure *latest;
} combining;

static void describe_combination(const bool *chosen, bisect_trial *trial, void *context) {
    combining *self = context;
    const curing *all = self->curing;
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    for (guint i = 0; i < self->words->len; i++)
        add_words(list, WORD_LIST(chosen[i] ? self->words->pdata[i] : NULL));
    g_auto(GStrv) words = g_strv_builder_end(list);
    g_clear_pointer(&self->latest, cure_free);
    self->latest = g_new(cure, 1);
    *self->latest =
        (cure){cure_candidate_new(AS_WORDS(all->fault->flags), AS_WORDS(words), CURE_OPTIMISER),
               .change = -1};
    if (all->fault->objects)
        compile_try(self->latest, self->curing);
    choose(all, self->latest);
    hunt_describe(all->hunt, trial, "%u optimisations off", g_strv_length(words));
    if (self->latest->breaks)
        g_clear_pointer(&trial->key, g_free);
}

static void test_combinations(curing *self) {
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    for (guint i = 0; i < self->tries->len; i++) {
        const cure *each = self->tries->pdata[i];
        if (each->candidate->origin == CURE_OPTIMISER && !each->breaks &&
            (each->objects || !each->candidate->telling))
            g_ptr_array_add(words, each->candidate->name);
    }
    combining all = {self, words, NULL};
    g_autoptr(GArray) members =
        bisect_find_subset(self->hunt->search,
                           &(bisect_things){words->len, describe_combination, &all}, BISECT_PASSES)
            .members;
    if (members && members->len) {
        g_autofree bool *chosen = g_new0(bool, words->len);
        for (guint i = 0; i < members->len; i++)
            chosen[g_array_index(members, unsigned, i)] = true;
        g_auto(bisect_trial) unused = {0};
        describe_combination(chosen, &unused, &all);
        all.latest->change = all.latest->objects ? measure(self, all.latest->objects) : -1;
        g_ptr_array_add(self->fault->cures, g_steal_pointer(&all.latest));
    }
    g_clear_pointer(&all.latest, cure_free);
}

static bool has_cure_from(const build_fault *fault, cure_origin origin) {
    for (guint i = 0; i < fault->cures->len; i++) {
        if (((const cure *)fault->cures->pdata[i])->candidate->origin == origin)
            return true;
    }
    return false;
}

/* Without -O0 among the tries, the bad side is at that level already. */
static bisect_verdict verdict_unoptimised(curing *self) {
    for (guint i = 0; i < self->tries->len; i++) {
        cure *each = self->tries->pdata[i];
        if (!g_str_equal(each->candidate->name, "-O0"))
            continue;
        g_auto(GStrv) objects =
            self->fault->objects ? compile_sources(self, AS_WORDS(each->candidate->flags)) : NULL;
        choose(self, &(cure){each->candidate, .objects = objects});
        return hunt_judge(self->hunt, "-O0");
    }
    return BISECT_FAILS;
}

static void drop_plain_optimisers(GPtrArray *tries) {
    for (guint i = tries->len; i-- > 0;) {
        const cure_candidate *each = ((const cure *)tries->pdata[i])->candidate;
        if (each->origin >= CURE_OPTIMISER && !each->telling)
            g_ptr_array_remove_index(tries, i);
    }
}

static void test_levels(curing *self) {
    for (guint i = 0; i < self->tries->len; i++) {
        const cure *each = self->tries->pdata[i];
        if (each->candidate->origin == CURE_LEVEL && !is_void(self, each) && cures(self, each)) {
            accept_try(self, i);
            return;
        }
    }
}

static const compile_job *optimised_job(const build_fault *fault) {
    for (guint i = 0; i < fault->sources->len; i++) {
        if (SOURCE_OF(fault, i)->language != LANGUAGE_ASSEMBLY)
            return &SOURCE_OF(fault, i)->job;
    }
    return NULL;
}

void find_cures(build_hunt *hunt, build_fault *fault) {
    bisect_stage(hunt->search, "Flags");
    const toolchain *sides = hunt->builder->plan.sides;
    g_autoptr(GPtrArray) tries = g_ptr_array_new_with_free_func((GDestroyNotify)cure_free);
    curing self = {hunt, fault, .tries = tries};
    fault->flags = g_strdupv(sides[SIDE_BAD].flags);
    bool is_narrow = fault->sources->len && fault->sources->len <= MOST_SOURCES;
    if (is_narrow)
        take_over_compiling(&self);
    g_autoptr(GPtrArray) candidates =
        cure_candidates(sides, AS_WORDS(fault->flags), is_narrow ? optimised_job(fault) : NULL);
    for (guint i = 0; i < candidates->len; i++)
        g_ptr_array_add(tries,
                        g_memdup2(&(cure){candidates->pdata[i], .change = -1}, sizeof(cure)));
    bisect_verdict unoptimised = verdict_unoptimised(&self);
    if (unoptimised == BISECT_FAILS)
        drop_plain_optimisers(tries);
    fault->flags_tried = tries->len;
    if (fault->objects) {
        compile_tries(&self);
        measure_tries(&self);
        g_ptr_array_sort(tries, by_change);
    }
    test_single_flags(&self);
    fault->fails_unoptimised = unoptimised == BISECT_FAILS && is_narrow && optimised_job(fault);
    if (unoptimised != BISECT_FAILS && !has_cure_from(fault, CURE_OPTIMISER)) {
        test_combinations(&self);
        if (!has_cure_from(fault, CURE_OPTIMISER))
            test_levels(&self);
        g_ptr_array_sort(fault->cures, by_change);
    }
}

const cure *nearest_cure(const build_fault *fault, bool may_be_macro) {
    for (guint i = 0; i < fault->cures->len; i++) {
        const cure *each = fault->cures->pdata[i];
        if (each->change != 0 && (may_be_macro || each->candidate->origin != CURE_MACRO))
            return each;
    }
    return NULL;
}
