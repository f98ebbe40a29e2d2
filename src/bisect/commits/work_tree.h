/*
 * A checkout that is ours alone. It is a repository of its own that borrows the user's objects, and
 * not a `git worktree`, so that however we end, nothing of us is left in theirs. Its submodules
 * borrow likewise from those that the user has cloned.
 */
#ifndef INQUEST_BISECT_COMMITS_WORK_TREE_H
#define INQUEST_BISECT_COMMITS_WORK_TREE_H

#include <glib.h>
#include <stdbool.h>

typedef struct work_tree_setup {
    const char *git_directory; /* the user's, absolute */
    const char *top;           /* of the user's work tree, or NULL */
    const char *path;          /* where ours goes. It may be there from before an interruption */
    const char *storage;       /* a directory for the submodules' repositories */
    bool is_incremental;       /* keeps what builds have left */
    const GRegex *mention;     /* of `top`, which files are made to name ours instead; or NULL */
} work_tree_setup;

typedef struct work_tree work_tree;

/* The setup's strings must outlive it. */
work_tree *work_tree_new(const work_tree_setup *setup, GError **error);
void work_tree_free(work_tree *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(work_tree, work_tree_free)

/* Checks out a commit, merged with another unless that is NULL. When it fails it sets `trouble`, if
 * that is the commit's fault, or else the error. */
bool work_tree_check_out(work_tree *self, const char *commit, const char *merged, char **trouble,
                         GError **error);

/* A file that named the user's tree in some commit. Or NULL. */
const char *work_tree_redirected_file(const work_tree *self);

/* A submodule that was left empty, since the user has not cloned it. Or NULL. */
const char *work_tree_empty_submodule(const work_tree *self);

#endif
