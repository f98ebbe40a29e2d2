/* What a compiler's maintainers ask for: the preprocessed file, the commands, and a small case. */
#include "bisect/build/bug_kit.h"

#include "bisect/build/hunt.h"
#include "process/files.h"
#include "report/shell.h"

#include <math.h>
#include <string.h>

enum {
    LEAST_SECONDS = 5, /* for a run of reduced code, which may well loop for ever */
    SLOWNESS = 10,
};

/* How the first run that does not pass ends: NULL if all pass. The caller frees it. */
static char *first_ending(builder *build, const build_choice *choices, bisect_tester *tester,
                          unsigned runs) {
    if (!builder_build(build, choices))
        return g_strdup("");
    for (unsigned i = 0; i < runs; i++) {
        bisect_run run = tester_run(tester, &(bisect_trial){0});
        char *manner = g_strdup(run.verdict == BISECT_SKIPPED ? "" : run.manner);
        bisect_run_clear(&run);
        if (manner)
            return manner;
    }
    return NULL;
}

bool reduction_is_interesting(const reduction *self, builder *build, bisect_tester *tester) {
    g_autofree build_choice *choices = builder_choose_all(build, SIDE_GOOD);
    build_choice *reduced = NULL;
    for (guint i = 0; i < build->parts->len; i++) {
        const char *name = builder_part(build, i)->name;
        choices[i].side = g_strv_contains(self->parts, name) ? SIDE_BAD : SIDE_GOOD;
        reduced = g_str_equal(name, self->parts[0]) ? &choices[i] : reduced;
    }
    g_autofree char *bad = object_cache_add(&build->plan.cache, self->objects[SIDE_BAD]);
    g_autofree char *good = object_cache_add(&build->plan.cache, self->objects[SIDE_GOOD]);
    if (!reduced || !bad || !good)
        return false;
    reduced->object = bad;
    g_autofree char *with_bad = first_ending(build, choices, tester, self->runs);
    if (g_strcmp0(with_bad, self->manner) != 0)
        return false;
    reduced->object = good;
    g_autofree char *with_good = first_ending(build, choices, tester, self->runs);
    return !with_good;
}

typedef struct kit {
    build_hunt *hunt;
    build_fault *fault;
    const suspect_source *source;
    char *stem, *preprocessed; /* names in the kit's directory */
    char **commands[2];        /* without -c and -o */
} kit;

static char *add_file(const kit *self, const char *suffix) {
    char *path = g_strconcat(self->hunt->kit_directory, "/", self->stem, suffix, NULL);
    g_ptr_array_add(self->fault->kit_files, path);
    return path;
}

static bool is_taken(const build_hunt *hunt, const char *stem) {
    g_autofree char *prefix = g_strconcat(hunt->kit_directory, "/", stem, ".", NULL);
    for (guint i = 0; i < hunt->faults->len; i++) {
        const GPtrArray *files = ((const build_fault *)hunt->faults->pdata[i])->kit_files;
        for (guint j = 0; j < files->len; j++) {
            if (g_str_has_prefix(files->pdata[j], prefix))
                return true;
        }
    }
    return false;
}

static char *stem_for(const build_hunt *hunt, const suspect_source *source) {
    g_autofree char *name = g_path_get_basename(builder_part(hunt->builder, source->part)->title);
    name[strcspn(name, ".")] = '\0';
    g_strcanon(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS, '_');
    return *name && !is_taken(hunt, name) ? g_steal_pointer(&name)
                                          : g_strdup_printf("%s-%u", name, source->part);
}

static char **flags_that_matter(const kit *self, const char *const *words) {
    g_auto(GStrv) all = code_flags_of(words);
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    for (char **each = all; *each; each++) {
        bool is_debugging = g_regex_match_simple("^-g(gdb|dwarf-)?\\d?$", *each, G_REGEX_RAW, 0);
        if (!is_debugging || !self->fault->fails_without_debugging)
            g_strv_builder_add(kept, *each);
    }
    return g_strv_builder_end(kept);
}

static char **command_for(const kit *self, const toolchain *side, const char *const *flags) {
    const compile_job *job = &self->source->job;
    g_auto(GStrv) own = flags_that_matter(self, AS_WORDS(job->options));
    g_auto(GStrv) ours = flags_that_matter(self, flags ? flags : AS_WORDS(side->flags));
    return toolchain_job_command(side, &(compile_job){NULL, job->is_cxx, own, self->preprocessed},
                                 AS_WORDS(ours));
}

static char *line_for(char **command, const char *const *more) {
    g_auto(GStrv) words = joined_words(AS_WORDS(command), more);
    return shell_line(AS_WORDS(words));
}

static unsigned runs_needed(const bisect_search *search) {
    bisect_tally bad = bisect_known_bad(search);
    unsigned runs = 1;
    while (bad.passes && odds_of_passing(bad, runs) > 1 - bisect_confidence(search))
        runs++;
    return runs;
}

/* How the test fails with the object of the preprocessed file, if it does. */
static char *manner_of_failure(const kit *self, const char *const *guards) {
    builder *build = self->hunt->builder;
    g_autofree char *object = builder_path(build, "preprocessed.o");
    g_auto(GStrv) more = joined_words(guards, WORD_LIST("-c", "-o", object));
    if (!run_tool(self->hunt->kit_directory, self->commands[SIDE_BAD], AS_WORDS(more), NULL, NULL))
        return NULL;
    g_autofree char *digest = object_cache_add(&build->plan.cache, object);
    hunt_choose_fault(self->hunt, self->fault);
    self->hunt->choices[self->source->part].object = digest;
    g_autofree char *manner = first_ending(build, self->hunt->choices, self->hunt->tester,
                                           runs_needed(self->hunt->search));
    return manner && *manner ? g_steal_pointer(&manner) : NULL;
}

static char *judging_command(const kit *self, const char *manner) {
    const build_hunt *hunt = self->hunt;
    const builder *build = hunt->builder;
    g_autofree char *inquest = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *runs = g_strdup_printf("%u", runs_needed(hunt->search));
    g_autofree char *timeout = g_strdup_printf(
        "--timeout=%.0fs", ceil(MAX(LEAST_SECONDS, SLOWNESS * hunt->tester->slowest_seconds)));
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    add_words(list, WORD_LIST(inquest, "bisect", "compile", timeout));
    add_words(list, hunt->test_options);
    add_words(list, WORD_LIST("reduced", build->plan.cache.directory, build->project,
                              build->command, hunt->tester->setup.argv[2], manner, runs, "good.o",
                              "bad.o", builder_part(build, self->source->part)->name));
    for (guint i = 0; i < self->fault->parts->len; i++) {
        unsigned part = g_array_index(self->fault->parts, unsigned, i);
        if (part != self->source->part)
            g_strv_builder_add(list, builder_part(build, part)->name);
    }
    g_auto(GStrv) words = g_strv_builder_end(list);
    return shell_line(AS_WORDS(words));
}

/* Returns its path, or NULL if the preprocessed file does not fail. */
static const char *write_script(const kit *self) {
    /* They keep cvise from trading the miscompile for undefined behaviour of its own making. */
    const char *const *guards =
        self->source->language == LANGUAGE_CXX
            ? WORD_LIST("-Werror=uninitialized", "-Werror=return-type")
            : WORD_LIST("-Werror=uninitialized", "-Werror=return-type", "-Werror=implicit",
                        "-Werror=int-conversion", "-Werror=incompatible-pointer-types");
    g_autofree char *manner = manner_of_failure(self, guards);
    if (!manner && !(manner = manner_of_failure(self, guards = NULL)))
        return NULL;
    g_auto(GStrv) guarded = joined_words(guards, WORD_LIST("-c", "-o", "bad.o"));
    g_autofree char *bad = line_for(self->commands[SIDE_BAD], AS_WORDS(guarded));
    g_autofree char *good = line_for(self->commands[SIDE_GOOD], WORD_LIST("-c", "-o", "good.o"));
    g_autofree char *judge = judging_command(self, manner);
    g_autofree char *text = g_strdup_printf(
        "#!/bin/sh\n"
        "# For `cvise %s.sh %s`. It succeeds while the test fails with bad.o and passes with\n"
        "# good.o. Each is tried in the project's own build, one at a time.\n"
        "set -e\n%s\n%s\nif cmp -s good.o bad.o; then exit 1; fi\nexec %s\n",
        self->stem, self->preprocessed, bad, good, judge);
    const char *path = add_file(self, ".sh");
    return write_file(path, text, -1, 0777, NULL) ? path : NULL;
}

static void write_commands(const kit *self, const toolchain *const sides[2]) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (int side = SIDE_BAD; side >= SIDE_GOOD; side--) {
        const char *name = side_name(side);
        g_autofree char *suffix = g_strconcat(".", name, ".s", NULL);
        g_autofree char *assembly = g_strconcat(self->stem, suffix, NULL);
        g_autofree char *line = line_for(self->commands[side], WORD_LIST("-S", "-o", assembly));
        if (run_tool(self->hunt->kit_directory, self->commands[side],
                     WORD_LIST("-S", "-o", assembly), NULL, NULL))
            add_file(self, suffix);
        g_string_append_printf(text, "# The %s side: %s, for %s\n%s\n", name, sides[side]->version,
                               sides[side]->target, line);
        if (!self->fault->kit_commands[side])
            self->fault->kit_commands[side] = g_steal_pointer(&line);
    }
    write_file(add_file(self, ".commands.txt"), text->str, (gssize)text->len, 0666, NULL);
}

static void write_for_source(build_hunt *hunt, build_fault *fault, const suspect_source *source) {
    const toolchain *sides = hunt->builder->plan.sides;
    const char *suffix = preprocessed_suffix(source->language);
    g_autofree char *stem = stem_for(hunt, source), *name = g_strconcat(stem, suffix, NULL);
    g_autofree char *path = g_build_filename(hunt->kit_directory, name, NULL), *text = NULL;
    g_auto(GStrv) preprocess =
        toolchain_job_command(&sides[SIDE_BAD], &source->job, AS_WORDS(fault->flags));
    g_mkdir_with_parents(hunt->kit_directory, 0777);
    bool is_preprocessed = g_str_has_suffix(source->job.source, suffix);
    g_autofree char *original = compile_job_path(&source->job);
    if (!(is_preprocessed
              ? g_file_get_contents(original, &text, NULL, NULL)
              : run_tool(source->job.directory, preprocess, WORD_LIST("-E"), &text, NULL)) ||
        !write_file(path, text, -1, 0666, NULL))
        return;

    const cure *nearest = nearest_cure(fault, false);
    const toolchain *const pair[] = {&sides[nearest ? SIDE_BAD : SIDE_GOOD], &sides[SIDE_BAD]};
    kit self = {hunt, fault, source, stem, name, {NULL, NULL}};
    g_auto(GStrv) good = self.commands[SIDE_GOOD] =
        command_for(&self, pair[SIDE_GOOD], nearest ? AS_WORDS(nearest->candidate->flags) : NULL);
    g_auto(GStrv) bad = self.commands[SIDE_BAD] =
        command_for(&self, pair[SIDE_BAD], AS_WORDS(fault->flags));
    add_file(&self, suffix);
    write_commands(&self, pair);
    const char *script = g_strv_equal(AS_WORDS(good), AS_WORDS(bad)) ? NULL : write_script(&self);
    if (!fault->preprocessed) {
        fault->preprocessed = g_steal_pointer(&path);
        fault->script = g_strdup(script);
    }
}

void write_kit(build_hunt *hunt, build_fault *fault) {
    bisect_stage(hunt->search, "Bug report");
    for (guint i = 0; i < fault->sources->len && i < MOST_SOURCES; i++) {
        if (SOURCE_OF(fault, i)->language != LANGUAGE_ASSEMBLY)
            write_for_source(hunt, fault, SOURCE_OF(fault, i));
    }
}
