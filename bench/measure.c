#include "measure.h"

#include <err.h>
#include <glib/gstdio.h>
#include <sys/resource.h>
#include <sys/wait.h>

static double seconds_since(gint64 start) {
    return (double)(g_get_monotonic_time() - start) / G_TIME_SPAN_SECOND;
}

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

measurement time_and_keep(const char *const *argv, char **printed) {
    gint64 start = g_get_monotonic_time();
    GPid pid;
    int output;
    g_autoptr(GError) error = NULL;
    if (!g_spawn_async_with_pipes(NULL, (char **)argv, NULL,
                                  G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &pid,
                                  NULL, &output, NULL, &error))
        errx(EXIT_FAILURE, "%s", error->message);

    *printed = read_output(output);
    int status;
    struct rusage usage;
    if (wait4(pid, &status, 0, &usage) < 0 || status != 0)
        errx(EXIT_FAILURE, "this failed: %s", g_strjoinv(" ", (char **)argv));
    return (measurement){
        .wall_seconds = seconds_since(start),
        .cpu_seconds = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime),
        .peak_megabytes = (double)usage.ru_maxrss / 1024,
        .output_hash = g_str_hash(*printed),
    };
}

measurement time_command(const char *const *argv) {
    g_autofree char *printed = NULL;
    return time_and_keep(argv, &printed);
}

static void read_trace(const char *path, measurement *result) {
    const uint64_t pauses =
        INQ_KIND_BIT(INQ_ROOTS_END) | INQ_KIND_BIT(INQ_SNAPSHOT_END) | INQ_KIND_BIT(INQ_CENSUS);
    uint64_t events = 0, longest_pause = 0, skipped = 0;
    gint64 start = g_get_monotonic_time();
    inq_trace *trace = inq_trace_open(path);
    for (const inq_event *event; (event = inq_trace_next(trace));) {
        events += (int)event->kind >= INQ_FIRST_HAPPENING;
        if (pauses & INQ_KIND_BIT(event->kind))
            longest_pause = MAX(longest_pause, event->pause_nanos);
        else if (event->kind == INQ_GAP)
            skipped += event->gap == INQ_GAP_SNAPSHOT;
    }
    result->reading_seconds = seconds_since(start);
    if (inq_trace_status(trace) != INQ_COMPLETE)
        errx(EXIT_FAILURE, "%s", inq_trace_problem(trace));
    result->events = (double)events;
    result->trace_bytes = (double)inq_trace_size(trace);
    result->longest_pause_seconds = (double)longest_pause / 1e9;
    result->skipped_snapshots = (double)skipped;
    inq_trace_close(trace);
}

measurement measure(const char *java, const char *jar, const char *agent_options,
                    const char *arguments) {
    /* Beside the build, because /tmp may be memory, and writing to disk is part of the cost. */
    g_autofree char *trace = g_strdup_printf("%s/bench/run-%d.inq", BUILD_DIR, getpid());
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, java, "-cp", jar, NULL);
    if (agent_options) {
        g_autofree char *agent = g_strdup_printf("-agentpath:%s/libinquest-agent.so=output=%s,%s",
                                                 BUILD_DIR, trace, agent_options);
        g_strv_builder_add(command, agent);
    }
    g_auto(GStrv) words = g_strsplit(arguments, " ", -1);
    g_strv_builder_addv(command, (const char **)words);
    g_auto(GStrv) argv = g_strv_builder_end(command);

    measurement result = time_command((const char *const *)argv);
    if (g_file_test(trace, G_FILE_TEST_EXISTS)) {
        read_trace(trace, &result);
        g_remove(trace);
    }
    return result;
}

char *record_workload(const char *java, const char *level, const char *main_class, int percent) {
    char *trace = g_strdup_printf("%s/bench/%s-%s-%d.inq", BUILD_DIR, main_class, level, getpid());
    g_autofree char *size = g_strdup_printf("%d", percent);
    TIME_COMMAND(INQUEST, "record", "--level", level, "-o", trace, "--", java, "-cp",
                 BUILD_DIR "/bench/workloads.jar", main_class, size);
    return trace;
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
