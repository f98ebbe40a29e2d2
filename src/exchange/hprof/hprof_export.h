/* A replayed heap as an HPROF dump. A trace has no primitive values, so they are all zero. */
#ifndef INQUEST_EXCHANGE_HPROF_HPROF_EXPORT_H
#define INQUEST_EXCHANGE_HPROF_HPROF_EXPORT_H

#include "heap/live.h"

#include <stdio.h>

/* Returns the errno of a failed write, or 0. */
int hprof_export(const live_heap *heap, FILE *out);

#endif
