/* Threads that belong together. */
#ifndef INQUEST_THREADS_GROUPS_H
#define INQUEST_THREADS_GROUPS_H

#include "threads/dump.h"

/* The threads for which `key` gives the same pointer, each group a GPtrArray and the largest first.
 * NULL leaves a thread out. */
GPtrArray *groups_by(const GPtrArray *threads, const void *(*key)(const dump_thread *thread));
GPtrArray *groups_by_stack(const GPtrArray *threads);
/* The largest group with one stack. There must be a thread. */
GPtrArray *groups_commonest(const GPtrArray *threads);

/* pool-3-thread-7 is of the pool `pool-3-thread-*` and the family `pool-*-thread-*`. */
void groups_mask_name(const char *name, GString *pool, GString *family);
/* Sets those two for each thread. */
void groups_name_threads(stack_store *store, const thread_dump *dump);

#endif
