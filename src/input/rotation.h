/* The files of a log that the JVM rotated: trace.txt.00, trace.txt.01... and trace.txt itself. */
#ifndef INQUEST_INPUT_ROTATION_H
#define INQUEST_INPUT_ROTATION_H

#include <glib.h>
#include <stdbool.h>

typedef struct rotation {
    GPtrArray *paths;      /* the oldest first */
    GPtrArray *other_runs; /* left out: a JVM that starts also rotates the last one's log */
    GPtrArray *missing;    /* the first name in each gap of the numbering */
    gboolean may_wrap;     /* they have no times, and were not written in the order of numbers */
} rotation;

/* Any of the files may be compressed. With `alone`, or no parts, the log is just `path`. */
rotation rotation_find(const char *path, gboolean alone);
/* For a list such as the shell makes of trace.txt*: the path to give rotation_find(). */
char *rotation_name(char **paths);
/* Whether the list has each of the log's parts, and no file of another name. */
bool rotation_is_exactly(const rotation *log, char **paths);
void rotation_clear(rotation *log);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(rotation, rotation_clear)

#endif
