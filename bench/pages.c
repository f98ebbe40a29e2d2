/* How large each command's page is on its largest input, and how long Chromium takes to show it. */
#include "input.h"
#include "measure.h"
#include "tables.h"

#include <glib/gstdio.h>
#include <stdio.h>

/* Of the programs, javac has the most classes and sites. */
static const struct {
    const char *verb, *arguments, *title, *recipe;
    int size;
} pages[] = {
    {"summary", "\"$IN\"", "javac's trace", "trace Javac", 30},
    {"leaks", "\"$IN\"", "The same", "trace Javac", 30},
    {"verify", "\"$IN\"", "A shorter one", "trace Javac verify", 5},
    {"gc", "--collector g1 --barrier none \"$IN\"", "The same, with no barrier", "trace Javac", 5},
    {"heap", "\"$IN\"", "javac's heap dump", "dump javac", 100},
    {"why", "java.lang.String \"$IN\"", "Its strings", "dump javac", 100},
    {"jit", "\"$IN\"", "Four programs in one JVM", "jit_log AllPrograms 0.02", 50},
    {"crash", "\"$IN\"", "The directory of logs", "crash_logs", 4000},
    {"threads", "\"$IN\"", "The jstack dump", "thread_dump jstack", 100000},
    {"asmdiff", "\"$IN/before\" \"$IN/after\"", "Two releases of libjvm.so",
     "jdk_libraries server/libjvm.so", 0},
};

/* From starting the browser to its picture of the page. No name resolves. */
static void print_opening(const char *page, const char *input) {
    static const char script[] =
        "rm -f page.png; chromium --headless --no-sandbox --disable-gpu --no-proxy-server "
        "--disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' "
        "--window-size=1280,900 --user-data-dir=\"$PWD/profile\" --screenshot=\"$PWD/page.png\" "
        "\"$PWD/page.html\" 2>/dev/null && test -f page.png";
    series all = {0};
    while (all.count < setup.rounds)
        all.runs[all.count++] = time_script(script, 0, NULL);
    GStatBuf about = {0};
    g_stat("page.html", &about);
    printf("| %s | %s | %.2f | %.2f |\n", page, input, (double)about.st_size / 1e6,
           MEDIAN(all, wall_seconds));
}

void print_pages_table(void) {
    puts("| Page | Input | MB | Starting Chromium and showing it, s |\n|---|---|--:|--:|");
    if (!setup.only_makes_inputs && g_file_set_contents("page.html", "<!DOCTYPE html>", -1, NULL))
        print_opening("An empty one", "");
    for (size_t i = 0; i < G_N_ELEMENTS(pages); i++) {
        if (!is_chosen(setup.verbs, pages[i].verb) ||
            !use_input(pages[i].recipe, scaled(pages[i].size)))
            continue;
        g_autofree char *page = g_strdup_printf("`%s`", pages[i].verb);
        g_autofree char *script = g_strdup_printf("inquest %s --force --html page.html %s",
                                                  pages[i].verb, pages[i].arguments);
        /* A command that finds something exits with 1. */
        if (!time_script(script, 1, NULL).has_failed)
            print_opening(page, pages[i].title);
    }
}
