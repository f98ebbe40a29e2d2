#include "bisect/flags/reader.h"

#include "bisect/flags/paths.h"
#include "bisect/flags/shell.h"
#include "input/console.h"

#include <inttypes.h>
#include <jansson.h>

enum {
    DEEPEST_SHELL = 4
};

typedef struct entered_directory {
    char *path;
    unsigned long level; /* make[2] */
} entered_directory;

typedef struct reader {
    build_log *log;
    GHashTable *seen; /* digests of commands */
    GArray *entered;
    uint64_t line;
    libtool_part libtool;
    unsigned shell_depth;
    bool is_database;
} reader;

static void free_step(void *data) {
    log_step *step = data;
    g_free(step->file);
    g_free(step->output);
    g_free(step->directory);
    g_free(step);
}

/* `source` is NULL for the link. */
static void add_step(reader *self, const compile_command *command, const compile_argument *source,
                     const char *directory) {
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
static bool is_repeat(reader *self, const compile_command *command, const char *directory) {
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

static void add_command(const char *const *words, const char *directory, void *context) {
    reader *self = context;
    if (g_str_has_suffix(words[0], "sh") && words[1] && g_str_equal(words[1], "-c") && words[2]) {
        if (self->shell_depth++ < DEEPEST_SHELL)
            shell_each_command(slice_of(words[2]), directory, add_command, self);
        self->shell_depth--;
        return;
    }
    /* From an unknown directory, both logs would be given the same response file. */
    const char *responses = g_path_is_absolute(directory) ? directory : NULL;
    g_autoptr(compile_command) command = compile_command_parse(words, responses);
    if (!command && (self->is_database || looks_like_compiler(words)))
        command = compile_command_new(words[0], words + 1, responses);
    if (!command || command->stage < STAGE_ASSEMBLY || is_repeat(self, command, directory))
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

/* ---- compile_commands.json ---- */

static void add_entry(reader *self, const json_t *entry) {
    const char *written = json_string_value(json_object_get(entry, "directory"));
    const char *command = json_string_value(json_object_get(entry, "command"));
    const json_t *arguments = json_object_get(entry, "arguments");
    g_autofree char *directory = path_resolve("", written ? written : "");
    g_autofree const char **words = g_new0(const char *, json_array_size(arguments) + 1);
    for (size_t i = 0; i < json_array_size(arguments); i++)
        words[i] = json_string_value(json_array_get(arguments, i));
    if (words[0])
        add_command(words, directory, self);
    else if (command && !shell_each_command(slice_of(command), directory, add_command, self) &&
             !self->log->open_quote_line)
        self->log->open_quote_line = self->line;
}

/* An entry at a time, so that a file that is cut short loses only its last. */
static void read_database(reader *self, slice text) {
    self->is_database = true;
    self->line = 1;
    for (bool is_open = false;;) {
        for (; text.length && strchr("[], \t\n", *text.start); text = slice_from(text, 1)) {
            self->line += *text.start == '\n';
            is_open = *text.start == '[' || (is_open && *text.start != ']');
        }
        if (text.length == 0 && !is_open)
            return;
        json_error_t error;
        json_auto_t *entry = json_loadb(text.start, text.length, JSON_DISABLE_EOF_CHECK, &error);
        if (!entry) {
            error.text[strcspn(error.text, "'\"")] = '\0'; /* what it quotes may be secret */
            g_autofree char *cause = g_strndup(
                error.text, strlen(error.text) - (g_str_has_suffix(error.text, " near ") ? 6 : 0));
            self->log->problem =
                g_strdup_printf("%s:%" PRIu64 ": %s: %s", self->log->name,
                                self->line + (uint64_t)MAX(error.line - 1, 0) - !text.length,
                                "the JSON is damaged", text.length ? cause : "it ends too soon");
            return;
        }
        add_entry(self, entry);
        self->line += slice_count((slice){text.start, (size_t)error.position}, '\n');
        text = slice_from(text, (size_t)error.position);
    }
}

/* What gets pasted around JSON. */
static bool is_remark(slice line) {
    return slice_starts(line, "```") || slice_starts(line, "//") || slice_starts(line, "#");
}

static bool is_database(slice head) {
    slice_skip(&head, INPUT_BYTE_ORDER_MARK);
    for (head = slice_trim(head); is_remark(head) && slice_cut(&head, "\n", NULL);)
        head = slice_trim(head);
    bool is_array = slice_skip(&head, "[");
    return slice_starts(slice_trim(head), "{") &&
           (is_array || slice_contains(head, "\"directory\""));
}

/* ---- Logs ---- */

static void clear_entered(void *data) {
    g_free(((entered_directory *)data)->path);
}

static slice unquoted(slice text) {
    if (!slice_skip(&text, "'") && !slice_skip(&text, "`") && !slice_skip(&text, "\""))
        slice_skip(&text, "‘");
    text.length -=
        slice_ends(text, "’") ? strlen("’") : slice_ends(text, "'") || slice_ends(text, "\"");
    return text;
}

static bool follow_directory(reader *self, slice line) {
    slice program;
    if (!slice_cut(&line, ": ", &program) || slice_contains(program, " "))
        return false;
    bool enters = slice_skip(&line, "Entering directory ");
    if (!enters && !slice_skip(&line, "Leaving directory "))
        return false;
    g_autofree char *written = slice_dup(unquoted(line));
    g_autofree char *path = path_resolve("", written);
    const char *bracket = slice_find(program, "[");
    GArray *entered = self->entered;
    if (enters) {
        entered_directory added = {g_steal_pointer(&path),
                                   bracket ? strtoul(bracket + 1, NULL, 10) : 0};
        g_array_append_val(entered, added);
        return true;
    }
    guint after = entered->len;
    while (after && !g_str_equal(g_array_index(entered, entered_directory, after - 1).path, path))
        after--;
    if (after)
        g_array_remove_index(entered, after - 1);
    return true;
}

/* Under make -j, several may be at work side by side, and a line does not say whose it is. */
static const char *current_directory(const reader *self) {
    const entered_directory *all = (const entered_directory *)self->entered->data;
    guint count = self->entered->len;
    for (guint i = count; i-- > 1 && count - i < 64;) {
        if (all[i].level && all[i].level <= all[i - 1].level &&
            !g_str_equal(all[i].path, all[i - 1].path))
            return "";
    }
    return count ? all[count - 1].path : "";
}

/* "-- The C compiler identification is GNU 12.2.0", or from `cc -v` or `cc --version`. */
static void note_version(build_log *log, slice line) {
    const char *maker = NULL;
    if (slice_starts(line, "-- The C") && slice_cut(&line, " compiler identification is ", NULL))
        maker = slice_skip(&line, "GNU ") ? "GCC" : slice_skip(&line, "Clang ") ? "Clang" : NULL;
    else if (slice_skip(&line, "gcc version ") ||
             (slice_skip(&line, "gcc (") && slice_cut(&line, ") ", NULL)))
        maker = "GCC";
    else if (line.length < 100 && slice_cut(&line, "clang version ", NULL))
        maker = "Clang";
    slice_cut(&(slice){line.start, line.length}, " ", &line);
    if (maker && line.length && g_ascii_isdigit(*line.start) && !log->compiler_version)
        log->compiler_version = g_strdup_printf("%s %.*s", maker, (int)line.length, line.start);
}

/* What build tools and shells put before a command. */
static slice without_tags(reader *self, slice line) {
    self->libtool = slice_skip(&line, "libtool: compile:") || slice_skip(&line, "libtool: link:")
                        ? LIBTOOL_RAN
                        : LIBTOOL_NONE;
    /* OpenJDK's, which older releases misspell. */
    if ((slice_skip(&line, "Executing: [") || slice_skip(&line, "Exececuting: [")) &&
        slice_ends(line, "]"))
        line.length--;
    while (slice_starts(line, "[") && !slice_starts(line, "[ -") && slice_cut(&line, "]", NULL))
        line = slice_trim(line); /* [12/345] */
    while (slice_skip(&line, "+") || slice_skip(&line, "$ "))
        ;
    return line;
}

static void read_line(reader *self, slice line) {
    line = slice_trim(line);
    if (follow_directory(self, line))
        return;
    note_version(self->log, line);
    line = without_tags(self, line);
    if (!shell_each_command(line, current_directory(self), add_command, self) &&
        slice_contains(line, " -c ") && !self->log->open_quote_line)
        self->log->open_quote_line = self->line;
}

static void read_log(reader *self, input *in) {
    g_autoptr(console) lines = console_new(in);
    g_autoptr(GString) joined = g_string_new(NULL);
    for (slice line; console_next_line(lines, &line);) {
        if (joined->len == 0)
            self->line = console_line_number(lines);
        while (line.length && g_ascii_isspace(line.start[line.length - 1]))
            line.length--;
        bool goes_on = slice_ends(line, "\\");
        g_string_append_len(joined, line.start, (gssize)line.length - goes_on);
        if (!goes_on) {
            read_line(self, (slice){joined->str, joined->len});
            g_string_truncate(joined, 0);
        }
    }
    read_line(self, (slice){joined->str, joined->len});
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
    g_autoptr(GArray) entered = g_array_new(FALSE, FALSE, sizeof(entered_directory));
    g_array_set_clear_func(entered, clear_entered);
    reader self = {.log = log, .seen = seen, .entered = entered};
    if (is_database(input_head(in))) {
        g_autoptr(GString) text = g_string_new(NULL);
        input_allow_long_lines(in);
        for (slice line; input_next_line(in, &line); g_string_append_c(text, '\n'))
            g_string_append_len(text, line.start, is_remark(line) ? 0 : (gssize)line.length);
        read_database(&self, (slice){text->str, text->len});
    } else {
        read_log(&self, in);
    }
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
    for (guint i = steps->len; i--;) {
        const log_step *step = steps->pdata[i];
        if (step->libtool == (others_only_ask ? LIBTOOL_RAN : LIBTOOL_ASKED))
            g_ptr_array_remove_index(steps, i);
    }
}

void build_logs_agree_on_libtool(build_log *good, build_log *bad) {
    choose_part(good->compiles, bad->compiles);
    choose_part(bad->compiles, good->compiles);
    choose_part(good->links, bad->links);
    choose_part(bad->links, good->links);
}
