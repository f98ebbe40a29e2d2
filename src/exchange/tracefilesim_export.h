/* A trace for TraceFileSim, the GarCoSim collector simulator. */
#ifndef INQUEST_EXCHANGE_TRACEFILESIM_EXPORT_H
#define INQUEST_EXCHANGE_TRACEFILESIM_EXPORT_H

#include "heap/future.h"

#include <stdio.h>

/* `names` takes the class table, and may be NULL. Returns the errno of a failed write to `out`,
 * EOVERFLOW if there are more objects than the simulator can number, or 0. */
int tracefilesim_export(inq_trace *trace, const future *known, FILE *out, FILE *names);

#endif
