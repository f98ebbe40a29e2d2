/* One run of a program, and what it cost. Anything that goes wrong ends the benchmark. */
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

/* Runs `java` on a jar with the space-separated `arguments`: with the agent and these
 * options, or without it if `agent_options` is NULL. */
measurement measure(const char *java, const char *jar, const char *agent_options,
                    const char *arguments);

/* Runs a command, which must succeed, and discards its output. */
measurement time_command(const char *const *argv);
/* The same, but the caller gets the output, and frees it. */
measurement time_and_keep(const char *const *argv, char **printed);
#define TIME_COMMAND(...) time_command((const char *const[]){__VA_ARGS__, NULL})
#define INQUEST BUILD_DIR "/inquest"

/* Records a program of workloads.jar. The caller removes the trace, and frees its path. */
char *record_workload(const char *java, const char *level, const char *main_class, int percent);

enum {
    MAX_ROUNDS = 99
};

typedef struct series {
    measurement runs[MAX_ROUNDS];
    int count;
} series;

double median_at(const series *all, size_t offset);
#define MEDIAN(all, member) median_at(&(all), offsetof(measurement, member))

#endif
