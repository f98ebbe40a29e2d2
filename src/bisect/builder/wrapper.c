#include "bisect/builder/wrapper.h"

#include "bisect/builder/plan.h"
#include "process/files.h"
#include "process/foreground.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/stat.h>

typedef struct wrapping {
    const build_plan *plan;
    const compile_command *command;
    const char *const *arguments;
    bool is_cxx;
    char *directory, *steps;
    GError **error;
} wrapping;

/* The caller frees its `flags`. */
static build_choice choice_for(const wrapping *self, const char *part, const char *other_name) {
    build_choice choice = {0};
    if (!build_plan_find(self->plan, part, &choice) &&
        !(other_name && build_plan_find(self->plan, other_name, &choice)))
        build_plan_find(self->plan, PART_OTHERS, &choice);
    return choice;
}

static void note(const wrapping *self, build_step step, const char *output) {
    g_autofree char *path = output ? g_canonicalize_filename(output, self->directory) : NULL;
    char *nothing[] = {NULL};
    step.is_under_make = g_getenv("MAKELEVEL") != NULL;
    step.job.directory = self->directory;
    step.job.options = step.job.options ? step.job.options : nothing;
    step.job.source = step.job.source ? step.job.source : "";
    step.output = path ? path : "";
    step.digest = step.digest ? step.digest : "";
    steps_append(self->steps, &step);
}

/* Runs the real compiler on our own streams. */
static int run_compiler(const wrapping *self, const char *const *own, build_choice choice) {
    const toolchain *side = &self->plan->sides[choice.side];
    g_auto(GStrv) command =
        toolchain_command(side, self->is_cxx, own, choice.flags, self->command->stage);
    g_auto(GStrv) environment = g_get_environ();
    int wait_status = 0;
    g_clear_error(self->error);
    return foreground_run(command, environment, &wait_status, self->error)
               ? foreground_end_alike(wait_status)
               : foreground_failure_status(*self->error);
}

static bool is_probe_file(const wrapping *self, const char *name) {
    g_autofree char *path = g_canonicalize_filename(name, self->directory);
    return is_probe_path(path) || g_str_equal(name, "-") ||
           (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR));
}

/* A configure script's question, rather than a piece of the program. */
static bool is_probe(const wrapping *self) {
    EACH_ARGUMENT(each, self->command) {
        const char *file = each->role == ARGUMENT_OUTPUT   ? each->value
                           : each->role >= ARGUMENT_SOURCE ? each->name
                                                           : NULL;
        if (file && is_probe_file(self, file))
            return true;
    }
    return false;
}

/* The compiler refuses that, and so we must not remove the output first. */
static bool writes_over_a_source(const compile_command *command) {
    struct stat output, source;
    if (!command->output || stat(command->output, &output) != 0)
        return false;
    EACH_ARGUMENT(each, command) {
        if (each->role >= ARGUMENT_SOURCE && stat(each->name, &source) == 0 &&
            source.st_dev == output.st_dev && source.st_ino == output.st_ino)
            return true;
    }
    return false;
}

static bool makes_objects_or_links(const compile_command *command) {
    EACH_ARGUMENT(each, command) {
        if (each->role == ARGUMENT_SOURCE && each->language >= LANGUAGE_HEADER)
            return false;
    }
    return command->stage == STAGE_LINK ||
           (command->stage == STAGE_OBJECT && command->source_count &&
            (command->source_count == 1 || !command->output));
}

/* -S and a precompiled header write a file without -o too. */
static char *first_output(const compile_command *command) {
    EACH_ARGUMENT(each, command) {
        if (each->role == ARGUMENT_SOURCE)
            return compile_command_output(command, each);
    }
    return g_strdup(command->output);
}

static int pass_through(const wrapping *self, bool is_probing) {
    build_choice choice = choice_for(self, PART_OTHERS, NULL);
    int status = run_compiler(self, self->arguments, choice);
    g_free((void *)choice.flags);
    g_autofree char *output = is_probing ? NULL : first_output(self->command);
    if (!self->plan->is_over && self->command->stage != STAGE_QUERY)
        note(self, (build_step){.kind = STEP_OTHER, .succeeded = status == 0}, output);
    return status;
}

static compile_job job_for(const wrapping *self, const compile_argument *source) {
    g_autoptr(GStrvBuilder) options = g_strv_builder_new();
    const compile_argument *language = NULL;
    EACH_ARGUMENT(each, self->command) {
        if (each->role == ARGUMENT_FLAG || each->role == ARGUMENT_PREPROCESSOR)
            add_words(options, each->words);
        else if (each->role == ARGUMENT_LANGUAGE && each < source)
            language = each;
    }
    if (language)
        add_words(options, language->words);
    return (compile_job){g_strdup(self->directory), self->is_cxx, g_strv_builder_end(options),
                         g_strdup(source->name)};
}

static void append_target(GString *rule, const char *name) {
    for (; *name; name++) {
        if (strchr(" #$", *name))
            g_string_append_c(rule, *name == '$' ? '$' : '\\');
        g_string_append_c(rule, *name);
    }
}

/* The cache has taken over -MD, so the file that the build asked for is ours to write. */
static bool write_dependencies(const wrapping *self, const compile_argument *source,
                               const char *output, char **inputs) {
    g_autofree char *path = compile_command_dependency_file(self->command, source);
    if (!path || !*inputs)
        return true;
    g_autoptr(GString) rule = g_string_new(NULL);
    bool wants_phony_targets = false;
    EACH_ARGUMENT(each, self->command) {
        if (each->role != ARGUMENT_DEPENDENCY)
            continue;
        wants_phony_targets |= g_str_equal(each->name, "-MP");
        if (each->value && strstr(each->name, "-MT"))
            g_string_append_printf(rule, "%s ", each->value);
        else if (each->value && g_str_equal(each->name, "-MQ")) {
            append_target(rule, each->value);
            g_string_append_c(rule, ' ');
        }
    }
    if (rule->len)
        g_string_truncate(rule, rule->len - 1);
    else
        append_target(rule, output);
    g_autofree char *prerequisites = g_strjoinv(" \\\n ", inputs);
    g_string_append_printf(rule, ": %s\n", prerequisites);
    for (char **header = inputs + 1; wants_phony_targets && *header; header++)
        g_string_append_printf(rule, "%s:\n", *header);
    /* In place, as the compiler does: it may be /dev/null, or a link. */
    FILE *file = fopen(path, "we");
    bool is_written = file && fputs(rule->str, file) >= 0;
    if (file && fclose(file) == 0 && is_written)
        return true;
    g_set_error(self->error, G_FILE_ERROR, g_file_error_from_errno(errno), "cannot write %s: %s",
                path, g_strerror(errno));
    return false;
}

/* Returns the object's digest, or NULL. */
static char *compile_source(const wrapping *self, const compile_argument *source) {
    compile_job job = job_for(self, source);
    g_autofree char *variant = compile_job_variant(&job), *path = compile_job_path(&job);
    g_autofree char *output = compile_command_output(self->command, source);
    build_choice choice = choice_for(self, variant, path);
    g_autofree const char *const *flags = choice.flags;
    const toolchain *side = &self->plan->sides[choice.side];
    const object_cache *cache = &self->plan->cache;
    bool is_kept = self->command->stage == STAGE_OBJECT;

    g_unlink(output); /* so that a failure leaves nothing stale */
    g_autofree char *text = NULL;
    if (choice.source_copy && g_file_get_contents(path, &text, NULL, NULL))
        write_file(choice.source_copy, text, -1, 0600, NULL);
    g_auto(compiled) result =
        object_cache_compile(cache, side, &job, flags, is_kept ? output : NULL);
    fputs(result.diagnostics, stderr);
    g_autofree char *digest =
        g_strdup(result.digest && choice.object ? choice.object : result.digest);
    bool succeeded = digest && write_dependencies(self, source, output, result.inputs) &&
                     (!is_kept || object_cache_copy_out(cache, digest, output, self->error));
    note(self, (build_step){STEP_COMPILE, succeeded, .job = job, .digest = digest}, output);
    compile_job_clear(&job);
    return succeeded ? g_steal_pointer(&digest) : NULL;
}

/* Objects, archives and libraries that are named by a path, or found through -L. */
static char **link_inputs(const wrapping *self) {
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    EACH_ARGUMENT(each, self->command) {
        if (each->role == ARGUMENT_INPUT) {
            g_autofree char *path = g_canonicalize_filename(each->name, self->directory);
            g_strv_builder_add(paths, path);
        }
        if (!g_str_equal(each->name, "-l") || !each->value)
            continue;
        EACH_ARGUMENT(place, self->command) {
            if (!g_str_equal(place->name, "-L") || !place->value)
                continue;
            g_autofree char *name = g_strdup_printf("%s/lib%s.a", place->value, each->value);
            g_autofree char *path = g_canonicalize_filename(name, self->directory);
            if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
                g_strv_builder_add(paths, path);
        }
    }
    return g_strv_builder_end(paths);
}

static int link_program(const wrapping *self, const char *const *own) {
    build_choice choice = choice_for(self, PART_LINKS, NULL);
    g_autofree const char *const *flags = choice.flags;
    g_autofree char *output = compile_command_output(self->command, NULL);
    int status = run_compiler(self, own, choice);
    if (status != 0 && self->plan->is_mixed && !flags) {
        /* Objects made with -flto, -fopenmp or the like need the same flag here. */
        choice.side = choice.side == SIDE_GOOD ? SIDE_BAD : SIDE_GOOD;
        status = run_compiler(self, own, choice);
    }
    if (status != 0 && output)
        g_unlink(output);
    g_auto(GStrv) inputs = link_inputs(self);
    note(self, (build_step){STEP_LINK, status == 0, .job.options = inputs}, output);
    return status;
}

static int compile_and_link(const wrapping *self) {
    const compile_command *command = self->command;
    g_autoptr(GStrvBuilder) rest = g_strv_builder_new();
    bool all_compiled = true;
    EACH_ARGUMENT(each, command) {
        if (each->role == ARGUMENT_SOURCE) {
            g_autofree char *digest = *self->error ? NULL : compile_source(self, each);
            g_autofree char *object = digest ? object_cache_path(&self->plan->cache, digest) : NULL;
            all_compiled &= object != NULL;
            add_words(rest, WORD_LIST(object));
        } else if (each->role != ARGUMENT_LANGUAGE && each->role != ARGUMENT_DEPENDENCY) {
            add_words(rest, each->words);
        }
    }
    g_auto(GStrv) with_objects = g_strv_builder_end(rest);
    if (!all_compiled || command->stage != STAGE_LINK)
        return all_compiled ? 0 : 1;
    /* As written, a long list of objects stays in its response file. */
    return link_program(self, command->source_count ? AS_WORDS(with_objects) : self->arguments);
}

int wrapper_run(const char *work, bool is_cxx, const char *const *arguments, GError **error) {
    g_autofree char *plan_path = g_build_filename(work, "plan", NULL);
    g_autofree char *steps = g_build_filename(work, "steps", NULL);
    g_autofree char *directory = g_get_current_dir();
    g_auto(build_plan) plan = {0};
    if (!build_plan_read(&plan, plan_path, error))
        return 1;
    g_autoptr(compile_command) command = compile_command_new(is_cxx ? "c++" : "cc", arguments, ".");
    wrapping self = {&plan, command, arguments, is_cxx, directory, steps, error};
    bool is_probing = is_probe(&self) || writes_over_a_source(command);
    return plan.is_over || is_probing || command->unread_response ||
                   !makes_objects_or_links(command)
               ? pass_through(&self, is_probing)
               : compile_and_link(&self);
}
