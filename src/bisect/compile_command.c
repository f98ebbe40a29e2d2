#include "bisect/compile_command.h"

#include "input/slice.h"
#include "process/words.h"

#include <libiberty/libiberty.h>
#include <sys/stat.h>

enum {
    MOST_RESPONSE_FILES = 256, /* one may name itself */
    MOST_RESPONSE_BYTES = 16 << 20,
};

typedef enum value_form {
    VALUE_NONE,
    VALUE_SEPARATE, /* -Xlinker x, or for a long option also --sysroot=x */
    VALUE_EITHER,   /* -I x or -Ix */
    VALUE_JOINED,   /* -Wl,x */
} value_form;

/* The first that fits counts, so a name stands before any shorter one that it starts with. */
static const struct option_group {
    argument_role role;
    value_form form;
    const char *const *names;
} option_groups[] = {
    {ARGUMENT_STAGE, VALUE_NONE, WORD_LIST("-c", "-S", "-E", "-M", "-MM", "-fsyntax-only")},
    {ARGUMENT_DEPENDENCY, VALUE_NONE, WORD_LIST("-MD", "-MMD", "-MP", "-MG", "-MV")},
    {ARGUMENT_DEPENDENCY, VALUE_EITHER, WORD_LIST("-MF", "-MT", "-MQ", "-MJ")},
    {ARGUMENT_DEPENDENCY, VALUE_JOINED, WORD_LIST("-Wp,-MD,", "-Wp,-MMD,", "-Wp,-MT,", "-Wp,-MF,")},
    {ARGUMENT_PREPROCESSOR, VALUE_NONE, WORD_LIST("-nostdinc", "-nostdinc++", "-undef")},
    {ARGUMENT_PREPROCESSOR, VALUE_SEPARATE, WORD_LIST("-include-pch", "-Xpreprocessor", "-A")},
    {ARGUMENT_PREPROCESSOR, VALUE_EITHER,
     WORD_LIST("-D", "-U", "-I", "-include", "-imacros", "-isystem-after", "-isystem", "-iquote",
               "-idirafter", "-iprefix", "-iwithprefixbefore", "-iwithprefix", "-isysroot",
               "-imultilib", "-imultiarch", "-iframework", "-cxx-isystem", "-ivfsoverlay")},
    {ARGUMENT_PREPROCESSOR, VALUE_JOINED, WORD_LIST("-Wp,")},
    {ARGUMENT_LINKER, VALUE_NONE,
     WORD_LIST("-shared", "-static", "-static-pie", "-pie", "-no-pie", "-rdynamic", "-nostdlib",
               "-r", "-s", "-nostdlib++", "-nostartfiles", "-nodefaultlibs", "-nolibc",
               "-symbolic")},
    {ARGUMENT_LINKER, VALUE_SEPARATE,
     WORD_LIST("-Xlinker", "-u", "-e", "-framework", "-rpath", "-install_name", "-version-info",
               "-release", "-export-symbols", "-export-symbols-regex")},
    {ARGUMENT_LINKER, VALUE_EITHER, WORD_LIST("-l", "-L", "-T", "-z")},
    {ARGUMENT_LINKER, VALUE_JOINED, WORD_LIST("-Wl,", "-fuse-ld=", "-static-lib", "-shared-lib")},
    {ARGUMENT_FLAG, VALUE_SEPARATE,
     WORD_LIST("--param", "--sysroot", "-target", "--target", "-arch", "-Xassembler", "-Xclang",
               "-Xanalyzer", "-mllvm", "-aux-info", "-dumpbase", "-dumpbase-ext", "-dumpdir",
               "-specs", "-wrapper", "-G", "--config", "-gcc-toolchain", "-resource-dir",
               "-working-directory", "--serialize-diagnostics")},
    {ARGUMENT_FLAG, VALUE_EITHER, WORD_LIST("-B")},
    {ARGUMENT_OUTPUT, VALUE_SEPARATE, WORD_LIST("--output")},
    {ARGUMENT_OUTPUT, VALUE_EITHER, WORD_LIST("-o")},
    {ARGUMENT_LANGUAGE, VALUE_EITHER, WORD_LIST("-x")},
};

static const struct language_names {
    source_language language;
    const char *const *suffixes, *const *names; /* the names are those of -x */
} languages[] = {
    {LANGUAGE_C, WORD_LIST(".c", ".i"), WORD_LIST("c", "cpp-output")},
    {LANGUAGE_CXX, WORD_LIST(".cc", ".cp", ".cxx", ".cpp", ".CPP", ".c++", ".C", ".ii", ".cppm"),
     WORD_LIST("c++", "c++-cpp-output")},
    {LANGUAGE_ASSEMBLY, WORD_LIST(".s", ".S", ".sx"), WORD_LIST("assembler", "assembler-with-cpp")},
    {LANGUAGE_HEADER, WORD_LIST(".h", ".hh", ".H", ".hp", ".hxx", ".hpp", ".HPP", ".h++", ".tcc"),
     WORD_LIST("c-header", "c++-header")},
    {LANGUAGE_OTHER,
     WORD_LIST(".m", ".mm", ".M", ".cu", ".f", ".F", ".for", ".f90", ".F90", ".f95", ".ll", ".bc"),
     WORD_LIST("objective-c")},
};

static const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static const char *suffix_of(const char *path) {
    const char *dot = strrchr(base_name(path), '.');
    return dot ? dot : path + strlen(path);
}

bool is_compiler_name(const char *program) {
    slice name = slice_of(base_name(program));
    if (slice_ends(name, ".exe"))
        name.length -= strlen(".exe");
    if (slice_ends(name, "-posix") || slice_ends(name, "-win32"))
        name.length -= strlen("-posix");
    slice bare = name;
    while (bare.length && strchr("0123456789.-", bare.start[bare.length - 1]))
        bare.length--;
    const char *dash = memrchr(bare.start, '-', bare.length);
    g_autofree char *last = slice_dup(dash ? slice_between(dash + 1, slice_end(bare)) : bare);
    bool is_back_end = slice_is(name, "cc1");
    return slice_is(name, "c89") || slice_is(name, "c99") ||
           (!is_back_end &&
            g_strv_contains(WORD_LIST("cc", "c++", "gcc", "g++", "clang", "clang++", "xgcc", "xg++",
                                      "gfortran", "icc", "icpc", "icx", "icpx", "mpicc", "mpicxx",
                                      "mpic++", "emcc", "em++", "armclang", "tcc"),
                            last));
}

bool is_probe_path(const char *path) {
    const char *const *directory =
        WORD_LIST("/CMakeTmp/", "/CMakeScratch/", "/CompilerIdC", "/meson-private/");
    while (*directory && !strstr(path, *directory))
        directory++;
    return *directory || g_str_equal(base_name(path), "conftest") ||
           starts_with_any_word(base_name(path), WORD_LIST("conftest.", "cmTC_"));
}

static void *own(compile_command *self, void *memory) {
    g_ptr_array_add(self->memory, memory);
    return memory;
}

/* What is left to do for one command. */
typedef struct expansion {
    compile_command *command;
    const char *directory;
    GPtrArray *words;
    unsigned files_left;
    off_t bytes_left;
} expansion;

static void expand(expansion *all, const char *const *words);

static bool expand_file(expansion *all, const char *name) {
    if (!all->directory || all->files_left == 0)
        return false;
    all->files_left--;
    g_autofree char *path =
        g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(all->directory, name, NULL);
    g_autofree char *text = NULL;
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) || file.st_size > all->bytes_left ||
        !g_file_get_contents(path, &text, NULL, NULL))
        return false;
    all->bytes_left -= file.st_size;
    if (*g_strstrip(text)) {
        char **words = buildargv(text); /* as GCC itself reads it */
        expand(all, AS_WORDS(words));
        freeargv(words);
    }
    return true;
}

static void expand(expansion *all, const char *const *words) {
    for (; *words; words++) {
        bool is_response = **words == '@';
        if (is_response && expand_file(all, *words + 1))
            continue;
        char *word = own(all->command, g_strdup(*words));
        g_ptr_array_add(all->words, word);
        if (is_response && !all->command->unread_response)
            all->command->unread_response = word + 1;
    }
}

/* `words[0]` starts with `name`. */
static bool match_option(compile_argument *argument, const char *name, value_form form,
                         const char *const *words) {
    const char *rest = words[0] + strlen(name);
    if (*rest == '\0' && (form == VALUE_SEPARATE || form == VALUE_EITHER))
        argument->value = argument->words[1] = words[1];
    else if (form == VALUE_EITHER || form == VALUE_JOINED)
        argument->value = rest;
    else if (form == VALUE_SEPARATE && *rest == '=' && name[1] == '-')
        argument->value = rest + 1;
    else if (*rest != '\0')
        return false;
    argument->name = name;
    return true;
}

static compile_argument read_option(const char *const *words) {
    const char *word = words[0];
    compile_argument option = {.role = ARGUMENT_FLAG, .words = {word}, .name = word};
    for (size_t i = 0; i < G_N_ELEMENTS(option_groups); i++) {
        const struct option_group *group = &option_groups[i];
        for (const char *const *name = group->names; *name; name++) {
            if ((*name)[1] == word[1] && g_str_has_prefix(word, *name) &&
                match_option(&option, *name, group->form, words)) {
                option.role = group->role;
                return option;
            }
        }
    }
    return option;
}

/* `forced` is the value of the latest -x. */
static compile_argument read_file_name(const compile_command *self, const char *word,
                                       const char *forced) {
    source_language language = LANGUAGE_NONE;
    bool is_forced = forced && !g_str_equal(forced, "none") && *word != '@';
    for (size_t i = 0; i < G_N_ELEMENTS(languages) && !language; i++) {
        if (is_forced ? g_strv_contains(languages[i].names, forced)
                      : *word != '@' && g_strv_contains(languages[i].suffixes, suffix_of(word)))
            language = languages[i].language;
    }
    if (!language && (is_forced || g_str_equal(word, "-")))
        language = is_forced ? LANGUAGE_OTHER : LANGUAGE_C;
    if (language == LANGUAGE_C && self->is_cxx_driver && !is_forced)
        language = LANGUAGE_CXX;
    return (compile_argument){.role = language ? ARGUMENT_SOURCE : ARGUMENT_INPUT,
                              .language = language,
                              .words = {word},
                              .name = word};
}

static compile_stage stage_of(const compile_argument *argument) {
    const char *name = argument->name;
    if (argument->role == ARGUMENT_STAGE)
        return name[1] == 'c'   ? STAGE_OBJECT
               : name[1] == 'S' ? STAGE_ASSEMBLY
               : name[1] == 'f' ? STAGE_CHECK
                                : STAGE_PREPROCESS;
    bool is_query = argument->role == ARGUMENT_FLAG &&
                    (g_str_has_prefix(name, "-print-") || g_str_has_prefix(name, "--print-") ||
                     g_strv_contains(WORD_LIST("--version", "--help", "-###", "-dumpversion",
                                               "-dumpfullversion", "-dumpmachine", "-dumpspecs"),
                                     name));
    return is_query ? STAGE_QUERY : STAGE_LINK;
}

static void read_arguments(compile_command *self, const char *const *words, size_t count) {
    compile_argument *arguments = own(self, g_new(compile_argument, count + 1));
    self->arguments = arguments;
    self->stage = STAGE_LINK;
    const char *forced = NULL;
    bool has_input = false;
    while (*words) {
        compile_argument each = words[0][0] == '-' && words[0][1]
                                    ? read_option(words)
                                    : read_file_name(self, *words, forced);
        words += each.words[1] ? 2 : 1;
        arguments[self->argument_count++] = each;
        self->stage = MIN(self->stage, stage_of(&each));
        self->source_count += each.role == ARGUMENT_SOURCE;
        has_input |= each.role >= ARGUMENT_SOURCE || g_str_equal(each.name, "-l");
        if (each.role == ARGUMENT_OUTPUT)
            self->output = each.value;
        if (each.role == ARGUMENT_LANGUAGE)
            forced = each.value;
    }
    if (!has_input && !self->output)
        self->stage = STAGE_QUERY;
}

compile_command *compile_command_new(const char *compiler, const char *const *arguments,
                                     const char *directory) {
    static const char *const nobody[] = {NULL};
    compile_command *self = g_new0(compile_command, 1);
    self->memory = g_ptr_array_new_with_free_func(g_free);
    self->launchers = nobody;
    self->compiler = own(self, g_strdup(compiler));
    self->is_cxx_driver = strstr(base_name(compiler), "++") || strstr(base_name(compiler), "cxx");
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    expand(&(expansion){self, directory, words, MOST_RESPONSE_FILES, MOST_RESPONSE_BYTES},
           arguments);
    g_ptr_array_add(words, NULL);
    read_arguments(self, AS_WORDS(words->pdata), words->len - 1);
    return self;
}

static bool is_launcher(const char *word) {
    return g_strv_contains(WORD_LIST("ccache", "sccache", "buildcache", "distcc", "icecc", "gomacc",
                                     "env", "time", "nice", "exec", "command", "xcrun", "sh",
                                     "bash", "dash", "libtool", "glibtool", "slibtool",
                                     "doltcompile", "doltlibtool", "compile", "depcomp", "zig"),
                           base_name(word));
}

static bool is_assignment(const char *word) {
    const char *equals = strchr(word, '=');
    return equals && *word != '-' && !memchr(word, '/', (size_t)(equals - word));
}

compile_command *compile_command_parse(const char *const *words, const char *directory) {
    size_t before = 0;
    for (bool is_launched = false; words[before]; before++) {
        const char *word = words[before];
        bool is_launchers_own =
            is_launched && (*word == '-' || g_ascii_isdigit(*word) || g_str_equal(word, "CC") ||
                            g_str_equal(word, "CXX"));
        if (is_assignment(word) || is_launchers_own)
            continue;
        if (is_compiler_name(word))
            break;
        if (!is_launcher(word))
            return NULL;
        is_launched = true;
    }
    if (!words[before])
        return NULL;
    compile_command *self = compile_command_new(words[before], words + before + 1, directory);
    const char **launchers = own(self, g_new0(const char *, before + 1));
    for (size_t i = 0; i < before; i++)
        launchers[i] = own(self, g_strdup(words[i]));
    self->launchers = launchers;
    return self;
}

void compile_command_free(compile_command *self) {
    g_ptr_array_unref(self->memory);
    g_free(self);
}

static char *with_suffix(const char *path, const char *suffix) {
    return g_strdup_printf("%.*s%s", (int)(suffix_of(path) - path), path, suffix);
}

char *compile_command_output(const compile_command *self, const compile_argument *source) {
    if (self->stage == STAGE_QUERY || self->stage == STAGE_CHECK)
        return NULL;
    if (self->output)
        return g_str_equal(self->output, "-") ? NULL : g_strdup(self->output);
    if (self->stage == STAGE_PREPROCESS)
        return NULL;
    if (source && source->language == LANGUAGE_HEADER)
        return g_strconcat(source->name, ".gch", NULL);
    if (self->stage == STAGE_LINK)
        return g_strdup("a.out");
    return source ? with_suffix(base_name(source->name), self->stage == STAGE_OBJECT ? ".o" : ".s")
                  : NULL;
}

char *compile_command_dependency_file(const compile_command *self, const compile_argument *source) {
    const char *named = NULL;
    bool is_written = false;
    EACH_ARGUMENT(each, self) {
        if (each->role != ARGUMENT_DEPENDENCY)
            continue;
        bool is_passed_on = g_str_has_suffix(each->name, "MD,");
        is_written |= is_passed_on || g_str_has_suffix(each->name, "MD");
        if (is_passed_on || strstr(each->name, "-MF"))
            named = each->value;
    }
    if (!is_written)
        return NULL;
    if (named)
        return g_strndup(named, strcspn(named, ","));
    if (self->output)
        return with_suffix(self->output, ".d");
    return source ? with_suffix(base_name(source->name), ".d") : NULL;
}
