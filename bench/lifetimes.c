/* How fast `summary` and `leaks` replay a trace, and in how much memory. */
#include "measure.h"
#include "tables.h"
#include "workloads.h"

#include <glib/gstdio.h>
#include <jansson.h>

/* The size at which the program `allocate` makes over a billion events. */
enum {
    BILLION_PERCENT = 300
};

static void print_row(const bench_setup *setup, const char *name, const char *main_class,
                      int percent) {
    g_autofree char *trace = record_workload(setup->java, "heap", main_class, percent);
    series summary = {0}, leaks = {0};
    json_int_t events = 0, peak = 0;
    for (int round = 0; round < setup->rounds; round++) {
        g_autofree char *output = NULL;
        summary.runs[summary.count++] = time_and_keep(
            (const char *const[]){INQUEST, "summary", "--json", trace, NULL}, &output);
        leaks.runs[leaks.count++] = TIME_COMMAND(INQUEST, "leaks", trace);
        json_auto_t *figures = json_loads(output, 0, NULL);
        json_unpack(figures, "{sIs{sI}}", "events", &events, "peak", "live_objects", &peak);
    }
    g_remove(trace);
    double millions = (double)events / 1e6;
    printf("| %s | %.0f | %.0f | %.1f | %.0f | %.1f | %.0f |\n", name, millions, (double)peak / 1e3,
           millions / MEDIAN(summary, wall_seconds), MEDIAN(summary, peak_megabytes),
           millions / MEDIAN(leaks, wall_seconds), MEDIAN(leaks, peak_megabytes));
}

void print_lifetimes_table(const bench_setup *setup) {
    puts("| Program | Events, M | Peak live objects, K | `summary`, M events/s | MB "
         "| `leaks`, M events/s | MB |\n|---|--:|--:|--:|--:|--:|--:|");
    for (size_t i = 0; i < G_N_ELEMENTS(workloads); i++) {
        if (is_chosen(setup->programs, workloads[i].name))
            print_row(setup, workloads[i].name, workloads[i].main_class, setup->percent);
    }
    if (is_chosen(setup->programs, "allocate"))
        print_row(setup, "allocate, for longer", "Allocate",
                  setup->percent * BILLION_PERCENT / 100);
}
