#include "cli/verbless.h"

#include "cli/commands.h"
#include "cli/piped.h"
#include "cli/running.h"
#include "cli/slips.h"
#include "crash/folder.h"
#include "input/kind.h"
#include "jit/jfr_reader.h"
#include "report/shell.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* One letter for each file that some command reads, so that a pattern can speak of them all. */
static const char letters[INPUT_UNKNOWN + 1] = {
    [INPUT_TRACE] = 'i',       [INPUT_HPROF] = 'h',
    [INPUT_CRASH_LOG] = 'e',   [INPUT_CORE] = 'c',
    [INPUT_THREAD_DUMP] = 't', [INPUT_JIT_LOG] = 'j',
    [INPUT_JFR_JSON] = 'j',    [INPUT_JFR] = 'f',
    [INPUT_TEXT_TRACE] = 'x',  [INPUT_CLASS_LIST] = 'k',
    [INPUT_ELF] = 'b',         [INPUT_RISCV] = 'r',
    [INPUT_AR] = 'r',          [INPUT_COMPILE_COMMANDS] = 'm',
};

typedef struct route {
    const char *files;                  /* a pattern over their letters, in the order given */
    const cli_command *const *commands; /* the first that takes all the options is run */
    const char *option;                 /* gets the first file with this letter */
    char letter;
} route;

static const route routes[] = {
    {"i", .commands = CLI_COMMANDS(&cli_summary, &cli_leaks, &cli_heap, &cli_gc, &cli_export)},
    {"h", .commands = CLI_COMMANDS(&cli_heap, &cli_leaks)},
    {"hh", .commands = CLI_COMMANDS(&cli_leaks, &cli_heap)},
    {"e+", .commands = CLI_COMMANDS(&cli_crash)},
    {"e*ce*", CLI_COMMANDS(&cli_crash), "--core", 'c'},
    {"t+", .commands = CLI_COMMANDS(&cli_threads)},
    {"j|f", .commands = CLI_COMMANDS(&cli_jit)},
    {"jj", CLI_COMMANDS(&cli_jit), "--compare", 'j'},
    {"x+", .commands = CLI_COMMANDS(&cli_import, &cli_gc)},
    {"kx+|x+kx*", CLI_COMMANDS(&cli_import), "--classes", 'k'},
    {"r", .commands = CLI_COMMANDS(&cli_lint)},
    {"[br]{2}", .commands = CLI_COMMANDS(&cli_asmdiff)},
    {"mm", .commands = CLI_COMMANDS(&cli_bisect_flags)},
};

typedef struct request {
    GPtrArray *options; /* without their values */
    GPtrArray *words;   /* the options with their values */
    GPtrArray *paths;
    GArray *kinds; /* of each path */
} request;

static void request_clear(request *self) {
    g_ptr_array_unref(self->options);
    g_ptr_array_unref(self->words);
    g_ptr_array_unref(self->paths);
    g_array_unref(self->kinds);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(request, request_clear)

static input_kind kind_at(const request *self, guint i) {
    return g_array_index(self->kinds, input_kind, i);
}

static const char *name_at(const request *self, guint i) {
    return g_str_equal(self->paths->pdata[i], "-") ? "standard input" : self->paths->pdata[i];
}

static bool is_option(const char *argument) {
    return argument[0] == '-' && argument[1];
}

static bool is_known_option(const char *argument, bool *value_follows) {
    for (const cli_command *const *each = cli_public_commands(); *each; each++) {
        if (cli_has_option(*each, argument, value_follows))
            return true;
    }
    return false;
}

/* Takes the options at the front of `arguments`, and returns what follows them. */
static char *const *take_options(cli_call *call, request *self, char *const *arguments) {
    for (; *arguments && is_option(*arguments) && !g_str_equal(*arguments, "--"); arguments++) {
        bool value_follows = false;
        if (!is_known_option(*arguments, &value_follows)) {
            g_autofree char *complaint = slip_in_option(NULL, *arguments);
            cli_fail(call, "%s", complaint);
        }
        g_ptr_array_add(self->options, *arguments);
        g_ptr_array_add(self->words, *arguments);
        if (value_follows && arguments[1])
            g_ptr_array_add(self->words, *++arguments);
    }
    return arguments;
}

/* A directory stands for its thread dumps, if it has some and no crash log. */
static void add_path(request *self, const char *path) {
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) dumps = g_ptr_array_new_with_free_func(g_free);
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        crash_list_folder(path, files, NULL);
    input_kind kind = INPUT_UNKNOWN;
    for (guint i = 0; i < files->len && kind != INPUT_CRASH_LOG; i++) {
        g_autoptr(input) in = input_open(files->pdata[i]);
        kind = input_kind_within(in);
        if (kind == INPUT_THREAD_DUMP)
            g_ptr_array_add(dumps, g_strdup(files->pdata[i]));
    }
    if (dumps->len && kind != INPUT_CRASH_LOG)
        g_ptr_array_extend_and_steal(self->paths, g_steal_pointer(&dumps));
    else
        g_ptr_array_add(self->paths, g_strdup(path));
}

static void take_paths(cli_call *call, request *self, char *const *arguments) {
    for (bool are_options_over = false; *arguments;) {
        const char *path = *arguments++;
        if (!are_options_over && g_str_equal(path, "--")) {
            are_options_over = true;
        } else if (g_str_equal(path, "-") || access(path, R_OK) == 0) {
            g_autofree char *no_option = g_strconcat(is_option(path) ? "./" : "", path, NULL);
            add_path(self, no_option);
        } else if (errno == ENOENT && !self->paths->len && !strpbrk(path, "./")) {
            g_autofree char *complaint = slip_in_command(path);
            cli_fail(call, "%s", complaint);
        } else {
            cli_fail(call, "%s: cannot open: %s", path, g_strerror(errno));
        }
        if (!are_options_over)
            arguments = take_options(call, self, arguments);
    }
}

static input_kind recognise(cli_call *call, request *self, guint i) {
    char **path = (char **)&self->paths->pdata[i];
    if (g_file_test(*path, G_FILE_TEST_IS_DIR))
        return INPUT_CRASH_LOG;
    g_autofree char *name = g_strdup(name_at(self, i)), *start = NULL;
    if (piped_is_stream(*path)) {
        char *whole = piped_peek(*path, &start, &call->error);
        if (!whole)
            return INPUT_UNKNOWN;
        g_free(*path);
        *path = whole;
    }
    g_autoptr(input) in = input_open(start ? start : *path);
    input_rename(in, name);
    input_kind kind = input_kind_within(in);
    bool has_no_report = kind == INPUT_UNKNOWN || kind == INPUT_BINARY || kind == INPUT_GC_LOG;
    bool is_cut_by_us = start && input_offset(in) >= PIPED_MOST_PEEKED;
    if (has_no_report && input_problem(in) && !is_cut_by_us)
        cli_fail(call, "%s", input_problem(in));
    else if (input_head(in).length == 0)
        cli_fail(call, "%s is empty", name);
    else if (has_no_report)
        cli_fail(call,
                 "%s is %s, and has no crash report or thread dump in it: see `inquest --help`",
                 name, input_kind_name(kind));
    else if (!letters[kind])
        cli_fail(call, "%s is %s", name, input_kind_description(kind));
    return kind;
}

/* "a.log is an hs_err crash log", or "a.log is ..., and b.txt is ...", or "each file is ..." */
static char *describe(const request *self) {
    guint count = self->paths->len, other = count - 1;
    while (other && kind_at(self, other) == kind_at(self, 0))
        other--;
    if (count == 1 && g_file_test(self->paths->pdata[0], G_FILE_TEST_IS_DIR))
        return g_strdup_printf("%s is a directory", name_at(self, 0));
    const char *first = input_kind_name(kind_at(self, 0));
    return other       ? g_strdup_printf("%s is %s, and %s is %s", name_at(self, 0), first,
                                         name_at(self, other), input_kind_name(kind_at(self, other)))
           : count > 1 ? g_strdup_printf("each file is %s", first)
                       : g_strdup_printf("%s is %s", name_at(self, 0), first);
}

static const route *find_route(const request *self) {
    g_autoptr(GString) files = g_string_new(NULL);
    for (guint i = 0; i < self->kinds->len; i++)
        g_string_append_c(files, letters[kind_at(self, i)]);
    for (size_t i = 0; i < G_N_ELEMENTS(routes); i++) {
        g_autofree char *whole = g_strconcat("^(", routes[i].files, ")$", NULL);
        if (g_regex_match_simple(whole, files->str, 0, 0))
            return &routes[i];
    }
    return NULL;
}

static int refuse_files(cli_call *call, const request *self) {
    g_autofree char *files = describe(self);
    if (self->paths->len > 1)
        return cli_fail(call, "%s, and no command reads those together: give one at a time", files);
    if (kind_at(self, 0) == INPUT_CLASS_LIST)
        return cli_fail(call, "%s: give it with its trace.txt", files);
    return cli_fail(call, "%s: give two, to compare them", files);
}

/* If none takes all the options, the first will complain of them. */
static const cli_command *choose_command(const route *way, const request *self) {
    for (const cli_command *const *each = way->commands; *each; each++) {
        guint taken = 0;
        while (taken < self->options->len &&
               cli_has_option(*each, self->options->pdata[taken], NULL))
            taken++;
        if (taken == self->options->len)
            return *each;
    }
    return way->commands[0];
}

static GStrv arguments_for(const route *way, const request *self) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    const char *option = way->option;
    for (guint i = 0; i < self->paths->len; i++) {
        if (option && letters[kind_at(self, i)] == way->letter)
            g_strv_builder_add(builder, g_steal_pointer(&option));
        g_strv_builder_add(builder, self->paths->pdata[i]);
    }
    g_strv_builder_addv(builder, (const char **)self->words->pdata);
    return g_strv_builder_end(builder);
}

static void append_words(GString *line, const char *const *words) {
    for (; *words; words++) {
        g_autofree char *word = shell_word(*words);
        g_string_append_printf(line, "%s%s", line->len ? " " : "", word);
    }
}

/* Only the JDK's own tool reads a Flight Recorder file. Without it, `jit` says what to do. */
static void print_recording(char **path, GString *line) {
    const char *home = g_getenv("JAVA_HOME");
    g_autofree char *at_home = home ? g_build_filename(home, "bin", "jfr", NULL) : NULL;
    const char *tool = at_home && access(at_home, X_OK) == 0 ? at_home : "jfr";
    const char *const argv[] = {tool,           "print", "--json", "--stack-depth", "0", "--events",
                                JIT_JFR_EVENTS, *path,   NULL};
    if (!g_str_has_suffix(*path, ".jfr") || !piped_from_program(argv, NULL))
        return;
    append_words(line, argv);
    g_string_append(line, " |");
    g_free(*path);
    *path = g_strdup("-");
}

static int follow(const route *way, const request *self) {
    const cli_command *command = choose_command(way, self);
    g_auto(GStrv) arguments = arguments_for(way, self);
    g_autoptr(GString) line = g_string_new(NULL);
    if (kind_at(self, 0) == INPUT_JFR)
        print_recording(&arguments[0], line);
    g_string_append_printf(line, "%sinquest %s", line->len ? " " : "", command->name);
    if (self->paths->len <= 2)
        append_words(line, (const char *const *)arguments);
    g_autofree char *files = describe(self);
    cli_say("%s: running `%s`", files, line->str);
    return cli_run(command, arguments);
}

static int run(cli_call *call, request *self, char *const *arguments) {
    arguments = take_options(call, self, arguments);
    unsigned words;
    const cli_command *named = *arguments ? cli_find_command(arguments, &words) : NULL;
    if (named && !call->error) { /* its options came before it */
        for (arguments += words; *arguments; arguments++)
            g_ptr_array_add(self->words, *arguments);
        return cli_run(named, (char *const *)self->words->pdata);
    }
    take_paths(call, self, arguments);
    if (!self->paths->len)
        return cli_fail(call, "expected a command or a file: see `inquest --help`");
    for (guint i = 0; i < self->paths->len && !call->error; i++) {
        input_kind kind = recognise(call, self, i);
        g_array_append_val(self->kinds, kind);
    }
    if (call->error)
        return CLI_FAILED;
    const route *way = find_route(self);
    return way ? follow(way, self) : refuse_files(call, self);
}

int cli_run_without_verb(char *const *arguments) {
    g_auto(request) self = {
        .options = g_ptr_array_new(),
        .words = g_ptr_array_new_null_terminated(1, NULL, TRUE),
        .paths = g_ptr_array_new_with_free_func(g_free),
        .kinds = g_array_new(FALSE, FALSE, sizeof(input_kind)),
    };
    cli_call call = {0};
    int status = run(&call, &self, arguments);
    if (call.error) {
        cli_say("%s", call.error->message);
        g_error_free(call.error);
    }
    return status;
}
