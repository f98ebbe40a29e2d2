/* What the readers of the two forms of a build's log share. */
#ifndef INQUEST_BISECT_FLAGS_READING_H
#define INQUEST_BISECT_FLAGS_READING_H

#include "bisect/flags/reader.h"

enum {
    LONGEST_COMMAND = 4 << 20
};

typedef struct log_reading {
    input *in;
    build_log *log;
    uint64_t line; /* at which the next command starts */
    libtool_part libtool;
    bool is_database;
    bool is_refused; /* it has passed a limit */

    GHashTable *seen; /* digests of commands */
    size_t argument_count;
    unsigned shell_depth;
} log_reading;

void reading_refuse(log_reading *self, const char *cause);
#define COMMAND_TOO_LONG "a command is longer than the limit of 4 MiB"

/* Each adds the steps of whatever runs a compiler. */
void reading_add_words(log_reading *self, const char *const *words, const char *directory);
/* False if a quote is left open. */
bool reading_add_line(log_reading *self, slice line, const char *directory);

/* database.c: false, with nothing read, if it is no compile_commands.json. */
bool read_database(log_reading *self);
/* printout.c: what make, Ninja or a shell has printed. */
void read_printout(log_reading *self);

#endif
