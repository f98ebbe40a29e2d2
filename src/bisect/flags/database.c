/* compile_commands.json, with whatever was pasted around it. */
#include "bisect/flags/paths.h"
#include "bisect/flags/reading.h"

#include <inttypes.h>
#include <jansson.h>

#define NO_BREAK_SPACE "\u00a0"

enum {
    LARGEST_DATABASE = 1 << 30
};

static void stop(log_reading *self, uint64_t line, const char *cause) {
    self->log->problem =
        g_strdup_printf("%s:%" PRIu64 ": the JSON is damaged: %s", self->log->name, line, cause);
}

static void add_entry(log_reading *self, const json_t *entry) {
    const char *written = json_string_value(json_object_get(entry, "directory"));
    const char *command = json_string_value(json_object_get(entry, "command"));
    const json_t *arguments = json_object_get(entry, "arguments");
    g_autofree char *directory = path_resolve("", written ? written : "");
    g_autofree const char **words = g_new0(const char *, json_array_size(arguments) + 1);
    for (size_t i = 0; i < json_array_size(arguments); i++)
        words[i] = json_string_value(json_array_get(arguments, i));
    if (words[0])
        reading_add_words(self, words, directory);
    else if (!command)
        stop(self, self->line, "an entry has no command");
    else if (!reading_add_line(self, slice_of(command), directory) && !self->log->open_quote_line)
        self->log->open_quote_line = self->line;
}

static void stop_at_error(log_reading *self, slice text, json_error_t *error) {
    error->text[strcspn(error->text, "'\"")] = '\0'; /* what it quotes may be secret */
    if (g_str_has_suffix(error->text, " near "))
        error->text[strlen(error->text) - strlen(" near ")] = '\0';
    if (!text.length)
        stop(self, self->line - 1, "it ends too soon");
    else if (error->position >= LONGEST_COMMAND)
        reading_refuse(self, COMMAND_TOO_LONG);
    else
        stop(self, self->line + (uint64_t)MAX(error->line - 1, 0), error->text);
}

/* `clang -MJ` writes entries with no array around them. */
static bool starts_entries(slice text) {
    slice_skip(&text, "[");
    while (slice_skip(&text, " ") || slice_skip(&text, NO_BREAK_SPACE) || slice_skip(&text, "\t") ||
           slice_skip(&text, "\r") || slice_skip(&text, "\n"))
        ;
    return slice_starts(text, "{");
}

static bool skip_line(slice *text) {
    bool has_end = slice_cut(text, "\n", NULL);
    text->length *= has_end;
    return has_end;
}

/* An entry at a time, so that a file that is cut short loses only its last. */
static void read_entries(log_reading *self, slice text) {
    bool is_open = false;
    for (self->line = 1; (text.length || is_open) && !self->log->problem && !self->is_refused;) {
        bool is_between = text.length && strchr(is_open ? "[], \t\n" : ", \t\n", *text.start);
        if (is_between || (slice_starts(text, "[") && starts_entries(text))) {
            self->line += *text.start == '\n';
            is_open = *text.start == '[' || (is_open && *text.start != ']');
            text = slice_from(text, 1);
        } else if (is_open ? slice_starts(text, "//") || slice_starts(text, "#")
                           : !starts_entries(text)) {
            self->line += skip_line(&text);
        } else {
            json_error_t error;
            json_auto_t *entry = json_loadb(text.start, MIN(text.length, LONGEST_COMMAND),
                                            JSON_DISABLE_EOF_CHECK, &error);
            if (!entry) {
                stop_at_error(self, text, &error);
                return;
            }
            add_entry(self, entry);
            self->line += slice_count((slice){text.start, (size_t)error.position}, '\n');
            text = slice_from(text, (size_t)error.position);
        }
    }
}

/* A collector's log may be JSON too, and a build may print some. */
static bool is_database(slice head) {
    slice_skip(&head, INPUT_BYTE_ORDER_MARK);
    head = slice_trim(head);
    if (slice_starts(head, "[") && starts_entries(head))
        return true;
    while (!starts_entries(head) && skip_line(&head))
        head = slice_trim(head);
    return slice_contains(head, "\"directory\"");
}

static void append_with_plain_spaces(GString *text, slice line) {
    for (slice before; slice_cut(&line, NO_BREAK_SPACE, &before); g_string_append_c(text, ' '))
        g_string_append_len(text, before.start, (gssize)before.length);
    g_string_append_c(g_string_append_len(text, line.start, (gssize)line.length), '\n');
}

bool read_database(log_reading *self) {
    if (!(self->is_database = is_database(input_head(self->in))))
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    input_allow_long_lines(self->in);
    for (slice line; text->len <= LARGEST_DATABASE && input_next_line(self->in, &line);)
        append_with_plain_spaces(text, line);
    if (text->len > LARGEST_DATABASE)
        input_refuse(self->in, input_line_number(self->in),
                     "the JSON is larger than the limit of 1 GiB");
    read_entries(self, (slice){text->str, text->len});
    return true;
}
