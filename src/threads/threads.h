/* Why a JVM hangs, by its thread dumps. */
#ifndef INQUEST_THREADS_THREADS_H
#define INQUEST_THREADS_THREADS_H

#include "report/report.h"
#include "threads/dump.h"

/* Ends with NULL. */
extern const char *const threads_finding_kinds[];

/* The set has at least one dump. It is completed in place, so call this once. */
void threads_analyze(dump_set *set, report *out);

#endif
