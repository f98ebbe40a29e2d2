#include "bisect/flags/paths.h"
#include "bisect/flags/reading.h"
#include "bisect/flags/shell.h"

enum {
    DEEPEST_SHELL = 4,
    MOST_SOURCES = 10000, /* of a command */
    MOST_ARGUMENTS = 20000000,
};

static void free_step(void *data) {
    log_step *step = data;
    g_free(step->file);
    g_free(step->output);
    g_free(step->directory);
    g_free(step);
}

/* `source` is NULL for the link. */
static void add_step(log_reading *self, const compile_command *command,
                     const compile_argument *source, const char *directory) {
    g_autofree char *output = compile_command_output(command, source);
    const char *file = source ? source->name : output;
    if (!file || g_str_equal(file, "-") || g_str_has_prefix(file, "/dev/") || is_probe_path(file))
        return;
    log_step step = {.command = command,
                     .is_link = !source,
                     .file = path_resolve(directory, file),
                     .output = output ? path_resolve(directory, output) : g_strdup(""),
                     .directory = g_strdup(directory),
                     .libtool = self->libtool,
                     .line = self->line};
    for (const char *const *word = command->launchers; *word; word++) {
        if (g_str_has_suffix(*word, "libtool"))
            step.libtool = LIBTOOL_ASKED;
    }
    g_ptr_array_add(source ? self->log->compiles : self->log->links, g_memdup2(&step, sizeof step));
}

/* Ninja repeats a command that failed, and a log may hold several runs. */
static bool is_repeat(log_reading *self, const compile_command *command, const char *directory) {
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_MD5);
    g_checksum_update(digest, (const guchar *)directory, (gssize)strlen(directory) + 1);
    g_checksum_update(digest, (const guchar *)command->compiler, -1);
    EACH_ARGUMENT(each, command) {
        for (const char *const *word = each->words; *word; word++)
            g_checksum_update(digest, (const guchar *)*word, (gssize)strlen(*word) + 1);
    }
    return !g_hash_table_add(self->seen, g_strdup(g_checksum_get_string(digest)));
}

/* A wrapper or a compiler with a name of its own shows by its arguments what it is. */
static bool looks_like_compiler(const char *const *words) {
    return g_strv_contains(words + 1, "-c") && g_strv_contains(words + 1, "-o") &&
           words[1][0] == '-' && !g_str_has_suffix(words[0], "echo") &&
           !g_str_has_suffix(words[0], "install") && !g_str_has_suffix(words[0], ":");
}

void reading_refuse(log_reading *self, const char *cause) {
    input_refuse(self->in, self->line, cause);
    self->is_refused = true;
}

static bool is_within_limits(log_reading *self, const compile_command *command) {
    self->argument_count += command->argument_count;
    if (command->source_count > MOST_SOURCES)
        reading_refuse(self, "a command has more than the limit of 10,000 sources");
    else if (self->argument_count > MOST_ARGUMENTS)
        reading_refuse(self, "the commands have more than the limit of 20 million arguments");
    return !self->is_refused;
}

void reading_add_words(log_reading *self, const char *const *words, const char *directory) {
    if (g_str_has_suffix(words[0], "sh") && words[1] && g_str_equal(words[1], "-c") && words[2]) {
        if (self->shell_depth++ < DEEPEST_SHELL)
            reading_add_line(self, slice_of(words[2]), directory);
        self->shell_depth--;
        return;
    }
    /* From an unknown directory, both logs would be given the same response file. */
    const char *responses = g_path_is_absolute(directory) ? directory : NULL;
    g_autoptr(compile_command) command = compile_command_parse(words, responses);
    if (!command && (self->is_database || looks_like_compiler(words)))
        command = compile_command_new(words[0], words + 1, responses);
    if (!command || command->stage < STAGE_ASSEMBLY || is_repeat(self, command, directory) ||
        !is_within_limits(self, command))
        return;
    EACH_ARGUMENT(each, command) {
        if (each->role == ARGUMENT_SOURCE)
            add_step(self, command, each, directory);
    }
    /* `gcc version 12.2.0` is no link. */
    if (command->stage == STAGE_LINK && (command->output || command->source_count))
        add_step(self, command, NULL, directory);
    self->log->has_unread_responses |= command->unread_response != NULL;
    for (; *words && !command->unread_response; words++)
        self->log->has_read_responses |= **words == '@';
    g_ptr_array_add(self->log->commands, g_steal_pointer(&command));
}

static void visit_command(const char *const *words, const char *directory, void *self) {
    reading_add_words(self, words, directory);
}

bool reading_add_line(log_reading *self, slice line, const char *directory) {
    return shell_each_command(line, directory, visit_command, self);
}

build_log *build_log_read(input *in) {
    build_log *log = g_new(build_log, 1);
    *log = (build_log){
        .name = g_strdup(input_name(in)),
        .compiles = g_ptr_array_new_with_free_func(free_step),
        .links = g_ptr_array_new_with_free_func(free_step),
        .commands = g_ptr_array_new_with_free_func((GDestroyNotify)compile_command_free),
    };
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    log_reading self = {in, log, .seen = seen};
    if (!read_database(&self))
        read_printout(&self);
    if (input_problem(in)) {
        g_free(log->problem);
        log->problem = g_strdup(input_problem(in));
    }
    return log;
}

void build_log_free(build_log *self) {
    g_free(self->name);
    g_ptr_array_unref(self->compiles);
    g_ptr_array_unref(self->links);
    g_ptr_array_unref(self->commands);
    g_free(self->compiler_version);
    g_free(self->problem);
    g_free(self);
}

static bool has_part(const GPtrArray *steps, libtool_part part) {
    for (guint i = 0; i < steps->len; i++) {
        if (((const log_step *)steps->pdata[i])->libtool == part)
            return true;
    }
    return false;
}

static void choose_part(GPtrArray *steps, const GPtrArray *others) {
    if (!has_part(steps, LIBTOOL_ASKED) || !has_part(steps, LIBTOOL_RAN))
        return;
    bool others_only_ask = has_part(others, LIBTOOL_ASKED) && !has_part(others, LIBTOOL_RAN);
    libtool_part dropped = others_only_ask ? LIBTOOL_RAN : LIBTOOL_ASKED;
    gsize count = 0;
    g_autofree log_step **all = (log_step **)g_ptr_array_steal(steps, &count);
    for (gsize i = 0; i < count; i++) {
        if (all[i]->libtool == dropped)
            free_step(all[i]);
        else
            g_ptr_array_add(steps, all[i]);
    }
}

void build_logs_agree_on_libtool(build_log *good, build_log *bad) {
    choose_part(good->compiles, bad->compiles);
    choose_part(bad->compiles, good->compiles);
    choose_part(good->links, bad->links);
    choose_part(bad->links, good->links);
}
