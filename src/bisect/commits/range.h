/* The commits that one has and another lacks, as a history to search. */
#ifndef INQUEST_BISECT_COMMITS_RANGE_H
#define INQUEST_BISECT_COMMITS_RANGE_H

#include "bisect/boundary.h"

typedef struct commit_range {
    /* Their hashes, parents first. The first stands for all outside the range. */
    GPtrArray *commits;
    GArray *first_parent, *parents;
} commit_range;

/* All that `newest` has and `excluded` has not. `origin` becomes point 0. */
bool commit_range_read(commit_range *self, const char *origin, const char *excluded,
                       const char *newest, bool first_parent_only, GError **error);
void commit_range_clear(commit_range *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(commit_range, commit_range_clear)

/* Without `describe` and `context`. */
bisect_history commit_range_history(const commit_range *self);

/* The full hash of what the user has named, or NULL. */
char *commit_resolve(const char *name, GError **error);
/* A commit in one of `git log`'s formats: "%h %s". The caller frees it. */
char *commit_format(const char *commit, const char *format);
GStrv commit_parents(const char *commit);

#endif
