/* Two releases of libjvm.so, and two small objects: asmdiff, and objdump on each of the two. */
#include "measure.h"
#include "tables.h"

#include <glib/gstdio.h>
#include <stdio.h>
#include <unistd.h>

/* Both run in a shell, which discards what objdump prints, and takes a difference for success. */
static void print_row(const bench_setup *setup, const char *title, const char *before,
                      const char *after) {
    series ours = {0}, theirs = {0};
    while (ours.count < setup->rounds) {
        ours.runs[ours.count++] = TIME_COMMAND(
            "sh", "-c", "\"$0\" asmdiff \"$1\" \"$2\"; test $? = 1", INQUEST, before, after);
        theirs.runs[theirs.count++] = TIME_COMMAND(
            "sh", "-c", "objdump -d \"$0\" > /dev/null && objdump -d \"$1\" > /dev/null", before,
            after);
    }
    printf("| %s | %.3f | %.3f | %.0f | %.3f | %.1f |\n", title, MEDIAN(ours, wall_seconds),
           MEDIAN(ours, cpu_seconds), MEDIAN(ours, peak_megabytes), MEDIAN(theirs, wall_seconds),
           MEDIAN(theirs, wall_seconds) / MEDIAN(ours, wall_seconds));
}

static char *compile_small(const char *macro) {
    char *object = g_strdup_printf("%s/bench/asmdiff%s-%d.o", BUILD_DIR, macro, getpid());
    TIME_COMMAND("cc", "-O2", "-g", "-c", macro, "-o", object,
                 SOURCE_DIR "/tests/asmdiff/program.c");
    return object;
}

void print_asmdiff_table(const bench_setup *setup) {
    puts("| Files | `asmdiff`, s | Its CPU, s | Its peak, MB | `objdump -d` twice, s | Times "
         "faster |\n"
         "|---|--:|--:|--:|--:|--:|");
    g_autofree char *plain = compile_small("-DPLAIN"), *edited = compile_small("-DEDITED");
    print_row(setup, "Two small objects", plain, edited);
    g_remove(plain);
    g_remove(edited);

    const char *before = g_getenv("INQUEST_JDK_BEFORE"), *after = g_getenv("INQUEST_JDK_AFTER");
    if (!before || !after) {
        puts("\nlibjvm.so is left out: set INQUEST_JDK_BEFORE and INQUEST_JDK_AFTER to two JDKs.");
        return;
    }
    g_autofree char *first = g_build_filename(before, "lib/server/libjvm.so", NULL);
    g_autofree char *second = g_build_filename(after, "lib/server/libjvm.so", NULL);
    print_row(setup, "Two releases of libjvm.so", first, second);
}
