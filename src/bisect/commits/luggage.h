/*
 * The files of the user's that a test needs at every commit, and that the commits may not have:
 *
 *   - a script that the commands run: always if it is uncommitted, else where a commit lacks it;
 *   - a new file that they name, or that such a script does, but no product of a build;
 *   - whatever --carry names.
 *
 * They are copied once, at the start, so the user may go on working.
 */
#ifndef INQUEST_BISECT_COMMITS_LUGGAGE_H
#define INQUEST_BISECT_COMMITS_LUGGAGE_H

#include <glib.h>
#include <stdbool.h>

typedef struct luggage luggage;

/* `top` is the user's work tree. `commands` and `carried` end with NULL. */
luggage *luggage_pack(const char *top, const char *const *commands, const char *const *carried,
                      GError **error);
void luggage_free(luggage *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(luggage, luggage_free)

/* The way from a common root to `top`, so that ../test.sh has a place too: "project". */
const char *luggage_top(const luggage *self);
/* Puts the files under `root`, which has a commit checked out at luggage_top(). Each
 * `mention` of the user's tree in them is redirected there. */
bool luggage_unpack(luggage *self, const char *root, const GRegex *mention, GError **error);
/* The files that were ever unpacked, as seen from `top`. The caller frees the list. */
GStrv luggage_used(const luggage *self);

#endif
