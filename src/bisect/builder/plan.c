#include "bisect/builder/plan.h"

#include "process/files.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define SIDE_TYPE "(aayaayaayayayayb)"
#define SIDE_FORMAT "(^aay^aay^aay^ay^ay^ayb)"
#define CHOICES_TYPE "a(aybbaayayay)"
#define PLAN_TYPE "(" SIDE_TYPE SIDE_TYPE "aysbb" CHOICES_TYPE ")"
#define PLAN_FORMAT "(@" SIDE_TYPE "@" SIDE_TYPE "^aysbb@" CHOICES_TYPE ")"
#define STEP_TYPE "(ubbaybaayayayay)"
#define STEP_FORMAT "(ubb^ayb^aay^ay^ay^ay)"

char *compile_job_path(const compile_job *job) {
    return g_canonicalize_filename(job->source, job->directory);
}

char *compile_job_variant(const compile_job *job) {
    g_auto(GStrv) words = joined_words(
        WORD_LIST(job->directory, job->source, job->is_cxx ? "c++" : "c"), AS_WORDS(job->options));
    return digest_words(AS_WORDS(words));
}

void build_plan_clear(build_plan *self) {
    toolchain_clear(&self->sides[SIDE_GOOD]);
    toolchain_clear(&self->sides[SIDE_BAD]);
    g_free(self->cache.directory);
    g_free(self->cache.search);
    g_clear_pointer(&self->choices, g_variant_unref);
}

void build_plan_choose(build_plan *self, size_t count, const char *const *parts,
                       const build_choice *choices) {
    static const char *const nothing[] = {NULL};
    GVariantBuilder all = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(CHOICES_TYPE));
    for (size_t i = 0; i < count; i++) {
        const build_choice *each = &choices[i];
        g_variant_builder_add(&all, "(^aybb^aay^ay^ay)", parts[i], each->side == SIDE_BAD,
                              each->flags != NULL, each->flags ? each->flags : nothing,
                              each->object ? each->object : "",
                              each->source_copy ? each->source_copy : "");
    }
    g_clear_pointer(&self->choices, g_variant_unref);
    self->choices = g_variant_ref_sink(g_variant_builder_end(&all));
}

bool build_plan_find(const build_plan *self, const char *part, build_choice *choice) {
    for (gsize i = 0; i < g_variant_n_children(self->choices); i++) {
        g_autoptr(GVariant) entry = g_variant_get_child_value(self->choices, i);
        const char *name = NULL;
        g_variant_get_child(entry, 0, "^&ay", &name);
        if (!g_str_equal(name, part))
            continue;
        gboolean is_bad = FALSE, has_flags = FALSE;
        g_variant_get(entry, "(^&aybb^a&ay^&ay^&ay)", &name, &is_bad, &has_flags, &choice->flags,
                      &choice->object, &choice->source_copy);
        choice->side = is_bad ? SIDE_BAD : SIDE_GOOD;
        if (!has_flags)
            g_free((void *)g_steal_pointer(&choice->flags));
        choice->object = *choice->object ? choice->object : NULL;
        choice->source_copy = *choice->source_copy ? choice->source_copy : NULL;
        return true;
    }
    return false;
}

static GVariant *pack_side(const toolchain *side) {
    return g_variant_new(SIDE_FORMAT, side->cc, side->cxx, side->flags, side->version, side->target,
                         side->identity, side->is_clang);
}

static void unpack_side(toolchain *side, GVariant *packed) {
    g_variant_get(packed, SIDE_FORMAT, &side->cc, &side->cxx, &side->flags, &side->version,
                  &side->target, &side->identity, &side->is_clang);
}

bool build_plan_write(const build_plan *self, const char *path, GError **error) {
    g_autoptr(GVariant) plan = g_variant_ref_sink(g_variant_new(
        PLAN_FORMAT, pack_side(&self->sides[SIDE_GOOD]), pack_side(&self->sides[SIDE_BAD]),
        self->cache.directory, self->cache.search, self->is_over, self->is_mixed, self->choices));
    return write_file(path, g_variant_get_data(plan), (gssize)g_variant_get_size(plan), 0600,
                      error);
}

bool build_plan_read(build_plan *self, const char *path, GError **error) {
    char *bytes = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &bytes, &size, error))
        return false;
    g_autoptr(GVariant) plan = g_variant_ref_sink(
        g_variant_new_from_data(G_VARIANT_TYPE(PLAN_TYPE), bytes, size, FALSE, g_free, bytes));
    g_autoptr(GVariant) good = NULL, bad = NULL;
    g_variant_get(plan, PLAN_FORMAT, &good, &bad, &self->cache.directory, &self->cache.search,
                  &self->is_over, &self->is_mixed, &self->choices);
    unpack_side(&self->sides[SIDE_GOOD], good);
    unpack_side(&self->sides[SIDE_BAD], bad);
    if (self->sides[SIDE_GOOD].cc[0] && self->sides[SIDE_BAD].cc[0])
        return true;
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s is damaged", path);
    return false;
}

void steps_append(const char *path, const build_step *step) {
    g_autoptr(GVariant) packed = g_variant_ref_sink(g_variant_new(
        STEP_FORMAT, step->kind, step->succeeded, step->is_under_make, step->job.directory,
        step->job.is_cxx, step->job.options, step->job.source, step->output, step->digest));
    g_autoptr(GString) line = g_variant_print_string(packed, NULL, FALSE);
    g_string_append_c(line, '\n');
    /* One write, so that the steps of a parallel build stay apart. If it is lost, the step is
     * missed, and the build does not count. */
    int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0 || write(file, line->str, line->len) < 0)
        g_printerr("inquest: cannot write to %s\n", path);
    if (file >= 0)
        close(file);
}

static void free_step(void *memory) {
    build_step *step = memory;
    compile_job_clear(&step->job);
    g_free(step->output);
    g_free(step->digest);
    g_free(step);
}

GPtrArray *steps_read(const char *path) {
    GPtrArray *steps = g_ptr_array_new_with_free_func(free_step);
    g_autofree char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    for (const char *line = text, *end; line && (end = strchr(line, '\n')); line = end + 1) {
        g_autoptr(GVariant) packed =
            g_variant_parse(G_VARIANT_TYPE(STEP_TYPE), line, end, NULL, NULL);
        if (!packed)
            continue;
        build_step *step = g_new0(build_step, 1);
        g_variant_get(packed, STEP_FORMAT, &step->kind, &step->succeeded, &step->is_under_make,
                      &step->job.directory, &step->job.is_cxx, &step->job.options,
                      &step->job.source, &step->output, &step->digest);
        g_ptr_array_add(steps, step);
    }
    return steps;
}
