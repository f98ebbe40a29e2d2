/* Runs a command so that each JVM in it writes a LogCompilation log. */
#ifndef INQUEST_JIT_LAUNCH_H
#define INQUEST_JIT_LAUNCH_H

#include <glib.h>
#include <stdbool.h>

typedef struct jit_launch {
    char *directory; /* a new one, for the logs */
    GPtrArray *logs; /* their paths, the largest first */
    int wait_status;
} jit_launch;

/* Makes the directory in `parent`. The command's standard output goes to our standard error, to
 * leave the report alone. False, with an error, if it could not be run or wrote no log. */
bool jit_launch_run(jit_launch *self, char **command, const char *parent, GError **error);

/* Removes the directory, and those of `logs` that are still in it. */
void jit_launch_clear(jit_launch *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(jit_launch, jit_launch_clear)

#endif
