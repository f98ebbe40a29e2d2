/* A trace as newline-delimited JSON. */
#ifndef INQUEST_EXCHANGE_NDJSON_H
#define INQUEST_EXCHANGE_NDJSON_H

#include "inquest/trace.h"

#include <stdio.h>

/* Writes a line for each remaining event. Stops at a failed write and returns its errno; else 0. */
int ndjson_export(inq_trace *trace, FILE *out);

#endif
