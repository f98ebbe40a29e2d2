#include "bisect/flags/shell.h"

#include "bisect/flags/paths.h"
#include "process/words.h"

enum {
    DEEPEST_SUBSHELL = 100 /* a line with more is no command */
};

typedef struct scanner {
    slice rest;
    GPtrArray *words;
    GPtrArray *directories; /* one for each open subshell, and one for the line */
    shell_visitor *visit;
    void *context;
} scanner;

static char take_byte(slice *rest) {
    char byte = *rest->start;
    *rest = slice_from(*rest, 1);
    return byte;
}

static bool starts_with_any(slice text, const char *bytes) {
    return text.length && strchr(bytes, *text.start);
}

/* Automake finds a source with `test -f 'x.c' || echo '../src/'`x.c. Any other substitution stays
 * as it is written. */
static bool take_backticks(slice *rest, GString *word) {
    slice inside, directory;
    if (!slice_cut(rest, "`", &inside))
        return false;
    slice idiom = inside;
    if (slice_skip(&idiom, "test -f '") && slice_cut(&idiom, "' || echo '", NULL) &&
        slice_cut(&idiom, "'", &directory))
        g_string_append_len(word, directory.start, (gssize)directory.length);
    else if (slice_skip(&idiom, "if test -f '") && slice_cut(&idiom, "; else ", NULL) &&
             slice_cut(&idiom, "'", NULL) && slice_cut(&idiom, "'", &directory))
        g_string_append_len(word, directory.start, (gssize)directory.length);
    else
        g_string_append_printf(word, "`%.*s`", (int)inside.length, inside.start);
    return true;
}

/* After the opening parenthesis. */
static bool take_parenthesised(slice *rest, GString *word) {
    g_string_append_c(word, '(');
    for (size_t depth = 1; rest->length;) {
        char byte = take_byte(rest);
        g_string_append_c(word, byte);
        depth += (byte == '(') - (byte == ')');
        if (depth == 0)
            return true;
    }
    return false;
}

static bool take_double_quoted(slice *rest, GString *word) {
    while (rest->length) {
        char byte = take_byte(rest);
        if (byte == '"')
            return true;
        if (byte == '\\' && starts_with_any(*rest, "\"\\$`"))
            byte = take_byte(rest);
        g_string_append_c(word, byte);
    }
    return false;
}

static bool take_word(slice *rest, GString *word) {
    while (rest->length && !starts_with_any(*rest, " \t\n;&|()<>")) {
        char byte = take_byte(rest);
        slice quoted = {"", 0};
        bool is_closed = true;
        if (byte == '\'') {
            is_closed = slice_cut(rest, "'", &quoted);
            g_string_append_len(word, quoted.start, (gssize)quoted.length);
        } else if (byte == '"') {
            is_closed = take_double_quoted(rest, word);
        } else if (byte == '`') {
            is_closed = take_backticks(rest, word);
        } else if (byte == '$' && slice_skip(rest, "(")) {
            is_closed = take_parenthesised(rest, g_string_append_c(word, '$'));
        } else {
            g_string_append_c(word, byte == '\\' && rest->length ? take_byte(rest) : byte);
        }
        if (!is_closed)
            return false;
    }
    return true;
}

/* >FILE, 2>&1, >>FILE, > >(COMMAND) */
static bool take_redirection(slice *rest) {
    while (starts_with_any(*rest, "<>& "))
        take_byte(rest);
    g_autoptr(GString) target = g_string_new(NULL);
    return slice_skip(rest, "(") ? take_parenthesised(rest, target) : take_word(rest, target);
}

static bool is_keyword(const char *word) {
    static const char *const keywords[] = {"if", "then", "else", "elif", "do", "!", "{", NULL};
    return g_strv_contains(keywords, word);
}

static void end_command(scanner *self) {
    if (self->words->len == 0)
        return;
    g_ptr_array_add(self->words, NULL);
    const char *const *words = AS_WORDS(self->words->pdata);
    char **directory = (char **)&self->directories->pdata[self->directories->len - 1];
    if (g_str_equal(words[0], "cd") && words[1]) {
        g_autofree char *before = *directory;
        *directory = path_resolve(before, words[self->words->len - 2]);
        if (strlen(*directory) > PATH_MAX) /* no cd can lead there */
            **directory = '\0';
    } else {
        self->visit(words, *directory, self->context);
    }
    g_ptr_array_set_size(self->words, 0);
}

static bool scan_next(scanner *self) {
    slice *rest = &self->rest;
    GPtrArray *directories = self->directories;
    if (starts_with_any(*rest, " \t")) {
        take_byte(rest);
    } else if (starts_with_any(*rest, "<>") || slice_starts(*rest, "&>")) {
        return take_redirection(rest);
    } else if (starts_with_any(*rest, "\n;&|()")) {
        end_command(self);
        char byte = take_byte(rest);
        if (directories->len > DEEPEST_SUBSHELL)
            rest->length = 0;
        else if (byte == '(')
            g_ptr_array_add(directories, g_strdup(directories->pdata[directories->len - 1]));
        else if (byte == ')' && directories->len > 1)
            g_ptr_array_remove_index(directories, directories->len - 1);
    } else if (slice_starts(*rest, "#")) {
        rest->length = 0;
    } else {
        g_autoptr(GString) word = g_string_new(NULL);
        if (!take_word(rest, word))
            return false;
        bool is_descriptor =
            word->len == 1 && g_ascii_isdigit(*word->str) && starts_with_any(*rest, "<>");
        if (!is_descriptor && (self->words->len || !is_keyword(word->str)))
            g_ptr_array_add(self->words, g_strdup(word->str));
    }
    return true;
}

bool shell_each_command(slice line, const char *directory, shell_visitor *visit, void *context) {
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) directories = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(directories, g_strdup(directory));
    scanner self = {line, words, directories, visit, context};
    while (self.rest.length) {
        if (!scan_next(&self))
            return false;
    }
    end_command(&self);
    return true;
}
