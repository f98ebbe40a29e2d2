#include "measure.h"

#include "bisect/scratch.h"
#include "tables.h"

#include <err.h>
#include <sys/resource.h>
#include <sys/wait.h>

#define LONG_SECONDS 0.5
#define SHORT_SECONDS 0.1

static bool has_any_failed;

static double seconds_of(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec / G_TIME_SPAN_SECOND;
}

static char *read_output(int descriptor) {
    g_autoptr(GIOChannel) channel = g_io_channel_unix_new(descriptor);
    g_io_channel_set_close_on_unref(channel, true);
    char *output = NULL;
    g_autoptr(GError) error = NULL;
    if (g_io_channel_read_to_end(channel, &output, NULL, &error) != G_IO_STATUS_NORMAL)
        errx(EXIT_FAILURE, "cannot read the program's output: %s", error->message);
    return output;
}

measurement time_script(const char *script, int highest_status, char **printed) {
    const char *argv[] = {"/bin/sh", "-c", script, NULL};
    GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | (printed ? 0 : G_SPAWN_STDOUT_TO_DEV_NULL);
    gint64 start = g_get_monotonic_time();
    GPid pid;
    int output;
    g_autoptr(GError) error = NULL;
    if (!g_spawn_async_with_pipes(NULL, (char **)argv, NULL, flags, NULL, NULL, &pid, NULL,
                                  printed ? &output : NULL, NULL, &error))
        errx(EXIT_FAILURE, "%s", error->message);
    if (printed)
        *printed = read_output(output);
    int status;
    struct rusage usage;
    if (wait4(pid, &status, 0, &usage) < 0)
        err(EXIT_FAILURE, "cannot wait for %s", script);

    measurement run = {
        .wall_seconds = (double)(g_get_monotonic_time() - start) / G_TIME_SPAN_SECOND,
        .cpu_seconds = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime),
        .peak_megabytes = (double)usage.ru_maxrss / 1024,
        .has_failed = !WIFEXITED(status) || WEXITSTATUS(status) > highest_status,
    };
    if (run.has_failed)
        warnx("this failed: %s", script);
    has_any_failed |= run.has_failed;
    return run;
}

measurement time_report(const char *script, int highest_status, json_t **report) {
    g_autofree char *printed = NULL;
    measurement run = time_script(script, highest_status, &printed);
    *report = json_loads(printed, 0, NULL);
    return run;
}

bool has_any_script_failed(void) {
    return has_any_failed;
}

void clear_scratch(void) {
    g_autoptr(GDir) scratch = g_dir_open(".", 0, NULL);
    for (const char *name; (name = g_dir_read_name(scratch));)
        scratch_remove(name);
}

bool wants_another_run(const series *all) {
    if (all->count == 0)
        return true;
    double first = all->runs[0].wall_seconds;
    int wanted = first < SHORT_SECONDS ? 2 * setup.rounds - 1 : setup.rounds;
    return !all->runs[all->count - 1].has_failed && first < LONG_SECONDS &&
           all->count < MIN(wanted, MAX_ROUNDS);
}

static int compare_doubles(const void *a, const void *b) {
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

double median_at(const series *all, size_t offset) {
    double values[MAX_ROUNDS];
    for (int i = 0; i < all->count; i++)
        values[i] = G_STRUCT_MEMBER(double, &all->runs[i], offset);
    qsort(values, all->count, sizeof *values, compare_doubles);
    return (values[(all->count - 1) / 2] + values[all->count / 2]) / 2;
}

double median_seconds(const series *all) {
    return setup.counts_cpu ? MEDIAN(*all, cpu_seconds) : MEDIAN(*all, wall_seconds);
}
