/* How fast a LogCompilation log is diagnosed, beside an XML parser that does nothing with it. */
#include "inputs.h"
#include "measure.h"
#include "tables.h"

#include <err.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define LOGGING "-XX:+UnlockDiagnosticVMOptions", "-XX:+LogCompilation"
#define TRAP_START "<uncommon_trap thread="

enum {
    SHRINK = 2, /* compiling is mostly over long before the programs are */
    STORM_TRAPS = 50000,
    TRAP_BYTES = 350,
    HUGE_STORM_MEGABYTES = 2048
};

static char *scratch(const char *name) {
    return g_strdup_printf("%s/bench/jit-%s-%d.log", BUILD_DIR, name, getpid());
}

static double megabytes_in(const char *path) {
    GStatBuf about = {0};
    g_stat(path, &about);
    return (double)about.st_size / 1e6;
}

static void print_row(const char *name, const char *path, int rounds) {
    series ours = {0}, theirs = {0};
    for (int round = 0; round < rounds; round++) {
        ours.runs[ours.count++] = TIME_COMMAND(INQUEST, "jit", path);
        theirs.runs[theirs.count++] = TIME_COMMAND("xmlwf", "-r", path);
    }
    double megabytes = megabytes_in(path);
    double seconds = MEDIAN(ours, wall_seconds), their_seconds = MEDIAN(theirs, wall_seconds);
    printf("| %s | %.0f | %.0f | %.0f | %.1f | %.1f |\n", name, megabytes, megabytes / seconds,
           megabytes / their_seconds, their_seconds / seconds, MEDIAN(ours, peak_megabytes));
}

/* A JVM would take minutes to trap that often, so each of the real storm's traps is repeated. */
static void swell_storm(const char *from, const char *to, int times) {
    FILE *in = fopen(from, "re"), *out = fopen(to, "we");
    if (!in || !out)
        err(EXIT_FAILURE, "%s", in ? to : from);
    g_autoptr(GString) trap = g_string_new(NULL);
    g_autofree char *line = NULL;
    for (size_t room = 0; getline(&line, &room, in) > 0;) {
        if (trap->len || (g_str_has_prefix(line, TRAP_START) && strstr(line, "action='none'")))
            g_string_append(trap, line);
        else
            fputs(line, out);
        if (!g_str_has_prefix(line, "</uncommon_trap>"))
            continue;
        for (int i = 0; i < times; i++)
            fputs(trap->str, out);
        g_string_truncate(trap, 0);
    }
    fclose(in);
    if (fflush(out) != 0 || fsync(fileno(out)) != 0 || fclose(out) != 0)
        err(EXIT_FAILURE, "%s", to);
}

void make_jit_log(const bench_setup *setup, const char *path) {
    g_autofree char *flag = g_strconcat("-XX:LogFile=", path, NULL);
    g_autofree char *size = g_strdup_printf("%d", MAX(setup->percent / SHRINK, 1));
    TIME_COMMAND(setup->java, LOGGING, flag, "-XX:CompileThresholdScaling=0.02", "-cp",
                 BUILD_DIR "/bench/workloads.jar", "AllPrograms", size);
}

static void print_program_row(const bench_setup *setup) {
    g_autofree char *log = scratch("programs");
    make_jit_log(setup, log);
    print_row("H2, Xalan, Rhino and javac in one JVM", log, setup->rounds);
    g_remove(log);
}

static void print_storm_rows(const bench_setup *setup) {
    g_autofree char *small = scratch("storm"), *huge = scratch("huge");
    g_autofree char *flag = g_strconcat("-XX:LogFile=", small, NULL);
    g_autofree char *traps = g_strdup_printf("%d", STORM_TRAPS);
    TIME_COMMAND(setup->java, LOGGING, flag, "-XX:-OmitStackTraceInFastThrow",
                 SOURCE_DIR "/examples/jit/NullStorm.java", traps);
    print_row("A storm", small, setup->rounds);
    double wanted = HUGE_STORM_MEGABYTES * 1e6 * setup->percent / 100;
    swell_storm(small, huge, (int)(wanted / STORM_TRAPS / TRAP_BYTES) + 1);
    g_remove(small);
    print_row("The same, with each trap repeated", huge, 1);
    g_remove(huge);
}

void print_jit_table(const bench_setup *setup) {
    puts("| Log | MB | `inquest jit`, MB/s | `xmlwf`, MB/s | Times as fast | Peak memory, MB |\n"
         "|---|--:|--:|--:|--:|--:|");
    print_program_row(setup);
    print_storm_rows(setup);
}
