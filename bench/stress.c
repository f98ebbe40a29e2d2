/*
 * How often stalls bring races that plain repetition hardly ever does. The races are those of
 * examples/fibers, and each C file in bench/races: a program that fails, crashes or hangs when it
 * loses its race. To add one, put it there, with "window of the race" in a comment on each line
 * before which a pause loses the race.
 */
#include "measure.h"
#include "tables.h"

#include <err.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>

#define FIBERS "\"$BUILD/examples/fibers/fibers\""
#define TIMEOUT "0.5"

enum {
    TABLE_SECONDS = 140,
    REPRODUCING_RUNS = 30,
};

/* `stress` exits with 1 when it finds a failure. */
static measurement stress(const char *options, double seconds, const char *race, json_t **report) {
    g_autofree char *script = g_strdup_printf(
        "exec inquest stress --json --logs logs --timeout " TIMEOUT " --time %.3f %s -- %s",
        seconds, options, race);
    return time_report(script, 1, report);
}

static void print_rate(const json_t *counts) {
    printf(" %.0f of %.0f |", number_in(counts, "failures"), number_in(counts, "runs"));
}

static void print_rank(const json_t *found, const char *marker) {
    size_t i;
    const json_t *suspect;
    json_array_foreach(json_object_get(found, "suspects"), i, suspect) {
        const char *source = json_string_value(json_object_get(suspect, "source"));
        if (source && strstr(source, marker)) {
            printf(" %zu |", i + 1);
            return;
        }
    }
    fputs(" missed |", stdout);
}

/* The command as it was printed, but for more runs. */
static void print_reproduction(const json_t *found) {
    const char *printed =
        json_string_value(json_object_get(json_object_get(found, "reproduce"), "command"));
    if (!printed) {
        fputs(" none |", stdout);
        return;
    }
    g_autoptr(GString) command = g_string_new(printed);
    g_autofree char *more = g_strdup_printf("--json --logs logs --runs %d", REPRODUCING_RUNS);
    g_string_replace(command, "--runs 10", more, 1);
    json_auto_t *again = NULL;
    time_report(command->str, 1, &again);
    print_rate(again);
}

static void print_row(const char *name, const char *race, const char *marker, double seconds) {
    json_auto_t *plain = NULL;
    json_auto_t *found = NULL;
    stress("--no-ptrace", seconds / 3, race, &plain);
    double cpu_seconds = stress("", seconds * 2 / 3, race, &found).cpu_seconds;
    printf("| %s |", name);
    print_rate(plain);
    print_rate(json_object_get(found, "random"));
    if (number_in(found, "failures"))
        printf(" %.2f |", number_in(found, "first_failure_nanos") / 1e9);
    else
        fputs(" never |", stdout);
    printf(" %.0f | %.0f | %.1f |", number_in(plain, "failures_per_minute"),
           number_in(found, "failures_per_minute"), 1e3 * cpu_seconds / number_in(found, "runs"));
    print_rank(found, marker);
    print_reproduction(found);
    putchar('\n');
}

static void print_model(const char *source, double seconds) {
    g_autofree char *name = g_path_get_basename(source);
    *strrchr(name, '.') = '\0';
    g_autofree char *script =
        g_strdup_printf("cc -O2 -g -pthread -o race \"$SOURCE/bench/races/%s.c\"", name);
    time_script(script, 0, NULL);
    print_row(g_strdelimit(name, "_", ' '), "./race", "window of the race", seconds);
}

void print_stress_table(void) {
    static const char *const fibers[][3] = {
        {"fibers: reused slot", FIBERS " cancel --race=slot", "window of RACE_SLOT"},
        {"fibers: dead stack frame", FIBERS " search --race=frame", "window of RACE_FRAME"},
        {"fibers: check, then park", FIBERS " naps --race=park", "window of RACE_PARK"},
    };
    glob_t models;
    if (glob(SOURCE_DIR "/bench/races/*.c", 0, NULL, &models) != 0)
        errx(EXIT_FAILURE, "there are no races in " SOURCE_DIR "/bench/races");
    /* A fiber scenario's runs take longer, so it gets two shares of the time. */
    double share = TABLE_SECONDS * setup.percent / 100.0 /
                   (double)(2 * G_N_ELEMENTS(fibers) + models.gl_pathc);
    puts("| Race | Plain repetition fails | Random stalls fail | First failure, s "
         "| Failures a minute: plain | stress | CPU ms a run | Rank of its line "
         "| Printed command fails |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|");
    for (size_t i = 0; i < G_N_ELEMENTS(fibers); i++)
        print_row(fibers[i][0], fibers[i][1], fibers[i][2], 2 * share);
    for (size_t i = 0; i < models.gl_pathc; i++)
        print_model(models.gl_pathv[i], share);
    globfree(&models);
}
