/* A trace's classes as the recorder JDK's class.txt. */
#ifndef INQUEST_EXCHANGE_TEXT_CLASSES_EXPORT_H
#define INQUEST_EXCHANGE_TEXT_CLASSES_EXPORT_H

#include "inquest/trace.h"

#include <stdio.h>

/* Writes a block for each class of a whole trace. Returns the errno of a failed write, or 0. */
int classes_export(inq_trace *trace, FILE *out);

#endif
