/* What a build has printed: its commands, among much else. */
#include "bisect/flags/paths.h"
#include "bisect/flags/reading.h"
#include "input/console.h"

enum {
    MOST_ENTERED = 1024 /* directories at a time; beyond that the oldest is forgotten */
};

typedef struct entered_directory {
    char *path;
    unsigned long level; /* make[2] */
} entered_directory;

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

static bool follow_directory(GArray *entered, slice line) {
    slice program;
    if (!slice_cut(&line, ": ", &program) || slice_contains(program, " "))
        return false;
    bool enters = slice_skip(&line, "Entering directory ");
    if (!enters && !slice_skip(&line, "Leaving directory "))
        return false;
    g_autofree char *written = slice_dup(unquoted(line));
    g_autofree char *path = path_resolve("", written);
    const char *bracket = slice_find(program, "[");
    if (enters) {
        entered_directory added = {g_steal_pointer(&path),
                                   bracket ? strtoul(bracket + 1, NULL, 10) : 0};
        g_array_append_val(entered, added);
        if (entered->len > MOST_ENTERED)
            g_array_remove_index(entered, 0);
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
static const char *current_directory(const GArray *entered) {
    const entered_directory *all = (const entered_directory *)entered->data;
    guint count = entered->len;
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
static slice without_tags(log_reading *self, slice line) {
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

static void read_line(log_reading *self, GArray *entered, slice line) {
    line = slice_trim(line);
    if (follow_directory(entered, line))
        return;
    note_version(self->log, line);
    line = without_tags(self, line);
    if (!reading_add_line(self, line, current_directory(entered)) && slice_contains(line, " -c ") &&
        !self->log->open_quote_line)
        self->log->open_quote_line = self->line;
}

void read_printout(log_reading *self) {
    g_autoptr(GArray) entered = g_array_new(FALSE, FALSE, sizeof(entered_directory));
    g_array_set_clear_func(entered, clear_entered);
    g_autoptr(console) lines = console_new(self->in);
    g_autoptr(GString) joined = g_string_new(NULL);
    bool was_blank = true, is_double_spaced = false;
    for (slice line; !self->is_refused && console_next_line(lines, &line);) {
        if (joined->len == 0)
            self->line = console_line_number(lines);
        while (line.length && g_ascii_isspace(line.start[line.length - 1]))
            line.length--;
        /* Where a paste has put a blank line after each, that does not end a command. */
        is_double_spaced = line.length ? was_blank : is_double_spaced && !was_blank;
        was_blank = !line.length;
        if (was_blank && is_double_spaced)
            continue;
        bool goes_on = slice_ends(line, "\\");
        if (joined->len + line.length > LONGEST_COMMAND) {
            reading_refuse(self, COMMAND_TOO_LONG);
            return;
        }
        g_string_append_len(joined, line.start, (gssize)line.length - goes_on);
        if (!goes_on) {
            read_line(self, entered, (slice){joined->str, joined->len});
            g_string_truncate(joined, 0);
        }
    }
    read_line(self, entered, (slice){joined->str, joined->len});
}
