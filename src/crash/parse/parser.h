/*
 * Turns the lines of one report into a crash_log.
 *
 * A line is known by how it starts, never by where it stands: the order of the parts varies, and
 * reports that have been pasted lose their # signs, indentation and blank lines, or gain some. Only
 * lists, whose lines say too little for themselves, depend on the heading before them.
 */
#ifndef INQUEST_CRASH_PARSE_PARSER_H
#define INQUEST_CRASH_PARSE_PARSER_H

#include "crash/scan.h"

typedef struct parser parser;

/* `rest` is what follows the title by which the line was known. */
typedef void line_parser(parser *self, slice rest);
/* Says whether the line belongs to the list. */
typedef bool item_parser(parser *self, slice line);

struct parser {
    crash_log *log;
    item_parser *list;     /* what the latest heading introduced, or NULL */
    crash_figure *awaited; /* its label stood alone on the line before */
    slice text;            /* the line at hand, trimmed */
    uint64_t number;
    const char *kept; /* the log's copy of it, once there is one */
};

typedef struct parser_rule {
    const char *title;
    line_parser *parse; /* or NULL */
    item_parser *list;  /* that follows, or NULL */
    size_t line_at;     /* where in the log to keep the first such line, or 0 */
    size_t size_at;     /* or the size that follows the title */
} parser_rule;

#define LINE_AT(member) .line_at = offsetof(crash_log, member)
#define SIZE_AT(member) .size_at = offsetof(crash_log, member)

/* Each ends with {0}. */
extern const parser_rule parser_header_rules[], parser_thread_rules[], parser_process_rules[],
    parser_system_rules[];

/* Whether the line, without its #, is the first of a report. */
bool parser_is_opening(slice line);
/* Whether it names the error, the process and the thread, as one line of each report does. */
bool parser_is_error_line(slice line);
/* Whether it can only come from a report, whose first lines may be lost. */
bool parser_is_landmark(slice line);
/* A line without its #, and space at either end. */
slice parser_bare(slice line);

parser parser_start(const char *file, uint64_t line_number);
/* Says whether it made anything of the line. */
bool parser_take(parser *self, slice line, uint64_t number);
/* Fills in what can be inferred, and hands over the log. */
crash_log *parser_finish(parser *self);

/* For the rules. */

crash_line parser_line(parser *self);
/* The log's copy of some text, trimmed; NULL if that leaves nothing. */
const char *parser_keep(parser *self, slice text);
/* Sets a figure, unless an earlier line has. */
void parser_set(parser *self, crash_figure *figure, uint64_t value);
/* The same, with the number that follows `label` in the line at hand, if there is one. */
void parser_set_after(parser *self, crash_figure *figure, const char *label,
                      bool (*scan)(slice *, uint64_t *));

bool parser_error_line(parser *self, slice line);
bool parser_frame(parser *self, slice line, crash_frame *frame);
item_parser parser_listed_thread;
line_parser parser_vm_info;

#endif
