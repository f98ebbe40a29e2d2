#include "bisect/builder/builder.h"

#include "bisect/builder/private.h"
#include "bisect/builder/tree.h"
#include "process/files.h"
#include "process/patterns.h"
#include "report/shell.h"
#include "stress/run/runner.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    LOCK_TRIES = 40,
};

/* It holds the project's wrappers and objects. */
static char *work_directory_of(const char *project) {
    g_autofree char *digest = digest_words(WORD_LIST(project));
    g_autofree char *name = g_strdup_printf("build-%.12s", digest);
    return g_build_filename(g_get_user_cache_dir(), "inquest", name, NULL);
}

char *builder_path(const builder *self, const char *name) {
    return g_build_filename(self->plan.cache.directory, name, NULL);
}

const char *builder_short_path(const builder *self, const char *path) {
    size_t length = strlen(self->project);
    return g_str_has_prefix(path, self->project) && path[length] == '/' ? path + length + 1 : path;
}

bool builder_refuse(GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error,
                      g_error_new_valist(G_FILE_ERROR, G_FILE_ERROR_FAILED, format, arguments));
    va_end(arguments);
    return false;
}

static bool take_lock(builder *self, bool waits, GError **error) {
    g_autofree char *path = builder_path(self, "lock");
    self->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    /* The guardian of an interrupted search holds it for a moment longer. */
    for (int tries = 0; self->lock >= 0 && tries < LOCK_TRIES; tries++, g_usleep(50000)) {
        if (flock(self->lock, LOCK_EX | (waits ? 0 : LOCK_NB)) == 0)
            return true;
    }
    return self->lock >= 0
               ? builder_refuse(error, "another `inquest bisect build` is at work in %s",
                                self->project)
               : builder_refuse(error, "cannot lock %s: %s", path, g_strerror(errno));
}

static bool needs_quotes(const char *path) {
    g_autofree char *quoted = shell_word(path);
    return !g_str_equal(path, quoted);
}

/* Builds write $CC unquoted, so its path must need none. CMake remembers it, so it must last. */
static char *wrapper_directory(const builder *self, GError **error) {
    g_autofree char *path = builder_path(self, "bin");
    if (needs_quotes(path)) {
        g_autofree char *digest = digest_words(WORD_LIST(path));
        g_free(path);
        path = g_strdup_printf("%s/inquest-cc-%.12s",
                               needs_quotes(g_get_tmp_dir()) ? "/tmp" : g_get_tmp_dir(), digest);
    }
    GStatBuf status;
    g_mkdir(path, 0700);
    if (g_lstat(path, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid())
        return g_steal_pointer(&path);
    builder_refuse(error, "cannot make %s a directory of our own", path);
    return NULL;
}

/* It has the compiler's name, from which CMake and configure guess those of ar and ranlib. */
static bool add_wrapper(builder *self, const char *directory, bool is_cxx, GError **error) {
    const toolchain *side = &self->plan.sides[SIDE_BAD];
    g_autofree char *name = NULL;
    for (char **word = is_cxx ? side->cxx : side->cc; *word && !name; word++) {
        if (is_compiler_name(*word) && (strstr(*word, "++") != NULL) == is_cxx)
            name = g_path_get_basename(*word);
    }
    g_autofree char *path = g_build_filename(directory, name ? name : is_cxx ? "c++" : "cc", NULL);
    g_autofree char *inquest = g_file_read_link("/proc/self/exe", error);
    if (!inquest)
        return false;
    g_autofree char *call = shell_line(
        WORD_LIST(inquest, "bisect", "compile", is_cxx ? "c++" : "cc", self->plan.cache.directory));
    g_autofree char *script = g_strdup_printf("#!/bin/sh\nexec %s \"$@\"\n", call);
    self->environment = g_environ_setenv(self->environment, is_cxx ? "CXX" : "CC", path, TRUE);
    return write_file(path, script, -1, 0700, error);
}

static bool set_up(builder *self, bool waits, GError **error) {
    if (!object_cache_create(&self->plan.cache, error) || !take_lock(self, waits, error))
        return false;
    self->began = file_clock();
    g_autofree char *earlier_steps = builder_path(self, "steps");
    g_unlink(earlier_steps);
    post_guardian(self);
    self->environment = g_environ_unsetenv(g_get_environ(), "MAKELEVEL");
    /* In front of the wrapper, these would answer for it with the other side's object. */
    for (const char *const *name = WORD_LIST("CCACHE_DISABLE", "SCCACHE_RECACHE"); *name; name++)
        self->environment = g_environ_setenv(self->environment, *name, "1", TRUE);
    g_autofree char *directory = wrapper_directory(self, error);
    return directory && add_wrapper(self, directory, false, error) &&
           add_wrapper(self, directory, true, error);
}

static builder *allocate(const char *project, const char *command) {
    builder *self = g_new(builder, 1);
    *self = (builder){.project = g_strdup(project),
                      .command = g_strdup(command),
                      .remarks = g_ptr_array_new_with_free_func(g_free),
                      .products = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                      .touched = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                      .lock = -1,
                      .guardian = -1};
    return self;
}

builder *builder_new(const char *project, const char *command, toolchain sides[2], GError **error) {
    g_autoptr(builder) self = allocate(project, command);
    memcpy(self->plan.sides, sides, sizeof self->plan.sides);
    self->plan.cache = (object_cache){work_directory_of(project), g_uuid_string_random()};
    return set_up(self, false, error) ? g_steal_pointer(&self) : NULL;
}

char *builder_survey_path(const builder *self, build_side side) {
    return g_strconcat(self->plan.cache.directory, "/steps.", side_name(side), NULL);
}

builder *builder_reopen(const char *work, const char *project, const char *command,
                        GError **error) {
    g_autoptr(builder) self = allocate(project, command);
    g_autofree char *plan = g_build_filename(work, "plan.survey", NULL);
    if (!build_plan_read(&self->plan, plan, error) || !set_up(self, true, error))
        return NULL;
    for (build_side side = SIDE_GOOD; side <= SIDE_BAD; side++) {
        g_autofree char *path = builder_survey_path(self, side);
        self->surveys[side] = steps_read(path);
        remember_products(self, self->surveys[side]);
    }
    find_build_parts(self);
    return g_steal_pointer(&self);
}

void builder_free(builder *self) {
    build_plan_clear(&self->plan);
    g_free(self->project);
    g_free(self->command);
    g_strfreev(self->environment);
    g_clear_pointer(&self->parts, g_ptr_array_unref);
    g_ptr_array_unref(self->remarks);
    g_free(self->trouble);
    g_clear_pointer(&self->surveys[SIDE_GOOD], g_ptr_array_unref);
    g_clear_pointer(&self->surveys[SIDE_BAD], g_ptr_array_unref);
    g_hash_table_unref(self->products);
    g_hash_table_unref(self->touched);
    dismiss_guardian(self);
    if (self->lock >= 0)
        close(self->lock);
    g_free(self);
}

static void set_trouble(builder *self, char *trouble) {
    g_free(self->trouble);
    self->trouble = trouble;
}

static char *first_complaint(const run_result *result) {
    char *line =
        pattern_first("^.*(?:error:|undefined reference|multiple definition|cannot find).*$",
                      g_bytes_get_data(result->output, NULL), 0);
    return line ? line : g_strdup(result->signature);
}

GPtrArray *builder_run(builder *self) {
    g_autofree char *plan = builder_path(self, "plan"), *log = builder_path(self, "build.log");
    g_autofree char *steps_path = builder_path(self, "steps");
    g_unlink(steps_path);
    g_unlink(log);
    run_setup setup = {.argv = WORD_LIST("/bin/sh", "-c", self->command),
                       .directory = self->project,
                       .environment = AS_WORDS(self->environment),
                       .log_path = log};
    g_auto(run_result) result = {0};
    g_autoptr(GError) error = NULL;
    if (!build_plan_write(&self->plan, plan, &error) || !run_once(&setup, &result, &error))
        set_trouble(self, g_strdup(error->message));
    else
        set_trouble(self, result.outcome == RUN_PASSED ? NULL : first_complaint(&result));
    self->builds++;
    GPtrArray *steps = steps_read(steps_path);
    remember_products(self, steps);
    return steps;
}

GPtrArray *builder_run_by_force(builder *self) {
    remove_products(self);
    GArray *binaries = set_aside_binaries(self);
    GPtrArray *steps = builder_run(self);
    put_back_binaries(self, binaries);
    return steps;
}

void builder_plan_side(builder *self, build_side side) {
    self->plan.is_mixed = FALSE;
    build_plan_choose(&self->plan, 1, WORD_LIST(PART_OTHERS), &(build_choice){.side = side});
}

build_choice *builder_choose_all(const builder *self, build_side side) {
    build_choice *choices = g_new0(build_choice, self->parts->len);
    for (guint i = 0; i < self->parts->len; i++)
        choices[i].side = side;
    return choices;
}

/* What the part comes to: its object where that is known, and else how it is made. */
static char *outcome_of(const builder *self, unsigned index, const build_choice *choice) {
    const build_part *part = builder_part(self, index);
    const toolchain *side = &self->plan.sides[choice->side];
    if (choice->object || (part->step && !choice->flags))
        return g_strdup(choice->object ? choice->object : part->digests[choice->side]);
    g_auto(GStrv) recipe =
        joined_words(WORD_LIST(side->identity, part->step ? part->step->digest : ""),
                     choice->flags ? choice->flags : AS_WORDS(side->flags));
    return digest_words(AS_WORDS(recipe));
}

char *builder_key(const builder *self, const build_choice *choices) {
    g_auto(GStrv) outcomes = g_new0(char *, self->parts->len + 1);
    for (guint i = 0; i < self->parts->len; i++)
        outcomes[i] = outcome_of(self, i, &choices[i]);
    return digest_words(AS_WORDS(outcomes));
}

static void plan_choices(builder *self, const build_choice *choices) {
    g_autofree const char **names = g_new(const char *, self->parts->len);
    self->plan.is_mixed = FALSE;
    for (guint i = 0; i < self->parts->len; i++) {
        names[i] = builder_part(self, i)->name;
        self->plan.is_mixed |= choices[i].side != choices[0].side;
    }
    build_plan_choose(&self->plan, self->parts->len, names, choices);
}

static void age_outputs(const build_part *part) {
    for (guint i = 0; i < part->outputs->len; i++)
        age_output(part->outputs->pdata[i]);
}

static bool has_failure(const GPtrArray *steps) {
    for (guint i = 0; i < steps->len; i++) {
        const build_step *step = steps->pdata[i];
        if (step->kind != STEP_OTHER && !step->succeeded)
            return true;
    }
    return false;
}

bool builder_build(builder *self, const build_choice *choices) {
    g_autofree bool *changes = g_new0(bool, self->parts->len);
    bool any_changes = false;
    for (guint i = 0; i < self->parts->len; i++) {
        build_part *part = builder_part(self, i);
        g_autofree char *outcome = outcome_of(self, i, &choices[i]);
        changes[i] = g_strcmp0(outcome, part->in_place) != 0 || choices[i].source_copy;
        any_changes |= changes[i];
    }
    if (!any_changes)
        return true;
    changes[LINKS_OF(self)] = true;
    for (guint i = 0; i < self->parts->len; i++) {
        if (changes[i]) {
            g_clear_pointer(&builder_part(self, i)->in_place, g_free);
            age_outputs(builder_part(self, i));
        }
    }
    /* Where files are dated by the second, a new object may seem no newer than its archive. */
    age_products(self, ".a");
    plan_choices(self, choices);
    g_autoptr(GPtrArray) steps = self->needs_force ? builder_run_by_force(self) : builder_run(self);
    const build_part *unmade = first_unmade_part(self, changes, steps);
    if (unmade && !self->trouble && !self->needs_force && !has_failure(steps)) {
        g_ptr_array_unref(steps);
        steps = builder_run_by_force(self);
        unmade = first_unmade_part(self, changes, steps);
        self->needs_force = !unmade;
    }
    if (unmade && !self->trouble)
        set_trouble(self, g_strdup_printf("%s failed or was left out, and the build let that pass",
                                          unmade->title));
    for (guint i = 0; i < self->parts->len && !self->trouble; i++) {
        if (changes[i])
            builder_part(self, i)->in_place = outcome_of(self, i, &choices[i]);
    }
    return !self->trouble;
}

bool builder_build_good(builder *self) {
    g_autofree build_choice *good = builder_choose_all(self, SIDE_GOOD);
    return builder_build(self, good);
}

void builder_leave(builder *self) {
    remove_products(self);
    age_products(self, "");
    if (self->needs_force) {
        g_autoptr(GArray) written = find_binaries(self->project, self->began, G_MAXINT64);
        age_files(written);
    }
    builder_plan_side(self, SIDE_GOOD);
    self->plan.is_over = TRUE;
    g_autofree char *plan = builder_path(self, "plan");
    build_plan_write(&self->plan, plan, NULL);
}
