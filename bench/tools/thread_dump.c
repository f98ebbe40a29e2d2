/* Prints a thread dump in one of three forms: bench-thread-dump jstack|plain|json THREADS */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEPTH = 20,
    SITES = 500, /* different stacks */
    QUEUE = 10   /* each thread in so many holds a lock that the others want */
};

typedef enum form {
    JSTACK,
    PLAIN,
    JSON
} form;

static void print_frames(form kind, int thread) {
    for (int depth = 0; depth < DEPTH; depth++) {
        int site = thread % (depth < DEPTH / 2 ? SITES : 1);
        fputs(kind == JSON ? "              \"" : kind == PLAIN ? "    at " : "\tat ", stdout);
        printf("com.example.shop.orders.Layer%d.handle%d(Layer%d.java:%d)", depth, site, depth,
               10 + site);
        fputs(kind != JSON ? "\n" : depth + 1 < DEPTH ? "\",\n" : "\"\n", stdout);
        const char *verb = thread % QUEUE ? "waiting to lock" : "locked";
        if (depth == 0 && kind == JSTACK)
            printf("\t- %s <0x%016x> (a java.lang.Object)\n", verb, 1 + thread / QUEUE);
        else if (depth == 0 && kind == PLAIN)
            printf("    - %s <java.lang.Object@%x>\n", verb, 1 + thread / QUEUE);
    }
}

static void print_thread(form kind, int thread) {
    const char *state = thread % QUEUE ? "BLOCKED" : "RUNNABLE";
    int id = thread + 1;
    if (kind == JSTACK)
        printf("\"worker-%d\" #%d prio=5 os_prio=0 cpu=1.20ms elapsed=9.00s tid=0x%016x nid=%d "
               "runnable  [0x0]\n   java.lang.Thread.State: %s\n",
               id, id, id, id, state);
    else if (kind == PLAIN)
        printf("#%d \"worker-%d\" virtual %s 2026-01-25T15:46:04.439828Z\n", id, id, state);
    else
        printf("%s{\n\"tid\": \"%d\",\n\"virtual\": true,\n\"name\": \"worker-%d\",\n\"state\": "
               "\"%s\",\n"
               "\"%s\"java.lang.Object@%x\"%s,\n\"stack\": [\n",
               thread ? "," : "", id, id, state,
               thread % QUEUE ? "blockedOn\": " : "monitorsOwned\": [{\"depth\": 0, \"locks\": [",
               1 + thread / QUEUE, thread % QUEUE ? "" : "]}]");
    print_frames(kind, thread);
    fputs(kind == JSON ? "]}\n" : "\n", stdout);
}

int main(int argc, char **argv) {
    static const char *const starts[] = {
        "Full thread dump OpenJDK 64-Bit Server VM (25+36 mixed mode):\n\n",
        "1\n2026-01-25T15:46:04.439828Z\n25+36\n\n",
        "{\n\"threadDump\": {\n\"threadContainers\": [{\n\"threads\": [\n"};
    static const char *const ends[] = {"JNI global refs: 1, weak refs: 0\n", "", "]}]}}\n"};
    if (argc != 3)
        errx(2, "give a form and a number of threads");
    form kind = strcmp(argv[1], "json") == 0    ? JSON
                : strcmp(argv[1], "plain") == 0 ? PLAIN
                                                : JSTACK;
    long threads = strtol(argv[2], NULL, 10);
    fputs(starts[kind], stdout);
    for (int thread = 0; thread < threads; thread++)
        print_thread(kind, thread);
    fputs(ends[kind], stdout);
    return fflush(stdout) != 0 || ferror(stdout);
}
