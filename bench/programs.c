/* How fast each program's trace is replayed: by `summary`, by `leaks`, and by each collector. */
#include "groups.h"
#include "input.h"
#include "measure.h"
#include "tables.h"

#include <stdio.h>

static const char *const collectors[] = {"stw", "generational", "cms", "g1", "shenandoah"};

enum {
    LIFETIMES_PERCENT = 30,
    GC_PERCENT = 5,
    HEAP_TIMES_LIVE = 4,
};

enum {
    SUMMARY,
    LEAKS,
    FIRST_COLLECTOR,
    RATES = FIRST_COLLECTOR + G_N_ELEMENTS(collectors)
};

typedef struct row {
    double *rates; /* millions of events a second */
    double events, live_objects, megabytes[RATES];
    double gc_events, heap_bytes;
} row;

static double use_trace(const workload *program, int percent) {
    g_autofree char *recipe = g_strconcat("trace ", program->main_class, NULL);
    return use_input(recipe, scaled(percent));
}

static void take_run(row *self, int column, double events, measurement run) {
    const series once = {{run}, 1};
    self->rates[column] = run.has_failed ? 0 : events / 1e6 / median_seconds(&once);
    self->megabytes[column] = run.peak_megabytes;
}

static void time_lifetimes(row *self, const workload *program) {
    bool wants_summary = is_chosen(setup.verbs, "summary");
    bool wants_leaks = is_chosen(setup.verbs, "leaks");
    if (wants_summary || wants_leaks)
        self->events = use_trace(program, LIFETIMES_PERCENT);
    if (self->events && wants_summary) {
        json_auto_t *summary = NULL;
        take_run(self, SUMMARY, self->events,
                 time_report("exec inquest summary --json \"$IN\"", 0, &summary));
        self->live_objects = number_in(json_object_get(summary, "peak"), "live_objects");
    }
    if (self->events && wants_leaks)
        take_run(self, LEAKS, self->events, time_script("exec inquest leaks \"$IN\"", 0, NULL));
}

static void time_collectors(row *self, const workload *program) {
    self->gc_events = is_chosen(setup.verbs, "gc") ? use_trace(program, GC_PERCENT) : 0;
    if (!self->gc_events)
        return;
    json_auto_t *sizes = NULL;
    time_report("inquest gc --json --collector stw \"$IN\"", 0, &sizes);
    self->heap_bytes = HEAP_TIMES_LIVE * number_in(sizes, "peak_live_bytes");
    for (int i = FIRST_COLLECTOR; i < RATES; i++) {
        g_autofree char *script =
            g_strdup_printf("exec inquest gc --collector %s --heap %.0f \"$IN\"",
                            collectors[i - FIRST_COLLECTOR], self->heap_bytes);
        take_run(self, i, self->gc_events, time_script(script, 0, NULL));
    }
}

static void print_row(const workload *program, double *rates) {
    row self = {.rates = rates};
    time_lifetimes(&self, program);
    time_collectors(&self, program);
    double gc_megabytes = 0;
    for (int i = FIRST_COLLECTOR; i < RATES; i++)
        gc_megabytes = MAX(gc_megabytes, self.megabytes[i]);
    printf("| %s | %.0f, %.0f |", program->name, self.events / 1e6, self.gc_events / 1e6);
    print_figures(rates, RATES);
    printf(" %.0f | %.0f | %.0f, %.0f, %.0f |\n", self.live_objects / 1e3, self.heap_bytes / 0x1p20,
           self.megabytes[SUMMARY], self.megabytes[LEAKS], gc_megabytes);
}

void print_programs_table(void) {
    fputs("| Program | Events, M: lifetimes, `gc` | `summary`, M events/s | `leaks` |", stdout);
    for (size_t i = 0; i < G_N_ELEMENTS(collectors); i++)
        printf(" `%s` |", collectors[i]);
    fputs(" Peak live objects, K | Simulated heap, MB | Peak MB: `summary`, `leaks`, `gc` |\n"
          "|---|--:|--:|--:|--:|",
          stdout);
    for (int i = 0; i < RATES; i++)
        fputs("--:|", stdout);
    putchar('\n');
    print_groups(print_row, RATES);
}
