/* How large each command's page is on its largest input, and how long Chromium takes to show it. */
#include "inputs.h"
#include "measure.h"

#include <err.h>
#include <glib/gstdio.h>
#include <stdio.h>

enum {
    GC_SHRINK = 20 /* as in the table of collectors */
};

typedef struct bench {
    const bench_setup *setup;
    const char *directory;
    GStringChunk *paths;
} bench;

static const char *path_of(const bench *self, const char *name) {
    g_autofree char *path = g_build_filename(self->directory, name, NULL);
    return g_string_chunk_insert_const(self->paths, path);
}

/* From starting the browser to its picture of the page. No name resolves. */
static void print_opening(const bench *self, const char *command, const char *input) {
    static const char script[] =
        "exec chromium --headless --no-sandbox --disable-gpu --disable-background-networking "
        "--no-proxy-server --host-resolver-rules='MAP * ~NOTFOUND' --window-size=1280,900 "
        "--user-data-dir=\"$0/profile\" --screenshot=\"$0/page.png\" \"$0/page.html\" 2>/dev/null";
    series all = {0};
    while (all.count < self->setup->rounds)
        all.runs[all.count++] = TIME_COMMAND("sh", "-c", script, self->directory);
    GStatBuf about = {0};
    if (g_stat(path_of(self, "page.html"), &about) != 0 || g_remove(path_of(self, "page.png")) != 0)
        errx(EXIT_FAILURE, "there is no picture of the page of %s", command);
    printf("| %s | %s | %.2f | %.2f |\n", command, input, (double)about.st_size / 1e6,
           MEDIAN(all, wall_seconds));
}

/* A command that finds something exits with 1. */
static void print_row(const bench *self, const char *input, const char *const *arguments) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "sh", "-c", "\"$@\" || [ $? = 1 ]", "sh", INQUEST, NULL);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_strv_builder_add_many(builder, "--force", "--html", path_of(self, "page.html"), NULL);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    time_command((const char *const *)argv);
    g_autofree char *command = g_strdup_printf("`%s`", arguments[0]);
    print_opening(self, command, input);
}

#define PRINT_ROW(self, input, ...) print_row(self, input, (const char *const[]){__VA_ARGS__, NULL})

/* Of the programs, javac has the most classes and sites. */
static void print_heap_rows(const bench *self) {
    const char *java = self->setup->java, *jar = BUILD_DIR "/bench/workloads.jar";
    const char *trace = path_of(self, "javac.inq"), *dump = path_of(self, "javac.hprof");
    g_autofree char *full = g_strdup_printf("%d", self->setup->percent);
    g_autofree char *small = g_strdup_printf("%d", MAX(self->setup->percent / GC_SHRINK, 1));
    TIME_COMMAND(INQUEST, "record", "-o", trace, "--", java, "-cp", jar, "Javac", full);
    PRINT_ROW(self, "javac's trace", "summary", trace);
    PRINT_ROW(self, "The same", "leaks", trace);
    TIME_COMMAND(INQUEST, "record", "--force", "--verify", "-o", trace, "--", java, "-cp", jar,
                 "Javac", small);
    PRINT_ROW(self, "A twentieth of that", "verify", trace);
    PRINT_ROW(self, "The same, with no barrier", "gc", trace, "--collector=g1", "--barrier=none");
    TIME_COMMAND(java, "-cp", jar, "HeapDumps", full, "javac", dump);
    PRINT_ROW(self, "javac's heap dump", "heap", dump);
    PRINT_ROW(self, "Its strings", "why", "java.lang.String", dump);
}

static void print_log_rows(const bench *self) {
    const char *log = path_of(self, "jit.log"), *dump = path_of(self, "threads.txt");
    const char *crashes = path_of(self, "crashes");
    make_jit_log(self->setup, log);
    PRINT_ROW(self, "Four programs in one JVM", "jit", log);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_mkdir(crashes, 0700);
    make_crash_logs(self->setup, crashes, paths);
    PRINT_ROW(self, "The directory of logs", "crash", crashes);
    make_thread_dump(self->setup, dump);
    PRINT_ROW(self, "The jstack dump", "threads", dump);
}

/* Of the two JDKs that the table of asmdiff takes. */
static void print_asmdiff_row(const bench *self) {
    const char *before = g_getenv("INQUEST_JDK_BEFORE"), *after = g_getenv("INQUEST_JDK_AFTER");
    if (!before || !after) {
        puts("\nasmdiff is left out: set INQUEST_JDK_BEFORE and INQUEST_JDK_AFTER to two JDKs.");
        return;
    }
    g_autofree char *first = g_build_filename(before, "lib/server/libjvm.so", NULL);
    g_autofree char *second = g_build_filename(after, "lib/server/libjvm.so", NULL);
    PRINT_ROW(self, "Two releases of libjvm.so", "asmdiff", first, second);
}

void print_pages_table(const bench_setup *setup) {
    g_autofree char *browser = g_find_program_in_path("chromium");
    g_autofree char *directory = g_strdup(BUILD_DIR "/bench/pages-XXXXXX");
    if (!browser) {
        puts("Pages were not measured: Chromium is not installed.");
        return;
    }
    if (!g_mkdtemp(directory))
        err(EXIT_FAILURE, "%s", directory);
    g_autoptr(GStringChunk) paths = g_string_chunk_new(1024);
    const bench self = {setup, directory, paths};
    puts("| Page | Input | MB | Starting Chromium and showing it, s |\n|---|---|--:|--:|");
    g_file_set_contents(path_of(&self, "page.html"), "<!DOCTYPE html>", -1, NULL);
    print_opening(&self, "An empty one", "");
    print_heap_rows(&self);
    print_log_rows(&self);
    print_asmdiff_row(&self);
    TIME_COMMAND("rm", "-r", directory);
}
