/* The commands in a line of shell, as make prints one. Nothing is ever run or expanded. */
#ifndef INQUEST_BISECT_FLAGS_SHELL_H
#define INQUEST_BISECT_FLAGS_SHELL_H

#include "input/slice.h"

/* `words` ends with NULL, and has no quotes, redirections or leading keywords. `directory` is where
 * the line's `cd` commands have led. */
typedef void shell_visitor(const char *const *words, const char *directory, void *context);

/* Visits each simple command. False if a quote is left open: that command is not visited. */
bool shell_each_command(slice line, const char *directory, shell_visitor *visit, void *context);

#endif
