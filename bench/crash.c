/* How fast crash logs are triaged. */
#include "inputs.h"
#include "measure.h"
#include "tables.h"

#include <err.h>
#include <glib/gstdio.h>
#include <stdio.h>

enum {
    LOGS = 4000
};

/* The log of a real crash. */
static char *crash_log_of(const char *java, const char *directory, const char *way) {
    g_autofree char *path = g_build_filename(directory, "hs_err.log", NULL);
    g_autofree char *option = g_strconcat("-XX:ErrorFile=", path, NULL);
    const char *argv[] = {java,
                          option,
                          "-Xmx64m",
                          "-XX:-CreateCoredumpOnCrash",
                          "-XX:+CrashOnOutOfMemoryError",
                          "-XX:-UseCompressedOops",
                          SOURCE_DIR "/tests/java8/Die.java",
                          way,
                          NULL};
    char *text;
    g_spawn_sync(NULL, (char **)argv, NULL,
                 G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
                 NULL, NULL, NULL, NULL, NULL, NULL);
    if (!g_file_get_contents(path, &text, NULL, NULL))
        errx(EXIT_FAILURE, "%s left no crash log", way);
    g_remove(path);
    return text;
}

/* Each copy gets a pid of its own, so that none is a duplicate. */
size_t make_crash_logs(const bench_setup *setup, const char *directory, GPtrArray *paths) {
    static const char *const ways[] = {"unsafe-null", "unsafe-wild", "damage-then-collect",
                                       "full-heap"};
    const int way_count = G_N_ELEMENTS(ways);
    int count = MAX(LOGS * setup->percent / 100, 1);
    size_t bytes = 0;
    for (int way = 0; way < way_count; way++) {
        g_autofree char *original = crash_log_of(setup->java, directory, ways[way]);
        for (int i = way; i < count; i += way_count) {
            g_autoptr(GString) text = g_string_new(original);
            g_autofree char *pid = g_strdup_printf(", pid=%d", i + 1);
            g_string_replace(text, ", pid=", pid, 1);
            char *path = g_strdup_printf("%s/hs_err_pid%d.log", directory, i);
            if (!g_file_set_contents_full(path, text->str, -1, G_FILE_SET_CONTENTS_NONE, 0644,
                                          NULL))
                errx(EXIT_FAILURE, "cannot write %s", path);
            g_ptr_array_add(paths, path);
            bytes += text->len;
        }
    }
    return bytes;
}

static void print_row(const char *name, int rounds, int count, size_t bytes,
                      const char *const *argv) {
    series all = {0};
    while (all.count < rounds)
        all.runs[all.count++] = time_command(argv);
    double seconds = MEDIAN(all, wall_seconds);
    printf("| %s | %d | %.1f | %.3f | %.0f | %.0f |\n", name, count, (double)bytes / 1e6, seconds,
           count / seconds, MEDIAN(all, peak_megabytes));
}

void print_crash_table(const bench_setup *setup) {
    g_autofree char *directory = g_strdup(BUILD_DIR "/bench/crashes-XXXXXX");
    if (!g_mkdtemp(directory))
        err(EXIT_FAILURE, "%s", directory);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    size_t bytes = make_crash_logs(setup, directory, paths);
    int count = (int)paths->len;
    puts("| Input | Logs | MB | Seconds | Logs a second | Peak memory, MB "
         "|\n|---|--:|--:|--:|--:|--:|");
    print_row("One log", setup->rounds, 1, bytes / (size_t)count,
              (const char *[]){INQUEST, "crash", paths->pdata[0], NULL});
    print_row("A directory", setup->rounds, count, bytes,
              (const char *[]){INQUEST, "crash", directory, NULL});
    print_row("The same, with `--json`", setup->rounds, count, bytes,
              (const char *[]){INQUEST, "crash", "--json", directory, NULL});
    for (guint i = 0; i < paths->len; i++)
        g_remove(paths->pdata[i]);
    g_rmdir(directory);
}
