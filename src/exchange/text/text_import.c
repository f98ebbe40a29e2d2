#include "exchange/text/text_import.h"

#include "exchange/text/classes_import.h"
#include "exchange/text/text_clock.h"
#include "exchange/text/text_revision.h"
#include "input/kind.h"
#include "input/prefixes.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

enum {
    LOSSES_LISTED = 1000,
    LOSSES_AS_EVIDENCE = 10,
    HOPELESS_LOSSES = 1000, /* before the first good line */
    EXCERPT_BYTES = 80,
    PROGRESS_LINES = 1 << 12,
};

typedef struct loss {
    char *file;
    uint64_t line;
    const char *cause;
    char *excerpt;
} loss;

struct text_import {
    int draft_fd; /* for reading it back */
    trace_writer *draft;
    text_events events;
    text_clock clock;
    GPtrArray *files;
    uint64_t lines, event_lines, log_lines, class_blocks;
    uint64_t lost_lines;
    GArray *losses;    /* the first of those */
    GPtrArray *damage; /* why the rest of a file could not be read */
    char *first_loss, *cut;
    _Atomic uint64_t offset;
};

static bool G_GNUC_PRINTF(2, 3) fail(GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error,
                      g_error_new_valist(G_FILE_ERROR, G_FILE_ERROR_FAILED, format, arguments));
    va_end(arguments);
    return false;
}

static void clear_loss(void *data) {
    loss *each = data;
    g_free(each->file);
    g_free(each->excerpt);
}

text_import *text_import_new(char **app_packages, GError **error) {
    g_autofree char *path = NULL;
    int fd = g_file_open_tmp("inquest-import-XXXXXX", &path, error);
    if (fd < 0)
        return NULL;
    unlink(path);
    text_import *self = g_new0(text_import, 1);
    self->draft_fd = fd;
    self->draft = trace_writer_new(dup(fd));
    if (!self->draft)
        g_error("out of memory");
    self->files = g_ptr_array_new_with_free_func(g_free);
    self->damage = g_ptr_array_new_with_free_func(g_free);
    self->losses = g_array_new(FALSE, FALSE, sizeof(loss));
    g_array_set_clear_func(self->losses, clear_loss);
    text_events_init(&self->events, self->draft, app_packages);
    text_clock_init(&self->clock, self->draft);
    return self;
}

void text_import_free(text_import *self) {
    if (self->draft)
        trace_writer_close(self->draft, NULL);
    close(self->draft_fd);
    text_events_clear(&self->events);
    text_clock_clear(&self->clock);
    g_ptr_array_unref(self->files);
    g_ptr_array_unref(self->damage);
    g_array_unref(self->losses);
    g_free(self->first_loss);
    g_free(self->cut);
    g_free(self);
}

/* The trace says so too, for whoever gets it without this report. */
static void note_gap(text_import *self, const char *text) {
    trace_write_gap(self->draft, &(inq_event){.gap = INQ_GAP_OBJECT, .text = text});
    self->first_loss = self->first_loss ? self->first_loss : g_strdup(text);
}

static char *describe(const loss *lost) {
    return g_strdup_printf("%s, line %" PRIu64 ": %s", lost->file, lost->line, lost->cause);
}

static void lose_line(text_import *self, const input *in, slice text, const char *cause) {
    if (++self->lost_lines > LOSSES_LISTED)
        return;
    loss lost = {g_strdup(input_name(in)), input_line_number(in), cause,
                 g_strndup(text.start, MIN(text.length, EXCERPT_BYTES))};
    g_array_append_val(self->losses, lost);
    g_autofree char *description = describe(&lost);
    if (self->lost_lines <= LOSSES_AS_EVIDENCE)
        note_gap(self, description);
}

static void note_damage(text_import *self, const input *in) {
    if (!input_problem(in))
        return;
    g_ptr_array_add(self->damage, g_strdup(input_problem(in)));
    note_gap(self, input_problem(in));
}

static bool refuse(const text_import *self, const input *in, input_kind expected, GError **error) {
    const char *wanted = expected == INPUT_TEXT_TRACE ? "trace.txt" : "class.txt";
    input_kind kind = input_kind_of(in);
    if (kind != expected && kind != INPUT_UNKNOWN)
        return fail(error, "%s is not the recorder JDK's %s: it is %s", input_name(in), wanted,
                    input_kind_description(kind));
    if (input_problem(in))
        return fail(error, "%s", input_problem(in));
    for (guint i = 0; i < self->losses->len; i++) {
        const loss *first = &g_array_index(self->losses, loss, i);
        g_autofree char *description = describe(first);
        if (g_str_equal(first->file, input_name(in)))
            return fail(error, "%s. No line of it reads as the recorder JDK's %s", description,
                        wanted);
    }
    return fail(error, "%s is not the recorder JDK's %s: it has no such lines", input_name(in),
                wanted);
}

bool text_import_read_classes(text_import *self, const char *path, GError **error) {
    g_autoptr(input) in = input_open(path);
    classes_import reader = {.classes = &self->events.classes};
    for (slice text;
         (reader.blocks || self->lost_lines < HOPELESS_LOSSES) && input_next_line(in, &text);) {
        const char *mistake = classes_import_line(&reader, text);
        if (mistake && !(reader.blocks && input_line_is_unended(in)))
            lose_line(self, in, text, mistake);
    }
    self->class_blocks = reader.blocks;
    if (reader.blocks == 0 && (self->lost_lines || input_problem(in)))
        return refuse(self, in, INPUT_CLASS_LIST, error);
    note_damage(self, in);
    return true;
}

/* Only a line that fails is searched for a collector's prefix, as the JVM's own dates look like
 * one. */
static const char *parse_line(slice text, text_line *line) {
    const char *mistake = text_line_parse(text, line);
    if (G_LIKELY(!mistake))
        return NULL;
    bool has_mark = slice_skip(&text, INPUT_BYTE_ORDER_MARK);
    bool has_prefix = prefixes_take(&text, true, &(prefixes){0});
    return has_mark || has_prefix ? text_line_parse(text, line) : mistake;
}

static void read_line(text_import *self, const input *in, slice text, bool is_last_part) {
    /* A new hash is in no cache, so its place is fetched while this line is read. */
    uint64_t next_hash = text_line_peek_new(input_ahead(in));
    if (next_hash)
        hash_bindings_prefetch(&self->events.objects.bindings, next_hash);
    text_line line;
    const char *mistake = parse_line(text, &line);
    bool is_unended = input_line_is_unended(in);
    if (G_UNLIKELY(is_unended) && !mistake && text_events_seem_cut(&self->events, &line))
        mistake = "the file ends in the middle of it";
    if (G_LIKELY(!mistake)) {
        text_clock_see(&self->clock, line.decorations);
        mistake = text_events_add(&self->events, &line);
    }
    if (G_LIKELY(!mistake)) {
        self->event_lines += line.kind >= TEXT_NEW;
        self->log_lines += line.kind == TEXT_LOG || line.kind == TEXT_PAUSE;
    } else if (is_unended && is_last_part && self->event_lines) {
        self->cut = g_strdup_printf("%s ends in the middle of line %" PRIu64, input_name(in),
                                    input_line_number(in));
    } else {
        lose_line(self, in, text, mistake);
    }
}

static bool read_part(text_import *self, const char *path, bool is_last, GError **error) {
    g_autoptr(input) in = input_open(path);
    if (input_problem(in))
        return fail(error, "%s", input_problem(in));
    uint64_t offset = self->offset;
    uint64_t hopeless_at = self->lost_lines + HOPELESS_LOSSES;
    text_clock_start_part(&self->clock);
    for (slice text; input_next_line(in, &text);) {
        read_line(self, in, text, is_last);
        if (G_UNLIKELY(self->event_lines == 0 && self->lost_lines == hopeless_at))
            return refuse(self, in, INPUT_TEXT_TRACE, error);
        if (G_UNLIKELY(self->clock.has_restarted))
            return fail(error,
                        "%s starts before %s ends, so they are of different runs: move one away, "
                        "or import one with --alone",
                        path, (const char *)self->files->pdata[self->files->len - 1]);
        if (++self->lines % PROGRESS_LINES == 0)
            self->offset = offset + input_offset(in);
    }
    self->offset = offset + input_offset(in);
    g_ptr_array_add(self->files, g_strdup(input_name(in)));
    if (is_last && self->event_lines == 0)
        return refuse(self, in, INPUT_TEXT_TRACE, error);
    note_damage(self, in);
    return true;
}

bool text_import_read_log(text_import *self, const rotation *log, GError **error) {
    const GPtrArray *paths = log->paths;
    for (guint i = 0; i < paths->len; i++) {
        if (!read_part(self, paths->pdata[i], i + 1 == paths->len, error))
            return false;
    }
    if (self->lost_lines > LOSSES_AS_EVIDENCE) {
        g_autofree char *rest = g_strdup_printf("%" PRIu64 " more lines could not be read",
                                                self->lost_lines - LOSSES_AS_EVIDENCE);
        note_gap(self, rest);
    }
    for (guint i = 0; i < log->missing->len; i++) {
        g_autofree char *text = g_strconcat(log->missing->pdata[i], " is missing", NULL);
        trace_write_gap(self->draft, &(inq_event){.gap = INQ_GAP_OBJECT, .text = text});
    }
    int failure = trace_writer_close(g_steal_pointer(&self->draft), NULL);
    return !failure || fail(error, "cannot write a draft in %s: %s. TMPDIR names another place",
                            g_get_tmp_dir(), g_strerror(failure));
}

static const char *why_incomplete(const text_import *self) {
    return self->damage->len ? self->damage->pdata[0] : self->cut;
}

int text_import_write(text_import *self, int fd) {
    trace_writer *to = trace_writer_new(fd);
    if (!to)
        return ENOMEM;
    const char *const properties[][2] = {
        {"level", self->events.has_frames ? "frames" : "heap"},
        {"recorder", "a text trace, imported by Inquest " INQUEST_VERSION},
        {"started", self->clock.started},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(properties); i++)
        trace_write_property(to, &(inq_event){.name = properties[i][0], .text = properties[i][1]});
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", self->draft_fd);
    inq_trace *draft = inq_trace_open(path);
    text_revise(&self->events, draft, to);
    bool is_whole = inq_trace_status(draft) == INQ_COMPLETE;
    int error = trace_writer_close(to, is_whole ? why_incomplete(self) : "the draft was lost");
    inq_trace_close(draft);
    return error || is_whole ? error : EIO;
}

static void report_losses(const text_import *self, report *into) {
    static const report_column columns[] = {{"file", "File", REPORT_NAME},
                                            {"line", "Line", REPORT_ID},
                                            {"cause", "Cause", REPORT_TEXT},
                                            {"text", "Starts", REPORT_TEXT},
                                            {0}};
    report_table *table = report_add_table(into, "unreadable", "Lines left out", columns);
    for (guint i = 0; i < self->losses->len; i++) {
        const loss *lost = &g_array_index(self->losses, loss, i);
        REPORT_ROW(table, report_name(lost->file), report_id(lost->line), report_text(lost->cause),
                   report_text(lost->excerpt));
    }
    if (self->lost_lines)
        report_add_finding(into, REPORT_ERROR, "unreadable_lines",
                           "%" PRIu64 " %s could not be read. The trace has all the others.",
                           self->lost_lines, self->lost_lines == 1 ? "line" : "lines");
    for (guint i = 0; i < self->damage->len; i++)
        report_add_finding(into, REPORT_ERROR, "damaged_file", "%s",
                           (const char *)self->damage->pdata[i]);
    if (self->cut)
        report_add_finding(into, REPORT_WARNING, "cut_last_line", "%s, which is left out.",
                           self->cut);
}

void text_import_report(const text_import *self, report *into) {
    static const report_column columns[] = {{"name", "File", REPORT_NAME}, {0}};
    const text_events *events = &self->events;
    const struct {
        const char *key, *label;
        uint64_t count;
    } counts[] = {
        {"lines", "Lines", self->lines},
        {"event_lines", "Event lines", self->event_lines},
        {"log_lines", "Other log lines", self->log_lines},
        {"unreadable_lines", "Unreadable lines", self->lost_lines},
        {"class_blocks", "Blocks of class.txt", self->class_blocks},
        {"allocated", "Objects allocated", events->allocated},
        {"adopted", "Objects never allocated", events->objects.adopted},
        {"repeated_hashes", "Repeated hashes", events->objects.repeated},
        {"unmatched_drops", "Drops of what was not held", events->unmatched},
        {"weak_roots", "Weak roots left out", events->weak_roots},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        report_add_fact(into, counts[i].key, counts[i].count || i == 0 ? counts[i].label : NULL,
                        report_count(counts[i].count));
    report_add_fact(into, "complete", "Complete", report_flag(!why_incomplete(self)));
    report_losses(self, into);
    report_table *files =
        report_add_table(into, "files", self->files->len > 1 ? "Parts, as read" : NULL, columns);
    for (guint i = 0; i < self->files->len; i++)
        REPORT_ROW(files, report_name(self->files->pdata[i]));
    if (events->objects.repeated)
        report_add_note(into, "A repeated hash stands for the latest object of the class that a "
                              "line names. An older object of that class loses its later lines.");
}

const char *text_import_loss(const text_import *self) {
    return self->first_loss;
}

uint64_t text_import_offset(const text_import *self) {
    return self->offset;
}
