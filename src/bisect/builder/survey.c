/* The first build of each side, which shows what the build is made of, and how to repeat it. */
#include "bisect/builder/private.h"
#include "bisect/builder/tree.h"

#include <glib/gstdio.h>

static bool compiles_anything(const GPtrArray *steps) {
    for (guint i = 0; i < steps->len; i++) {
        if (((const build_step *)steps->pdata[i])->kind == STEP_COMPILE)
            return true;
    }
    return false;
}

/* Whether the first build may have kept objects from before the search. */
static bool may_be_partial(const builder *self, const GPtrArray *steps) {
    for (guint i = 0; i < steps->len; i++) {
        const build_step *step = steps->pdata[i];
        if (step->is_under_make)
            return true;
        for (char **input = step->job.options; step->kind == STEP_LINK && *input; input++) {
            if (g_str_has_prefix(*input, self->project) && is_written_before(*input, self->began))
                return true;
        }
    }
    return !compiles_anything(steps);
}

static GPtrArray *survey_bad_side(builder *self) {
    builder_plan_side(self, SIDE_BAD);
    GPtrArray *steps = builder_run(self);
    /* Even a failure may come of linking with what the user built. */
    if (!may_be_partial(self, steps))
        return steps;
    g_autoptr(GArray) older = find_binaries(self->project, 0, self->began);
    if (!older->len)
        return steps;
    g_ptr_array_unref(steps);
    return builder_run_by_force(self);
}

/* The first of the bad side's steps that the good side should have repeated, and did not. A probe
 * leaves no source behind, or is asked only once and leaves no output. */
static const build_step *first_unrepeated(const builder *self) {
    g_autoptr(GHashTable) repeated = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < self->surveys[SIDE_GOOD]->len; i++)
        g_hash_table_add(repeated, ((build_step *)self->surveys[SIDE_GOOD]->pdata[i])->output);
    for (guint i = 0; i < self->surveys[SIDE_BAD]->len; i++) {
        const build_step *step = self->surveys[SIDE_BAD]->pdata[i];
        g_autofree char *source = compile_job_path(&step->job);
        if (step->kind == STEP_COMPILE && step->succeeded &&
            !g_hash_table_contains(repeated, step->output) &&
            g_file_test(source, G_FILE_TEST_EXISTS))
            return step;
    }
    return NULL;
}

static void survey_good_side(builder *self) {
    builder_plan_side(self, SIDE_GOOD);
    age_products(self, "");
    GPtrArray **steps = &self->surveys[SIDE_GOOD];
    *steps = builder_run(self);
    if (self->trouble || !first_unrepeated(self))
        return;
    guint made_gently = (*steps)->len;
    g_ptr_array_unref(*steps);
    *steps = builder_run_by_force(self);
    self->needs_force = (*steps)->len > made_gently;
    const build_step *left = self->trouble ? NULL : first_unrepeated(self);
    if (left)
        g_ptr_array_add(self->remarks,
                        g_strdup_printf("The build compiled %s once and never again, so it was not "
                                        "searched. A build command that cleans first would.",
                                        left->job.source));
}

static const char *step_title(const builder *self, const build_step *step) {
    return step->kind == STEP_LINK ? builder_short_path(self, step->output) : step->job.source;
}

/* A configure script removes what it has tried to compile or link. */
static bool is_real_failure(const GPtrArray *steps, guint index) {
    const build_step *step = steps->pdata[index];
    if (step->kind == STEP_OTHER || step->succeeded)
        return false;
    for (char **input = step->job.options; step->kind == STEP_LINK && *input; input++) {
        if (g_file_test(*input, G_FILE_TEST_EXISTS))
            return true;
    }
    for (guint i = 0; i <= index; i++) {
        const build_step *compiling = steps->pdata[i];
        if (compiling->kind != STEP_COMPILE || !g_str_equal(compiling->output, step->output))
            continue;
        g_autofree char *source = compile_job_path(&compiling->job);
        if (g_file_test(source, G_FILE_TEST_EXISTS))
            return true;
    }
    return false;
}

/* A build may do without a piece. But if nothing is linked after the failure, the test would run a
 * program from some earlier build. */
static const build_step *last_unanswered_failure(const GPtrArray *steps) {
    const build_step *failure = NULL;
    for (guint i = 0; i < steps->len; i++) {
        const build_step *step = steps->pdata[i];
        if (step->kind == STEP_LINK && step->succeeded)
            failure = NULL;
        else if (!failure && is_real_failure(steps, i))
            failure = step;
    }
    return failure;
}

/* One that the other side gets through. */
static const build_step *first_lone_failure(const GPtrArray *steps, const GPtrArray *others) {
    for (guint i = 0; i < steps->len; i++) {
        const build_step *step = steps->pdata[i];
        for (guint j = is_real_failure(steps, i) ? 0 : others->len; j < others->len; j++) {
            const build_step *other = others->pdata[j];
            if (other->succeeded && other->kind == step->kind &&
                g_str_equal(other->output, step->output) &&
                g_str_equal(other->job.source, step->job.source))
                return step;
        }
    }
    return NULL;
}

static void remark_on_failures(builder *self) {
    const GPtrArray *steps = self->surveys[SIDE_GOOD];
    for (guint i = 0; i < steps->len; i++) {
        if (!is_real_failure(steps, i))
            continue;
        g_ptr_array_add(self->remarks,
                        g_strdup_printf("The build fails at %s on both sides, and lets that pass.",
                                        step_title(self, steps->pdata[i])));
        return;
    }
}

static bool check_side(const builder *self, build_side side, const build_step *failure,
                       GError **error) {
    g_autofree char *log = builder_path(self, "build.log");
    if (self->trouble)
        return builder_refuse(error, "the build fails on the %s side: %s (all its output is in %s)",
                              side_name(side), self->trouble, log);
    return !failure ||
           builder_refuse(error,
                          "on the %s side %s does not %s, though the build command lets that "
                          "pass: the test would run a program of an earlier build",
                          side_name(side), step_title(self, failure),
                          failure->kind == STEP_LINK ? "link" : "compile");
}

/* For builder_reopen. */
static void keep_survey(const builder *self, build_side side) {
    g_autofree char *latest = builder_path(self, "steps"), *kept = builder_survey_path(self, side);
    g_autofree char *plan = builder_path(self, "plan.survey");
    g_rename(latest, kept);
    build_plan_write(&self->plan, plan, NULL);
}

bool builder_survey(builder *self, GError **error) {
    GPtrArray **surveys = self->surveys;
    surveys[SIDE_BAD] = survey_bad_side(self);
    keep_survey(self, SIDE_BAD);
    if (!check_side(self, SIDE_BAD, last_unanswered_failure(surveys[SIDE_BAD]), error))
        return false;
    if (!compiles_anything(surveys[SIDE_BAD]))
        return builder_refuse(
            error, "the build compiled nothing with $CC or $CXX. If a makefile sets CC itself, "
                   "override it: --build 'make CC=\"$CC\" CXX=\"$CXX\"'. CMake and configure "
                   "read $CC once: run them in the build command, in a new directory. "
                   "If the tree is built already, clean it");
    survey_good_side(self);
    keep_survey(self, SIDE_GOOD);
    if (!check_side(self, SIDE_GOOD, last_unanswered_failure(surveys[SIDE_GOOD]), error))
        return false;
    for (build_side side = SIDE_GOOD; side <= SIDE_BAD; side++) {
        if (!check_side(self, side, first_lone_failure(surveys[side], surveys[!side]), error))
            return false;
    }
    remark_on_failures(self);
    find_build_parts(self);
    if (!builder_source_count(self))
        return builder_refuse(error,
                              "the build does not compile the same files a second time: give a "
                              "build command that cleans first, such as 'make clean && make'");
    return true;
}
