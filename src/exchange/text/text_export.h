/* A trace as the recorder JDK's trace.txt. */
#ifndef INQUEST_EXCHANGE_TEXT_TEXT_EXPORT_H
#define INQUEST_EXCHANGE_TEXT_TEXT_EXPORT_H

#include "inquest/trace.h"

#include <stdio.h>

/* Writes the lines of a whole trace. Stops at a failed write and returns its errno; else 0. */
int text_export(inq_trace *trace, FILE *out);

#endif
