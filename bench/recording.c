/* What recording costs, as Markdown tables. Plain and recorded runs take turns, so that a machine
 * that speeds up or slows down affects both alike, and each figure is the median of its rounds. */
#include "measure.h"
#include "tables.h"
#include "workloads.h"

#include <err.h>
#include <math.h>
#include <stdio.h>

#define RECORDING "strict"
#define NO_WINDOW "strict,delay=never"
/* All of this heap is resident from the start, so any difference in size is the agent's. */
#define FIXED_HEAP "-Xms1g -Xmx1g -XX:+AlwaysPreTouch"

enum {
    STARTUP_ROUNDS = 11,
    SPEED_RATIOS = 4,
    FRAMES_RATIOS = 3,
    MAX_RATIOS = 4,
};

/* A way to run a program, and its runs so far. The first of a comparison is the plain one. */
typedef struct way {
    const char *vm_options, *agent_options;
    series all;
} way;

#define HEAP_LEVEL_WAYS                                                                            \
    {                                                                                              \
        {"", NULL, {}}, {"", RECORDING, {}}, {                                                     \
            "", NO_WINDOW, {                                                                       \
            }                                                                                      \
        }                                                                                          \
    }

static measurement run_program(const bench_setup *setup, const workload *program,
                               const char *vm_options, const char *agent_options) {
    g_autofree char *arguments =
        g_strdup_printf("%s %s %d", vm_options, program->main_class, setup->percent);
    return measure(setup->java, program->jar, agent_options, g_strchug(arguments));
}

static void compare(const bench_setup *setup, const workload *program, int rounds, way *ways,
                    size_t count) {
    for (int round = 0; round < rounds; round++) {
        for (way *each = ways; each < ways + count; each++) {
            measurement run = run_program(setup, program, each->vm_options, each->agent_options);
            each->all.runs[each->all.count++] = run;
            if (run.output_hash != ways->all.runs[0].output_hash)
                errx(EXIT_FAILURE, "the output of %s changed", program->name);
        }
    }
}

static void print_ratios(const double *ratios, int count, const char *emphasis) {
    for (int i = 0; i < count; i++)
        printf(" %s%.2f%s |", emphasis, ratios[i], emphasis);
}

/* Prints a program's row, and leaves its multiples of the plain run in `ratios`. */
typedef void row_printer(const bench_setup *setup, const workload *program, double *ratios);

static void print_group(const bench_setup *setup, row_printer *print_row, int ratio_count,
                        const char *title, const workload *programs, size_t count) {
    double means[MAX_RATIOS] = {0};
    int rows = 0;
    for (const workload *each = programs; each < programs + count; each++) {
        if (!is_chosen(setup->programs, each->name))
            continue;
        double ratios[MAX_RATIOS];
        print_row(setup, each, ratios);
        for (int i = 0; i < ratio_count; i++)
            means[i] += log(ratios[i]);
        rows++;
    }
    if (rows == 0)
        return;
    for (int i = 0; i < ratio_count; i++)
        means[i] = exp(means[i] / rows);
    printf("| **Geometric mean, %s** | |", title);
    print_ratios(means, ratio_count, "**");
    putchar('\n');
}

static void print_groups(const bench_setup *setup, row_printer *print_row, int ratio_count) {
    print_group(setup, print_row, ratio_count, "tuned", workloads, G_N_ELEMENTS(workloads));
    print_group(setup, print_row, ratio_count, "untuned", untuned_workloads,
                G_N_ELEMENTS(untuned_workloads));
}

static void print_speed_row(const bench_setup *setup, const workload *program, double *ratios) {
    way ways[] = HEAP_LEVEL_WAYS;
    compare(setup, program, setup->rounds, ways, G_N_ELEMENTS(ways));
    double wall = MEDIAN(ways[0].all, wall_seconds), cpu = MEDIAN(ways[0].all, cpu_seconds);
    double events = MEDIAN(ways[1].all, events);
    ratios[0] = MEDIAN(ways[1].all, wall_seconds) / wall;
    ratios[1] = MEDIAN(ways[1].all, cpu_seconds) / cpu;
    ratios[2] = MEDIAN(ways[2].all, wall_seconds) / wall;
    ratios[3] = MEDIAN(ways[2].all, cpu_seconds) / cpu;
    printf("| %s | %.1f |", program->name, wall);
    print_ratios(ratios, SPEED_RATIOS, "");
    printf(" %.0f | %.2f | %.0f |\n", events / 1e6, MEDIAN(ways[1].all, trace_bytes) / events,
           events / 1e6 / MEDIAN(ways[1].all, reading_seconds));
}

void print_speed_table(const bench_setup *setup) {
    puts("| Program | Plain, s | Recorded, wall | Recorded, CPU | No window, wall | No window, CPU "
         "| Events, M | Bytes an event | Reading, M events/s |\n"
         "|---|--:|--:|--:|--:|--:|--:|--:|--:|");
    print_groups(setup, print_speed_row, SPEED_RATIOS);
}

static void print_frames_row(const bench_setup *setup, const workload *program, double *ratios) {
    way ways[] = {{"", NULL, {}}, {"", RECORDING ",level=frames", {}}, {"-Xint", NULL, {}}};
    compare(setup, program, setup->rounds, ways, G_N_ELEMENTS(ways));
    double wall = MEDIAN(ways[0].all, wall_seconds), events = MEDIAN(ways[1].all, events);
    ratios[0] = MEDIAN(ways[1].all, wall_seconds) / wall;
    ratios[1] = MEDIAN(ways[2].all, wall_seconds) / wall;
    ratios[2] = ratios[1] / ratios[0];
    printf("| %s | %.1f |", program->name, wall);
    print_ratios(ratios, FRAMES_RATIOS, "");
    printf(" %.0f | %.2f |\n", events / 1e6, MEDIAN(ways[1].all, trace_bytes) / events);
}

void print_frames_table(const bench_setup *setup) {
    puts("| Program | Plain, s | Frames level, wall | `-Xint`, wall | Faster than `-Xint` "
         "| Events, M | Bytes an event |\n|---|--:|--:|--:|--:|--:|--:|");
    print_groups(setup, print_frames_row, FRAMES_RATIOS);
}

void print_startup_table(const bench_setup *setup) {
    static const workload hello = {"hello", "Startup", WORKLOADS_JAR};
    way ways[] = HEAP_LEVEL_WAYS;
    compare(setup, &hello, STARTUP_ROUNDS, ways, G_N_ELEMENTS(ways));
    puts("| Hello world | Plain | Recorded | No window |\n|---|--:|--:|--:|");
    printf("| Wall, s | %.2f | %.2f | %.2f |\n", MEDIAN(ways[0].all, wall_seconds),
           MEDIAN(ways[1].all, wall_seconds), MEDIAN(ways[2].all, wall_seconds));
}

void print_memory_table(const bench_setup *setup) {
    puts("| Program | Plain, peak MB | Recording adds, MB |\n|---|--:|--:|");
    for (size_t i = 0; i < WORKLOAD_COUNT; i++) {
        const workload *program = workload_at(i);
        if (!is_chosen(setup->programs, program->name))
            continue;
        double plain = run_program(setup, program, FIXED_HEAP, NULL).peak_megabytes;
        printf("| %s | %.0f | %.0f |\n", program->name, plain,
               run_program(setup, program, FIXED_HEAP, RECORDING).peak_megabytes - plain);
    }
}

static void print_pause(const bench_setup *setup, const char *label, const char *options) {
    measurement run = measure(setup->java, WORKLOADS_JAR, options, "-Xmx3g LiveHeap 12");
    if (run.events == 0)
        errx(EXIT_FAILURE, "LiveHeap left no trace with the options %s", options);
    printf("| %s | %.0f | %.0f |\n", label, run.longest_pause_seconds * 1e3, run.skipped_snapshots);
}

void print_pause_table(const bench_setup *setup) {
    puts("| 20M live objects | Longest pause, ms | Snapshots skipped |\n|---|--:|--:|");
    print_pause(setup, "Recorded from the start", RECORDING);
    print_pause(setup, "A window opened on the full heap", RECORDING ",delay=10000");
}
