/* A trace as Elephant Tracks 1 writes one: allocations, updates, calls and deaths. */
#ifndef INQUEST_EXCHANGE_ELEPHANT_EXPORT_H
#define INQUEST_EXCHANGE_ELEPHANT_EXPORT_H

#include "heap/future.h"

#include <stdio.h>

/* `names` takes the names file, and may be NULL. Returns the errno of a failed write to `out`, or
 * 0. */
int elephant_export(inq_trace *trace, const future *known, FILE *out, FILE *names);

#endif
