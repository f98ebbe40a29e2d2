/* What recording costs, as Markdown tables. Plain and recorded runs take turns, so that a machine
 * that speeds up or slows down affects both alike, and each figure is the median of its rounds. */
#include "measure.h"
#include "text.h"
#include "workloads.h"

#include <err.h>
#include <math.h>
#include <stdio.h>

#define RECORDING "strict"
#define NO_WINDOW "strict,delay=never"
/* All of this heap is resident from the start, so any difference in size is the agent's. */
#define FIXED_HEAP "-Xms1g -Xmx1g -XX:+AlwaysPreTouch"

enum {
    MAX_ROUNDS = 99,
    STARTUP_ROUNDS = 11,
};

static const char *java = "java";
static int rounds = 3;
static int percent = 100;
static char **chosen_programs;
static char **chosen_tables;

typedef struct series {
    measurement runs[MAX_ROUNDS];
    int count;
} series;

static int compare_doubles(const void *a, const void *b) {
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

static double median_at(const series *all, size_t offset) {
    double values[MAX_ROUNDS];
    for (int i = 0; i < all->count; i++)
        values[i] = G_STRUCT_MEMBER(double, &all->runs[i], offset);
    qsort(values, all->count, sizeof *values, compare_doubles);
    return (values[(all->count - 1) / 2] + values[all->count / 2]) / 2;
}
#define MEDIAN(all, member) median_at(&(all), offsetof(measurement, member))

typedef struct comparison {
    series plain, recorded, no_window;
} comparison;

static void compare(comparison *result, const char *arguments, int times) {
    struct {
        series *runs;
        const char *options;
    } modes[] = {
        {&result->plain, NULL}, {&result->recorded, RECORDING}, {&result->no_window, NO_WINDOW}};
    for (int round = 0; round < times; round++) {
        for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
            measurement run = measure(java, modes[i].options, arguments);
            modes[i].runs->runs[round] = run;
            modes[i].runs->count = round + 1;
            if (run.output_hash != result->plain.runs[0].output_hash)
                errx(EXIT_FAILURE, "the output of %s changed", arguments);
        }
    }
}

static bool is_chosen(char **choices, const char *name) {
    return !choices || g_strv_contains((const char *const *)choices, name);
}

static void print_speed(void) {
    puts("| Program | Plain, s | Recorded, wall | Recorded, CPU | No window, wall | No window, CPU "
         "| Events, M | Bytes an event | Reading, M events/s |\n"
         "|---|--:|--:|--:|--:|--:|--:|--:|--:|");
    double log_sums[4] = {0};
    int programs = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(workloads); i++) {
        if (!is_chosen(chosen_programs, workloads[i].name))
            continue;
        g_autofree char *arguments = g_strdup_printf("%s %d", workloads[i].main_class, percent);
        comparison runs;
        compare(&runs, arguments, rounds);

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

static void print_frames(void) {
    puts("| Program | Plain, s | Frames level, wall | `-Xint`, wall | Faster than `-Xint` | "
         "Events, M "
         "| Bytes an event |\n|---|--:|--:|--:|--:|--:|--:|");
    double frames_logs = 0, interpreted_logs = 0;
    int programs = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(workloads); i++) {
        if (!is_chosen(chosen_programs, workloads[i].name))
            continue;
        g_autofree char *slow = g_strdup_printf("-Xint %s %d", workloads[i].main_class, percent);
        const char *arguments = strchr(slow, ' ') + 1;
        series plain = {0}, recorded = {0}, interpreted = {0};
        for (int round = 0; round < rounds; round++) {
            plain.runs[plain.count++] = measure(java, NULL, arguments);
            recorded.runs[recorded.count++] = measure(java, RECORDING ",level=frames", arguments);
            interpreted.runs[interpreted.count++] = measure(java, NULL, slow);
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

static void print_startup(void) {
    comparison runs;
    compare(&runs, "Startup", STARTUP_ROUNDS);
    puts("| Hello world | Plain | Recorded | No window |\n|---|--:|--:|--:|");
    printf("| Wall, s | %.2f | %.2f | %.2f |\n", MEDIAN(runs.plain, wall_seconds),
           MEDIAN(runs.recorded, wall_seconds), MEDIAN(runs.no_window, wall_seconds));
}

static void print_memory(void) {
    puts("| Program | Plain, peak MB | Recording adds, MB |\n|---|--:|--:|");
    for (size_t i = 0; i < G_N_ELEMENTS(workloads); i++) {
        if (!is_chosen(chosen_programs, workloads[i].name))
            continue;
        g_autofree char *arguments =
            g_strdup_printf(FIXED_HEAP " %s %d", workloads[i].main_class, percent);
        double plain = measure(java, NULL, arguments).peak_megabytes;
        printf("| %s | %.0f | %.0f |\n", workloads[i].name, plain,
               measure(java, RECORDING, arguments).peak_megabytes - plain);
    }
}

static void print_pause(const char *label, const char *options) {
    measurement run = measure(java, options, "-Xmx3g LiveHeap 12");
    if (run.events == 0)
        errx(EXIT_FAILURE, "LiveHeap left no trace with the options %s", options);
    printf("| %s | %.0f | %.0f |\n", label, run.longest_pause_seconds * 1e3, run.skipped_snapshots);
}

static void print_pauses(void) {
    puts("| 20M live objects | Longest pause, ms | Snapshots skipped |\n|---|--:|--:|");
    print_pause("Recorded from the start", RECORDING);
    print_pause("A window opened on the full heap", RECORDING ",delay=10000");
}

static void print_text(void) {
    print_text_speeds(java, chosen_programs, rounds, percent);
}

static const struct {
    const char *name;
    void (*print)(void);
} tables[] = {
    {"speed", print_speed},  {"startup", print_startup}, {"memory", print_memory},
    {"pause", print_pauses}, {"frames", print_frames},   {"text", print_text},
};

static void check_choices(void) {
    guint programs = 0, known_tables = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(workloads); i++)
        programs += is_chosen(chosen_programs, workloads[i].name);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        known_tables += is_chosen(chosen_tables, tables[i].name);
    if (chosen_programs && programs != g_strv_length(chosen_programs))
        errx(2, "unknown or repeated program: try --help");
    if (chosen_tables && known_tables != g_strv_length(chosen_tables))
        errx(2, "unknown or repeated table: try --help");
    if (rounds < 1 || rounds > MAX_ROUNDS || percent < 1)
        errx(2, "--rounds is from 1 to %d, and --size at least 1", MAX_ROUNDS);
}

static void parse_options(int argc, char **argv) {
    g_autofree char *jdk = NULL;
    const GOptionEntry options[] = {
        {"jdk", 0, 0, G_OPTION_ARG_FILENAME, &jdk, "Use this JDK, not the java on PATH", "DIR"},
        {"rounds", 0, 0, G_OPTION_ARG_INT, &rounds, "Time each program N times (3)", "N"},
        {"size", 0, 0, G_OPTION_ARG_INT, &percent, "Scale each program's work (100)", "PERCENT"},
        {"table", 0, 0, G_OPTION_ARG_STRING_ARRAY, &chosen_tables,
         "Only speed, startup, memory, pause, frames or text; repeatable", "NAME"},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_STRING_ARRAY, &chosen_programs, NULL,
         "[PROGRAM...]"},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GString) programs = g_string_new("Programs:");
    for (size_t i = 0; i < G_N_ELEMENTS(workloads); i++)
        g_string_append_printf(programs, " %s", workloads[i].name);

    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, programs->str);
    g_option_context_add_main_entries(context, options, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &error))
        errx(2, "%s", error->message);
    if (jdk)
        java = g_build_filename(jdk, "bin", "java", NULL);
    check_choices();
}

int main(int argc, char **argv) {
    parse_options(argc, argv);
    setlinebuf(stdout);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        if (is_chosen(chosen_tables, tables[i].name)) {
            tables[i].print();
            putchar('\n');
        }
    }
    return EXIT_SUCCESS;
}
