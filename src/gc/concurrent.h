/* What the concurrent collectors share: when a cycle starts, and what if it is too slow. */
#ifndef INQUEST_GC_CONCURRENT_H
#define INQUEST_GC_CONCURRENT_H

#include "gc/simulation.h"

bool concurrent_make_room(simulation *sim, uint64_t size);
/* The last pause of marking, and the sweep. Returns the bytes that it freed. */
uint64_t concurrent_end_marking(simulation *sim);
void concurrent_end_cycle(simulation *sim);

#endif
