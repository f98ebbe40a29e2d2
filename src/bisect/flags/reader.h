/* What a build ran, from the output of make or Ninja, or from compile_commands.json. */
#ifndef INQUEST_BISECT_FLAGS_READER_H
#define INQUEST_BISECT_FLAGS_READER_H

#include "bisect/compile_command.h"
#include "input/input.h"

typedef enum libtool_part {
    LIBTOOL_NONE,
    LIBTOOL_ASKED, /* the command that libtool was given */
    LIBTOOL_RAN,   /* one that it made of that */
} libtool_part;

/* The compiling of one source, or one link. A command may be several steps. */
typedef struct log_step {
    const compile_command *command;
    bool is_link;
    char *file;      /* the source, or what a link makes. These are as path_resolve() gives them */
    char *output;    /* "" if there is none */
    char *directory; /* "" if it is unknown */
    libtool_part libtool;
    uint64_t line;
} log_step;

typedef struct build_log {
    char *name;
    GPtrArray *compiles, *links; /* of log_step, without repeats */
    GPtrArray *commands;
    char *compiler_version;   /* "GNU 12.2.0", if the log happens to say */
    char *problem;            /* NULL, or where and why the reading stopped */
    uint64_t open_quote_line; /* of the first command that was lost to one, or 0 */
    bool has_read_responses, has_unread_responses;
} build_log;

build_log *build_log_read(input *in);
void build_log_free(build_log *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(build_log, build_log_free)

/* A log may show each of libtool's commands twice. This leaves the form that both logs have. */
void build_logs_agree_on_libtool(build_log *good, build_log *bad);

#endif
