/* Which dumps are of the same JVM, and which of their threads are the same thread. */
#ifndef INQUEST_THREADS_HISTORY_H
#define INQUEST_THREADS_HISTORY_H

#include "threads/dump.h"

/* Works out all that the dumps do not say outright, and merges those that belong together. */
void history_complete(dump_set *set);

/* How a thread has fared since the earliest dump in which it stood where it stands now. */
typedef struct standstill {
    unsigned dumps;    /* 1 if it has moved since the dump before */
    int64_t nanos;     /* negative if unknown */
    int64_t cpu_nanos; /* likewise. A virtual thread's is its carrier's, while it has the same */
} standstill;

/* With `loosely`, it may have moved within the few innermost frames, as a loop does. */
standstill history_standstill(const thread_dump *dump, const dump_thread *thread, bool loosely);
/* Whether it stood still for several dumps, and is not known to have used the processor. */
bool standstill_is_frozen(standstill still);

#endif
