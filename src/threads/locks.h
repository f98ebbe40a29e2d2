/* Who waits for whom. */
#ifndef INQUEST_THREADS_LOCKS_H
#define INQUEST_THREADS_LOCKS_H

#include "threads/dump.h"

/* Sets each thread's `blocker` and `carrier`, from what this dump says. */
void locks_find_blockers(thread_dump *dump);

/* Follows the blockers: sets `root`, `blocked` and `is_in_cycle`, and lists the dump's `cycles`. */
void locks_follow_chains(thread_dump *dump);

#endif
