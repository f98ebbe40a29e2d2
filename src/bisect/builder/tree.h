/*
 * Makes make or Ninja build a file again, by setting its time far back. That costs no byte of the
 * user's, and does nothing to a file that no rule makes, such as a vendor's object.
 */
#ifndef INQUEST_BISECT_BUILDER_TREE_H
#define INQUEST_BISECT_BUILDER_TREE_H

#include <glib.h>
#include <stdbool.h>

/* With each goes the file by which make knows it, if libtool has made it. */
void age_output(const char *path);
void remove_output(const char *path);

/* Now, by the clock that dates files, in nanoseconds. */
gint64 file_clock(void);
/* False too if it is no ordinary file. */
bool is_written_before(const char *path, gint64 time);
bool is_written_since(const char *path, gint64 time);

typedef struct dated_file {
    char *path;
    gint64 written;
} dated_file;

/* An empty list, which owns its paths. */
GArray *dated_files_new(void);
/* The objects, archives, libraries and programs under `root` that were written from `since` until
 * before `until`. A home directory and /tmp hold more than one project, and count as empty. */
GArray *find_binaries(const char *root, gint64 since, gint64 until);
void age_files(const GArray *files);
/* Gives those that were not built again their times back. */
void restore_ages(const GArray *files);

#endif
