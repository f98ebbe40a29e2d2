#include "bisect/builder/toolchain.h"

#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

bool run_tool(const char *directory, char *const *command, const char *const *more, char **out,
              char **err) {
    g_auto(GStrv) words = joined_words(AS_WORDS(command), more);
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH | (out ? 0 : G_SPAWN_STDOUT_TO_DEV_NULL) |
                        (err ? 0 : G_SPAWN_STDERR_TO_DEV_NULL);
    int status = 0;
    g_autoptr(GError) error = NULL;
    if (g_spawn_sync(directory, words, NULL, flags, NULL, NULL, out, err, &status, &error))
        return status == 0;
    if (out)
        *out = g_strdup("");
    if (err)
        *err = g_strconcat(error->message, "\n", NULL);
    return false;
}

static char **split_words(const char *text, GError **error) {
    char **words = NULL;
    if (text[strspn(text, " \t\n")] == '\0')
        return g_new0(char *, 1);
    if (!g_shell_parse_argv(text, NULL, &words, error))
        g_prefix_error(error, "cannot split `%s` into words: ", text);
    return words;
}

/* A build may change its directory, so a relative path would not do. */
static char **split_compiler(const char *text, GError **error) {
    char **words = split_words(text, error);
    if (words && words[0] && strchr(words[0], '/')) {
        g_autofree char *given = words[0];
        words[0] = g_canonicalize_filename(given, NULL);
    }
    return words;
}

static char **cxx_beside(char **cc) {
    char **cxx = g_strdupv(cc);
    g_autoptr(GRegex) name =
        g_regex_new("(?:^|[/-])x?(?:(clang)|(g)cc|(c)c)(?=[-.\\d]*$)", G_REGEX_RAW, 0, NULL);
    for (char **word = cxx; *word; word++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (**word == '-' || !g_regex_match(name, *word, 0, &match))
            continue;
        int stem_end = 0, end = 0;
        g_match_info_fetch_pos(match, g_match_info_get_match_count(match) - 1, NULL, &stem_end);
        g_match_info_fetch_pos(match, 0, NULL, &end);
        g_autofree char *old = *word;
        *word = g_strdup_printf("%.*s++%s", stem_end, old, old + end);
    }
    return cxx;
}

static char *first_line_of(char **compiler, const char *question) {
    g_autofree char *out = NULL;
    return run_tool(NULL, compiler, WORD_LIST(question), &out, NULL)
               ? g_strndup(out, strcspn(out, "\n"))
               : NULL;
}

static void describe_program(GString *description, const char *name) {
    g_autofree char *path = name ? g_find_program_in_path(name) : NULL;
    struct stat status;
    if (path && stat(path, &status) == 0)
        g_string_append_printf(description, " %s %jd %jd.%ld", path, (intmax_t)status.st_size,
                               (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

/* Those who work on GCC rebuild cc1 and leave the driver as it is. */
static char *identify(const toolchain *self) {
    g_autoptr(GString) description = g_string_new(self->version);
    for (char **word = self->cc; *word; word++)
        describe_program(description, *word);
    for (char **word = self->cxx; *word; word++)
        describe_program(description, *word);
    const char *const *questions =
        WORD_LIST("-print-prog-name=cc1", "-print-prog-name=cc1plus", "-print-prog-name=as");
    for (; *questions && !self->is_clang; questions++) {
        g_autofree char *program = first_line_of(self->cc, *questions);
        describe_program(description, program);
    }
    return digest_words(WORD_LIST(description->str));
}

bool toolchain_init(toolchain *self, const char *cc, const char *cxx, const char *flags,
                    GError **error) {
    if (!(self->cc = split_compiler(cc, error)) || !(self->flags = split_words(flags, error)) ||
        !(self->cxx = cxx ? split_compiler(cxx, error) : cxx_beside(self->cc)))
        return false;
    self->version = self->cc[0] && self->cxx[0] ? first_line_of(self->cc, "--version") : NULL;
    self->target = self->version ? first_line_of(self->cc, "-dumpmachine") : NULL;
    if (!self->target) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT,
                    "cannot run `%s` as a compiler: it must be GCC or Clang", cc);
        return false;
    }
    self->is_clang = strstr(self->version, "clang") != NULL;
    self->identity = identify(self);
    return true;
}

void toolchain_clear(toolchain *self) {
    g_strfreev(self->cc);
    g_strfreev(self->cxx);
    g_strfreev(self->flags);
    g_free(self->version);
    g_free(self->target);
    g_free(self->identity);
}

void compile_job_clear(compile_job *self) {
    g_free(self->directory);
    g_strfreev(self->options);
    g_free(self->source);
}

char **toolchain_command(const toolchain *self, bool is_cxx, const char *const *own,
                         const char *const *flags, compile_stage stage) {
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    add_words(list, AS_WORDS(is_cxx ? self->cxx : self->cc));
    add_words(list, own);
    g_autoptr(compile_command) ours =
        compile_command_new("cc", flags ? flags : AS_WORDS(self->flags), NULL);
    EACH_ARGUMENT(each, ours) {
        bool is_for_linker =
            each->role == ARGUMENT_LINKER || (each->role == ARGUMENT_INPUT && *each->name != '@');
        if (is_for_linker && stage != STAGE_LINK)
            continue;
        /* To redefine one of the build's macros is a warning, which -Werror makes an error. */
        if (g_str_equal(each->name, "-D") && each->value) {
            g_autofree char *macro = g_strndup(each->value, strcspn(each->value, "=("));
            bool is_defined = false;
            for (const char *const *word = own; *word; word++)
                is_defined |= strstr(*word, macro) != NULL;
            g_autofree char *undefine = g_strconcat("-U", macro, NULL);
            if (is_defined)
                g_strv_builder_add(list, undefine);
        }
        add_words(list, each->words);
    }
    return g_strv_builder_end(list);
}

char **toolchain_job_command(const toolchain *self, const compile_job *job,
                             const char *const *flags) {
    g_auto(GStrv) command =
        toolchain_command(self, job->is_cxx, AS_WORDS(job->options), flags, STAGE_OBJECT);
    return joined_words(AS_WORDS(command), WORD_LIST(job->source));
}

bool asks_for_lto(const char *const *command) {
    bool asks = false;
    for (; *command; command++) {
        if (g_str_equal(*command, "-flto") || g_str_has_prefix(*command, "-flto="))
            asks = true;
        else if (g_str_equal(*command, "-fno-lto"))
            asks = false;
    }
    return asks;
}

char **code_flags_of(const char *const *words) {
    g_autoptr(compile_command) command = compile_command_new("cc", words, NULL);
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    EACH_ARGUMENT(each, command) {
        bool is_warning = g_regex_match_simple("^-(W(?!a,)|pedantic)", each->name, G_REGEX_RAW, 0);
        if (each->role == ARGUMENT_FLAG && !is_warning)
            add_words(flags, each->words);
    }
    return g_strv_builder_end(flags);
}

const char *preprocessed_suffix(source_language language) {
    return language == LANGUAGE_CXX ? ".ii" : language == LANGUAGE_ASSEMBLY ? ".s" : ".i";
}
