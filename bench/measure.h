/* Runs of a shell script, and what they cost. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

typedef struct measurement {
    double wall_seconds, cpu_seconds, peak_megabytes;
    bool has_failed;

    /* Of the trace, if the run was a recording. */
    double events, trace_bytes, reading_seconds;
    double longest_pause_seconds, skipped_snapshots;
} measurement;

/* Runs a script in the working directory, which is the table's to fill. $SOURCE and $BUILD name the
 * trees, and their programs are on the PATH. The output is discarded, unless the caller asks for
 * it. A status above `highest_status` is reported, and fails the benchmark when all else has run.
 */
measurement time_script(const char *script, int highest_status, char **printed);
/* The same, for a script that prints JSON. `report` is NULL if it did not. */
measurement time_report(const char *script, int highest_status, json_t **report);
bool has_any_script_failed(void);

/* Empties the working directory. */
void clear_scratch(void);

static inline double number_in(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

enum {
    MAX_ROUNDS = 99
};

typedef struct series {
    measurement runs[MAX_ROUNDS];
    int count;
} series;

/* Whether another run is worth its time: a long one is not repeated, and a very short one often. */
bool wants_another_run(const series *all);

double median_at(const series *all, size_t offset);
#define MEDIAN(all, member) median_at(&(all), offsetof(measurement, member))
/* Of wall time, or with --cpu of CPU time. */
double median_seconds(const series *all);

#endif
