/* The few events of a trace that name some chosen objects. */
#ifndef INQUEST_HEAP_SIEVE_H
#define INQUEST_HEAP_SIEVE_H

#include "heap/feed.h"
#include "heap/id_map.h"

/* Rewinds the trace, and tells in order of each happening from `from` to `until` whose `object`,
 * `value` or `values` has an id that is in the map. */
void sieve_trace(inq_trace *trace, const id_map *chosen, uint64_t from, uint64_t until,
                 event_listener *listener, void *data);

#endif
