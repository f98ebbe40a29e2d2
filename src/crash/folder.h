/* The files of a directory in which crashes have been collected, among other things. */
#ifndef INQUEST_CRASH_FOLDER_H
#define INQUEST_CRASH_FOLDER_H

#include "input/input.h"

/* Adds the path of each regular file under it, in order of name. Hidden directories and links to
 * directories are left out. False if some directory could not be read; the others still are. */
bool crash_list_folder(const char *directory, GPtrArray *paths, GError **error);

/* False for a core, a heap dump and the like, which can be gigabytes long. */
bool crash_may_be_in(const input *in);

#endif
