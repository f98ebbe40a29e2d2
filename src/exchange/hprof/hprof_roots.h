/* The roots that a dump of a replayed heap needs for every object in it to be reachable. */
#ifndef INQUEST_EXCHANGE_HPROF_HPROF_ROOTS_H
#define INQUEST_EXCHANGE_HPROF_HPROF_ROOTS_H

#include "heap/live.h"

/* An array of live_root: the recorded ones, then as INQ_ROOT_VM enough of the objects that are
 * alive only because the trace names them later. */
GArray *hprof_roots(const live_heap *heap);

#endif
