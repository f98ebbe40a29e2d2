/* One run of a JVM, and what it cost. Anything that goes wrong ends the benchmark. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "inquest/trace.h"

#include <glib.h>

typedef struct measurement {
    double wall_seconds, cpu_seconds, peak_megabytes;
    guint output_hash;

    /* Of the trace, if the run left one. */
    double events, trace_bytes, reading_seconds;
    double longest_pause_seconds, skipped_snapshots;
} measurement;

/* Runs `java` on workloads.jar with the space-separated `arguments`: with the agent and these
 * options, or without it if `agent_options` is NULL. */
measurement measure(const char *java, const char *agent_options, const char *arguments);

#endif
