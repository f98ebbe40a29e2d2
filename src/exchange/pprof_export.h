/* Allocated and live objects by line, as a profile for pprof. */
#ifndef INQUEST_EXCHANGE_PPROF_EXPORT_H
#define INQUEST_EXCHANGE_PPROF_EXPORT_H

#include "heap/moment.h"

#include <stdio.h>

/* Counts up to the moment. Returns the errno of a failed write, or 0. */
int pprof_export(inq_trace *trace, const future *known, moment when, FILE *out);

#endif
