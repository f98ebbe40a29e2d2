#include "bisect/build/hunt.h"

#include <string.h>

enum {
    MOST_SETS = 5,
};

static bool build_trial(bisect_trial *trial) {
    build_hunt *self = trial->context;
    bisect_activity(self->search, "building %s", trial->label);
    if (builder_build(self->builder, self->choices))
        return true;
    if (!self->faults->len && self->broken_builds++ == 0)
        self->broken_build = g_strdup_printf("%s: %s", trial->label, self->builder->trouble);
    return false;
}

void hunt_describe(build_hunt *self, bisect_trial *trial, const char *label_format, ...) {
    va_list arguments;
    va_start(arguments, label_format);
    *trial = (bisect_trial){.label = g_strdup_vprintf(label_format, arguments),
                            .key = builder_key(self->builder, self->choices),
                            .prepare = build_trial,
                            .context = self};
    va_end(arguments);
}

bisect_verdict hunt_judge(build_hunt *self, const char *label) {
    g_auto(bisect_trial) trial = {0};
    hunt_describe(self, &trial, "%s", label);
    return bisect_judge(self->search, &trial);
}

static void choose_side(build_hunt *self, build_side side) {
    g_free(self->choices);
    self->choices = builder_choose_all(self->builder, side);
}

void hunt_choose_fault(build_hunt *self, const build_fault *fault) {
    choose_side(self, SIDE_GOOD);
    for (guint i = 0; i < fault->parts->len; i++)
        self->choices[g_array_index(fault->parts, unsigned, i)].side = SIDE_BAD;
}

void hunt_apply_cure(build_hunt *self, const build_fault *fault, const cure *remedy) {
    for (guint i = 0; i < fault->parts->len; i++)
        self->choices[g_array_index(fault->parts, unsigned, i)].flags =
            AS_WORDS(remedy->candidate->flags);
    for (guint i = 0; remedy->objects && i < fault->sources->len; i++)
        self->choices[SOURCE_OF(fault, i)->part] =
            (build_choice){SIDE_BAD, .object = remedy->objects[i]};
}

/* Some of a search's things, as the things of another. */
typedef struct things_left {
    const bisect_things *all;
    GArray *numbers;
} things_left;

static void describe_left(const bool *chosen, bisect_trial *trial, void *context) {
    const things_left *left = context;
    g_autofree bool *of_all = g_new0(bool, left->all->count);
    for (guint i = 0; i < left->numbers->len; i++)
        of_all[g_array_index(left->numbers, unsigned, i)] = !chosen || chosen[i];
    left->all->describe(of_all, trial, left->all->context);
}

static void clear_subset(void *subset) {
    g_clear_pointer(&((bisect_subset *)subset)->members, g_array_unref);
}

GArray *hunt_failing_sets(build_hunt *self, const bisect_things *things, bool *is_rest_innocent) {
    GArray *sets = g_array_new(FALSE, FALSE, sizeof(bisect_subset));
    g_array_set_clear_func(sets, clear_subset);
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(unsigned));
    for (unsigned i = 0; i < things->count; i++)
        g_array_append_val(numbers, i);
    things_left left = {things, numbers};
    bisect_verdict of_rest = BISECT_FAILS;
    while (of_rest == BISECT_FAILS && sets->len < MOST_SETS) {
        bisect_subset set = bisect_find_subset(
            self->search, &(bisect_things){numbers->len, describe_left, &left}, BISECT_FAILS);
        if (!set.members || !set.members->len) {
            clear_subset(&set);
            break;
        }
        for (guint i = set.members->len; i-- > 0;) {
            unsigned *member = &g_array_index(set.members, unsigned, i), among_left = *member;
            *member = g_array_index(numbers, unsigned, among_left);
            g_array_remove_index(numbers, among_left);
        }
        g_array_append_val(sets, set);
        g_auto(bisect_trial) rest = {0};
        describe_left(NULL, &rest, &left);
        of_rest = bisect_judge(self->search, &rest);
    }
    *is_rest_innocent = of_rest == BISECT_PASSES;
    return sets;
}

/* The parts in which the sides differ. */
typedef struct part_search {
    build_hunt *hunt;
    GArray *parts;
} part_search;

static void describe_parts(const bool *chosen, bisect_trial *trial, void *context) {
    const part_search *among = context;
    build_hunt *self = among->hunt;
    /* Sources that both sides compile alike go with the probes, which may change their headers. */
    choose_side(self, chosen[among->parts->len - 1] ? SIDE_BAD : SIDE_GOOD);
    unsigned files = 0, last = 0;
    for (guint i = 0; i < among->parts->len; i++) {
        unsigned part = g_array_index(among->parts, unsigned, i);
        self->choices[part].side = chosen[i] ? SIDE_BAD : SIDE_GOOD;
        if (chosen[i] && part < builder_source_count(self->builder)) {
            files++;
            last = part;
        }
    }
    const char *link =
        self->choices[LINKS_OF(self->builder)].side == SIDE_BAD ? " and the link" : "";
    if (files == 1)
        hunt_describe(self, trial, "%s%s from the bad side",
                      builder_part(self->builder, last)->title, link);
    else
        hunt_describe(self, trial, "%u files%s from the bad side", files, link);
}

static void clear_source(void *source) {
    compile_job_clear(&((suspect_source *)source)->job);
}

static void add_source(build_fault *fault, unsigned part, const compile_job *job) {
    g_auto(GStrv) words = joined_words(AS_WORDS(job->options), WORD_LIST(job->source));
    g_autoptr(compile_command) command =
        compile_command_new(job->is_cxx ? "c++" : "cc", AS_WORDS(words), NULL);
    suspect_source source = {
        part,
        {g_strdup(job->directory), job->is_cxx, g_strdupv(job->options), g_strdup(job->source)},
        command->arguments[command->argument_count - 1].language};
    g_array_append_val(fault->sources, source);
}

static build_fault *new_fault(const build_hunt *self, const bisect_subset *set,
                              const GArray *parts) {
    build_fault *fault = g_new(build_fault, 1);
    *fault = (build_fault){.parts = g_array_new(FALSE, FALSE, sizeof(unsigned)),
                           .is_minimal = set->is_minimal,
                           .sources = g_array_new(FALSE, FALSE, sizeof(suspect_source)),
                           .cures = g_ptr_array_new_with_free_func((GDestroyNotify)cure_free),
                           .functions = g_ptr_array_new_with_free_func(g_free),
                           .kit_files = g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(fault->sources, clear_source);
    for (guint i = 0; i < set->members->len; i++) {
        unsigned part = g_array_index(parts, unsigned, g_array_index(set->members, unsigned, i));
        g_array_append_val(fault->parts, part);
        if (builder_part(self->builder, part)->step)
            add_source(fault, part, &builder_part(self->builder, part)->step->job);
    }
    return fault;
}

static void clear_sanitizer_result(sanitizer_result *result) {
    g_free(result->summary);
    g_free(result->details);
    g_free(result->file);
}

static void free_fault(void *memory) {
    build_fault *fault = memory;
    g_array_unref(fault->parts);
    g_array_unref(fault->sources);
    g_strfreev(fault->flags);
    g_strfreev(fault->objects);
    g_ptr_array_unref(fault->cures);
    g_ptr_array_unref(fault->functions);
    g_free(fault->instructions);
    clear_sanitizer_result(&fault->undefined);
    clear_sanitizer_result(&fault->address);
    g_strfreev(fault->warnings);
    g_ptr_array_unref(fault->kit_files);
    g_free(fault->preprocessed);
    g_free(fault->script);
    g_free(fault->kit_commands[SIDE_GOOD]);
    g_free(fault->kit_commands[SIDE_BAD]);
    g_free(fault);
}

static void find_faults(build_hunt *self) {
    bisect_stage(self->search, "Files");
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(unsigned));
    for (unsigned i = 0; i < self->builder->parts->len; i++) {
        const build_part *part = builder_part(self->builder, i);
        if (!part->step || !g_str_equal(part->digests[SIDE_GOOD], part->digests[SIDE_BAD]))
            g_array_append_val(parts, i);
    }
    bisect_things things = {parts->len, describe_parts, &(part_search){self, parts}};
    g_autoptr(GArray) sets = hunt_failing_sets(self, &things, &self->is_rest_innocent);
    for (guint i = 0; i < sets->len; i++)
        g_ptr_array_add(self->faults,
                        new_fault(self, &g_array_index(sets, bisect_subset, i), parts));
}

/* Each cure was found with all else from the good side, which is not how it will be used. */
static bool cures_hold_on_the_bad_side(build_hunt *self) {
    choose_side(self, SIDE_BAD);
    for (guint i = 0; i < self->faults->len; i++) {
        const build_fault *fault = self->faults->pdata[i];
        if (!fault->cures->len)
            return false;
        hunt_apply_cure(self, fault, fault->cures->pdata[0]);
    }
    g_auto(bisect_trial) trial = {0};
    hunt_describe(self, &trial, "the bad side with the best cure");
    return bisect_confirm(self->search, &trial) == BISECT_PASSES;
}

static bool check_ends(build_hunt *self, report *out) {
    g_auto(bisect_trial) bad = {0}, good = {0};
    choose_side(self, SIDE_BAD);
    hunt_describe(self, &bad, "the bad side");
    if (bisect_check_bad(self->search, &bad, out) != BISECT_FAILS)
        return false;
    choose_side(self, SIDE_GOOD);
    hunt_describe(self, &good, "the good side");
    if (bisect_check_good(self->search, &good, out) != BISECT_PASSES)
        return false;
    find_faults(self);
    if (self->faults->len || bisect_is_stopped(self->search))
        return true;
    if (bisect_evidence_of(self->search, good.key)->failures)
        bisect_report_failing_good(self->search, &good, out);
    else
        report_add_finding(out, REPORT_ERROR, "not_isolated",
                           "No set of files from the bad side brings the failure reliably");
    return false;
}

bool hunt_build(build_hunt *self, report *out) {
    self->faults = g_ptr_array_new_with_free_func(free_fault);
    if (check_ends(self, out)) {
        for (guint i = 0; i < self->faults->len && !bisect_is_stopped(self->search); i++) {
            find_cures(self, self->faults->pdata[i]);
            find_functions(self, self->faults->pdata[i]);
            write_kit(self, self->faults->pdata[i]);
        }
        self->do_cures_hold = cures_hold_on_the_bad_side(self);
        for (guint i = 0; i < self->faults->len && !bisect_is_stopped(self->search); i++)
            run_sanitizers(self, self->faults->pdata[i]);
    }
    if (!bisect_is_stopped(self->search))
        report_faults(self, out);
    bool is_found = self->faults->len > 0;
    g_ptr_array_unref(self->faults);
    g_free(self->choices);
    g_free(self->broken_build);
    return is_found;
}
