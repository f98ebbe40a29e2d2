/* `lint` on Debian's riscv64 libraries, beside objdump, which only lists the same code. */
#include "measure.h"
#include "tables.h"

#include <err.h>
#include <jansson.h>
#include <stdio.h>

static int count_of(const json_t *report, const char *key) {
    return (int)json_integer_value(json_object_get(report, key));
}

static void print_row(const char *name, int rounds) {
    g_autofree char *path = g_build_filename("/usr/riscv64-linux-gnu/lib", name, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        errx(EXIT_FAILURE, "%s is missing: install g++-riscv64-linux-gnu", path);
    g_autofree char *printed = NULL;
    time_and_keep((const char *[]){INQUEST, "lint", "--json", path, NULL}, &printed);
    json_auto_t *report = json_loads(printed, 0, NULL);
    series own = {0}, peer = {0};
    while (own.count < rounds) {
        own.runs[own.count++] = TIME_COMMAND(INQUEST, "lint", path);
        peer.runs[peer.count++] = TIME_COMMAND("riscv64-linux-gnu-objdump", "-d", path);
    }
    int with_zero = count_of(report, "compare_with_zero");
    printf("| %s | %d | %d | %d | %d | %.3f | %.3f |\n", name, with_zero,
           count_of(report, "proved") - with_zero, count_of(report, "unknown"),
           count_of(report, "suspect"), MEDIAN(own, wall_seconds), MEDIAN(peer, wall_seconds));
}

void print_lint_table(const bench_setup *setup) {
    static const char *const names[] = {"libc.so.6", "libgomp.so.1", "libatomic.so.1",
                                        "libstdc++.so.6", "libc.a"};
    puts("| File | Compare with zero | Others proved | Unknown | Suspect | `lint`, s "
         "| `objdump -d`, s |\n|---|--:|--:|--:|--:|--:|--:|");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        print_row(names[i], setup->rounds);
}
