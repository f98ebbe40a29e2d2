/* Pipes as operands. Each result is a path for a command to read, which the caller frees. */
#ifndef INQUEST_CLI_PIPED_H
#define INQUEST_CLI_PIPED_H

#include <glib.h>
#include <stdbool.h>

enum {
    PIPED_MOST_PEEKED = 128 << 20 /* a console log may have its crash report at the very end */
};

/* Whether reading it would use it up: "-", a pipe or a terminal. */
bool piped_is_stream(const char *path);

/* Reads the start of a stream, and gives its copy's path in `start`. The result still reads the
 * whole stream. NULL on failure. */
char *piped_peek(const char *path, char **start, GError **error);

/* Starts a program, whose output becomes our standard input. */
bool piped_from_program(const char *const *argv, GError **error);

#endif
