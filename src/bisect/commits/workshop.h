/* Where commits become trials: each is checked out, given the user's test, and built. */
#ifndef INQUEST_BISECT_COMMITS_WORKSHOP_H
#define INQUEST_BISECT_COMMITS_WORKSHOP_H

#include "bisect/search.h"

/* What it points to must outlive the workshop. */
typedef struct workshop_setup {
    bisect_search *search;
    const char *directory; /* ours to fill */
    const char *const *test;
    const char *build;          /* a shell command, or NULL */
    const char *const *carried; /* or NULL */
    bool is_incremental;
    const stall_plan *stalls;  /* or NULL */
    const char *stalls_commit; /* the commit whose lines they name */
} workshop_setup;

typedef struct workshop workshop;

/* For the repository that we are in. */
workshop *workshop_new(const workshop_setup *setup, GError **error);
void workshop_free(workshop *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(workshop, workshop_free)

/* The trial of a commit, merged with another unless that is NULL. */
void workshop_describe(workshop *self, const char *commit, const char *merged, bisect_trial *trial);

/* Tells what was carried along or left out, and with `has_wrong_end`, what a checkout may lack.
 * Stops the search if the test has been edited. */
void workshop_report(const workshop *self, bool has_wrong_end, report *out);

#endif
