/* Running a command so that its caller cannot tell that we stand between them. */
#ifndef INQUEST_PROCESS_FOREGROUND_H
#define INQUEST_PROCESS_FOREGROUND_H

#include <glib.h>
#include <stdbool.h>

/* Runs a command on our own standard streams, passes signals on to it, and waits. It dies if we do.
 * False, with a G_FILE_ERROR, if it could not be started. Call this with no other thread running.
 */
bool foreground_run(char **command, char **environment, int *wait_status, GError **error);

/* Ends this process by the signal that ended the command, if one did. Else its exit status. */
int foreground_end_alike(int wait_status);

/* The exit status that a shell gives for foreground_run's error. */
int foreground_failure_status(const GError *error);

#endif
