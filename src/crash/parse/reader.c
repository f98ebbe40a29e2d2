#include "crash/parse/reader.h"

#include "crash/parse/parser.h"
#include "input/console.h"
#include "input/margin.h"

enum {
    /* A header on the console is over when so many lines have followed that are not its own. */
    MOST_FOREIGN_LINES = 200,
    LONGEST_MESSAGE = 1024, /* HotSpot's buffer for one */
    MOST_REPORTS = 20000,
    MOST_LINES = 2000000
};

typedef struct reader {
    input *in;
    parser report;   /* its log is NULL between reports */
    GString *margin; /* what stood before the report's first #: a prefix that console.h left on */
    GString *mended; /* a line that needs repair, so far */
    unsigned own_lines, foreign_lines, count;
    bool is_refused;
    size_t message_room; /* how much more of an exception's message there may be */
    void (*take)(crash_log *log, void *context);
    void *context;
} reader;

static void refuse(reader *self, uint64_t number, const char *cause) {
    input_refuse(self->in, number, cause);
    self->is_refused = true;
}

static void end_report(reader *self) {
    if (!self->report.log)
        return;
    self->count++;
    self->take(parser_finish(&self->report), self->context);
}

static void start_report(reader *self, slice line, uint64_t number) {
    end_report(self);
    if (self->count == MOST_REPORTS) {
        refuse(self, number, "the file has over 20,000 crash reports");
        return;
    }
    self->report = parser_start(input_name(self->in), number);
    g_autoptr(GBytes) text = g_bytes_new_static(line.start, line.length);
    self->report.log->opening_hash = g_bytes_hash(text);
    self->own_lines = self->foreign_lines = 0;
}

static bool find_opening(reader *self, slice line) {
    slice margin = {line.start, 0};
    if (!parser_is_opening(parser_bare(line)) &&
        !(slice_contains(line, "#") && slice_cut(&line, "# ", &margin) && parser_is_opening(line)))
        return false;
    margin_set(self->margin, margin);
    return true;
}

/* The last line of a file may have lost its end, and a number cut short is a wrong number. */
static bool looks_whole(slice line) {
    line = parser_bare(line);
    bool is_frame = slice_starts(line, "J ") || slice_starts(line, "j ") ||
                    slice_starts(line, "C  [") || slice_starts(line, "V  [");
    const size_t width = strlen("0x0123456789abcdef");
    slice last = slice_from(line, line.length - MIN(line.length, width));
    uint64_t address;
    bool ends_in_address = slice_starts(last, "0x") && last.length == width &&
                           scan_address(&last, &address) && last.length == 0;
    return is_frame || ends_in_address || slice_ends(line, ")") || slice_ends(line, "]") ||
           slice_is(line, "END.") || slice_ends(line, " seconds") || parser_is_opening(line);
}

/* AbortVMOnException prints the program's own text, which may look like any line of a report. One
 * that is too long loses its last word, and so does one in a report that was cut. */
static bool skips_message(reader *self, slice bare) {
    bool is_message = self->message_room && !slice_starts(bare, "JRE version: ");
    size_t room = is_message                                ? self->message_room
                  : slice_starts(bare, "fatal error: Saw ") ? LONGEST_MESSAGE
                                                            : 0;
    self->message_room = slice_ends(bare, ", aborting") ? 0 : room - MIN(room, bare.length + 1);
    return is_message;
}

static void take_line(reader *self, slice line, uint64_t number) {
    bool is_opening = find_opening(self, line);
    slice own = margin_remove(self->margin, line), bare = parser_bare(own);
    if (is_opening)
        self->message_room = 0;
    else if (skips_message(self, bare))
        return;
    const crash_log *open = self->report.log;
    if (is_opening || (!open && parser_is_landmark(bare)) ||
        (open && open->error.line.number && parser_is_error_line(bare)))
        start_report(self, line, number);
    if (!self->report.log)
        return;
    bool is_own = parser_take(&self->report, own, number) || slice_starts(own, "#");
    const crash_log *log = self->report.log;
    self->foreign_lines = is_own || !log->is_header_only ? 0 : self->foreign_lines + 1;
    self->own_lines += is_own;
    if (self->own_lines > MOST_LINES)
        refuse(self, number, "the report has over 2,000,000 lines");
    if (log->is_complete || self->foreign_lines > MOST_FOREIGN_LINES)
        end_report(self);
}

/* When threads crash together, the others print "[thread 123 also had an error]" and a line break,
 * wherever the first has got to. */
static void mend_and_take(reader *self, slice line, uint64_t number) {
    bool is_interrupted = slice_ends(line, " also had an error]");
    if (!is_interrupted && self->mended->len == 0) {
        take_line(self, line, number);
        return;
    }
    slice rest = line;
    if (is_interrupted)
        slice_cut(&rest, "[thread ", &line);
    g_string_append_len(self->mended, line.start, (gssize)line.length);
    if (!is_interrupted) {
        take_line(self, (slice){self->mended->str, self->mended->len}, number);
        g_string_truncate(self->mended, 0);
    }
}

unsigned crash_read(input *in, void (*take)(crash_log *log, void *context), void *context) {
    g_autoptr(console) lines = console_new(in);
    g_autoptr(GString) margin = g_string_new(NULL);
    g_autoptr(GString) mended = g_string_new(NULL);
    reader self = {.in = in, .margin = margin, .mended = mended, .take = take, .context = context};
    for (slice line; !self.is_refused && console_next_line(lines, &line);) {
        if (!console_line_is_unended(lines) || looks_whole(line))
            mend_and_take(&self, line, console_line_number(lines));
    }
    end_report(&self);
    return self.count;
}
