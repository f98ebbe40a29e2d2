/* From a heap dump's file to its dominator tree: Inquest, and VisualVM's library. */
#include "measure.h"
#include "tables.h"

#include <glib/gstdio.h>
#include <jansson.h>
#include <stdio.h>
#include <unistd.h>

#define VISUALVM "/usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar"

static double millions_of_objects(const char *dump) {
    g_autofree char *out = NULL;
    g_spawn_sync(NULL, (char *[]){INQUEST, "heap", "--json", (char *)dump, NULL}, NULL, 0, NULL,
                 NULL, &out, NULL, NULL, NULL);
    json_auto_t *heap = json_loads(out, 0, NULL);
    return json_number_value(json_object_get(heap, "live_objects")) / 1e6;
}

/* It runs once, as it takes long, and would find its own index the second time. */
static void print_visualvm(const char *java, const char *directory, const char *dump) {
    if (!g_file_test(VISUALVM, G_FILE_TEST_EXISTS)) {
        puts(" not installed | |");
        return;
    }
    TIME_COMMAND("javac", "-cp", VISUALVM, "-d", directory,
                 SOURCE_DIR "/tests/visualvm/RetainedSizes.java");
    g_autofree char *class_path = g_strconcat(VISUALVM ":", directory, NULL);
    measurement run = TIME_COMMAND(java, "-cp", class_path, "RetainedSizes", dump, "10");
    printf(" %.1f | %.0f |\n", run.wall_seconds, run.peak_megabytes);
}

static void print_row(const bench_setup *setup, const char *kind) {
    g_autofree char *directory = g_strdup_printf("%s/bench/dump-%d", BUILD_DIR, getpid());
    g_autofree char *dump = g_strconcat(directory, "/heap.hprof", NULL);
    g_autofree char *percent = g_strdup_printf("%d", setup->percent);
    g_mkdir(directory, 0700);
    TIME_COMMAND(setup->java, "-cp", BUILD_DIR "/bench/workloads.jar", "HeapDumps", percent, kind,
                 dump);
    GStatBuf about = {0};
    g_stat(dump, &about);
    printf("| %s | %.2f | %.0f |", kind, millions_of_objects(dump), (double)about.st_size / 1e6);

    series runs = {0};
    while (runs.count < setup->rounds)
        runs.runs[runs.count++] = TIME_COMMAND(INQUEST, "heap", dump);
    printf(" %.2f | %.0f |", MEDIAN(runs, wall_seconds), MEDIAN(runs, peak_megabytes));
    print_visualvm(setup->java, directory, dump);
    TIME_COMMAND("rm", "-r", directory);
}

void print_dumps_table(const bench_setup *setup) {
    puts("| Heap | Objects, millions | File, MB | `heap`, s | Its peak, MB | VisualVM, s | Its "
         "peak, "
         "MB |\n"
         "|---|--:|--:|--:|--:|--:|--:|");
    static const char *const kinds[] = {"maps", "h2", "javac"};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (is_chosen(setup->programs, kinds[i]))
            print_row(setup, kinds[i]);
    }
}
