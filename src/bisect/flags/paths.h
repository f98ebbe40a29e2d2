/* Paths in the logs of two builds. They need not exist here, so only their text counts. A path is
 * relative where a log does not say where the build ran: "" is that unknown place itself. */
#ifndef INQUEST_BISECT_FLAGS_PATHS_H
#define INQUEST_BISECT_FLAGS_PATHS_H

#include <glib.h>
#include <stdbool.h>

/* With no `.`, no slash at the end, and `..` only at the start. The caller frees it. */
char *path_resolve(const char *directory, const char *path);

/* Two directories that play the same part, one in each build. Each is "" or ends in a slash. */
typedef struct root_pair {
    char *good, *bad;
    unsigned votes;
} root_pair;

/* Of root_pair. */
typedef GPtrArray root_pairs;
root_pairs *root_pairs_new(void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(root_pairs, g_ptr_array_unref)

/* Counts what is left of two paths without the components that both end in. */
void root_pairs_vote(root_pairs *self, const char *good, const char *bad);
/* Keeps the likeliest, and puts them first. */
void root_pairs_settle(root_pairs *self);
/* Whether the paths are the same below one of the pairs. */
bool root_pairs_match(const root_pairs *self, const char *good, const char *bad);
/* Whether both are below one of the pairs, but in different directories there. */
bool root_pairs_separate(const root_pairs *self, const char *good, const char *bad);

/* A path of the bad build, as the good one would have it. NULL if it is not below the root. */
char *root_pair_move_path(const root_pair *self, const char *bad);
/* Likewise for each mention of an absolute root in a flag. NULL if there is none. */
char *root_pair_move_mentions(const root_pair *self, const char *bad);

#endif
