/* What recording costs, as Markdown tables. Plain and recorded runs take turns, so that a machine
 * that speeds up or slows down affects both alike, and each figure is the median of its rounds. */
#include "groups.h"
#include "inquest/trace.h"
#include "measure.h"
#include "tables.h"

#include <err.h>
#include <stdio.h>

/* The scratch directory is in the build's, because /tmp may be memory, and the disk is a cost. */
#define TRACE "run.inq"
#define AGENT "-agentpath:\"$BUILD/libinquest-agent.so\"=output=" TRACE ","
#define UNRECORDED ""
#define RECORDING "strict"
#define NO_WINDOW "strict,delay=never"
/* All of this heap is resident from the start, so any difference in size is the agent's. */
#define FIXED_HEAP "-Xms1g -Xmx1g -XX:+AlwaysPreTouch"

enum {
    STARTUP_ROUNDS = 11,
    PAUSE_SECONDS = 12,
    SPEED_RATIOS = 4,
    FRAMES_RATIOS = 3,
};

/* A way to run a program, and its runs so far. The first of a comparison is the plain one. */
typedef struct way {
    const char *vm_options, *agent_options;
    series all;
} way;

#define HEAP_LEVEL_WAYS                                                                            \
    {                                                                                              \
        {"", UNRECORDED, {}}, {"", RECORDING, {}}, {                                               \
            "", NO_WINDOW, {                                                                       \
            }                                                                                      \
        }                                                                                          \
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
    result->reading_seconds = (double)(g_get_monotonic_time() - start) / G_TIME_SPAN_SECOND;
    if (inq_trace_status(trace) != INQ_COMPLETE)
        errx(EXIT_FAILURE, "%s", inq_trace_problem(trace));
    result->events = (double)events;
    result->trace_bytes = (double)inq_trace_size(trace);
    result->longest_pause_seconds = (double)longest_pause / 1e9;
    result->skipped_snapshots = (double)skipped;
    inq_trace_close(trace);
}

/* The agent is left out if it has no options. */
static measurement run_program(const workload *program, int size, const char *vm_options,
                               const char *agent_options, char **printed) {
    g_autofree char *jar = g_shell_quote(program->jar);
    g_autofree char *script =
        g_strdup_printf("exec java %s %s%s -cp %s %s %d", vm_options, *agent_options ? AGENT : "",
                        agent_options, jar, program->main_class, size);
    measurement run = time_script(script, 0, printed);
    if (g_file_test(TRACE, G_FILE_TEST_EXISTS))
        read_trace(TRACE, &run);
    clear_scratch();
    return run;
}

static void compare(const workload *program, int rounds, way *ways, size_t count) {
    g_autofree char *expected = NULL;
    for (int round = 0; round < rounds; round++) {
        for (way *each = ways; each < ways + count; each++) {
            g_autofree char *printed = NULL;
            each->all.runs[each->all.count++] = run_program(
                program, setup.percent, each->vm_options, each->agent_options, &printed);
            if (!expected)
                expected = g_steal_pointer(&printed);
            else if (!g_str_equal(printed, expected))
                errx(EXIT_FAILURE, "the output of %s changed", program->name);
        }
    }
}

static void print_speed_row(const workload *program, double *ratios) {
    way ways[] = HEAP_LEVEL_WAYS;
    compare(program, setup.rounds, ways, G_N_ELEMENTS(ways));
    double wall = MEDIAN(ways[0].all, wall_seconds), cpu = MEDIAN(ways[0].all, cpu_seconds);
    double events = MEDIAN(ways[1].all, events);
    ratios[0] = MEDIAN(ways[1].all, wall_seconds) / wall;
    ratios[1] = MEDIAN(ways[1].all, cpu_seconds) / cpu;
    ratios[2] = MEDIAN(ways[2].all, wall_seconds) / wall;
    ratios[3] = MEDIAN(ways[2].all, cpu_seconds) / cpu;
    printf("| %s | %.1f |", program->name, wall);
    print_figures(ratios, SPEED_RATIOS);
    printf(" %.0f | %.2f | %.0f |\n", events / 1e6, MEDIAN(ways[1].all, trace_bytes) / events,
           events / 1e6 / MEDIAN(ways[1].all, reading_seconds));
}

void print_speed_table(void) {
    puts("| Program | Plain, s | Recorded, wall | Recorded, CPU | No window, wall | No window, CPU "
         "| Events, M | Bytes an event | Reading, M events/s |\n"
         "|---|--:|--:|--:|--:|--:|--:|--:|--:|");
    print_groups(print_speed_row, SPEED_RATIOS);
}

static void print_frames_row(const workload *program, double *ratios) {
    way ways[] = {
        {"", UNRECORDED, {}}, {"", RECORDING ",level=frames", {}}, {"-Xint", UNRECORDED, {}}};
    compare(program, setup.rounds, ways, G_N_ELEMENTS(ways));
    double wall = MEDIAN(ways[0].all, wall_seconds), events = MEDIAN(ways[1].all, events);
    ratios[0] = MEDIAN(ways[1].all, wall_seconds) / wall;
    ratios[1] = MEDIAN(ways[2].all, wall_seconds) / wall;
    ratios[2] = ratios[1] / ratios[0];
    printf("| %s | %.1f |", program->name, wall);
    print_figures(ratios, FRAMES_RATIOS);
    printf(" %.0f | %.2f |\n", events / 1e6, MEDIAN(ways[1].all, trace_bytes) / events);
}

void print_frames_table(void) {
    puts("| Program | Plain, s | Frames level, wall | `-Xint`, wall | Faster than `-Xint` "
         "| Events, M | Bytes an event |\n|---|--:|--:|--:|--:|--:|--:|");
    print_groups(print_frames_row, FRAMES_RATIOS);
}

void print_startup_table(void) {
    static const workload hello = {"hello", "Startup", WORKLOADS_JAR};
    way ways[] = HEAP_LEVEL_WAYS;
    compare(&hello, STARTUP_ROUNDS, ways, G_N_ELEMENTS(ways));
    puts("| Hello world | Plain | Recorded | No window |\n|---|--:|--:|--:|");
    printf("| Wall, s | %.2f | %.2f | %.2f |\n", MEDIAN(ways[0].all, wall_seconds),
           MEDIAN(ways[1].all, wall_seconds), MEDIAN(ways[2].all, wall_seconds));
}

void print_memory_table(void) {
    puts("| Program | Plain, peak MB | Recording adds, MB |\n|---|--:|--:|");
    for (size_t i = 0; i < WORKLOAD_COUNT; i++) {
        const workload *program = workload_at(i);
        if (!is_chosen(setup.programs, program->name))
            continue;
        double plain =
            run_program(program, setup.percent, FIXED_HEAP, UNRECORDED, NULL).peak_megabytes;
        printf("| %s | %.0f | %.0f |\n", program->name, plain,
               run_program(program, setup.percent, FIXED_HEAP, RECORDING, NULL).peak_megabytes -
                   plain);
    }
}

static void print_pause(const char *label, const char *options) {
    static const workload live_heap = {"live heap", "LiveHeap", WORKLOADS_JAR};
    measurement run = run_program(&live_heap, PAUSE_SECONDS, "-Xmx3g", options, NULL);
    if (run.events == 0)
        errx(EXIT_FAILURE, "LiveHeap left no trace with the options %s", options);
    printf("| %s | %.0f | %.0f |\n", label, run.longest_pause_seconds * 1e3, run.skipped_snapshots);
}

void print_pause_table(void) {
    puts("| 20M live objects | Longest pause, ms | Snapshots skipped |\n|---|--:|--:|");
    print_pause("Recorded from the start", RECORDING);
    print_pause("A window opened on the full heap", RECORDING ",delay=10000");
}
