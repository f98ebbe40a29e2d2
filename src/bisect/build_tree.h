/*
 * Makes make or Ninja build a file again, by setting its time far back. That costs no byte of the
 * user's, and does nothing to a file that no rule makes, such as a vendor's object.
 */
#ifndef INQUEST_BISECT_BUILD_TREE_H
#define INQUEST_BISECT_BUILD_TREE_H

#include <glib.h>
#include <stdbool.h>

void age_file(const char *path);

/* Now, by the clock that dates files, in nanoseconds. */
gint64 file_clock(void);
/* False too if it is no ordinary file. */
bool is_written_before(const char *path, gint64 time);
bool is_written_since(const char *path, gint64 time);

/* Ages the objects, archives, libraries and programs under `root` that were written from `since`
 * until before `until`. A home directory and /tmp hold more than one project, and are left alone.
 * Returns a list for restore_ages. */
GArray *age_products(const char *root, gint64 since, gint64 until);
/* Gives those that were not built again their times back, and frees the list. */
void restore_ages(GArray *aged);

#endif
