/* How fast text traces are written and read. */
#include "measure.h"
#include "tables.h"
#include "workloads.h"

#include <err.h>
#include <fcntl.h>
#include <glib.h>
#include <glib/gstdio.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define SECONDS_OF(...) TIME_COMMAND(INQUEST, __VA_ARGS__).wall_seconds

enum {
    SHRINK = 50, /* at full size, a program's text would be tens of gigabytes */
    ID_DIGITS = 16,
};

/* Our ids count up, but the recorder JDK's are 31 random bits, which no cache can follow. */
static void scatter_ids(const char *path, size_t size) {
    int fd = open(path, O_RDWR | O_CLOEXEC);
    char *text = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (text == MAP_FAILED)
        err(EXIT_FAILURE, "%s", path);
    for (char *at = text; (at = memmem(at, size - (size_t)(at - text), ":0x", 3));) {
        at += 3;
        uint64_t id = g_ascii_strtoull(at, NULL, 16) * UINT64_C(0x9E3779B97F4A7C15);
        id = (id ^ id >> 32) * UINT64_C(0xC2B2AE3D27D4EB4F) >> 33;
        for (int i = ID_DIGITS; i--; id >>= 4)
            at[i] = "0123456789abcdef"[id & 15];
    }
    munmap(text, size);
    fsync(fd);
    close(fd);
}

static void print_row(const char *java, const workload *program, int rounds, int percent) {
    g_autofree char *trace =
        record_workload(java, "heap", program->main_class, MAX(percent / SHRINK, 1));
    g_autofree char *text = g_strdup_printf("%s/bench/text-%d.txt", BUILD_DIR, getpid());
    double seconds[4] = {0};
    GStatBuf about = {0};
    for (int round = 0; round < rounds; round++) {
        seconds[0] += SECONDS_OF("export", trace, "--to", "text", "-o", "/dev/null");
        seconds[1] += SECONDS_OF("export", trace, "--to", "text", "-o", text);
        seconds[2] += SECONDS_OF("import", text, "-o", "/dev/null");
        g_stat(text, &about);
        scatter_ids(text, (size_t)about.st_size);
        seconds[3] += SECONDS_OF("import", text, "-o", "/dev/null");
        g_remove(text);
    }
    g_remove(trace);
    double megabytes = (double)about.st_size / 1e6;
    printf("| %s | %.0f |", program->name, megabytes);
    for (size_t i = 0; i < G_N_ELEMENTS(seconds); i++)
        printf(" %.0f |", megabytes * rounds / seconds[i]);
    putchar('\n');
}

void print_text_table(const bench_setup *setup) {
    puts("| Program | Text, MB | Export, MB/s | Export to a file | Import | Import, random hashes "
         "|\n"
         "|---|--:|--:|--:|--:|--:|");
    for (size_t i = 0; i < G_N_ELEMENTS(workloads); i++) {
        if (is_chosen(setup->programs, workloads[i].name))
            print_row(setup->java, &workloads[i], setup->rounds, setup->percent);
    }
}
