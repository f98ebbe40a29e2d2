/* Files that are for other programs, or come from them. */
#ifndef INQUEST_PROCESS_FILES_H
#define INQUEST_PROCESS_FILES_H

#include <glib.h>
#include <stdbool.h>

/* Writes a new file in place of any file or link that is there. It is never seen half written, and
 * nothing waits for the disk. `size` is -1 for a string. */
bool write_file(const char *path, const char *bytes, gssize size, int mode, GError **error);

/* A path at which this process can open the file anew. The caller frees it. */
char *path_of_descriptor(int descriptor);

#endif
