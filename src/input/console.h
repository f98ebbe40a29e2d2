/*
 * The lines that a program printed, out of whatever collected them: Docker's and other JSON logs,
 * CRI, journald and syslog, docker compose, kubectl, CI time stamps, and build tools' tags. Lines
 * that the collector split are joined again, and no-break spaces, curly quotes and dashes become
 * plain ones. A plain file passes through unchanged, at next to no cost, so a reader of logs can
 * always use this in place of input_next_line().
 *
 * Where the wrapping says who printed each line (container, unit, stream), the lines of one source
 * come together: first those of the first source, then those of each other. So a report is whole
 * though another container talked through it, and line numbers can go backwards.
 */
#ifndef INQUEST_INPUT_CONSOLE_H
#define INQUEST_INPUT_CONSOLE_H

#include "input/input.h"

typedef struct console console;

/* Borrows `in`, and allows it long lines. Ask `in` for its name, and at the end for its problem. */
console *console_new(input *in);
void console_free(console *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(console, console_free)

/* The next line without its ending, valid until the next call. */
bool console_next_line(console *self, slice *line);
/* Where in the file the latest line starts, counting from 1. */
uint64_t console_line_number(const console *self);
/* Whether the file ended within the latest line, which may therefore have been cut short. */
bool console_line_is_unended(const console *self);

#endif
