#include "crash/parse/parser.h"

#include "crash/options.h"

crash_line parser_line(parser *self) {
    if (!self->kept)
        self->kept = g_string_chunk_insert_len(self->log->texts, self->text.start,
                                               (gssize)self->text.length);
    return (crash_line){self->number, self->kept};
}

const char *parser_keep(parser *self, slice text) {
    text = slice_trim(text);
    return text.length && *text.start
               ? g_string_chunk_insert_len(self->log->texts, text.start, (gssize)text.length)
               : NULL;
}

void parser_set(parser *self, crash_figure *figure, uint64_t value) {
    if (!crash_known(*figure))
        *figure = (crash_figure){value, parser_line(self)};
}

void parser_set_after(parser *self, crash_figure *figure, const char *label,
                      bool (*scan)(slice *, uint64_t *)) {
    slice rest = scan_after(self->text, label);
    uint64_t value;
    if (scan(&rest, &value))
        parser_set(self, figure, value);
}

slice parser_bare(slice line) {
    line = slice_trim(line);
    return slice_skip(&line, "#") ? slice_trim(line) : line;
}

static bool is_banner(slice line) {
    return slice_starts(line, "--") &&
           (slice_contains(line, " S U M M A R Y ") || slice_contains(line, " T H R E A D ") ||
            slice_contains(line, " P R O C E S S ") || slice_contains(line, " S Y S T E M "));
}

static bool is_landmark_of_body(slice line) {
    return is_banner(line) || slice_starts(line, "Current thread (0x") ||
           slice_is(line, "Current thread is native thread") ||
           slice_starts(line, "Native frames: (J=") || slice_starts(line, "Stack: [0x") ||
           slice_starts(line, "siginfo:") || slice_starts(line, "vm_info: ");
}

/* Excerpts often leave the banners out. */
static bool is_of_body(slice line) {
    return is_landmark_of_body(line) || slice_is(line, "Registers:") ||
           slice_is(line, "Dynamic libraries:") || slice_is(line, "VM Arguments:") ||
           slice_is(line, "/proc/meminfo:") ||
           (slice_starts(line, "Memory: ") && slice_contains(line, "k page, "));
}

bool parser_is_landmark(slice line) {
    return is_landmark_of_body(line) || parser_is_error_line(line) ||
           slice_is(line, "Problematic frame:") ||
           (slice_starts(line, "JRE version: ") && slice_contains(line, "(build "));
}

/* The rules of the body by their first byte, since most lines match none. */
static const GPtrArray *rules_for(char first) {
    static GPtrArray *by_byte[UCHAR_MAX + 1];
    static gsize is_ready;
    if (g_once_init_enter(&is_ready)) {
        const parser_rule *tables[] = {parser_thread_rules, parser_process_rules,
                                       parser_system_rules};
        for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
            for (const parser_rule *rule = tables[i]; rule->title; rule++) {
                GPtrArray **rules = &by_byte[(guchar)*rule->title];
                *rules = *rules ? *rules : g_ptr_array_new();
                g_ptr_array_add(*rules, (void *)rule);
            }
        }
        g_once_init_leave(&is_ready, 1);
    }
    return by_byte[(guchar)first];
}

static void take_size(parser *self, crash_figure *figure, slice rest) {
    uint64_t size;
    /* A file's name may be followed by what it is for, in brackets. */
    if (slice_starts(rest, " ("))
        rest = scan_after(rest, "):");
    slice_skip(&rest, ":");
    if (scan_size(&rest, &size))
        parser_set(self, figure, size);
    else if (rest.length == 0)
        self->awaited = figure;
}

static bool apply(parser *self, const parser_rule *rule) {
    slice rest = self->text;
    if (!slice_skip(&rest, rule->title))
        return false;
    crash_line *line = G_STRUCT_MEMBER_P(self->log, rule->line_at);
    if (rule->line_at && !line->number)
        *line = parser_line(self);
    if (rule->size_at)
        take_size(self, G_STRUCT_MEMBER_P(self->log, rule->size_at), rest);
    self->list = rule->list;
    if (rule->parse)
        rule->parse(self, rest);
    return true;
}

static bool take_header_line(parser *self) {
    for (const parser_rule *rule = parser_header_rules; rule->title; rule++) {
        if (apply(self, rule))
            return true;
    }
    return parser_error_line(self, self->text) || (self->list && self->list(self, self->text));
}

static bool take_body_line(parser *self) {
    crash_figure *awaited = g_steal_pointer(&self->awaited);
    if (awaited && g_ascii_isdigit(*self->text.start)) {
        take_size(self, awaited, self->text);
        return true;
    }
    const GPtrArray *rules = rules_for(*self->text.start);
    for (guint i = 0; rules && i < rules->len; i++) {
        if (apply(self, rules->pdata[i]))
            return true;
    }
    return self->list && self->list(self, self->text);
}

static bool is_secondary_error(slice line) {
    return slice_starts(line, "[error occurred during error reporting") ||
           slice_starts(line, "[timeout occurred during error reporting") ||
           slice_starts(line, "[Too many errors") ||
           slice_starts(line, "------ Timeout during error reporting");
}

parser parser_start(const char *file, uint64_t line_number) {
    crash_log *log = crash_log_new(file);
    log->first_line = line_number;
    log->is_header_only = true;
    return (parser){.log = log};
}

bool parser_take(parser *self, slice line, uint64_t number) {
    self->text = parser_bare(line);
    self->number = number;
    self->kept = NULL;
    if (self->text.length == 0)
        return false;
    if (is_secondary_error(self->text)) {
        crash_line error = parser_line(self);
        g_array_append_val(self->log->secondary_errors, error);
        return true;
    }
    if (self->log->is_header_only && !is_of_body(self->text))
        return take_header_line(self);
    if (self->log->is_header_only || is_banner(self->text))
        self->list = NULL;
    self->log->is_header_only = false;
    return take_body_line(self);
}

crash_log *parser_finish(parser *self) {
    crash_log *log = g_steal_pointer(&self->log);
    if (!log->jvm.gc)
        log->jvm.gc = crash_collector_asked_for(log);
    if (crash_is(log->jvm.os, "macos") &&
        crash_has_any(log->host.uname.text, "FreeBSD|OpenBSD|NetBSD|DragonFly"))
        log->jvm.os = "bsd";
    if (crash_has(log->jvm.state.text, "not fully initialized"))
        log->jvm.is_starting = true;
    /* JDK 9 has no closing line. */
    if (log->jvm.major == 9 && log->jvm.built.number)
        log->is_complete = true;
    return log;
}
