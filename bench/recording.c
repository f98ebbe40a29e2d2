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
};

typedef struct comparison {
    series plain, recorded, no_window;
} comparison;

static void compare(const bench_setup *setup, comparison *result, const char *arguments,
                    int times) {
    struct {
        series *runs;
        const char *options;
    } modes[] = {
        {&result->plain, NULL}, {&result->recorded, RECORDING}, {&result->no_window, NO_WINDOW}};
    for (int round = 0; round < times; round++) {
        for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
            measurement run = measure(setup->java, modes[i].options, arguments);
            modes[i].runs->runs[round] = run;
            modes[i].runs->count = round + 1;
            if (run.output_hash != result->plain.runs[0].output_hash)
                errx(EXIT_FAILURE, "the output of %s changed", arguments);
        }
    }
}

void print_speed_table(const bench_setup *setup) {
    puts("| Program | Plain, s | Recorded, wall | Recorded, CPU | No window, wall | No window, CPU "
         "| Events, M | Bytes an event | Reading, M events/s |\n"
         "|---|--:|--:|--:|--:|--:|--:|--:|--:|");
    double log_sums[4] = {0};
    int programs = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(workloads); i++) {
        if (!is_chosen(setup->programs, workloads[i].name))
            continue;
        g_autofree char *arguments =
            g_strdup_printf("%s %d", workloads[i].main_class, setup->percent);
        comparison runs;
        compare(setup, &runs, arguments, setup->rounds);

        double wall = MEDIAN(runs.plain, wall_seconds), cpu = MEDIAN(runs.plain, cpu_seconds);
        double ratios[G_N_ELEMENTS(log_sums)] = {
            MEDIAN(runs.recorded, wall_seconds) / wall,
            MEDIAN(runs.recorded, cpu_seconds) / cpu,
            MEDIAN(runs.no_window, wall_seconds) / wall,
            MEDIAN(runs.no_window, cpu_seconds) / cpu,
        };
        printf("| %s | %.1f |", workloads[i].name, wall);
        for (size_t column = 0; column < G_N_ELEMENTS(ratios); column++) {
            printf(" %.2f |", ratios[column]);
            log_sums[column] += log(ratios[column]);
        }
        double events = MEDIAN(runs.recorded, events);
        printf(" %.0f | %.2f | %.0f |\n", events / 1e6, MEDIAN(runs.recorded, trace_bytes) / events,
               events / 1e6 / MEDIAN(runs.recorded, reading_seconds));
        programs++;
    }
    printf("| **Geometric mean** | |");
    for (size_t column = 0; column < G_N_ELEMENTS(log_sums); column++)
        printf(" **%.2f** |", exp(log_sums[column] / programs));
    puts(" | | |");
}

void print_frames_table(const bench_setup *setup) {
    puts("| Program | Plain, s | Frames level, wall | `-Xint`, wall | Faster than `-Xint` | "
         "Events, M "
         "| Bytes an event |\n|---|--:|--:|--:|--:|--:|--:|");
    double frames_logs = 0, interpreted_logs = 0;
    int programs = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(workloads); i++) {
        if (!is_chosen(setup->programs, workloads[i].name))
            continue;
        g_autofree char *slow =
            g_strdup_printf("-Xint %s %d", workloads[i].main_class, setup->percent);
        const char *arguments = strchr(slow, ' ') + 1;
        series plain = {0}, recorded = {0}, interpreted = {0};
        for (int round = 0; round < setup->rounds; round++) {
            plain.runs[plain.count++] = measure(setup->java, NULL, arguments);
            recorded.runs[recorded.count++] =
                measure(setup->java, RECORDING ",level=frames", arguments);
            interpreted.runs[interpreted.count++] = measure(setup->java, NULL, slow);
            if (recorded.runs[round].output_hash != plain.runs[0].output_hash)
                errx(EXIT_FAILURE, "the output of %s changed", arguments);
        }
        double wall = MEDIAN(plain, wall_seconds), events = MEDIAN(recorded, events);
        double frames = MEDIAN(recorded, wall_seconds) / wall;
        double slowest = MEDIAN(interpreted, wall_seconds) / wall;
        printf("| %s | %.1f | %.1f | %.1f | %.1f | %.0f | %.2f |\n", workloads[i].name, wall,
               frames, slowest, slowest / frames, events / 1e6,
               MEDIAN(recorded, trace_bytes) / events);
        frames_logs += log(frames);
        interpreted_logs += log(slowest);
        programs++;
    }
    printf("| **Geometric mean** | | **%.1f** | **%.1f** | **%.1f** | | |\n",
           exp(frames_logs / programs), exp(interpreted_logs / programs),
           exp((interpreted_logs - frames_logs) / programs));
}

void print_startup_table(const bench_setup *setup) {
    comparison runs;
    compare(setup, &runs, "Startup", STARTUP_ROUNDS);
    puts("| Hello world | Plain | Recorded | No window |\n|---|--:|--:|--:|");
    printf("| Wall, s | %.2f | %.2f | %.2f |\n", MEDIAN(runs.plain, wall_seconds),
           MEDIAN(runs.recorded, wall_seconds), MEDIAN(runs.no_window, wall_seconds));
}

void print_memory_table(const bench_setup *setup) {
    puts("| Program | Plain, peak MB | Recording adds, MB |\n|---|--:|--:|");
    for (size_t i = 0; i < G_N_ELEMENTS(workloads); i++) {
        if (!is_chosen(setup->programs, workloads[i].name))
            continue;
        g_autofree char *arguments =
            g_strdup_printf(FIXED_HEAP " %s %d", workloads[i].main_class, setup->percent);
        double plain = measure(setup->java, NULL, arguments).peak_megabytes;
        printf("| %s | %.0f | %.0f |\n", workloads[i].name, plain,
               measure(setup->java, RECORDING, arguments).peak_megabytes - plain);
    }
}

static void print_pause(const bench_setup *setup, const char *label, const char *options) {
    measurement run = measure(setup->java, options, "-Xmx3g LiveHeap 12");
    if (run.events == 0)
        errx(EXIT_FAILURE, "LiveHeap left no trace with the options %s", options);
    printf("| %s | %.0f | %.0f |\n", label, run.longest_pause_seconds * 1e3, run.skipped_snapshots);
}

void print_pause_table(const bench_setup *setup) {
    puts("| 20M live objects | Longest pause, ms | Snapshots skipped |\n|---|--:|--:|");
    print_pause(setup, "Recorded from the start", RECORDING);
    print_pause(setup, "A window opened on the full heap", RECORDING ",delay=10000");
}
