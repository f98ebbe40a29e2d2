/* How fast large thread dumps are read and judged. */
#include "inputs.h"
#include "measure.h"
#include "tables.h"

#include <glib/gstdio.h>
#include <stdio.h>
#include <unistd.h>

enum {
    THREADS = 100000,
    DEPTH = 20,
    SITES = 500, /* different stacks */
    QUEUE = 10   /* each thread in so many holds a lock that the others want */
};

typedef enum form {
    JSTACK,
    PLAIN,
    JSON
} form;

static void write_frames(FILE *out, form kind, int thread) {
    for (int depth = 0; depth < DEPTH; depth++) {
        int site = thread % (depth < DEPTH / 2 ? SITES : 1);
        fputs(kind == JSON ? "              \"" : kind == PLAIN ? "    at " : "\tat ", out);
        fprintf(out, "com.example.shop.orders.Layer%d.handle%d(Layer%d.java:%d)", depth, site,
                depth, 10 + site);
        fputs(kind != JSON ? "\n" : depth + 1 < DEPTH ? "\",\n" : "\"\n", out);
        const char *verb = thread % QUEUE ? "waiting to lock" : "locked";
        if (depth == 0 && kind == JSTACK)
            fprintf(out, "\t- %s <0x%016x> (a java.lang.Object)\n", verb, 1 + thread / QUEUE);
        else if (depth == 0 && kind == PLAIN)
            fprintf(out, "    - %s <java.lang.Object@%x>\n", verb, 1 + thread / QUEUE);
    }
}

static void write_thread(FILE *out, form kind, int thread) {
    const char *state = thread % QUEUE ? "BLOCKED" : "RUNNABLE";
    int id = thread + 1;
    if (kind == JSTACK)
        fprintf(out,
                "\"worker-%d\" #%d prio=5 os_prio=0 cpu=1.20ms elapsed=9.00s tid=0x%016x nid=%d "
                "runnable  [0x0]\n   java.lang.Thread.State: %s\n",
                id, id, id, id, state);
    else if (kind == PLAIN)
        fprintf(out, "#%d \"worker-%d\" virtual %s 2026-01-25T15:46:04.439828Z\n", id, id, state);
    else
        fprintf(out,
                "%s{\n\"tid\": \"%d\",\n\"virtual\": true,\n\"name\": \"worker-%d\",\n\"state\": "
                "\"%s\",\n"
                "\"%s\"java.lang.Object@%x\"%s,\n\"stack\": [\n",
                thread ? "," : "", id, id, state,
                thread % QUEUE ? "blockedOn\": " : "monitorsOwned\": [{\"depth\": 0, \"locks\": [",
                1 + thread / QUEUE, thread % QUEUE ? "" : "]}]");
    write_frames(out, kind, thread);
    fputs(kind == JSON ? "]}\n" : "\n", out);
}

/* Returns its size in megabytes. */
static double write_dump(const char *path, form kind, int threads) {
    static const char *const starts[] = {
        "Full thread dump OpenJDK 64-Bit Server VM (25+36 mixed mode):\n\n",
        "1\n2026-01-25T15:46:04.439828Z\n25+36\n\n",
        "{\n\"threadDump\": {\n\"threadContainers\": [{\n\"threads\": [\n"};
    static const char *const ends[] = {"JNI global refs: 1, weak refs: 0\n", "", "]}]}}\n"};
    FILE *out = fopen(path, "we");
    if (!out)
        g_error("cannot write %s", path);
    fputs(starts[kind], out);
    for (int thread = 0; thread < threads; thread++)
        write_thread(out, kind, thread);
    fputs(ends[kind], out);
    double megabytes = (double)ftell(out) / 1e6;
    fclose(out);
    return megabytes;
}

void make_thread_dump(const bench_setup *setup, const char *path) {
    write_dump(path, JSTACK, THREADS / 100 * setup->percent);
}

static void print_row(const bench_setup *setup, const char *title, form kind) {
    g_autofree char *path = g_strdup_printf("%s/bench/threads-%d.txt", BUILD_DIR, getpid());
    int threads = THREADS / 100 * setup->percent;
    double megabytes = write_dump(path, kind, threads);
    series text = {0}, json = {0};
    while (text.count < setup->rounds) {
        text.runs[text.count++] = TIME_COMMAND(INQUEST, "threads", path);
        json.runs[json.count++] = TIME_COMMAND(INQUEST, "threads", "--json", path);
    }
    g_remove(path);
    printf("| %s | %d | %.0f | %.2f | %.2f | %.0f |\n", title, threads, megabytes,
           MEDIAN(text, wall_seconds), MEDIAN(json, wall_seconds), MEDIAN(text, peak_megabytes));
}

void print_threads_table(const bench_setup *setup) {
    puts("| Dump | Threads | MB | Seconds | With --json | Peak memory, MB "
         "|\n|---|--:|--:|--:|--:|--:|");
    print_row(setup, "jstack", JSTACK);
    print_row(setup, "Thread.dump_to_file, text", PLAIN);
    print_row(setup, "Thread.dump_to_file, JSON", JSON);
}
