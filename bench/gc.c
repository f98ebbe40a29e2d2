/* How fast each collector replays a trace, and in how much memory. */
#include "gc/simulation.h"
#include "measure.h"
#include "tables.h"
#include "workloads.h"

#include <err.h>
#include <glib/gstdio.h>
#include <jansson.h>
#include <stdio.h>

enum {
    SHRINK = 20,
    TIMES_LIVE = 4,
};

/* In a child, since a process inherits its parent's peak memory. */
static json_t *ask_for_sizes(const char *trace) {
    const char *argv[] = {INQUEST, "gc", trace, "--collector=stw", "--json", NULL};
    g_autofree char *output = NULL;
    g_spawn_sync(NULL, (char **)argv, NULL, 0, NULL, NULL, &output, NULL, NULL, NULL);
    json_t *answer = output ? json_loads(output, 0, NULL) : NULL;
    if (!answer)
        errx(EXIT_FAILURE, "`inquest gc %s` failed", trace);
    return answer;
}

static void print_row(const bench_setup *setup, const workload *program) {
    g_autofree char *trace =
        record_workload(setup->java, "heap", program->main_class, MAX(setup->percent / SHRINK, 1));
    json_auto_t *sizes = ask_for_sizes(trace);
    double events = json_number_value(json_object_get(sizes, "events"));
    double heap = TIMES_LIVE * json_number_value(json_object_get(sizes, "peak_live_bytes"));
    double allocated = json_number_value(json_object_get(sizes, "allocated_bytes"));
    g_autofree char *heap_option = g_strdup_printf("--heap=%.0f", heap);
    printf("| %s | %.0f | %.0f | %.0f |", program->name, events / 1e6, allocated / 0x1p20,
           heap / 0x1p20);
    double megabytes = 0;
    for (const collector *const *each = collectors; *each; each++) {
        measurement run =
            TIME_COMMAND(INQUEST, "gc", trace, heap_option, "--collector", (*each)->name);
        megabytes = MAX(megabytes, run.peak_megabytes);
        printf(" %.1f |", events / 1e6 / run.wall_seconds);
    }
    printf(" %.0f |\n", megabytes);
    g_remove(trace);
}

void print_gc_table(const bench_setup *setup) {
    fputs("| Program | Events, M | Allocated, MB | Heap, MB |", stdout);
    for (const collector *const *each = collectors; *each; each++)
        printf(" `%s`%s |", (*each)->name, each == collectors ? ", M events/s" : "");
    fputs(" Most memory, MB |\n|---|--:|--:|--:|--:|", stdout);
    for (const collector *const *each = collectors; *each; each++)
        fputs("--:|", stdout);
    putchar('\n');
    for (size_t i = 0; i < G_N_ELEMENTS(workloads); i++) {
        if (is_chosen(setup->programs, workloads[i].name))
            print_row(setup, &workloads[i]);
    }
}
