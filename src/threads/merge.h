/* Thread.print has lock owners and CPU times, and Thread.dump_to_file has the virtual threads.
 * Taken one after the other, they make one dump. */
#ifndef INQUEST_THREADS_MERGE_H
#define INQUEST_THREADS_MERGE_H

#include "threads/dump.h"

/* Whether they are of those kinds, in one file, and of one process at about one moment. */
bool merge_is_possible(const thread_dump *print, const thread_dump *file);

/* Moves the virtual threads to `print`, after which `file` can only be freed. The two name locks
 * differently, so each must have its blockers already: they are joined by their threads' ids. */
void merge_dumps(thread_dump *print, thread_dump *file);

#endif
