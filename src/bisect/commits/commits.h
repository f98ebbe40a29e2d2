/* Finds the commit that brought a failure. */
#ifndef INQUEST_BISECT_COMMITS_COMMITS_H
#define INQUEST_BISECT_COMMITS_COMMITS_H

#include "bisect/commits/workshop.h"

typedef struct commit_search {
    bisect_search *search;
    workshop *workshop;
    const char *good, *bad;           /* full hashes; `good` is not `bad` or its descendant */
    const char *good_name, *bad_name; /* as the user gave them */
    bool first_parent_only;
    report *out;
} commit_search;

/* Whether it has found the one commit. */
bool commits_search(const commit_search *self);

#endif
