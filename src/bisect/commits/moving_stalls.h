/* Follows a stall's line from one commit to another. */
#ifndef INQUEST_BISECT_COMMITS_MOVING_STALLS_H
#define INQUEST_BISECT_COMMITS_MOVING_STALLS_H

#include "stress/sites/stalls.h"

/* Moves stalls at source lines from where those are in `from` to where they are in `to`. */
void commit_move_stalls(stall_plan *plan, const char *from, const char *to);

#endif
