/* How long `bisect build` takes to find GCC's miscompile of examples/riscv-cas among 100 files. */
#include "bisect/scratch.h"
#include "bisect_project.h"
#include "measure.h"
#include "tables.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define COMPILER "riscv64-linux-gnu-gcc"

static const char *first_of(const json_t *report, const char *key) {
    const char *text = json_string_value(json_array_get(json_object_get(report, key), 0));
    return text ? text : "-";
}

static void print_row(const char *title, const char *project, const char *cache,
                      const char *build) {
    g_autofree char *setting = g_strconcat("XDG_CACHE_HOME=", cache, NULL), *printed = NULL;
    measurement run = time_and_keep(
        (const char *const[]){"env", "-C", project, setting, INQUEST, "bisect", "build", "--json",
                              "--cc", COMPILER, "--good=-O0", "--bad=-O2", "--build", build,
                              "--test", "qemu-riscv64 ./app", NULL},
        &printed);
    json_t *report = json_loads(printed, 0, NULL);
    printf("| %s | %.1f | %d | %d | %s, %s, %s%s |\n", title, run.wall_seconds,
           (int)json_integer_value(json_object_get(report, "builds")),
           (int)json_integer_value(json_object_get(report, "runs")), first_of(report, "files"),
           first_of(report, "functions"), first_of(report, "cures"),
           strstr(printed, "sext.w") ? ", sext.w" : "");
    json_decref(report);
}

void print_bisect_build_table(const bench_setup *setup) {
    g_autofree char *root = g_strdup_printf("%s/bench/bisect-build-%d", BUILD_DIR, getpid());
    g_autofree char *project = g_build_filename(root, "project", NULL);
    g_autofree char *cache = g_build_filename(root, "cache", NULL);
    g_autofree char *make = g_strdup_printf("make -s -j%u", g_get_num_processors());
    g_autofree char *cleaning = g_strconcat("make -s clean && ", make, NULL);
    int files = MAX(setup->percent, 3);
    write_cas_project(project, files, files * 3 / 8);

    printf("| %d files | Seconds | Builds | Test runs | Answer |\n|---|--:|--:|--:|---|\n", files);
    measurement plain = TIME_COMMAND("env", "-C", project, "CC=" COMPILER, "sh", "-c", make);
    printf("| One plain build, for scale | %.1f | 1 | | |\n", plain.wall_seconds);
    print_row("`make`", project, cache, make);
    print_row("The same search again", project, cache, make);
    scratch_remove(cache);
    print_row("`make clean && make`", project, cache, cleaning);
    scratch_remove(root);
}
