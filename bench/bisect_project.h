/* A project for `bisect build`, which the tests share: examples/riscv-cas among innocent files. */
#ifndef BENCH_BISECT_PROJECT_H
#define BENCH_BISECT_PROJECT_H

#include <glib.h>

static inline void write_project_file(const char *directory, const char *name, const char *text) {
    g_autofree char *path = g_build_filename(directory, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    g_mkdir_with_parents(parent, 0777);
    if (!g_file_set_contents(path, text, -1, NULL))
        g_error("cannot write %s", path);
}

/* Each sorts some numbers before main, and checks the result. */
#define INNOCENT_MODULE                                                                            \
    "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include \"heap.h\"\n"          \
    "enum { SEED = %d, COUNT = 20 + SEED };\n"                                                     \
    "static uint32_t mix(uint32_t x) { x ^= x >> 15; x *= 0x2c1b3c6du; return x ^ x >> 12; }\n"    \
    "static uint32_t sum(const uint32_t *all) {\n"                                                 \
    "    uint32_t total = 0;\n"                                                                    \
    "    for (int i = 0; i < COUNT; i++) total += all[i];\n"                                       \
    "    return total;\n}\n"                                                                       \
    "void sort_%d(uint32_t *all, int count) {\n"                                                   \
    "    for (int i = 1; i < count; i++) {\n"                                                      \
    "        uint32_t next = all[i];\n"                                                            \
    "        int at = 0;\n"                                                                        \
    "        while (all[at] < next) at++;\n"                                                       \
    "        memmove(all + at + 1, all + at, (i - at) * sizeof *all);\n"                           \
    "        all[at] = next;\n    }\n}\n"                                                          \
    "__attribute__((constructor)) static void check(void) {\n"                                     \
    "    uint32_t all[COUNT];\n"                                                                   \
    "    for (int i = 0; i < COUNT; i++) all[i] = mix(i + SEED);\n"                                \
    "    uint32_t before = sum(all);\n"                                                            \
    "    sort_%d(all, COUNT);\n"                                                                   \
    "    for (int i = 1; i < COUNT; i++)\n"                                                        \
    "        if (all[i - 1] > all[i] || sum(all) != before) { puts(__FILE__); exit(3); }\n}\n"

/* `make` builds ./app of so many C files. The one with the compare-and-swap is `culprit`, counting
 * from 1, and is named as the others are: src/module37.c. */
static inline void write_cas_project(const char *directory, int files, int culprit) {
    static const char *const examples[] = {"heap.h", "main.c", "update.c"};
    g_autofree char *hidden = g_strdup_printf("src/module%02d.c", culprit);
    const char *const copies[] = {"src/heap.h", "src/main.c", hidden};
    for (int i = 1; i < files; i++) {
        g_autofree char *name = g_strdup_printf("src/module%02d.c", i);
        g_autofree char *text = g_strdup_printf(INNOCENT_MODULE, i, i, i);
        write_project_file(directory, name, text);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_autofree char *path =
            g_build_filename(SOURCE_DIR, "examples/riscv-cas", examples[i], NULL);
        g_autofree char *text = NULL;
        if (!g_file_get_contents(path, &text, NULL, NULL))
            g_error("cannot read %s", path);
        write_project_file(directory, copies[i], text);
    }
    write_project_file(directory, "Makefile",
                       "CFLAGS = -O2 -g -Wall -MMD -MP\n"
                       "OBJECTS = $(patsubst %.c,%.o,$(wildcard src/*.c))\n"
                       "app: $(OBJECTS)\n\t$(CC) -static $^ -o $@\n"
                       "clean:\n\trm -f app src/*.o src/*.d\n"
                       "-include $(OBJECTS:.o=.d)\n");
}

#endif
