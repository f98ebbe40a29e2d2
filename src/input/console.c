#include "input/console.h"

#include "input/colours.h"
#include "input/prefixes.h"

#include <jansson.h>

enum {
    MOST_HELD_BYTES = 256 << 20, /* then the lines that wait for the first source have their turn */
    LONGEST_JOINED = 64 << 20,   /* then a line ends, whatever its collector says */
    MOST_SOURCES = 4096,         /* the rest are taken for one */
    MOST_ODD_LINES = 4           /* that syslog may start with */
};

/* In a source's `held`, before the text of each line. */
typedef struct line_header {
    uint64_t number, length;
    bool is_unended;
} line_header;

typedef struct source {
    GString *held;
    size_t served;    /* of those bytes */
    GString *partial; /* a line that has not ended yet */
    uint64_t partial_number;
} source;

struct console {
    input *in;
    GHashTable *by_name;
    GPtrArray *sources; /* in order of appearance */
    GString *name, *edited;
    size_t held_bytes;
    guint releasing; /* the source whose turn it is; 0, except while the others have theirs */
    bool had_prefix, is_drained;
    source *last_syslog; /* journalctl indents the further lines of a message */
    size_t last_indent;
    int64_t odd_lines; /* those with another prefix, less those with that of syslog */
    line_header latest;
};

static void free_source(void *data) {
    source *each = data;
    g_string_free(each->held, TRUE);
    g_string_free(each->partial, TRUE);
    g_free(each);
}

static source *source_of(console *self, const prefixes *found) {
    g_string_truncate(self->name, 0);
    g_string_append_len(self->name, found->source.start, (gssize)found->source.length);
    g_string_append_len(self->name, found->stream.start, (gssize)found->stream.length);
    source *known = g_hash_table_lookup(self->by_name, self->name->str);
    if (known || self->sources->len == MOST_SOURCES)
        return known ? known : self->sources->pdata[MOST_SOURCES - 1];
    source *added = g_new(source, 1);
    *added = (source){.held = g_string_new(NULL), .partial = g_string_new(NULL)};
    g_hash_table_insert(self->by_name, g_strdup(self->name->str), added);
    g_ptr_array_add(self->sources, added);
    return added;
}

console *console_new(input *in) {
    input_allow_long_lines(in);
    console *self = g_new(console, 1);
    *self = (console){
        .in = in,
        .by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .sources = g_ptr_array_new_with_free_func(free_source),
        .name = g_string_new(NULL),
        .edited = g_string_new(NULL),
    };
    source_of(self, &(prefixes){0}); /* lines that name none never wait */
    return self;
}

void console_free(console *self) {
    g_hash_table_unref(self->by_name);
    g_ptr_array_unref(self->sources);
    g_string_free(self->name, TRUE);
    g_string_free(self->edited, TRUE);
    g_free(self);
}

static void end_line(console *self, source *from, bool is_unended) {
    colours_remove(from->partial, from->partial->len); /* which JSON had escaped */
    slice line = {from->partial->str, from->partial->len};
    while (slice_ends(line, "\r"))
        line.length--;
    if (from->served == from->held->len) {
        from->served = 0;
        g_string_truncate(from->held, 0);
    }
    line_header header = {from->partial_number, line.length, is_unended};
    g_string_append_len(from->held, (const char *)&header, sizeof header);
    g_string_append_len(from->held, line.start, (gssize)line.length);
    self->held_bytes += sizeof header + line.length;
    g_string_truncate(from->partial, 0);
}

static void add_text(console *self, source *from, slice text, bool ends_line) {
    for (bool is_last = false; !is_last;) {
        slice piece = text;
        is_last = !slice_cut(&text, "\n", &piece);
        if (from->partial->len == 0)
            from->partial_number = input_line_number(self->in);
        g_string_append_len(from->partial, piece.start, (gssize)piece.length);
        if (!is_last || ends_line || from->partial->len > LONGEST_JOINED)
            end_line(self, from, is_last && input_line_is_unended(self->in));
    }
}

static const char *first_string(const json_t *record, const char *const *keys) {
    const char *text = NULL;
    for (; *keys && !text; keys++)
        text = json_string_value(json_object_get(record, *keys));
    return text;
}

/* A JSON object to a line: Docker, Fluentd, journalctl -o json, Logstash, Cloud Logging, Loki. */
static bool add_record(console *self, slice line, prefixes found) {
    static const char *const text_keys[] = {"log",         "MESSAGE", "message", "msg",
                                            "textPayload", "line",    NULL};
    static const char *const source_keys[] = {"_PID", "container_id", "container_name", NULL};
    slice start = {line.start, MIN(line.length, 40)};
    if (!slice_starts(line, "{") || !slice_ends(slice_trim(line), "}") ||
        slice_contains(start, "\"threadDump\"") || slice_contains(start, "\"threads\""))
        return false;
    json_auto_t *record = json_loadb(line.start, line.length, JSON_ALLOW_NUL, NULL);
    const char *text = first_string(record, text_keys);
    if (!text)
        return false;
    const char *name = first_string(record, source_keys);
    const char *stream = json_string_value(json_object_get(record, "stream"));
    found.source = name ? slice_of(name) : found.source;
    found.stream = stream ? slice_of(stream) : found.stream;
    bool is_dockers = stream && json_object_get(record, "log") && json_object_get(record, "time") &&
                      json_object_size(record) <= 4; /* only Docker's own keep their newlines */
    slice message = slice_of(text);
    add_text(self, source_of(self, &found), message, !is_dockers && !slice_ends(message, "\n"));
    return true;
}

/* The line may lie in `edited`. */
static slice replaced(slice line, const char *from, char to, GString *edited) {
    g_autofree char *copy = g_memdup2(line.start, line.length);
    line.start = copy;
    g_string_truncate(edited, 0);
    for (slice before; slice_cut(&line, from, &before); g_string_append_c(edited, to))
        g_string_append_len(edited, before.start, (gssize)before.length);
    g_string_append_len(edited, line.start, (gssize)line.length);
    return (slice){edited->str, edited->len};
}

/* Undoes what web pages and word processors do. A plain quote shows that they left the line alone,
 * and so that its curly ones are the program's own. */
static slice untypeset(slice line, GString *edited) {
    if (G_UNLIKELY(slice_contains(line, "\xC2")))
        line = replaced(line, "\u00A0", ' ', edited);
    if (G_LIKELY(!slice_contains(line, "\xE2")) || slice_contains(line, "\""))
        return line;
    static const char *const quotes[] = {"\u201C", "\u201D", "\u2033"};
    for (size_t i = 0; i < G_N_ELEMENTS(quotes); i++)
        line = replaced(line, quotes[i], '"', edited);
    return replaced(line, "\u2013", '-', edited);
}

static bool is_indented(slice line, size_t indent) {
    return line.length >= indent && slice_trim((slice){line.start, indent}).length == 0;
}

/* Returns true if the line can be given out as it now is. Otherwise its source has it. */
static bool unwrap(console *self, slice *line) {
    slice_skip(line, INPUT_BYTE_ORDER_MARK);
    *line = untypeset(*line, self->edited);
    if (self->last_syslog && is_indented(*line, self->last_indent)) {
        add_text(self, self->last_syslog, slice_from(*line, self->last_indent), true);
        return false;
    }
    prefixes found = {.doubts_syslog = self->odd_lines > MOST_ODD_LINES};
    size_t length = line->length;
    self->had_prefix = prefixes_take(line, self->had_prefix, &found);
    self->odd_lines += found.is_from_syslog ? -1 : self->had_prefix;
    self->last_syslog = NULL;
    bool is_record = !found.is_partial && add_record(self, *line, found);
    if (is_record || found.source.length + found.stream.length == 0)
        return !is_record;
    source *from = source_of(self, &found);
    if (found.is_from_syslog) {
        self->last_syslog = from;
        self->last_indent = length - line->length;
        if (slice_contains(*line, "#01"))
            *line =
                replaced(replaced(*line, "#011", '\t', self->edited), "#012", '\n', self->edited);
    }
    add_text(self, from, *line, !found.is_partial);
    return false;
}

static bool serve(console *self, source *from, slice *line) {
    if (from->served == from->held->len)
        return false;
    memcpy(&self->latest, from->held->str + from->served, sizeof self->latest);
    *line = (slice){from->held->str + from->served + sizeof self->latest, self->latest.length};
    from->served += sizeof self->latest + line->length;
    self->held_bytes -= sizeof self->latest + line->length;
    return true;
}

static bool serve_held(console *self, slice *line) {
    /* The nameless source and the first with a name go straight through. */
    bool all = self->is_drained || self->releasing > 1 || self->held_bytes > MOST_HELD_BYTES;
    for (; self->releasing < MIN(self->sources->len, all ? G_MAXUINT : 2); self->releasing++) {
        if (serve(self, self->sources->pdata[self->releasing], line))
            return true;
    }
    self->releasing = 0;
    return false;
}

static void drain(console *self) {
    self->is_drained = true;
    for (guint i = 0; i < self->sources->len; i++) {
        source *each = self->sources->pdata[i];
        if (each->partial->len)
            end_line(self, each, true);
    }
}

bool console_next_line(console *self, slice *line) {
    for (;;) {
        if (self->held_bytes && serve_held(self, line))
            return true;
        self->releasing = 0;
        if (self->is_drained)
            return false;
        if (!input_next_line(self->in, line)) {
            drain(self);
        } else if (unwrap(self, line)) {
            self->latest = (line_header){input_line_number(self->in), line->length,
                                         input_line_is_unended(self->in)};
            return true;
        }
    }
}

uint64_t console_line_number(const console *self) {
    return self->latest.number;
}

bool console_line_is_unended(const console *self) {
    return self->latest.is_unended;
}
