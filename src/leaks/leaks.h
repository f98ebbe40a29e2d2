/* What keeps growing in a recorded program, and the line that keeps it. */
#ifndef INQUEST_LEAKS_LEAKS_H
#define INQUEST_LEAKS_LEAKS_H

#include "heap/future.h"
#include "report/report.h"

/* `path` is for the commands that it suggests. */
void leaks_find(inq_trace *trace, const future *known, const char *path, report *into);

#endif
